import type { CaseResult, CaseSide } from '../model/comparison.ts';
import type { Pair, Trial } from '../model/trial.ts';
import { mean } from '../stats/summary.ts';

/** Higher for a better trial: the pass counts most, then each check's pass and score. */
function merit({ outcome, checks, cut }: Trial): number {
  const values = checks.map((check) => Number(check.outcome === 'pass') + Math.min(1, Math.max(0, check.score ?? 1)));
  return 4 * Number(outcome === 'pass') + mean([...values, Number(!cut)]);
}

/** The trial of each side that shows the change best: the worst of one against the best of the other. */
export function examples({ baseline, candidate, change }: CaseResult): Pair<Trial> {
  const pick = ({ all }: CaseSide, sign: number): Trial | undefined => {
    // A trial from the history has no answer to show.
    const shown = all.filter((trial) => !trial.recalled);
    const graded = shown.filter((trial) => trial.outcome !== 'error');
    return (
      graded.reduce(
        (chosen, trial) => (sign * (merit(trial) - merit(chosen as Trial)) > 0 ? trial : chosen),
        graded[0],
      ) ?? shown[0]
    );
  };
  const sign = change === 'better' ? -1 : 1;
  return { baseline: pick(baseline, sign), candidate: pick(candidate, -sign) };
}
