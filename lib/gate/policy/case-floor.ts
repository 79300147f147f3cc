// "minCasePassRate". A case under it gets more trials, until it is back above or surely below.
import type { CaseResult } from '../../model/comparison.ts';
import type { Finding } from '../../model/finding.ts';
import type { Policy } from '../../model/policy.ts';
import { binomialCdf } from '../../stats/distributions.ts';
import { rateOf, SLACK } from '../../stats/summary.ts';
import { askForTrials, type Need } from '../drawing/rule.ts';
import { about } from './cases.ts';

/** Shared among the cases, and among the five looks that each may get. */
const ALPHA = 0.01 / 5;
/** A case that so many trials cannot place is as good as on the floor, and a person should decide. */
export const MAX_TRIALS = 48;

function underFloor(cases: readonly CaseResult[], floor = 0): Partial<Record<'block' | 'inconclusive', CaseResult[]>> {
  const under = cases.filter(({ approval, candidate }) => !approval && rateOf(candidate) < floor - SLACK);
  return Object.groupBy(under, ({ candidate: { passes, trials } }) =>
    floor === 1 || binomialCdf(passes, trials, floor) <= ALPHA / cases.length ? 'block' : 'inconclusive',
  );
}

/** Each look doubles the trials. */
export function caseFloorNeeds(cases: readonly CaseResult[], { minCasePassRate }: Policy): Need[] {
  return (underFloor(cases, minCasePassRate).inconclusive ?? []).flatMap((result) => {
    const { trials } = result.candidate;
    return askForTrials(result, 'candidate', 'recheck', Math.min(trials, MAX_TRIALS - trials));
  });
}

export function caseFloorFindings(cases: readonly CaseResult[], { minCasePassRate: floor = 0 }: Policy): Finding[] {
  const under = underFloor(cases, floor);
  return (['block', 'inconclusive'] as const).flatMap((effect) =>
    about(under[effect] ?? [], { rule: 'case_floor', floor, effect }),
  );
}
