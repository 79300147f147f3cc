import type { Sampling } from '../../model/draw.ts';
import type { Policy } from '../../model/policy.ts';
import { SCREEN_TRIALS } from './questions.ts';

/** How a check draws its trials, under these options. The benchmarks take their defaults from here. */
export function chooseSampling(
  baseline: Sampling['baseline'],
  {
    repeat,
    tag,
    shard,
    expectBetter,
  }: { repeat?: number; tag?: string; shard?: [index: number, count: number]; expectBetter?: boolean },
  policy: Policy,
  suites = 1,
): Sampling {
  return {
    rule: baseline === 'stored' ? 'stored' : 'rates',
    repeat: repeat ?? SCREEN_TRIALS,
    // These two compare the sides' first trials as they are, so each side needs as many.
    balanced: repeat !== undefined || policy.strict === true || policy.maxLatencyIncrease !== undefined,
    baseline,
    shards: shard?.[1] ?? 1,
    suites,
    tag,
    expectBetter,
  };
}
