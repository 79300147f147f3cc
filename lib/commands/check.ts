// `check`, from top to bottom: for each suite load both sides, draw until the gate is satisfied, and gather the proof
// that a pass needs. With --blame, search for the cause of a block. Then decide.

import { InputError } from '../core/errors.ts';
import { toList } from '../core/json.ts';
import type { Case } from '../model/case.ts';
import { NO_SPEND } from '../model/spend.ts';
import type { Verdict } from '../model/verdict.ts';
import type { Watcher } from '../model/watcher.ts';
import { refuseBaselineInOutput } from '../run/baseline.ts';
import { findCauses } from '../run/blame.ts';
import { type CheckedSuite, toCheckedSuite, toFailedSuite } from '../run/checked-suite.ts';
import { orInvalid } from '../run/decide.ts';
import { recallBaseline, splitSides, storedRows } from '../run/earlier-trials.ts';
import type { Hosts } from '../run/hosts.ts';
import { lineUp, type Surroundings } from '../run/lineup.ts';
import { withOutput } from '../run/lock.ts';
import { type JournaledSuite, openRun, type Run } from '../run/open.ts';
import type { CheckOptions } from '../run/options.ts';
import { prepareSuite } from '../run/prepare.ts';
import { describeRound } from '../run/progress.ts';
import { refuseUnknownCases } from '../run/refusals.ts';
import { regrade } from '../run/regrade.ts';
import { drawUntil, untilDecided } from '../run/rounds.ts';
import { listCells } from '../run/selection.ts';
import { surround } from '../run/surroundings.ts';
import { gatherEvidence } from '../run/tree-evidence.ts';
import { readFailedCases } from '../store/failed-cases.ts';
import { addToHistory } from '../store/history.ts';
import type { Part } from '../store/record.ts';
import { CheckFolder } from './check-folder.ts';
import type { Destination } from './output.ts';

export function runCheck(options: CheckOptions & Destination, watcher: Watcher): Promise<Verdict> {
  return orInvalid(() => {
    refuseBaselineInOutput(options);
    return withOutput(options.out, async () => {
      // The last verdict is about to be cleared. A check that is resumed has its cases in its journal.
      const failed = options.failed && !options.resume ? await readFailedCases(options.out) : undefined;
      const folder = new CheckFolder(options);
      await folder.claim();
      const verdict = await orInvalid(() =>
        openRun({ options, watcher, clearConclusion: () => folder.clear() }, async (run) => {
          const decided = await orInvalid(() => checkAndDecide(run, folder, options, failed));
          return decided.spend === NO_SPEND ? { ...decided, spend: run.spent } : decided;
        }),
      );
      await folder.publish(verdict, watcher);
      return verdict;
    });
  });
}

async function checkAndDecide(
  run: Run,
  folder: CheckFolder,
  options: CheckOptions,
  failed?: ReadonlyMap<string, string[]>,
): Promise<Verdict> {
  const { watcher, suites } = run;
  const surroundings = await surround(run, options, failed);
  if (suites.length > 1) await refuseStaleSuites(run, surroundings);
  if (suites.length > 1 && options.case) await refuseCasesOfNoSuite(run, surroundings);

  // One suite at a time, because each host holds a whole Promptfoo in memory.
  const checked: CheckedSuite[] = [];
  for (const [index, suite] of suites.entries()) {
    if (suites.length > 1) watcher.onStep(`Suite ${index + 1} of ${suites.length}: ${suite.file}`);
    checked.push(await checkOrFail(run, suite, surroundings));
  }

  const verdict = await folder.decide(checked);
  const columns = checked.flatMap(({ history }) => history);
  if (options.history && columns.length > 0) await addToHistory(options.history, verdict, columns);
  return verdict;
}

/** The suites share one results file, so each must be fit to resume before any of them replaces it. */
async function refuseStaleSuites(run: Run, surroundings: Surroundings): Promise<void> {
  for (const suite of run.suites.filter(({ journal }) => journal.state)) {
    run.refuseStale(suite.journal, await run.withHosts((hosts) => prepareSuite(suite, hosts, surroundings)));
  }
}

async function refuseCasesOfNoSuite(run: Run, surroundings: Surroundings): Promise<void> {
  const cases: Case[] = [];
  for (const suite of run.suites)
    cases.push(
      ...listCells(await run.withHosts((hosts) => lineUp(suite, hosts, surroundings))).map(({ test }) => test.case),
    );
  refuseUnknownCases(surroundings.options.case, cases);
}

/** A suite that fails makes the run invalid, and the others still run. */
async function checkOrFail(run: Run, suite: JournaledSuite, surroundings: Surroundings): Promise<CheckedSuite> {
  try {
    return await run.withHosts((hosts) => checkSuite(run, suite, hosts, surroundings));
  } catch (error) {
    run.watcher.signal.throwIfAborted();
    if (!(error instanceof InputError)) throw error;
    return toFailedSuite(suite, error);
  }
}

async function checkSuite(
  run: Run,
  suite: JournaledSuite,
  hosts: Hosts,
  surroundings: Surroundings,
): Promise<CheckedSuite> {
  const { options, watcher } = surroundings;
  const { journal } = suite;
  const prepared = await prepareSuite(suite, hosts, surroundings);
  const { identity, looseFiles, only, stamp, terms, lineup, selection, cellsById } = prepared;
  const runner = await run.startDrawing(suite, hosts, {
    identity,
    looseFiles,
    sampling: prepared.sampling,
    only,
    stamp,
    slices: toList(terms.policy.slices),
    recall: () => recallBaseline(prepared, options.history),
    storedRows: lineup.stored && storedRows(lineup.stored, selection),
  });
  const startedAt = Date.now();
  const drawn = await drawUntil(runner, {
    trials: [...journal.trials],
    next: untilDecided(selection.cells, terms, (trials) => splitSides(prepared, journal, trials)),
    onRound: ({ draws }) => {
      const cases = new Set(draws.map(({ cell }) => cellsById.get(cell)?.test.case.id));
      watcher.onRound(describeRound(draws, cases.size), run.spent);
    },
  });
  watcher.signal.throwIfAborted();

  const evidence = await gatherEvidence(prepared, journal, splitSides(prepared, journal, drawn.trials), startedAt);
  const regraded: Awaited<ReturnType<typeof regrade>> =
    drawn.halt && drawn.draws.length > 0 ? { doubts: [] } : await regrade(prepared, journal, hosts, run.budget);
  watcher.signal.throwIfAborted();
  const proof = { ...evidence, ...regraded, doubts: [...(evidence.doubts ?? []), ...regraded.doubts] };
  const checked = toCheckedSuite(prepared, suite, drawn, proof, options);
  if (!options.blame || drawn.halt || regraded.halt) return checked;

  const { background, gaps } = checked.part as Part;
  const trials = {
    ...splitSides(prepared, journal, drawn.trials),
    ...background,
    gaps,
    oneShard: options.shard !== undefined,
  };
  const causes = await findCauses(run, { suite, prepared, hosts, surroundings }, trials);
  return toCheckedSuite(prepared, suite, drawn, { ...proof, causes }, options);
}
