import type { CaseResult, CaseSide, ColumnPair, Evidence } from '../../model/comparison.ts';
import type { Finding, Remedy } from '../../model/finding.ts';
import type { Policy } from '../../model/policy.ts';
import type { Purpose, Side } from '../../model/trial.ts';
import type { SuiteTrials } from '../../model/verdict.ts';
import type { Estimate } from '../../stats/summary.ts';
import { byText } from '../compare.ts';
import type { Group } from '../groups.ts';
import type { Marks } from '../marks.ts';
import { byPrecedence, type MeasureKey, parseMeasure } from '../measures.ts';

/** More trials of one cell in the next round. */
export interface Need {
  cell: string;
  side: Side;
  purpose: Purpose;
  count: number;
}

/** What the trials say about one measure of one case. The fall is worked out only for a report. */
export interface CaseAnswer {
  result: CaseResult;
  measure: MeasureKey;
  evidence: Evidence;
  effect: 'block' | 'inconclusive';
  fall(): Estimate;
  remedy: Remedy;
}

export interface Weighing {
  needs: Need[];
  /** The evidence on each case, and what stands in the way of a pass. */
  conclude(): { marks: Marks; findings: Finding[] };
  /** What these trials could have missed: a fall of the total, and a case that drops to this pass rate. */
  blindSpot(column: ColumnPair): { fall: number; caseRate: number } | undefined;
}

/** A way of drawing trials, with the tests that are valid on trials drawn so. */
export type DrawingRule = (columns: readonly ColumnPair[], trials: SuiteTrials, policy: Policy) => Weighing;

export function askForTrials(result: CaseResult, side: Side, purpose: Purpose, count: number): Need[] {
  const cell = firstCell(result[side]);
  return cell !== undefined && count > 0 ? [{ cell, side, purpose, count }] : [];
}

/** A test that the suite holds twice is one case in two cells. Later trials come from the first. */
function firstCell({ all }: CaseSide): string | undefined {
  let first: string | undefined;
  for (const { cell } of all) if (cell !== undefined && (first === undefined || cell < first)) first = cell;
  return first;
}

function confirmedCases(answers: readonly CaseAnswer[]): Set<CaseResult> {
  return new Set(answers.flatMap(({ result, evidence }) => (evidence === 'confirmed' ? [result] : [])));
}

/** Each case that is not cleared, with its strongest answer. */
export function caseMarks(answers: readonly CaseAnswer[]): Marks {
  const confirmed = confirmedCases(answers);
  return answers
    .filter(({ evidence }) => evidence !== 'noise')
    .map(({ result }) => [
      result,
      {
        evidence: confirmed.has(result) ? 'confirmed' : 'suspect',
        change: result.change === 'edited' ? 'edited' : 'worse',
      },
    ]);
}

/** One finding for the cases of each column, kind and measure. */
export function caseFindings(answers: readonly CaseAnswer[]): Finding[] {
  const standing = answers.filter(({ evidence }) => evidence !== 'noise');
  const confirmed = confirmedCases(answers);
  const findingKind = ({ result, evidence }: CaseAnswer): 'confirmed' | 'unsettled' | 'edited' =>
    result.change === 'edited' ? 'edited' : evidence === 'confirmed' ? 'confirmed' : 'unsettled';
  const stated = standing
    .filter(({ result, evidence }) => !result.approval && (evidence === 'confirmed' || !confirmed.has(result)))
    .sort(byText(({ result }) => result.id))
    .sort((a, b) => (a.measure === b.measure ? 0 : byPrecedence(a.measure, b.measure)));
  const alike = Map.groupBy(stated, (answer) =>
    [answer.result.column, findingKind(answer), answer.effect, answer.remedy, answer.measure].join('\n'),
  );
  return [...alike.values()].map((same) => {
    const first = same[0] as CaseAnswer;
    return {
      rule: 'case',
      kind: findingKind(first),
      effect: first.effect,
      measure: parseMeasure(first.measure),
      remedy: first.remedy,
      column: first.result.column,
      cases: same.map(({ result }) => result),
      falls: same.map(({ fall }) => fall()),
    };
  });
}

/** The finding's cases are those of the group that fell. */
export function groupFinding(group: Group, evidence: 'confirmed' | 'suspect', fall: Estimate, remedy: Remedy): Finding {
  const { measure, slice, edited, members } = group;
  const kind = edited ? 'edited' : evidence === 'confirmed' ? 'confirmed' : 'unsettled';
  return {
    rule: slice ? 'slice' : 'suite',
    kind,
    effect: kind === 'confirmed' ? 'block' : 'inconclusive',
    measure: parseMeasure(measure),
    slice,
    fall,
    remedy,
    column: members[0]?.result.column,
    cases: members.flatMap(({ result, fall: own }) => (own > 0 ? [result] : [])),
  };
}
