// The fingerprints that decide whether trials may be resumed, merged or recalled.

import { relative } from 'node:path';
import { isUncommitted, projectFingerprint, resolveLinks } from '../checkout/checkout.ts';
import { fingerprint } from '../core/hash.ts';
import { pathFrom } from '../core/paths.ts';
import type { Setup } from '../model/change.ts';
import type { Sampling } from '../model/draw.ts';
import type { Pair } from '../model/trial.ts';
import type { PlannedCell } from '../promptfoo/runner/plan.ts';
import type { Loaded } from './hosts.ts';
import type { Lineup } from './lineup.ts';

/** As paths from the top of the checkout. */
export function suiteAndDatasets({ checkout, file, plan }: Loaded): string[] {
  return [file, ...plan.datasets].map((path) => pathFrom(checkout.root, resolveLinks(path)));
}

/**
 * What one side is made of. `apart` are our own files that no trial reads, such as the approvals. The suite and its
 * datasets are left out of the project too, because the plan holds all of them that matters.
 */
export async function describeSetup(side: Loaded, apart: readonly string[]): Promise<Setup> {
  const { plan, columns, checkout, around } = side;
  const named = suiteAndDatasets(side);
  const except = [...named, ...apart];
  return {
    columns: columns.map(({ fingerprint: _, ...column }) => column),
    files: plan.files,
    ownCode: plan.ownCode ? { project: await projectFingerprint(checkout, except) } : undefined,
    commit: checkout.commit,
    uncommitted: (await isUncommitted(checkout, named)) || undefined,
    ...around,
  };
}

/** All that can change any trial of this side, apart from its column and its test. */
export function sideFingerprint({ plan, checkout }: Loaded, setup: Setup | undefined): string {
  return fingerprint([
    plan.fingerprint,
    plan.files,
    setup?.ownCode,
    plan.ownCode && relative(checkout.root, checkout.cwd),
  ]);
}

/** Equal for two cells only when a trial of one would do for the other. */
export function cellFingerprint({ column, test }: PlannedCell, surroundings: string): string {
  return fingerprint([surroundings, column.fingerprint, test.fingerprint]);
}

/** Changes with anything that can change a trial, or which trials are drawn first. All shards of a check share it. */
export function checkFingerprint(path: string, lineup: Lineup, setups: Pair<Setup>, sampling: Sampling): string {
  const side = (loaded: Loaded | undefined, setup: Setup | undefined): unknown =>
    loaded && [
      sideFingerprint(loaded, setup),
      loaded.plan.columns.map((column) => [
        column.provider,
        column.prompt,
        column.fingerprint,
        loaded.columns.includes(column),
      ]),
      // The id picks a case's shard, and that of a test with a file:// variable differs from one folder to another.
      loaded.plan.tests.map((test) => [test.case.id, test.fingerprint, test.columns]),
    ];
  const stored = lineup.stored?.chosen.map((trial) => [trial.case.id, trial.outcome, trial.requestIds]);
  const { balanced: _setByThePolicy, expectBetter: _drawnLast, ...drawing } = sampling;
  return fingerprint([
    path,
    side(lineup.baseline, setups.baseline),
    side(lineup.candidate, setups.candidate),
    stored,
    drawing,
  ]);
}
