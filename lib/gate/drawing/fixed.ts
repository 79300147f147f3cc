// Plain Promptfoo results: no more trials can be drawn.
import { toList } from '../../core/json.ts';
import type { ColumnPair } from '../../model/comparison.ts';
import type { Remedy } from '../../model/finding.ts';
import type { Policy } from '../../model/policy.ts';
import type { SuiteTrials } from '../../model/verdict.ts';
import { detectableFall } from '../../stats/significance.ts';
import { comparable, isGraded, screened } from '../compare.ts';
import { groupSeries } from '../groups.ts';
import { collectSeries, type MeasureKey, measuresIn, type Series } from '../measures.ts';
import { besideThePass, findImprovements, testCases, testGroups } from './exact-tests.ts';
import { fixedFloor } from './floor.ts';
import { type CaseAnswer, caseFindings, caseMarks, type DrawingRule, type Weighing } from './rule.ts';

/** The chance of a false block that each family of tests may take. */
export interface Budget {
  cases: number;
  suite: number;
  /** Metrics, scores, cut replies and slices: once for single cases, and once for groups. */
  others: number;
}

/** Larger than the budget of `check`, because so few trials could otherwise confirm nothing. */
export const FIXED_BUDGET: Budget = { cases: 0.03, suite: 0.02, others: 0.01 };

const PASS = new Set<MeasureKey>(['pass']);

export function passSeries({ cases }: ColumnPair): Series[] {
  return cases.filter(isGraded).flatMap((result) => collectSeries(result, PASS));
}

interface ScreenTerms {
  trials: SuiteTrials;
  policy: Policy;
  budget: Budget;
  remedy: Remedy;
  floor: typeof fixedFloor;
}

/** Adds the tests of the total, of the floor and of all but the pass to the answers about each case's pass. */
export function concludeOnScreen(
  passes: readonly CaseAnswer[],
  columns: readonly ColumnPair[],
  { trials, policy, budget, remedy, floor }: ScreenTerms,
): ReturnType<Weighing['conclude']> {
  const measures = budget.others > 0 ? measuresIn([...trials.baseline, ...trials.candidate], policy) : PASS;
  const series = columns.map(({ cases }) => cases.filter(isGraded).map((result) => collectSeries(result, measures)));
  const others = testCases(series.flat().flatMap(besideThePass), budget.others, remedy);
  const answers = [...passes, ...others];
  // A test of a group means nothing for a part of the suite, or for first trials that were cut short.
  const isWhole = !trials.oneShard && toList(trials.gaps).length === 0;
  const { total = [], other = [] } = Object.groupBy(
    isWhole ? series.flatMap((column) => groupSeries(column.flat())) : [],
    ({ measure, slice, edited }) => (measure === 'pass' && !slice && !edited ? 'total' : 'other'),
  );
  const findings = [
    ...caseFindings(answers),
    ...testGroups(total, (budget.suite * total.length) / columns.length, remedy),
    ...(budget.others > 0 ? testGroups(other, budget.others, remedy) : []),
    ...columns.flatMap((column) => floor(column, policy, remedy)),
  ];
  return { marks: [...findImprovements(columns, FIXED_BUDGET.cases), ...caseMarks(answers)], findings };
}

export const screenBlindSpot: Weighing['blindSpot'] = ({ cases }) => {
  const common = comparable(cases);
  if (common.length === 0) return undefined;
  // A confirmed change is signal, and would overstate the noise.
  const pairs = common.map((result) =>
    screened(result.evidence === 'confirmed' ? { ...result, baseline: result.candidate } : result),
  );
  const fewest = common.reduce((least, { candidate }) => Math.min(least, candidate.screen.trials), Infinity);
  // A case that passes at this rate gets through all its trials, unseen, one time in five.
  return { fall: detectableFall(pairs), caseRate: 0.2 ** (1 / fewest) };
};

export const fixedRule: DrawingRule = (columns, trials, policy) => ({
  needs: [],
  conclude() {
    const passes = testCases(columns.flatMap(passSeries), FIXED_BUDGET.cases, 'run_check');
    return concludeOnScreen(passes, columns, {
      trials,
      policy,
      budget: FIXED_BUDGET,
      remedy: 'run_check',
      floor: fixedFloor,
    });
  },
  blindSpot: screenBlindSpot,
});
