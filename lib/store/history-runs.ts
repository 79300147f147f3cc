// Finds the runs under the paths that `history` is given, and keeps only their measures.
import { existsSync, readdirSync, realpathSync, statSync } from 'node:fs';
import { basename, join } from 'node:path';
import { InputError, problemList } from '../core/errors.ts';
import { unreadable } from '../core/files.ts';
import { fingerprint } from '../core/hash.ts';
import { suggest } from '../core/nearest.ts';
import { historyOver } from '../gate/history/index.ts';
import { type CaseName, columnRun, type PastRun, servingsIn } from '../gate/history/run.ts';
import { caseKey } from '../gate/pair.ts';
import type { History, HistoryNote } from '../model/history.ts';
import { listSome } from '../text/display.ts';
import { FILE_NAME, historyId } from './history.ts';
import { readSource, type SourceColumn, type SourceRun } from './history-sources.ts';
import { JOURNAL_FOLDER } from './journal-files.ts';
import { isSameSuite, RESULTS_FILE } from './results.ts';

/** What the pack writes beside its results, and what no run is kept in. */
const NO_RUN = new RegExp(`^(\\.|node_modules$|${JOURNAL_FOLDER}(\\.previous)?$|(verdict|history)\\.json$)`);
/** With this, run-10 comes after run-9. */
const BY_NAME = new Intl.Collator('en', { numeric: true }).compare;

function filesUnder(folder: string): string[] {
  const check = join(folder, RESULTS_FILE);
  return readdirSync(folder, { withFileTypes: true })
    .filter(({ name }) => !NO_RUN.test(name))
    .sort((a, b) => BY_NAME(a.name, b.name))
    .flatMap((entry) => {
      const path = join(folder, entry.name);
      // A ranking tries models that the suite does not use.
      if (entry.isDirectory()) return entry.name === 'rank' && existsSync(check) ? [] : filesUnder(path);
      return /\.jsonl?$/i.test(entry.name) ? [path] : [];
    });
}

/** A file that was only found in a folder may be anything. One that was named must be a run, unless it is a history's own. */
function listFiles(given: string): { path: string; required: boolean }[] {
  try {
    if (!statSync(given).isDirectory()) return [{ path: given, required: !FILE_NAME.test(basename(given)) }];
    return filesUnder(given).map((path) => ({ path, required: false }));
  } catch (error) {
    throw unreadable(given, error);
  }
}

/** The candidate's columns, or those with this label. Where both sides have it, the candidate's is the newer. */
function followed(columns: readonly SourceColumn[], label: string | undefined): SourceColumn[] {
  return [...Map.groupBy(columns, ({ suite }) => suite).values()].flatMap((own) => {
    const named = own.filter(({ provider }) => label === undefined || provider === label);
    const candidates = named.filter(({ side }) => side === 'candidate');
    return candidates.length > 0 || label === undefined ? candidates : named;
  });
}

/** `names` holds one object for each case, which all its runs share. */
function toRun(path: string, source: SourceRun, label: string | undefined, names: Map<string, CaseName>): PastRun {
  const shared = (name: CaseName): CaseName => {
    const key = caseKey(name);
    if (!names.has(key))
      names.set(key, { ...name, id: historyId(name.id), formerId: name.formerId && historyId(name.formerId) });
    return names.get(key) ?? name;
  };
  const servings = source.columns.map(({ suite, cases }) => ({
    suite,
    labels: new Set(cases.flatMap(({ trials }) => trials.map(({ labels }) => labels))),
  }));
  return {
    startedAt: source.startedAt,
    commit: source.commit,
    shards: source.shard === undefined ? [] : [source.shard],
    sources: [path],
    columns: followed(source.columns, label).map(({ cases, side: _, ...name }) =>
      columnRun(
        name,
        cases.map((each) => ({ ...each, case: shared(each.case) })),
      ),
    ),
    servings: servings.flatMap(({ suite, labels }) => servingsIn(suite, labels)),
    simulated: servings.some(({ labels }) => [...labels].some((each) => each?.simulated === true)),
  };
}

/** Equal for a check and its history file, and for copies. Without a date, equal results may well be two runs. */
function runIdentity({ startedAt, columns }: PastRun, path: string, undated = false): string {
  const cells = columns.flatMap(({ provider, cells: own }) =>
    own.map((cell) => `${provider} ${cell.case.id} ${cell.passes}/${cell.trials}`),
  );
  return undated ? realpathSync(path) : fingerprint([startedAt, cells.sort()]);
}

function nothingIn(paths: readonly string[], skipped: readonly string[]): InputError {
  const message = `There is no run in ${listSome(paths)}. Give a folder that "check --history" fills, folders that "check" wrote, or Promptfoo's results.`;
  return skipped.length > 0 ? problemList(`${message} These files were left out:`, skipped) : new InputError(message);
}

/** `label` chooses the column to follow. */
export async function readHistory(paths: readonly string[], label?: string): Promise<History> {
  const [runs, names, labels] = [new Map<string, PastRun>(), new Map<string, CaseName>(), new Set<string>()];
  const skipped: string[] = [];
  const counts = { undated: 0, repeated: 0 };
  for (const { path, required } of paths.flatMap(listFiles)) {
    const source = await readSource(path).catch((error: unknown) => {
      if (required || !(error instanceof InputError)) throw error;
      skipped.push(error.message.includes(path) ? error.message : `${path}: ${error.message}`);
    });
    if (!source) continue;
    skipped.push(...source.failures);
    for (const { provider } of source.columns) labels.add(provider);
    const run = toRun(path, source, label, names);
    if (run.columns.length === 0) continue;
    const identity = runIdentity(run, path, source.undated);
    if (runs.has(identity)) counts.repeated++;
    else {
      counts.undated += Number(source.undated ?? false);
      runs.set(identity, run);
    }
  }
  if (runs.size === 0 && label !== undefined && labels.size > 0)
    throw new InputError(`No run has a column labelled "${label}". ${suggest(label, labels)}`);
  if (runs.size === 0) throw nothingIn(paths, skipped);

  const history = historyOver([...runs.values()], (a, b) => isSameSuite({ name: a, path: a }, { name: b, path: b }));
  const notes: HistoryNote[] = [
    ...skipped.map((reason) => ({ kind: 'skipped', reason }) as const),
    ...(['undated', 'repeated'] as const).flatMap((kind) => (counts[kind] > 0 ? [{ kind, count: counts[kind] }] : [])),
  ];
  return { ...history, notes: [...notes, ...history.notes] };
}
