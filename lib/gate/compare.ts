import { answersTo, type Case } from '../model/case.ts';
import type { Check } from '../model/check.ts';
import type { CaseResult, CaseSide, ColumnPair, Shift } from '../model/comparison.ts';
import type { Approval, Policy, Terms } from '../model/policy.ts';
import type { Column, Pair, Trial } from '../model/trial.ts';
import type { SuiteTrials } from '../model/verdict.ts';
import type { Paired } from '../stats/significance.ts';
import { rateOf, type Tally } from '../stats/summary.ts';
import { oneLine } from '../text/display.ts';
import { ignoresScore } from './measures.ts';
import { caseKey, columnKey, isEdited, pairCases, pairColumns } from './pair.ts';

const RISKS = ['low', 'medium', 'high'];

export function riskRank(risk: string | undefined): number {
  return Math.max(0, RISKS.indexOf(risk ?? ''));
}

export function byText<T>(text: (entry: T) => string): (a: T, b: T) => number {
  return (a, b) => (text(a) < text(b) ? -1 : Number(text(a) > text(b)));
}

export function tally(trials: readonly Trial[]): Tally {
  const result = { passes: 0, trials: 0 };
  for (const { outcome } of trials) {
    if (outcome === 'pass') result.passes++;
    if (outcome !== 'error') result.trials++;
  }
  return result;
}

const tallies = new Map<string, Tally>();

/** A very large suite has few different tallies. */
function sharedTally(own: Tally): Tally {
  const key = `${own.passes}/${own.trials}`;
  return tallies.get(key) ?? (tallies.set(key, own).get(key) as Tally);
}

/** A reply that came from the cache twice is one sample. */
function withoutReplays(trials: readonly Trial[]): Trial[] {
  const seen = new Set(trials.flatMap(({ cached, requestIds }) => (cached ? [] : (requestIds?.[0] ?? []))));
  return trials.filter(({ cached, requestIds }) => {
    const id = cached ? requestIds?.[0] : undefined;
    return id === undefined || (!seen.has(id) && seen.add(id));
  });
}

function toCaseSide(drawn: readonly Trial[] = []): CaseSide {
  const trials = drawn.toSorted((a, b) => a.round - b.round || a.copy - b.copy);
  const all = trials.some((trial) => trial.cached) ? withoutReplays(trials) : trials;
  // A test that the suite holds twice takes its higher risk, whichever came first.
  let described = all[0]?.case;
  for (const trial of all) if (riskRank(trial.case.risk) > riskRank(described?.risk)) described = trial.case;
  const { passes, trials: graded } = tally(all);
  const screen = sharedTally(tally(all.filter((trial) => trial.purpose === 'screen')));
  return { case: described, passes, trials: graded, screen, all };
}

export function screened({ baseline, candidate }: CaseResult): Paired {
  return { baseline: baseline.screen, candidate: candidate.screen };
}

export function isGraded(result: CaseResult): boolean {
  return result.baseline.screen.trials > 0 && result.candidate.screen.trials > 0;
}

export function looksWorse(result: CaseResult): boolean {
  return rateOf(result.candidate.screen) < rateOf(result.baseline.screen);
}

/** The cases that mean the same on both sides. */
export function comparable(cases: readonly CaseResult[]): CaseResult[] {
  return cases.filter((result) => isGraded(result) && result.change !== 'edited');
}

/** Nothing that can block has looked at this trial's answer. */
export function isUnchecked({ outcome, checks, review }: Trial, policy: Policy): boolean {
  const isUntested = ({ metric, score = 0 }: Check): boolean => score < 0 || score > 1 || ignoresScore(policy, metric);
  return (
    outcome !== 'fail' && !review && checks.every((check) => check.advisory || (check.weightless && isUntested(check)))
  );
}

export function checkedOnly<T extends ColumnPair>(column: T): T {
  return { ...column, cases: column.cases.filter(({ unchecked }) => !unchecked) };
}

function classifyShift(baseline: CaseSide, candidate: CaseSide): Shift {
  if (!candidate.case) return 'removed';
  if (candidate.all.length > 0 && candidate.screen.trials === 0) return 'errored';
  if (!baseline.case) return 'added';
  if (baseline.all.length > 0 && baseline.screen.trials === 0) return 'errored';
  if (isEdited(baseline.case, candidate.case)) return 'edited';
  const difference = rateOf(candidate) - rateOf(baseline);
  return difference < 0 ? 'worse' : difference > 0 ? 'better' : 'same';
}

