// The cases that a branch provably has not touched, in their requests or in their checks.

import { basename } from 'node:path';
import { projectFingerprint } from '../checkout/checkout.ts';
import type { TreeFile } from '../checkout/loose-files.ts';
import { canonicalJson } from '../core/hash.ts';
import type { Policy } from '../model/policy.ts';
import type { PlannedCell } from '../promptfoo/runner/plan.ts';
import type { Loaded } from './hosts.ts';
import { suiteAndDatasets } from './identity.ts';
import type { Lineup } from './lineup.ts';

/** These are limits on a total, or need the answers, so they cannot be held on some of the cases. */
const OF_THE_WHOLE = [
  'maxCostUsd',
  'maxCostIncrease',
  'maxP95LatencyMs',
  'maxLatencyIncrease',
  'maxFall',
  'requireReview',
] as const;

/** Whether anything in it may read a file that the suite does not name. */
function mayReadAnyFile({ plan }: Loaded): boolean {
  return (
    plan.ownCode ||
    plan.hasHooks ||
    plan.models.some(({ route }) => route === 'other') ||
    Object.values(plan.assertions).some(({ codeWords }) => codeWords.length > 0) ||
    [...plan.columns.map(({ template }) => template), ...Object.values(plan.files)].some((text) =>
      /\{%-?\s*(include|import|extends|from)\b/.test(text),
    )
  );
}

/** A suite's own file and its datasets are left out, because the plan holds all of them that matters. */
function otherFiles(side: Loaded, apart: readonly string[]): Promise<string | undefined> {
  return projectFingerprint(side.checkout, [...suiteAndDatasets(side), ...apart]);
}

/** `listLoose` gives the files that only the working tree has. Returns the ids of the cases. */
export async function findUnchanged(
  { baseline, candidate, baselinePolicy, changedFiles = new Map() }: Lineup,
  cells: readonly PlannedCell[],
  { policy, apart, listLoose }: { policy: Policy; apart: readonly string[]; listLoose(): Promise<TreeFile[]> },
): Promise<Set<string>> {
  const shared = ({ plan }: Loaded): string => canonicalJson([plan.fingerprint, plan.files]);
  if (!baseline || shared(baseline) !== shared(candidate) || canonicalJson(policy) !== canonicalJson(baselinePolicy))
    return new Set();
  if ([...changedFiles.keys()].some((path) => basename(path).startsWith('.env'))) return new Set();
  if ([baseline, candidate].some(mayReadAnyFile)) {
    const isLoose = ({ path }: TreeFile): boolean => !basename(path).startsWith('.env');
    if (
      (await otherFiles(baseline, apart)) !== (await otherFiles(candidate, apart)) ||
      (await listLoose()).some(isLoose)
    )
      return new Set();
  }
  const isSame = (own: readonly PlannedCell[]): boolean => {
    const [before, after] = (['baseline', 'candidate'] as const).map((side) =>
      own.flatMap((cell) => (cell.side === side ? cell.column.fingerprint + cell.test.fingerprint : [])).join(),
    );
    return before === after;
  };
  const isLinked = cells.some(({ test }) => test.reads.length > 0);
  if ((isLinked || OF_THE_WHOLE.some((name) => policy[name] !== undefined)) && !isSame(cells)) return new Set();
  return new Set([...Map.groupBy(cells, ({ test }) => test.case.id)].flatMap(([id, own]) => (isSame(own) ? id : [])));
}
