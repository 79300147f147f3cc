// How far a column moved, for a reader. The verdict does not rest on these figures.
import { type Check, worstOutcome } from '../model/check.ts';
import type { CaseResult } from '../model/comparison.ts';
import type { Measure } from '../model/finding.ts';
import { SIDES, type Trial } from '../model/trial.ts';
import { type Estimate, mean, stratifiedDifference, sum } from '../stats/summary.ts';
import { checkScore, knownValues, measured } from './measures.ts';

/** When n trials all agree, up to 3 in n could still differ, 19 times in 20. */
const RULE_OF_THREE = 3;

/** Unlike `measured`, this reads an advisory judge too. */
function shownValue(trial: Trial, measure: Measure): number | undefined {
  if (!('metric' in measure)) return measured(trial, measure.kind);
  const checks = trial.checks.filter(({ metric, outcome }: Check) => metric === measure.metric && outcome !== 'error');
  if (checks.length === 0) return undefined;
  const value = measure.kind === 'score' ? mean(checks.map(checkScore)) : Number(worstOutcome(checks) === 'pass');
  return value >= 0 && value <= 1 ? value : undefined;
}

/** The candidate less the baseline, case by case, on the first trials. Re-runs were drawn where things looked bad. */
export function pairedDifference(cases: readonly CaseResult[], measure: Measure): Estimate | undefined {
  const strata = cases
    .filter(({ unchecked }) => !unchecked || measure.kind !== 'pass')
    .flatMap((result) => {
      const [before = [], after = []] = SIDES.map((side) => {
        const first = result[side].all.filter(({ purpose }) => purpose === 'screen');
        return knownValues(result.copies ? first.slice(0, 1) : first, (trial) => shownValue(trial, measure));
      });
      return before.length > 0 && after.length > 0 ? [[after, before] as const] : [];
    });
  if (strata.length === 0) return undefined;
  const difference = stratifiedDifference(strata);
  if (measure.kind === 'score') return difference;
  const {
    rate,
    interval: [low, high],
  } = difference;
  const unseen = (side: 0 | 1): number => RULE_OF_THREE / sum(strata.map((stratum) => stratum[side].length));
  return {
    rate,
    interval: [Math.max(-1, Math.min(low, rate - unseen(0))), Math.min(1, Math.max(high, rate + unseen(1)))],
  };
}