function caseResult(
  baseline: CaseSide,
  candidate: CaseSide,
  { suite, name }: Pick<ColumnPair, 'suite' | 'name'>,
  approvals: readonly Approval[],
): CaseResult {
  const described = (candidate.case ?? baseline.case) as Case;
  const { id, version, risk } = described;
  const change = classifyShift(baseline, candidate);
  return {
    id,
    version,
    suite,
    column: name,
    // A change cannot lower its own case's risk on the way to breaking it.
    risk: baseline.case?.risk === 'high' ? 'high' : risk,
    change,
    evidence: change === 'removed' || change === 'errored' ? 'suspect' : 'noise',
    baseline,
    candidate,
    approval: approvals.find(({ case_id, case_version = '' }) => answersTo(described, `${case_id}`, case_version)),
  };
}

/** The cases that differ between the two suites, and have no trials because a tag left them out. */
export function casesNotRun({ notRun = [], suite }: SuiteTrials, approvals: readonly Approval[]): CaseResult[] {
  return notRun.map(({ baseline, candidate }) =>
    caseResult(
      { ...toCaseSide(), case: baseline },
      { ...toCaseSide(), case: candidate },
      { suite: suite.name, name: '' },
      approvals,
    ),
  );
}

function columnName(pair: Pair<Column>, pairs: readonly Pair<Column>[]): string {
  const column = (pair.candidate ?? pair.baseline) as Column;
  const siblings = pairs.filter((other) => (other.candidate ?? other.baseline)?.provider === column.provider);
  if (siblings.length === 1) return column.provider;
  return `${column.provider} / ${siblings.indexOf(pair) + 1}: ${oneLine(column.prompt, 40)}`;
}

/** Each column of one side, with its trials by case. */
function byColumn(trials: readonly Trial[]): Map<Column, Trial[][]> {
  // Trials of one file share their column object, so its key is made once.
  const shared = [...Map.groupBy(trials, (trial) => trial.column)];
  const columns = [...Map.groupBy(shared, ([column]) => columnKey(column))].sort(byText(([key]) => key));
  return new Map(
    columns.map(([, same]) => {
      const own = same.flatMap(([, some]) => some);
      return [(own[0] as Trial).column, [...Map.groupBy(own, (trial) => caseKey(trial.case)).values()]];
    }),
  );
}

/** Pairs the two sides by column and case. It weighs nothing: that is for the drawing rule. */
export function compare(
  trials: SuiteTrials,
  { policy, approvals }: Terms = { policy: {}, approvals: [] },
): ColumnPair[] {
  const [before, after] = [byColumn(trials.baseline), byColumn(trials.candidate)];
  const pairs = pairColumns([...before.keys()], [...after.keys()]);
  const lacksCheck = ({ candidate }: CaseResult): boolean =>
    candidate.trials > 0 &&
    candidate.all.every((trial) => isUnchecked(trial, policy)) &&
    !trials.waived?.includes('proof');
  const cutShort = trials.sampling !== undefined && (trials.gaps ?? []).length > 0;
  // In a check that was cut short, one side may only not have had its turn.
  const lacksTurn = ({ change }: CaseResult): boolean =>
    cutShort && (change === 'removed' || (change === 'added' && trials.sampling?.baseline === 'drawn'));
  return pairs.map((pair) => {
    const column = { ...pair, name: columnName(pair, pairs), suite: trials.suite.name };
    const cases = pairCases(
      (pair.baseline && before.get(pair.baseline)) ?? [],
      (pair.candidate && after.get(pair.candidate)) ?? [],
      ([trial]) => (trial as Trial).case,
    )
      .map(({ baseline, candidate }) => caseResult(toCaseSide(baseline), toCaseSide(candidate), column, approvals))
      .map((result): CaseResult => (lacksTurn(result) ? { ...result, change: 'errored', evidence: 'suspect' } : result))
      .map((result): CaseResult => (lacksCheck(result) ? { ...result, unchecked: true } : result));
    return { ...column, cases: cases.sort(byText(({ version }) => version)).sort(byText(({ id }) => id)) };
  });
}
