import { statSync } from 'node:fs';
import { dirname, join, resolve } from 'node:path';
import { InputError } from '../core/errors.ts';
import type { Gap } from '../model/finding.ts';
import type { Trial } from '../model/trial.ts';
import type { Suite } from '../model/verdict.ts';
import { decodeResults, type Entry, entriesIn, type ReadOptions, type Results } from '../promptfoo/results/read.ts';
import { listSome } from '../text/display.ts';
import { migrateRecord, migrateRow } from './migrate.ts';
import { type AnyPart, type Part, parseParts } from './record.ts';

export const RESULTS_FILE = 'results.json';

/** Saved results: Promptfoo's own, or with `parts` those of a check. */
export interface Saved extends Results {
  parts?: AnyPart[];
}

/** A results file, given as itself or as the folder that `check` wrote. */
export function resultsPath(path: string): string {
  return statSync(path, { throwIfNoEntry: false })?.isDirectory() ? join(path, RESULTS_FILE) : path;
}

/** Whether the results are in this very folder, where writing artifacts could replace them. */
export function liesIn(folder: string, results: string): boolean {
  return dirname(resolve(resultsPath(results))) === resolve(folder);
}

export async function readSaved(given: string, options?: ReadOptions): Promise<Saved> {
  const results = await decodeResults(resultsPath(given), { ...options, migrate: migrateRow });
  return { ...results, parts: results.record && parseParts(migrateRecord(results.record, results), results) };
}

/** Streams the rows of saved results, in the order of their trials. */
export function savedEntries(path: string, options?: ReadOptions): AsyncGenerator<Entry> {
  return entriesIn(path, { ...options, migrate: migrateRow });
}

export async function readAllSaved(paths: readonly string[], options?: ReadOptions): Promise<Saved[]> {
  const all: Saved[] = [];
  for (const path of paths) all.push(await readSaved(path, options));
  return all;
}

/** So that the order on the command line changes no report. */
export function inPathOrder(files: readonly Saved[]): Saved[] {
  return files.toSorted((a, b) => (a.path < b.path ? -1 : 1));
}

/** The same suite may be named from another folder or checkout. One with no path may be any. */
export function isSameSuite({ path: a }: Suite, { path: b }: Suite): boolean {
  const [first = '', second = ''] = [a, b].map((path) => `/${path?.replace(/^(\.\.\/)+/, '')}`);
  return a === undefined || b === undefined || first.endsWith(second) || second.endsWith(first);
}

/** Saved results as one side of a later comparison. */
export interface SavedSide {
  path: string;
  /** Of a check, these are the candidate's first trials. */
  trials: Trial[];
  part?: Part;
  gaps: Gap[];
  /** It is known to lack some of its suite's cases. */
  partial: boolean;
}

/** `wanted` picks among the suites of a check that ran several. */
export function toSavedSide({ path, trials, parts, partial = false }: Saved, wanted?: Suite): SavedSide {
  if (!parts) return { path, trials, gaps: [], partial };
  const suites = [...new Set(parts.map(({ suite }) => suite.name))];
  const own = suites.length === 1 ? parts : parts.filter(({ suite }) => wanted && isSameSuite(suite, wanted));
  const [part] = own;
  if (!part)
    throw new InputError(
      wanted
        ? `${path} has no check of ${wanted.path}. It has ${listSome(suites)}.`
        : `${path} holds several suites (${listSome(suites)}), and only one can be a side. For one verdict over checks, use "gate --all".`,
    );
  if ('error' in part) throw new InputError(`The check in ${path} reached no verdict: ${part.error}`);
  const gaps = own.flatMap((each) => ('gaps' in each ? each.gaps : []));
  return {
    path,
    trials: trials.filter(
      ({ suite, side, purpose }) => suite === part.id && side === 'candidate' && purpose === 'screen',
    ),
    part,
    gaps,
    partial:
      gaps.length > 0 || (part.sampling.tag ?? part.sampling.part) !== undefined || own.length < part.sampling.shards,
  };
}

/** A case that a partial baseline lacks would pass as newly added, however badly it does. */
export function baselineGaps({ path, trials, partial }: SavedSide, candidateIds: readonly string[]): Gap[] {
  if (!partial) return [];
  const present = new Set(trials.map((trial) => trial.case.id));
  const ids = [...new Set(candidateIds)].filter((id) => !present.has(id)).sort();
  return ids.length > 0 ? [{ kind: 'partial_baseline', path, ids }] : [];
}
