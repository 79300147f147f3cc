import { asNumber, type JsonObject } from '../core/json.ts';
import { SCREEN_TRIALS } from '../gate/drawing/questions.ts';
import type { Plan } from '../promptfoo/runner/plan.ts';
import { mean, sum } from '../stats/summary.ts';
import type { Diagnosis } from './probes.ts';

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
  plan: Plan,
  label: string,
  sample: NonNullable<Diagnosis['sample']>,
  prices: JsonObject | undefined,
): Forecast {
  const cells = plan.tests.flatMap((test) =>
    test.columns.flatMap((index) =>
      plan.columns[index]?.provider === label ? [{ test, column: plan.columns[index] }] : [],
    ),
  );
  const calls = sum(cells.map(({ test }) => Math.max(SCREEN_TRIALS, test.repeat ?? 0)));
  const input = Math.ceil(
    mean(cells.map(({ test, column }) => Buffer.byteLength(column.template) + test.inputBytes)) / 4,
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
