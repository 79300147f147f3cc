import { asNumber, type JsonObject } from '../core/json.ts';
import type { Listing } from '../promptfoo/runner/orders.ts';
import { mean, sum } from '../stats/summary.ts';
import type { Diagnosis } from './probes.ts';

export const FIRST_PASS_TRIALS = 3;
const CONCURRENCY = 4;
const LEAST_OUTPUT_TOKENS = 100;

export interface Forecast {
  calls: number;
  tokensPerCall: { input: number; output: number };
  usd?: number;
  minutes: number;
}

/** A rough size of one provider's share of a check's first pass. Re-runs, agents' later turns and judges come on top. */
export function forecast(
  listing: Listing,
  label: string,
  sample: NonNullable<Diagnosis['sample']>,
  prices: JsonObject | undefined,
): Forecast {
  const trials = listing.tests
    .filter((test) => test.providers.includes(label))
    .map((test) => Math.max(FIRST_PASS_TRIALS, test.repeat ?? 0));
  const calls = sum(trials) * listing.prompts.length;
  const input = Math.ceil(
    (mean(listing.prompts.map((prompt) => Buffer.byteLength(prompt))) + listing.meanInputBytes) / 4,
  );
  const output = Math.max(LEAST_OUTPUT_TOKENS, sample.outputTokens);
  const [inputPrice, outputPrice] = [asNumber(prices?.input), asNumber(prices?.output)];
  const minutes = Math.max(
    calls / (sample.requestsPerMinute ?? Infinity),
    (calls * (input + output)) / (sample.tokensPerMinute ?? Infinity),
    (calls * sample.latencyMs) / CONCURRENCY / 60_000,
  );
  const usd =
    inputPrice === undefined || outputPrice === undefined
      ? undefined
      : (calls * (input * inputPrice + output * outputPrice)) / 1e6;
  return { calls, tokensPerCall: { input, output }, usd, minutes };
}
