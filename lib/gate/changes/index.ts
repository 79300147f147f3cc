import type { Change } from '../../model/change.ts';
import type { CaseResult, ColumnPair } from '../../model/comparison.ts';
import type { Finding } from '../../model/finding.ts';
import type { Note } from '../../model/note.ts';
import { findApproval, type Terms } from '../../model/policy.ts';
import type { SuiteTrials } from '../../model/verdict.ts';
import { caseChanges } from './cases.ts';
import { differences, type WeighedChange } from './change.ts';
import { policyChanges } from './policy.ts';
import { samenessNotes, setupChanges } from './setups.ts';

/** The tag of the cases that run on a pull request. A case that loses it is never seen there again. */
const SMOKE = 'smoke';

export interface Changes {
  changes: Change[];
  findings: Finding[];
  notes: Note[];
  weakenings: WeighedChange[];
  /** The weakenings that someone approved by name, or by approving all their cases. */
  accepted: WeighedChange[];
}

/** What differs between the sides. A change cannot pass by weakening its own test, so each weakening needs an approval. */
export function weighChanges(
  columns: readonly ColumnPair[],
  cases: readonly CaseResult[],
  trials: SuiteTrials,
  { policy, approvals }: Terms,
): Changes {
  const { sampling, baselinePolicy, setups, untestedDependencies = [] } = trials;
  const weighed: WeighedChange[] = [
    // A trial's state is gone when it ends, so the baseline's way to set it up or read it cannot be tried on the candidate.
    ...setupChanges(columns, setups).map((change) => ({
      change,
      ...(change.kind === 'check' && change.before !== undefined && { weakens: 'changed_state' as const }),
    })),
    ...differences('file', setups?.candidate?.deletedSuites ?? {}, {}).map((change) => ({
      change,
      weakens: 'removed_suite' as const,
    })),
    ...untestedDependencies.map((change) => ({ change, weakens: 'dependencies' as const })),
    ...(baselinePolicy ? policyChanges(baselinePolicy, policy) : []),
    ...(sampling?.baseline === 'none' ? [] : caseChanges(cases, [SMOKE, sampling?.tag ?? SMOKE])),
  ];
  const weakenings = weighed.filter(
    ({ weakens }) => weakens && (weakens !== 'weakened_case' || !trials.waived?.includes(weakens)),
  );
  const { open = [], accepted = [] } = Object.groupBy(weakenings, (each) =>
    findApproval(each.change, approvals) || each.cases?.every((result) => result.approval) ? 'accepted' : 'open',
  );
  const findings = [...Map.groupBy(open, ({ weakens }) => weakens)].map(
    ([rule = 'removed_check', same]): Finding => ({
      rule,
      effect: 'inconclusive',
      changes: same.map(({ change }) => change),
      cases: [...new Set(same.flatMap((each) => each.cases ?? []))].filter((result) => !result.approval),
    }),
  );
  const changes = weighed.map(({ change }) => change);
  const approved = accepted.flatMap((each) => findApproval(each.change, approvals) ?? []);
  const notes = [
    ...samenessNotes(columns, changes, setups),
    ...approved.map((approval): Note => ({ kind: 'accepted', approval })),
  ];
  return { changes, findings, notes, weakenings, accepted };
}
