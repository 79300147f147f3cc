import { statSync } from 'node:fs';
import { dirname, join, resolve } from 'node:path';
import { refuseNewerFormat } from '../../core/document.ts';
import { InputError } from '../../core/errors.ts';
import { asNumber, asObject, asString, isObject } from '../../core/json.ts';
import type { Rules } from '../../model/policy.ts';
import type { Sampling, Trial } from '../../model/trial.ts';
import { plural } from '../../text/display.ts';
import { Completeness } from './completeness.ts';
import { type Envelope, resultRows } from './rows.ts';
import { TrialReader } from './trials.ts';

export const RESULTS_FILE = 'results.json';

/** What `check` stores beside its rows, so that `gate` can reach the same verdict from the file alone. */
export interface CheckRecord {
  version: 1;
  /** Why the run has no verdict, when it has none. */
  unfinished?: string;
  /** Fingerprint of the suites and options, the same in every shard of one run. */
  suite: string;
  shard?: number;
  rows: number;
  sampling: Sampling;
  rules: Rules;
  gaps: string[];
  notes: string[];
}

export interface Run {
  path: string;
  trials: Trial[];
  /** The suite's `metadata.gate`, unchecked, and the folder its paths start from. */
  policy?: unknown;
  suiteFolder?: string;
  startedAt?: number;
  check?: CheckRecord;
  /** It is known to lack some of its suite's cases. */
  partial?: boolean;
  notes: string[];
}

/** A results file, given as itself or as the folder that `check` wrote. */
export function resultsPath(path: string): string {
  return statSync(path, { throwIfNoEntry: false })?.isDirectory() ? join(path, RESULTS_FILE) : path;
}

/** Whether the results are in this very folder, where writing artifacts could replace them. */
export function liesIn(folder: string, results: string): boolean {
  return dirname(resolve(resultsPath(results))) === resolve(folder);
}

export interface ReadOptions {
  allowPartial?: boolean;
  keepRows?: boolean;
}

/** Reads a run, refusing one that is empty, cut or aborted. */
export async function readRun(given: string, { allowPartial, keepRows }: ReadOptions = {}): Promise<Run> {
  const path = resultsPath(given);
  const envelope: Envelope = { declared: [] };
  const [reader, completeness] = [new TrialReader(), new Completeness()];
  const trials: Trial[] = [];
  let waiting = 0;
  for await (const row of resultRows(path, envelope)) {
    completeness.see(row);
    trials.push(keepRows ? { ...reader.read(row), row } : reader.read(row));
    waiting ||= asNumber(asObject(asObject(row.testCase).metadata).awaiting_review) ?? 0;
  }
  reader.nameTwins();

  const notes = waiting > 0 ? [`${plural(waiting, 'mined row')} did not run, for lack of a review.`] : [];
  const startedAt = Date.parse(asString(envelope.timestamp) ?? '') || undefined;
  const run = {
    path,
    trials,
    policy: asObject(envelope.metadata).gate,
    suiteFolder: asString(envelope.basePath),
    startedAt,
    notes,
  };
  if (isObject(envelope.avalai_check)) {
    refuseNewerFormat(envelope.avalai_check, path);
    const check = envelope.avalai_check as unknown as CheckRecord;
    if (check.unfinished) throw new InputError(check.unfinished);
    if (trials.length !== check.rows)
      throw new InputError(
        `${path} is partial: the check wrote ${check.rows} rows, and it has ${trials.length}. Run it again.`,
      );
    return {
      ...run,
      check,
      partial: check.gaps.length > 0 || check.sampling.subset !== undefined || check.shard !== undefined,
    };
  }
  if (trials.some((trial) => trial.column.side))
    throw new InputError(
      `${path} is one round of a check. Name the folder that the check wrote, or its ${RESULTS_FILE}.`,
    );
  const fault = completeness.fault(envelope);
  if (fault) throw new InputError(`${path} ${fault}. Run the suite again.`);
  const coverage = completeness.coverage(envelope, new Set(trials.map((trial) => trial.caseId)));
  if (coverage?.stoppedEarly && !allowPartial) {
    throw new InputError(
      `${path} is partial: it has only the first ${coverage.ran} of the suite's ${coverage.total} cases. Run the suite again, or pass --allow-partial if you filtered it on purpose.`,
    );
  }
  if (coverage) notes.push(`${path} covers only ${coverage.ran} of its suite's ${coverage.total} cases.`);
  return { ...run, partial: coverage !== undefined };
}

export async function readRuns(paths: readonly string[], options: ReadOptions): Promise<Run[]> {
  const runs: Run[] = [];
  for (const path of paths) runs.push(await readRun(path, options));
  return runs;
}
