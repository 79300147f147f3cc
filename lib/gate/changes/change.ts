import type { Change } from '../../model/change.ts';
import type { CaseResult } from '../../model/comparison.ts';

/** A change, with what the gate knows about it. */
export interface WeighedChange {
  change: Change;
  /** The finding that it is until someone approves it, when it makes the suite easier to pass. */
  weakens?: 'removed_check' | 'weakened_case' | 'changed_state' | 'loosened_policy' | 'removed_suite' | 'dependencies';
  cases?: CaseResult[];
}

/** The entries that differ between two records. */
export function differences(
  kind: Change['kind'],
  before: Readonly<Record<string, string | undefined>>,
  after: Readonly<Record<string, string | undefined>>,
): Change[] {
  return [...new Set([...Object.keys(before), ...Object.keys(after)])]
    .sort()
    .filter((name) => before[name] !== after[name])
    .map((name) => ({ kind, name, before: before[name], after: after[name] }));
}
