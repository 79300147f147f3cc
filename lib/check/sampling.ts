import { SCREEN_TRIALS } from '../gate/drawing/questions.ts';
import type { Sampling } from '../model/draw.ts';
import type { Policy } from '../model/policy.ts';
import type { CheckOptions } from './options.ts';

/** How a check draws its trials, under these options. The benchmarks take their defaults from here. */
export function samplingOf(
  baseline: Sampling['baseline'],
  { repeat, tag, shard }: Pick<CheckOptions, 'repeat' | 'tag' | 'shard'>,
  policy: Policy,
  suites = 1,
): Sampling {
  return {
    rule: baseline === 'stored' ? 'stored' : 'sequential',
    repeat: repeat ?? SCREEN_TRIALS,
    // These two compare the sides' first trials as they are, so each side needs as many.
    balanced: repeat !== undefined || policy.strict === true || policy.maxLatencyIncrease !== undefined,
    baseline,
    shards: shard?.[1] ?? 1,
    suites,
    tag,
  };
}
