// A pass needs proof: each case was checked, the baseline was the old version and worked, and the change was sent.
import type { Change } from '../../model/change.ts';
import type { CaseResult, ColumnPair } from '../../model/comparison.ts';
import { DOUBT_RULES, type Doubt } from '../../model/doubt.ts';
import type { Finding } from '../../model/finding.ts';
import { type Approval, findApproval } from '../../model/policy.ts';
import type { SuiteTrials } from '../../model/verdict.ts';
import { baselineDoubts, crashDoubts } from './baseline.ts';
import { checkDoubts } from './checks.ts';
import { sentDoubts } from './sent.ts';
import { stateDoubts } from './state.ts';

function findDoubts(columns: readonly ColumnPair[], trials: SuiteTrials): Doubt[] {
  const crashes = columns.flatMap(({ cases }) => crashDoubts(cases, trials));
  if (trials.waived?.includes('proof')) return crashes;
  const ofColumn = (column: ColumnPair): Doubt[] => [
    ...(trials.oneShard ? [] : sentDoubts(column, trials.setups)),
    ...baselineDoubts(column.cases, trials),
    ...stateDoubts(column.cases, trials),
    ...checkDoubts(column.cases, trials),
  ];
  return [...(trials.doubts ?? []), ...crashes, ...columns.flatMap(ofColumn)];
}

function distinct<T>(entries: readonly T[]): T[] {
  return [...new Map(entries.map((entry) => [JSON.stringify(entry), entry])).values()];
}

/** `weakened` are the checks that need an approval already, each with its cases, and need no second one. */
export function weighProof(
  columns: readonly ColumnPair[],
  trials: SuiteTrials,
  approvals: readonly Approval[],
  weakened: readonly { change: Change; cases?: readonly CaseResult[] }[],
): { findings: Finding[]; accepted: Approval[] } {
  const doubts = findDoubts(columns, trials);
  const wanted = new Set(doubts.map(({ caseId }) => caseId));
  const byId = Map.groupBy(
    columns.flatMap(({ cases }) => cases.filter(({ id }) => wanted.has(id))),
    ({ id }) => id,
  );
  const doubtedCases = ({ caseId }: Doubt): CaseResult[] => byId.get(caseId ?? '') ?? [];
  const approvalFor = (doubt: Doubt): Approval | undefined =>
    (doubt.subject && findApproval(doubt.subject, approvals)) ?? doubtedCases(doubt)[0]?.approval;
  const isKnown = ({ subject, caseId }: Doubt): boolean =>
    weakened.some(
      ({ change, cases }) =>
        change.kind === subject?.kind &&
        [subject.name, 'threshold'].includes(change.name) &&
        cases?.some(({ id }) => id === caseId),
    );
  const open = doubts.filter((doubt) => !approvalFor(doubt) && !isKnown(doubt));
  const findings = [...Map.groupBy(open, ({ kind }) => kind)].map(
    ([kind, same]): Finding => ({
      rule: DOUBT_RULES[kind],
      kind,
      effect: 'inconclusive',
      changes: distinct(same.flatMap(({ subject }) => subject ?? [])),
      details: distinct(same.flatMap(({ detail }) => detail ?? [])),
      cases: [...new Set(same.flatMap(doubtedCases))],
    }),
  );
  return { findings, accepted: [...new Set(doubts.flatMap((doubt) => approvalFor(doubt) ?? []))] };
}
