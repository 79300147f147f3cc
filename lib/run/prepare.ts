// All that a check knows about one suite before its first call.

import { resolve } from 'node:path';
import { listLooseFiles, type TreeFile } from '../checkout/loose-files.ts';
import { InputError } from '../core/errors.ts';
import { fingerprint } from '../core/hash.ts';
import { toList } from '../core/json.ts';
import { pathFrom } from '../core/paths.ts';
import { chooseSampling } from '../gate/drawing/sampling.ts';
import type { Setup } from '../model/change.ts';
import type { Sampling } from '../model/draw.ts';
import type { Terms } from '../model/policy.ts';
import type { Pair } from '../model/trial.ts';
import type { Suite } from '../model/verdict.ts';
import type { PlannedCell } from '../promptfoo/runner/plan.ts';
import { resolveTerms } from '../store/terms.ts';
import type { Hosts } from './hosts.ts';
import { cellFingerprint, checkFingerprint, describeSetup, sideFingerprint } from './identity.ts';
import { type Lineup, lineUp, type Surroundings } from './lineup.ts';
import type { JournaledSuite } from './open.ts';
import { refuseFaultyCases, refuseUnchecked, refuseUnknownCases } from './refusals.ts';
import { listCells, type Selection, select } from './selection.ts';
import { findUnchanged } from './unchanged.ts';

export interface PreparedSuite {
  suite: Suite;
  lineup: Lineup;
  terms: Terms;
  selection: Selection;
  /** The names of the cases that were chosen, when some were. */
  only?: readonly string[];
  setups: Pair<Setup>;
  sampling: Sampling;
  /** What each of its trials is stamped with. `suite` is the same in every shard. */
  stamp: { suite: string; shard?: number };
  /** Of this shard's journal. */
  identity: string;
  cellsById: ReadonlyMap<string, PlannedCell>;
  /** The command's own files, which no trial reads, by their path from the top. */
  apart: string[];
  /** The working tree's untracked files, when the suite runs code that may read them. */
  looseFiles: TreeFile[];
  /** The key under which the history holds a cell's trials. */
  historyKey(cell: string): string | undefined;
}

async function readSetups({ baseline, candidate, stored }: Lineup, apart: readonly string[]): Promise<Pair<Setup>> {
  return {
    baseline: baseline ? await describeSetup(baseline, apart) : stored?.part?.background.setups?.candidate,
    candidate: await describeSetup(candidate, apart),
  };
}

/** Loads both sides. It calls no model, and writes nothing. */
export async function prepareSuite(
  named: JournaledSuite,
  hosts: Hosts,
  surroundings: Surroundings,
): Promise<PreparedSuite> {
  const { options, home, suiteCount } = surroundings;
  const lineup = await lineUp(named, hosts, surroundings);
  const { plan } = lineup.candidate;
  const { terms, approvalsFile, notes } = await resolveTerms(
    { policy: plan.policy, folder: plan.folder, source: named.file },
    options,
  );
  lineup.notes.push(...notes);
  const apart = [options.out, options.history, options.policy, approvalsFile].flatMap((path) =>
    path === undefined ? [] : pathFrom(home.root, resolve(path)),
  );
  const listLoose = (): Promise<TreeFile[]> => listLooseFiles(home, apart);
  const only = surroundings.chosenIn?.(named.name);
  const unchanged = options.onlyChanged
    ? await findUnchanged(lineup, listCells(lineup), { policy: terms.policy, apart, listLoose })
    : undefined;
  const selection = select(lineup, options, { only, unchanged });
  if (suiteCount === 1)
    refuseUnknownCases(
      options.case,
      listCells(lineup).map(({ test }) => test.case),
    );
  if (suiteCount === 1 && only && selection.part?.cases === 0)
    throw new InputError(
      `None of those cases is in ${named.file}${options.tag ? ` with the tag ${options.tag}` : ''}. Run the whole suite.`,
    );
  if (!terms.policy.requireReview) refuseUnchecked(named.file, plan.tests, plan);
  await refuseFaultyCases(lineup.candidate, hosts, selection.cells);
  const setups = await readSetups(lineup, apart);
  const baseline = lineup.stored ? 'stored' : lineup.baseline ? 'drawn' : 'none';
  const sampling = { ...chooseSampling(baseline, options, terms.policy, suiteCount), part: selection.part };
  const begun = named.journal.state;
  if (begun && sampling.rule === 'rates') sampling.rule = begun.rule ?? 'sequential';
  const id = checkFingerprint(named.path, lineup, setups, sampling);
  const cellsById = new Map(selection.cells.map((cell) => [cell.id, cell]));
  const sides = {
    baseline: lineup.baseline && sideFingerprint(lineup.baseline, setups.baseline),
    candidate: sideFingerprint(lineup.candidate, setups.candidate),
  };
  return {
    suite: { name: named.name, path: named.path },
    lineup,
    terms,
    selection,
    only,
    setups,
    sampling,
    stamp: { suite: id, shard: options.shard?.[0] },
    identity: fingerprint([id, options.shard, ...toList(terms.policy.setup), ...toList(only).sort()]),
    cellsById,
    apart,
    looseFiles: plan.ownCode ? await listLoose() : [],
    historyKey(cell) {
      const found = cellsById.get(cell);
      return found && cellFingerprint(found, sides[found.side] ?? '');
    },
  };
}
