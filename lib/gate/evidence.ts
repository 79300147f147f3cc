import { fisher, type Paired } from '../stats/significance.ts';
import { rateOf, type Tally } from '../stats/summary.ts';

export type Weight = 'confirmed' | 'suspect' | 'noise';

/** The chance of wrongly confirming any case of an unchanged suite. */
export const CASE_ALPHA = 0.03;
/** The same for a fall across the whole suite. */
export const SUITE_ALPHA = 0.02;
/** A p-value below this is never called noise, though it may be too weak to confirm. */
const DOUBT = 0.02;
/** The numbers of fresh trials at which `check` looks at a suspect. */
const LOOKS = [4, 8, 16, 30];

/** The trials favour a pass rate of 0.85 over one of 0.3 by more than e^4 to one. */
function looksHealthy({ passes, trials }: Tally): boolean {
  return passes * Math.log(0.3 / 0.85) + (trials - passes) * Math.log(0.7 / 0.15) < -4;
}

/** Weighs a case that looks worse, when the number of trials was fixed beforehand. */
export function weighFixed(pair: Paired, threshold: number, highRisk: boolean): Weight {
  const p = fisher(pair);
  if (p <= threshold) return 'confirmed';
  const plenty = Math.min(pair.baseline.trials, pair.candidate.trials) >= 8 && p > (highRisk ? 0.25 : 0.1);
  return p >= DOUBT && (plenty || looksHealthy(pair.candidate)) ? 'noise' : 'suspect';
}

export interface FreshTrials {
  candidate: readonly boolean[];
  /** Fresh outcomes, or all that a stored baseline has. */
  baseline: readonly boolean[] | Tally;
}

function firstOf(outcomes: readonly boolean[], count: number): Tally | undefined {
  return outcomes.length < count
    ? undefined
    : { passes: outcomes.slice(0, count).filter(Boolean).length, trials: count };
}

/**
 * Weighs a suspect on fresh trials alone: those that raised the suspicion would bias the test. The first look that
 * decides is final, so more trials can never turn a result green. `wanted` is the next look, while one is open.
 */
export function weighFresh(
  { baseline, candidate }: FreshTrials,
  suspects: number,
): { weight: Weight; wanted?: number } {
  const stored = 'trials' in baseline;
  let p = 0;
  for (const look of LOOKS) {
    const [before, after] = [stored ? baseline : firstOf(baseline, look), firstOf(candidate, look)];
    if (!before || !after) return { weight: 'suspect', wanted: look };
    p = fisher({ baseline: before, candidate: after });
    if (p <= CASE_ALPHA / (3 * suspects)) return { weight: 'confirmed' };
    if (looksHealthy(after) || (look >= 16 && rateOf(after) >= rateOf(before))) return { weight: 'noise' };
  }
  // A few stored trials can never reach significance, so there a large p-value clears nothing.
  return { weight: p < DOUBT || (stored && baseline.trials < 16) ? 'suspect' : 'noise' };
}
