import { Z_95 } from './distributions.ts';
import { type Estimate, estimate, type Tally } from './summary.ts';

/** How often the judge agreed with people, on the answers they passed and on those they failed. */
export interface JudgeErrors {
  sensitivity: Tally;
  specificity: Tally;
}

const clip = (value: number): number => Math.min(1, Math.max(0, value));

/**
 * The true pass rate behind a judged one (Rogan-Gladen), with the 95% interval of Lee et al., arXiv 2511.21140.
 * It is never narrower than the judged rate's own. Undefined for a judge no better than chance.
 */
export function correctedRate(
  judged: number,
  cases: number,
  { sensitivity, specificity }: JudgeErrors,
): Estimate | undefined {
  const correct = (p: number, q1: number, q0: number): number => (p + q0 - 1) / (q0 + q1 - 1);
  const [raw1, raw0] = [sensitivity.passes / sensitivity.trials, specificity.passes / specificity.trials];
  const [m1, m0] = [sensitivity.trials + 2, specificity.trials + 2];
  const [q1, q0] = [(sensitivity.passes + 1) / m1, (specificity.passes + 1) / m0];
  if (!(raw0 + raw1 > 1 && q0 + q1 > 1)) return undefined;

  const z2 = Z_95 ** 2;
  const n = cases + z2;
  const p = (cases * judged + z2 / 2) / n;
  const theta = correct(p, q1, q0);
  const [v1, v0] = [(q1 * (1 - q1)) / m1, (q0 * (1 - q0)) / m0];
  const margin = (Z_95 * Math.sqrt((p * (1 - p)) / n + (1 - theta) ** 2 * v0 + theta ** 2 * v1)) / (q0 + q1 - 1);
  const centre = theta + 2 * z2 * (theta * v1 - (1 - theta) * v0);
  const rate = clip(correct(judged, raw1, raw0));
  // Cut off at 0 or 1, that interval would shrink to nothing just where the judge and its labels fit each other worst.
  const [rawLow, rawHigh] = estimate(judged * cases, cases).interval;
  const width = Math.min(1, Math.max(rawHigh - rawLow, margin));
  const low = Math.min(clip(centre - margin), rate, 1 - width);
  return { rate, interval: [low, Math.max(clip(centre + margin), rate, low + width)] };
}
