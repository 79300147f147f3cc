import type { Rules } from '../model/policy.ts';
import type { Evidence, Trial } from '../model/trial.ts';
import { compare } from './compare.ts';

/** More fresh trials of the case and column that `like` belongs to. */
export interface Rerun {
  like: Trial;
  count: number;
}

/** What takes each open suspect to its next look, high risk first. Empty when all are settled. */
export function nextReruns(evidence: Evidence, { policy, approvals }: Rules): Rerun[] {
  // Under the strict policy a suspect blocks already, and no trial could clear it.
  if (policy.strict) return [];
  const open = compare(evidence, approvals)
    .flatMap((column) => column.cases)
    .filter((result) => result.wanted && !result.approval);
  open.sort((a, b) => Number(b.risk === 'high') - Number(a.risk === 'high'));
  return open.flatMap(({ baseline, candidate, wanted = 0 }) =>
    (evidence.sampling?.storedBaseline ? [candidate] : [baseline, candidate])
      .map((side) => ({ like: side.all[0] as Trial, count: wanted - (side.trials - side.screen.trials) }))
      .filter(({ count }) => count > 0),
  );
}
