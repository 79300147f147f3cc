import type { ProviderResponse } from 'promptfoo';
import { asString, withoutUndefined } from '../../core/json.ts';
import type { Finished } from '../../gateway/agent/loop.ts';
import type { Prices } from '../../gateway/options.ts';
import { totalUsage, type Usage, usageOf } from '../../gateway/usage.ts';
import { type CallRecord, readCallRecord } from '../../model/call-record.ts';
import { UNGRADED } from '../../model/check.ts';
import type { Stop } from '../../model/transcript.ts';
import { sum, sumKnown } from '../../stats/summary.ts';
import { errorResponse } from './provider-config.ts';

const FINISH_REASONS: Record<Stop, string> = {
  completed: 'stop',
  refusal: 'stop',
  filtered: 'content_filter',
  blocked: 'content_filter',
  truncated: 'length',
  max_steps: 'tool_calls',
  broken_off: 'error',
};

function tokenUsage(usage: Usage, requests: number, cached: boolean): ProviderResponse['tokenUsage'] {
  const total = sumKnown([usage.input, usage.output]);
  // To Promptfoo, `cached` means its own cache. The gateway's prompt cache goes in the details.
  if (cached) return { total, cached: total, numRequests: requests };
  const completionDetails = withoutUndefined({
    reasoning: usage.reasoning,
    cacheReadInputTokens: usage.cached,
    cacheCreationInputTokens: usage.cacheWrites,
  });
  return { prompt: usage.input, completion: usage.output, total, numRequests: requests, completionDetails };
}

/** A finished run as Promptfoo's response. Cost, tokens and latency add up over its turns. */
export function responseOf(
  run: Finished,
  { label, prices, cached }: { label: CallRecord; prices?: Prices; cached: boolean },
): ProviderResponse {
  const { exchanges, fault, transcript } = run;
  const usage: Usage =
    exchanges.length > 0 ? totalUsage(exchanges.map(({ body }) => usageOf(body, prices))) : { costSource: 'unknown' };
  const last = exchanges.at(-1)?.body;
  const failedIds = [...exchanges.flatMap((exchange) => exchange.failedRequestIds), ...(fault?.requestIds ?? [])];
  const blocked = fault?.kind === 'blocked';
  const blockedId = blocked ? failedIds.splice(-1) : [];
  const metadata = withoutUndefined({
    ...label,
    served_model: asString(last?.model),
    service_tier: asString(last?.service_tier),
    request_ids: [...exchanges.flatMap((exchange) => exchange.requestId ?? []), ...blockedId],
    failed_request_ids: failedIds.length > 0 ? failedIds : undefined,
    input_tokens: usage.input,
    output_tokens: usage.output,
    cached_tokens: usage.cached,
    cache_write_tokens: usage.cacheWrites,
    reasoning_tokens: usage.reasoning,
    reasoning_text: run.reasoning,
    cost_source: usage.costSource,
    cost_toman: usage.toman,
    attempts: sum(exchanges.map((exchange) => exchange.attempts)) + (fault?.attempts ?? 0),
    wait_ms: sum(exchanges.map((exchange) => exchange.waitMs)),
    first_token_ms: exchanges[0]?.firstTokenMs,
    simulated: exchanges[0]?.simulated,
  } satisfies CallRecord);
  if (fault && !blocked) return { ...errorResponse(fault, metadata), cost: usage.usd };

  const { stop } = transcript;
  return withoutUndefined({
    output: run.text,
    cached,
    cost: usage.usd,
    latencyMs: exchanges.length > 0 ? sum(exchanges.map((exchange) => exchange.latencyMs)) : undefined,
    tokenUsage: tokenUsage(usage, exchanges.length + blockedId.length, cached),
    finishReason: FINISH_REASONS[stop],
    isRefusal: stop === 'refusal' || stop === 'blocked' || stop === 'filtered' || undefined,
    guardrails:
      stop === 'blocked' || stop === 'filtered'
        ? { flagged: true, flaggedInput: stop === 'blocked', flaggedOutput: stop === 'filtered' }
        : undefined,
    metadata: { ...metadata, stop, transcript } satisfies CallRecord,
  });
}

/** Promptfoo drops a grader's cost and shows its error as a failure, so the cost is recorded and the error marked. */
export function asGrader(response: ProviderResponse): ProviderResponse {
  const { attempts: calls, request_ids } = readCallRecord(response.metadata);
  return withoutUndefined({
    ...response,
    error: response.error && UNGRADED + response.error,
    metadata: { ...response.metadata, grader: { calls, cost: response.cost, request_ids } } satisfies CallRecord,
  });
}
