import { max } from 'd3-array';
import { asNumber, asObject, type JsonObject } from '../core/json.ts';
import type { CostSource } from '../model/call-record.ts';
import { sumKnown } from '../stats/summary.ts';
import type { Prices } from './options.ts';

/** AvalAI bills the flex tier at half price. */
const FLEX_SHARE = 0.5;

/** A field is absent when it is unknown. Cache reads and writes are part of the input, reasoning of the output. */
export interface Usage {
  input?: number;
  output?: number;
  cached?: number;
  cacheWrites?: number;
  reasoning?: number;
  usd?: number;
  toman?: number;
  costSource: CostSource;
}

/** What these tokens cost in dollars on this service tier. */
export function priced(
  usage: Omit<Usage, 'costSource'>,
  prices: Prices | undefined,
  tier: unknown,
): number | undefined {
  const { input, output, cached = 0, cacheWrites = 0 } = usage;
  // No call has an empty input. A proxy writes zeros when the vendor gave it no usage.
  if (!prices || !input || output === undefined || (output > 0 && prices.output === undefined)) return undefined;
  const perMillion =
    Math.max(0, input - cached - cacheWrites) * prices.input +
    cached * (prices.cached_input ?? prices.input) +
    cacheWrites * (prices.cache_creation_input ?? prices.input) +
    output * (prices.output ?? 0);
  return (perMillion / 1e6) * (tier === 'flex' ? FLEX_SHARE : 1);
}

/** Gemini and Grok leave their reasoning out of the completion's count, and it is billed as output all the same. */
function countOutput(tokens: JsonObject, input: number | undefined): Pick<Usage, 'output' | 'reasoning'> {
  const stated = asNumber(tokens.completion_tokens ?? tokens.output_tokens);
  const details = asObject(tokens.completion_tokens_details ?? tokens.output_tokens_details);
  const reasoning = asNumber(details.reasoning_tokens ?? tokens.reasoning_tokens);
  const total = asNumber(tokens.total_tokens);
  if (total && input && total - input > (stated ?? 0)) return { output: total - input, reasoning };
  const leftOut = !total && stated !== undefined && reasoning !== undefined && reasoning > stated;
  return { output: leftOut ? stated + reasoning : stated, reasoning };
}

/** Vendors name the cached tokens in several ways, and some count them beside the input and not in it. */
function readInput(tokens: JsonObject): Pick<Usage, 'input' | 'cached' | 'cacheWrites'> {
  const details = asObject(tokens.prompt_tokens_details ?? tokens.input_tokens_details);
  // A proxy may add a zero under its own name beside the vendor's count.
  const largest = (...counts: unknown[]): number | undefined => max(counts, asNumber);
  const stated = asNumber(tokens.prompt_tokens ?? tokens.input_tokens);
  const cached = largest(
    details.cached_tokens,
    tokens.cache_read_input_tokens,
    tokens.prompt_cache_hit_tokens,
    tokens.cached_tokens,
  );
  const cacheWrites = largest(
    details.cache_write_tokens,
    details.cache_creation_tokens,
    tokens.cache_creation_input_tokens,
  );
  const inCache = (cached ?? 0) + (cacheWrites ?? 0);
  if (stated === undefined || inCache === 0) return { input: stated, cached, cacheWrites };
  const [output = 0, total] = [
    asNumber(tokens.completion_tokens ?? tokens.output_tokens),
    asNumber(tokens.total_tokens),
  ];
  const isAnthropic =
    tokens.prompt_tokens === undefined &&
    tokens.input_tokens_details === undefined &&
    tokens.cached_tokens === undefined;
  const isBeside = inCache > stated || (total ? total === stated + inCache + output : isAnthropic);
  return { input: isBeside ? stated + inCache : stated, cached, cacheWrites };
}

/** Tokens and cost of one reply from any route. */
export function readUsage(body: JsonObject, prices: Prices | undefined): Usage {
  const tokens = asObject(body.usage);
  const read = readInput(tokens);
  const isEmbedding = Array.isArray(body.data);
  const usage: Usage = {
    ...read,
    ...(isEmbedding ? { output: 0 } : countOutput(tokens, read.input)),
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
  // Vendors leave a detail out when it is zero, so a turn without it counts as zero.
  const detail = (field: 'cached' | 'cacheWrites' | 'reasoning'): number | undefined =>
    usages.some((usage) => usage[field] !== undefined) ? sumKnown(usages.map((usage) => usage[field] ?? 0)) : undefined;
  const weakest = (['unknown', 'prices'] as const).find((source) =>
    usages.some((usage) => usage.costSource === source),
  );
  const [input, output] = [total('input'), total('output')];
  const onlyZeros = input === 0 && output === 0;
  return {
    ...(onlyZeros ? {} : { input, output }),
    cached: detail('cached'),
    cacheWrites: detail('cacheWrites'),
    reasoning: detail('reasoning'),
    usd: total('usd'),
    toman: total('toman'),
    costSource: weakest ?? 'gateway',
  };
}
