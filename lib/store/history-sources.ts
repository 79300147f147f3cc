// Decodes one history file, check or Promptfoo results file into the columns that `history` follows.
import { statSync } from 'node:fs';
import { basename } from 'node:path';
import { InputError } from '../core/errors.ts';
import { readChunks } from '../core/files.ts';
import { fingerprint } from '../core/hash.ts';
import type { CaseTrials, ColumnName } from '../gate/history/run.ts';
import { caseKey, columnKey } from '../gate/pair.ts';
import type { Setup } from '../model/change.ts';
import type { Trial } from '../model/trial.ts';
import { DEFAULT_LABELS } from './columns.ts';
import { FILE_NAME, readHistoryFile, templateFingerprint } from './history.ts';
import { readSaved } from './results.ts';

export interface SourceColumn extends ColumnName {
  side?: string;
  cases: CaseTrials[];
}

export interface SourceRun {
  startedAt: string;
  /** The file does not say when it was run, so `startedAt` is when it was last written. */
  undated?: boolean;
  commit?: string;
  shard?: number;
  columns: SourceColumn[];
  /** Why a suite of the check is missing. */
  failures: string[];
}

/** By its name, or else by how it starts, so that a renamed one is still read. */
async function isHistoryFile(path: string): Promise<boolean> {
  if (FILE_NAME.test(basename(path))) return true;
  for await (const head of readChunks(path))
    return /"trials"\s*:\s*\[/.test(head) && !/"(results|avalai_check|success|findings)"\s*:/.test(head);
  return false;
}

async function fromHistoryFile(path: string): Promise<SourceRun> {
  const { startedAt, commit, shard, columns } = await readHistoryFile(path);
  // The file splits a column wherever its trials have other labels, as errors do.
  const whole = Map.groupBy(columns, ({ suite, side, provider, prompt }) => [suite, side, provider, prompt].join('\n'));
  const sourceColumn = (same: typeof columns): SourceColumn => {
    const { suite, side, provider, prompt = '', template } = same[0] as (typeof columns)[number];
    const pieces = same.flatMap(({ labels, cases }) => cases.map((each) => ({ ...each, labels })));
    const cases = [...Map.groupBy(pieces, caseKey).values()].map((own): CaseTrials => {
      const { id, title, version, key } = own[0] as (typeof own)[number];
      const trials = own.flatMap(({ labels, trials: stored }) =>
        stored.map((trial) => ({ ...trial, labels, checks: trial.checks.map((check) => ({ ...check, reason: '' })) })),
      );
      return { case: { id, title, version }, key, trials };
    });
    return { suite, side, provider, prompt, template, cases };
  };
  const date = new Date(startedAt).toISOString();
  return { startedAt: date, commit, shard, columns: [...whole.values()].map(sourceColumn), failures: [] };
}

function groupColumns(trials: readonly Trial[], setup: Setup | undefined, suite?: string): SourceColumn[] {
  return [...Map.groupBy(trials, ({ side, column }) => `${side}\n${columnKey(column)}`).values()].map((own) => {
    const { side, column } = own[0] as Trial;
    const cases = [...Map.groupBy(own, (trial) => caseKey(trial.case)).values()].map((same) => {
      const {
        assertions: _,
        risk: _risk,
        tags: _tags,
        threshold: _threshold,
        options: _options,
        ...name
      } = (same[0] as Trial).case;
      return { case: name, trials: same };
    });
    const template = templateFingerprint(setup, column);
    return { suite, side, provider: column.provider, prompt: fingerprint(column.prompt), template, cases };
  });
}

async function fromResults(path: string): Promise<SourceRun> {
  const { trials, parts, setup, timestamp } = await readSaved(path, { allowPartial: true });
  const dated = { startedAt: new Date(timestamp ?? statSync(path).mtimeMs).toISOString(), undated: !timestamp };
  if (!parts) {
    // As in a check, the column named "candidate" is the one that was on trial.
    const compares = trials.some(({ column }) => column.provider === DEFAULT_LABELS.candidate);
    const columns = groupColumns(trials, setup).map((column) => ({
      ...column,
      side: compares && column.provider === DEFAULT_LABELS.baseline ? 'baseline' : 'candidate',
    }));
    return { ...dated, columns, failures: [] };
  }
  const finished = parts.filter((part) => 'id' in part);
  const failures = parts.flatMap((part) =>
    'error' in part ? [`The check of ${part.suite.name} in ${path} reached no verdict: ${part.error}`] : [],
  );
  const [first] = finished;
  if (!first) throw new InputError(failures.join('\n'));
  const columns = finished.flatMap(({ id, suite, background, sampling }) =>
    // Later trials were drawn where things looked bad, and a stored baseline is an earlier run.
    (sampling.baseline === 'stored' ? (['candidate'] as const) : (['candidate', 'baseline'] as const)).flatMap((side) =>
      groupColumns(
        trials.filter((trial) => trial.suite === id && trial.side === side && trial.purpose === 'screen'),
        background.setups?.[side],
        suite.path,
      ),
    ),
  );
  const commit = first.background.setups?.candidate?.commit;
  return {
    ...(first.startedAt ? { startedAt: first.startedAt } : dated),
    commit,
    shard: first.shard,
    columns,
    failures,
  };
}

export async function readSource(path: string): Promise<SourceRun> {
  return (await isHistoryFile(path)) ? fromHistoryFile(path) : fromResults(path);
}
