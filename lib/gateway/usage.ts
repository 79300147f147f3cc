import { asNumber, asObject, type JsonObject } from '../core/json.ts';
import { sumKnown } from '../stats/summary.ts';
import type { Prices } from './options.ts';

/** A field is absent when it is unknown. Cached tokens are part of the input, reasoning of the output. */
export interface Usage {
  input?: number;
  output?: number;
  cached?: number;
  reasoning?: number;
  usd?: number;
  toman?: number;
  costSource: 'gateway' | 'prices' | 'unknown';
}

function priced({ input, output, cached = 0 }: Usage, prices: Prices | undefined, tier: unknown): number | undefined {
  if (!prices || input === undefined || output === undefined || (output > 0 && prices.output === undefined))
    return undefined;
  const perMillion =
    (input - cached) * prices.input + cached * (prices.cached_input ?? prices.input) + output * (prices.output ?? 0);
  return (perMillion / 1e6) * (tier === 'flex' ? 0.5 : 1);
}

/** Tokens and cost of one reply from any route. */
export function usageOf(body: JsonObject, prices: Prices | undefined): Usage {
  const tokens = asObject(body.usage);
  const usage: Usage = {
    input: asNumber(tokens.prompt_tokens ?? tokens.input_tokens),
    output: asNumber(tokens.completion_tokens ?? tokens.output_tokens) ?? (Array.isArray(body.data) ? 0 : undefined),
    cached: asNumber(
      asObject(tokens.prompt_tokens_details ?? tokens.input_tokens_details).cached_tokens ??
        tokens.cache_read_input_tokens,
    ),
    reasoning: asNumber(asObject(tokens.completion_tokens_details ?? tokens.output_tokens_details).reasoning_tokens),
    costSource: 'unknown',
  };
  const estimate = asObject(body.estimated_cost);
  const reported = asNumber(estimate.unit);
  const usd = reported ?? priced(usage, prices, body.service_tier);
  const rate = asNumber(estimate.exchange_rate) ?? prices?.exchange_rate;
  const toman = asNumber(estimate.irt) ?? (usd === undefined || rate === undefined ? undefined : usd * rate);
  if (usd !== undefined) usage.costSource = reported === undefined ? 'prices' : 'gateway';
  return { ...usage, usd, toman };
}

export function totalUsage(usages: readonly Usage[]): Usage {
  const total = (field: 'input' | 'output' | 'usd' | 'toman'): number | undefined =>
    sumKnown(usages.map((usage) => usage[field]));
  // Vendors leave a detail out when it is zero, so one turn without it does not void the others.
  const detail = (field: 'cached' | 'reasoning'): number | undefined =>
    usages.some((usage) => usage[field] !== undefined) ? sumKnown(usages.map((usage) => usage[field] ?? 0)) : undefined;
  const weakest = (['unknown', 'prices'] as const).find((source) =>
    usages.some((usage) => usage.costSource === source),
  );
  return {
    input: total('input'),
    output: total('output'),
    cached: detail('cached'),
    reasoning: detail('reasoning'),
    usd: total('usd'),
    toman: total('toman'),
    costSource: weakest ?? 'gateway',
  };
}
