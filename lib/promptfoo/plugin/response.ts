import type { ProviderResponse } from 'promptfoo';
import { asString, mapLeaves, withoutUndefined } from '../../core/json.ts';
import { secretMasker } from '../../core/secrets.ts';
import type { Finished, Turn } from '../../gateway/agent/loop.ts';
import type { Exchange } from '../../gateway/exchange.ts';
import { replaceKey } from '../../gateway/secrecy.ts';
import { type CallRecord, readCallRecord } from '../../model/call-record.ts';
import { UNGRADED } from '../../model/check.ts';
import type { Sent } from '../../model/sent.ts';
import { readThinking } from '../../model/thinking.ts';
import type { Stop } from '../../model/transcript.ts';
import type { TurnRecord } from '../../model/turns.ts';
import { sum, sumKnown } from '../../stats/summary.ts';
import type { Prices } from '../../wire/options.ts';
import { readSent } from '../../wire/sent.ts';
import { FINISH_REASONS } from '../../wire/stop.ts';
import { readUsage, totalUsage, type Usage } from '../../wire/usage.ts';
import { errorResponse } from './provider-config.ts';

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

function usageOfAll(exchanges: readonly Exchange[], prices: Prices | undefined): Usage {
  return exchanges.length > 0
    ? totalUsage(exchanges.map(({ body }) => readUsage(body, prices)))
    : { costSource: 'unknown' };
}

function turnRecord({ text, stop, end, exchanges, timing }: Turn, prices: Prices | undefined): TurnRecord {
  const { usd, toman, input, output } = usageOfAll(exchanges, prices);
  const ofCalls = exchanges.length > 0 ? sum(exchanges.map(({ latencyMs }) => latencyMs)) : undefined;
  return withoutUndefined({
    output: text,
    stop,
    end,
    cost_usd: usd,
    cost_toman: toman,
    latency_ms: timing?.latencyMs ?? ofCalls,
    first_token_ms: (timing ?? exchanges[0])?.firstTokenMs,
    input_tokens: input,
    output_tokens: output,
  });
}

/** A program may put a secret of its own, or the key from a file, into its requests. */
function sentBy({ routeCalls, transcript, turns }: Finished, apiKey: string): Sent | undefined {
  const said = transcript.steps.flatMap((step) =>
    step.type === 'message' && (step.role === 'user' || step.history) ? step.text : [],
  );
  const sent = readSent(routeCalls, [...said, ...turns.slice(0, -1).map(({ text }) => text)]);
  const mask = secretMasker();
  return sent && (mapLeaves(sent, (leaf) => mask(replaceKey(String(leaf), apiKey))) as Sent);
}

/** What Promptfoo's own assertions, and the pack's, read about how an answer ended. */
export function describeEnding(stop: Stop): Pick<ProviderResponse, 'finishReason' | 'isRefusal' | 'guardrails'> {
  return {
    finishReason: FINISH_REASONS[stop],
    isRefusal: stop === 'refusal' || stop === 'blocked' || stop === 'filtered' || undefined,
    guardrails:
      stop === 'blocked' || stop === 'filtered'
        ? { flagged: true, flaggedInput: stop === 'blocked', flaggedOutput: stop === 'filtered' }
        : undefined,
  };
}

/** A finished run as Promptfoo's response. Cost, tokens and latency add up over its turns. */
export function toResponse(
  run: Finished,
  { label, prices, cached, apiKey }: { label: CallRecord; prices?: Prices; cached: boolean; apiKey: string },
): ProviderResponse {
  const { exchanges, fault, transcript, handled = [] } = run;
  const faults = fault ? [...handled, fault] : handled;
  const usage = usageOfAll(exchanges, prices);
  const turns = run.turns.map((turn) => turnRecord(turn, prices));
  const times = turns.flatMap((turn) => turn.latency_ms ?? []);
  const last = exchanges.at(-1)?.body;
  const failedIds = [
    ...exchanges.flatMap((exchange) => exchange.failedRequestIds),
    ...faults.flatMap((each) => each.requestIds),
  ];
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
    written_thinking: readThinking(run.writtenThinking),
    cost_source: usage.costSource,
    cost_toman: usage.toman,
    attempts: sum([...exchanges, ...faults].map(({ attempts }) => attempts)),
    wait_ms: sum(exchanges.map((exchange) => exchange.waitMs)),
    first_token_ms: turns[0]?.first_token_ms,
    simulated: exchanges[0]?.simulated,
    sent: sentBy(run, apiKey),
  } satisfies CallRecord);
  if (fault && !blocked) return { ...errorResponse(fault, metadata), cost: usage.usd };

  const { stop } = transcript;
  return withoutUndefined({
    output: run.text,
    cached,
    cost: usage.usd,
    latencyMs: times.length > 0 ? sum(times) : undefined,
    tokenUsage: tokenUsage(usage, exchanges.length + blockedId.length, cached),
    ...describeEnding(stop),
    metadata: { ...metadata, stop, transcript, ...(run.isConversation ? { turns } : {}) } satisfies CallRecord,
  });
}

/** Promptfoo drops a grader's cost and shows its error as a failure, so the cost is recorded and the error marked. */
export function asGrader(response: ProviderResponse): ProviderResponse {
  const { attempts: calls, request_ids } = readCallRecord(response.metadata);
  const { sent: _notUnderTest, ...metadata } = response.metadata ?? {};
  return withoutUndefined({
    ...response,
    error: response.error && UNGRADED + response.error,
    metadata: { ...metadata, grader: { calls, cost: response.cost, request_ids } } satisfies CallRecord,
  });
}
