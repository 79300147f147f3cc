import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { workingCheckout } from '../checkout/checkout.ts';
import { MergeBase } from '../checkout/merge-base.ts';
import { type NamedSuite, namedSuites } from '../checkout/suites.ts';
import { InputError } from '../core/errors.ts';
import { toList } from '../core/json.ts';
import { withScratch } from '../core/scratch.ts';
import { NO_SPEND } from '../model/spend.ts';
import { invalid, type Verdict } from '../model/verdict.ts';
import type { Watcher } from '../model/watcher.ts';
import { refuseBaselineInOutput } from '../run/baseline.ts';
import { type CheckedSuite, checkSuite, prepareSuite, type SuiteContext } from '../run/check-suite.ts';
import { decide, orInvalid, spendOf } from '../run/decide.ts';
import { Hosts } from '../run/hosts.ts';
import type { CheckOptions } from '../run/options.ts';
import { sum } from '../stats/summary.ts';
import { addToHistory } from '../store/history.ts';
import { Journal } from '../store/journal.ts';
import { archiveJournals, JOURNAL_FOLDER } from '../store/journal-files.ts';
import { type FailedPart, voidResults, writeResults } from '../store/record.ts';
import { refuseUsersResults } from '../store/result-copies.ts';
import { RESULTS_FILE, readSaved } from '../store/results.ts';
import { type SavedSuite, trialsOfParts } from '../store/sides.ts';
import { type Destination, hostLockOf, refuseUsersArtifacts, withOutput, writeArtifacts } from './output.ts';

export const UNFINISHED =
  'This check has not finished: it is still running, or it was stopped. Go on with "avalai-eval check --resume".';

type Outcome = CheckedSuite | { part: FailedPart; rows: 0; lines(): []; history: [] };

/** A suite that fails makes the run invalid, and the others still run. */
async function checkOrFail(suite: NamedSuite, context: SuiteContext): Promise<Outcome> {
  const hosts = new Hosts(context);
  try {
    return await hosts.closeAfter(() => checkSuite(suite, hosts, context));
  } catch (error) {
    context.watcher.signal.throwIfAborted();
    if (!(error instanceof InputError)) throw error;
    const part = { suite: { name: suite.name, path: suite.path }, spend: context.journal.spent, error: error.message };
    return { part, rows: 0, lines: () => [], history: [] };
  }
}

/** One suite at a time, because each host holds a whole Promptfoo in memory. */
async function checkAll(
  options: CheckOptions,
  watcher: Watcher,
  journals: Journal[],
  onAccepted: () => Promise<void>,
): Promise<Outcome[]> {
  const startedAt = new Date().toISOString();
  const home = await workingCheckout();
  const suites = namedSuites(options.suites, home.root);
  const folderOf = ({ name }: NamedSuite): string =>
    join(options.out, JOURNAL_FOLDER, suites.length > 1 ? encodeURIComponent(name) : '');
  journals.push(...suites.map((suite) => new Journal(folderOf(suite))));
  for (const journal of options.resume ? journals : []) await journal.open();

  let archived = options.resume ? Promise.resolve() : undefined;
  const archivePreviousJournals = (): Promise<void> => {
    archived ??= archiveJournals(options.out);
    return archived;
  };
  const spent = () => spendOf(journals.map((journal) => ({ spend: journal.spent })));
  return withScratch(async (scratch) => {
    const mergeBase =
      options.against === undefined ? undefined : await MergeBase.export(options.against, home, scratch);
    const shared = {
      options,
      watcher,
      scratch,
      home,
      mergeBase,
      lock: hostLockOf(options.out),
      suites: suites.length,
      startedAt,
      spent,
      archivePreviousJournals,
      onAccepted,
    };
    // The suites share one results file, so each must be fit to resume before any of them replaces it.
    for (const [index, journal] of journals.entries()) {
      if (suites.length === 1 || !journal.state) continue;
      const hosts = new Hosts(shared);
      await hosts.closeAfter(() => prepareSuite(suites[index] as NamedSuite, hosts, { ...shared, journal }));
    }
    const outcomes: Outcome[] = [];
    for (const [index, suite] of suites.entries()) {
      if (suites.length > 1) watcher.onStep(`Suite ${index + 1} of ${suites.length}: ${suite.file}`);
      outcomes.push(await checkOrFail(suite, { ...shared, journal: journals[index] as Journal }));
    }
    return outcomes;
  });
}

/** Saves the results, and decides from the file exactly as `gate` would. */
async function conclude(outcomes: readonly Outcome[], { out, history }: CheckOptions): Promise<Verdict> {
  const parts = outcomes.map(({ part }) => part);
  const path = join(out, RESULTS_FILE);
  async function* lines(): AsyncGenerator<string> {
    for (const outcome of outcomes) yield* outcome.lines();
  }
  await writeResults(path, parts, sum(outcomes.map(({ rows }) => rows)), lines());
  const file = await readSaved(path, {
    slices: [...new Set(parts.flatMap((part) => ('terms' in part ? toList(part.terms.policy.slices) : [])))],
  });
  const suites = (file.parts ?? []).map((part): SavedSuite => {
    if ('error' in part) return part;
    const held = [{ part, file }];
    return {
      suite: part.suite,
      trials: trialsOfParts(held, part.sampling.shards > 1),
      held,
      candidate: file,
      drawn: true,
    };
  });
  const verdict = await decide(suites, [file], {});
  const columns = outcomes.flatMap((outcome) => outcome.history);
  if (history && columns.length > 0) await addToHistory(history, verdict, columns);
  return verdict;
}

/** Runs the suites, draws again where things look worse, decides, and writes the artifacts. */
export function runCheck(options: CheckOptions & Destination, watcher: Watcher): Promise<Verdict> {
  return orInvalid(async () => {
    refuseBaselineInOutput(options);
    return withOutput(options.out, async () => {
      const results = join(options.out, RESULTS_FILE);
      await refuseUsersArtifacts(options.out);
      await refuseUsersResults(options.out, [RESULTS_FILE]);
      let isCleared = false;
      // So that no kill can leave an earlier verdict looking current.
      const clear = async (): Promise<void> => {
        if (isCleared) return;
        isCleared = true;
        await voidResults(results, UNFINISHED);
        await writeArtifacts(invalid(UNFINISHED), options);
      };
      // A resume may yet be refused, and then changes nothing.
      if (!options.resume || !existsSync(results)) await clear();
      const journals: Journal[] = [];
      const decided = await orInvalid(async () => {
        const outcomes = await checkAll(options, watcher, journals, clear);
        return isCleared
          ? conclude(outcomes, options)
          : decide(
              outcomes.flatMap(({ part }) => ('error' in part ? part : [])),
              [],
              {},
            );
      });
      const verdict = {
        ...decided,
        spend: decided.spend === NO_SPEND ? spendOf(journals.map(({ spent }) => ({ spend: spent }))) : decided.spend,
      };
      if (!isCleared) {
        watcher.onStep(`Nothing was resumed. The results and the reports in ${options.out} are the earlier check's.`);
        return verdict;
      }
      const faults = verdict.suites.flatMap(({ findings }) =>
        findings.flatMap((finding) => ('message' in finding ? [finding.message] : [])),
      );
      if (faults.length === verdict.suites.length && !watcher.signal.aborted)
        await voidResults(results, `The last check in ${options.out} reached no verdict: ${faults.join('\n')}`);
      await writeArtifacts(verdict, options);
      return verdict;
    });
  });
}
