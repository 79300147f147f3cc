// One small file for each run, never rewritten. It holds measures and no answers.

import { existsSync, readdirSync } from 'node:fs';
import { rename } from 'node:fs/promises';
import { join } from 'node:path';
import type { Static } from 'typebox';
import { announceOnce } from '../core/announce.ts';
import { NewerFormat, refuseNewerFormat } from '../core/document.ts';
import { InputError } from '../core/errors.ts';
import { readText } from '../core/files.ts';
import { fingerprint } from '../core/hash.ts';
import { tryJson } from '../core/json.ts';
import { BOOLEAN, COUNT, OBJECT, parseAs, STRING } from '../core/validate.ts';
import { writeAtomic } from '../core/write.ts';
import { columnKey } from '../gate/pair.ts';
import type { Setup } from '../model/change.ts';
import type { Column, Pair, Trial } from '../model/trial.ts';
import type { Suite, Verdict } from '../model/verdict.ts';
import type { PlannedCell } from '../promptfoo/runner/plan.ts';
import { masked } from '../text/logged.ts';

/** A vendor may change a model behind its name, so an older trial says little about today's baseline. */
const MAX_AGE_MS = 7 * 24 * 60 * 60 * 1000;
export const FILE_NAME = /^(\d{4}-\d\d-\d\d)T[\d-]+Z-\w+\.json$/;

const NUMBER = { type: 'number' } as const;
const OUTCOME = { enum: ['pass', 'fail', 'error'] } as const;
const CHECK = {
  type: 'object',
  required: ['metric', 'outcome'],
  properties: { metric: STRING, outcome: OUTCOME, score: NUMBER, advisory: BOOLEAN, weightless: BOOLEAN },
} as const;
const TRIAL = {
  type: 'object',
  required: ['outcome', 'checks'],
  properties: {
    outcome: OUTCOME,
    checks: { type: 'array', items: CHECK },
    cut: BOOLEAN,
    costUsd: NUMBER,
    costToman: NUMBER,
    judgeUsd: NUMBER,
    latencyMs: NUMBER,
  },
} as const;
const CASE = {
  type: 'object',
  required: ['id', 'version', 'key', 'trials'],
  properties: { id: STRING, title: STRING, version: STRING, key: STRING, trials: { type: 'array', items: TRIAL } },
} as const;
const COLUMN = {
  type: 'object',
  required: ['suite', 'side', 'provider', 'labels', 'cases'],
  properties: {
    suite: STRING,
    side: STRING,
    provider: STRING,
    prompt: STRING,
    template: STRING,
    labels: OBJECT,
    cases: { type: 'array', items: CASE },
  },
} as const;
const HistorySchema = {
  type: 'object',
  required: ['version', 'startedAt', 'columns'],
  properties: {
    version: { const: 1 },
    startedAt: STRING,
    commit: STRING,
    shard: COUNT,
    columns: { type: 'array', items: COLUMN },
  },
} as const;

export type HistoryColumn = Static<typeof COLUMN>;
export type HistoryFile = Static<typeof HistorySchema>;

/** A test with no `case_id` is named by its variables, and a history is kept and shared where those are not. */
export function historyId(id: string): string {
  const shown = masked(id);
  return shown === id ? id : `${shown} #${fingerprint(id, 8)}`;
}

/** A prompt with a label keeps that label when its text is edited, so the text has a fingerprint of its own. */
export function templateFingerprint(setup: Setup | undefined, column: Column): string | undefined {
  const found = setup?.columns.find((each) => columnKey(each) === columnKey(column));
  return found && fingerprint(found.template);
}

/** The first trials that this check drew, with the key under which a later one may recall them. */
export function toHistoryColumns(
  suite: Suite,
  trials: readonly Trial[],
  keyOf: (cell: string) => string | undefined,
  setups: Pair<Setup> = {},
): HistoryColumn[] {
  const first = trials.filter(({ purpose, round, cell }) => purpose === 'screen' && round > 0 && cell !== undefined);
  const columns = Map.groupBy(first, ({ side, column, labels }) => JSON.stringify([side, columnKey(column), labels]));
  return [...columns.values()].map((own) => {
    const { side, column, labels = {} } = own[0] as Trial;
    const cases = [...Map.groupBy(own, ({ cell = '' }) => cell)].map(([cell, same]) => ({
      id: historyId(same[0]?.case.id ?? ''),
      title: same[0]?.case.title && masked(same[0].case.title),
      version: same[0]?.case.version ?? '',
      key: keyOf(cell) ?? '',
      // In the order of drawing, not of finishing: a quick answer may be a different kind of answer.
      trials: same
        .toSorted((a, b) => a.copy - b.copy)
        .map(({ outcome, checks, cut, costUsd, costToman, judgeUsd, latencyMs }) => ({
          outcome,
          checks: checks.map(({ reason: _quotesTheAnswer, ...check }) => check),
          ...{ cut, costUsd, costToman, judgeUsd: judgeUsd || undefined, latencyMs },
        })),
    }));
    return {
      suite: suite.path ?? suite.name,
      side: side ?? '',
      provider: column.provider,
      prompt: fingerprint(column.prompt),
      template: side && templateFingerprint(setups[side], column),
      labels,
      cases,
    };
  });
}

export async function addToHistory(
  folder: string,
  { startedAt = '', verdict, spend, suites }: Verdict,
  columns: readonly HistoryColumn[],
): Promise<void> {
  const keys = columns.flatMap(({ cases }) => cases.map(({ key }) => key)).sort();
  const path = join(folder, `${startedAt.replace(/[:.]/g, '-')}-${fingerprint(keys, 8)}.json`);
  const { baseline, candidate } = suites[0]?.commits ?? {};
  const shard = suites.flatMap(({ notes }) => notes).find((note) => note.kind === 'spend')?.shard;
  const run = { version: 1, startedAt, commit: candidate, baselineCommit: baseline, shard, verdict, spend, columns };
  // A resumed check finds its own file there.
  if (existsSync(path)) await readOrSetAside(path);
  if (!existsSync(path)) await writeAtomic(path, `${JSON.stringify(run)}\n`);
}

export async function readHistoryFile(path: string): Promise<HistoryFile> {
  const document = tryJson(await readText(path));
  if (document === undefined) throw new InputError(`${path} is not valid JSON.`);
  refuseNewerFormat(document, path);
  const run = parseAs(HistorySchema, document, path);
  if (Number.isNaN(Date.parse(run.startedAt))) throw new InputError(`${path}: "startedAt" is not a date.`);
  return run;
}

/** History only saves calls, so a file that cannot be used stops no check. One from a later release is not damaged. */
async function readOrSetAside(path: string): Promise<HistoryFile | undefined> {
  try {
    return await readHistoryFile(path);
  } catch (error) {
    if (!(error instanceof InputError)) throw error;
    const aside = `${path}.damaged`;
    const isMoved =
      !(error instanceof NewerFormat) &&
      (await rename(path, aside).then(
        () => true,
        () => false,
      ));
    announceOnce(
      `${error.message}\n${isMoved ? `It was set aside as ${aside}` : 'It was left out'}, and the check goes on.`,
    );
    return undefined;
  }
}

/** The columns of the last week's runs, oldest first. */
export async function recentColumns(folder: string): Promise<HistoryColumn[]> {
  const oldest = new Date(Date.now() - MAX_AGE_MS).toISOString();
  const names = existsSync(folder) ? readdirSync(folder).sort() : [];
  const columns: HistoryColumn[] = [];
  for (const name of names.filter((each) => (FILE_NAME.exec(each)?.[1] ?? '') >= oldest.slice(0, 10))) {
    const run = await readOrSetAside(join(folder, name));
    if (run && run.startedAt >= oldest) columns.push(...run.columns);
  }
  return columns;
}

/**
 * One stored trial for each of these baseline cells that has one. The first cell of each column is always drawn anew,
 * to learn which model serves it today. A test that depends on others is never recalled.
 */
export async function recall(
  folder: string,
  cells: readonly PlannedCell[],
  keyOf: (cell: string) => string | undefined,
): Promise<Trial[]> {
  const latest = new Map(
    (await recentColumns(folder)).flatMap(({ labels, cases }) => cases.map((each) => [each.key, { ...each, labels }])),
  );
  const independent = cells.filter(({ test }) => test.reads.length + test.feeds.length === 0 && !test.compares);
  return [...Map.groupBy(independent, ({ column }) => column).values()].flatMap(([, ...rest]) =>
    rest.flatMap(({ id: cell, test, column: { provider, prompt, place } }): Trial[] => {
      const found = latest.get(keyOf(cell) ?? '');
      const trial = found?.trials.find(({ outcome }) => outcome !== 'error');
      if (!found || !trial) return [];
      const checks = trial.checks.map((check) => ({ ...check, reason: '' }));
      const drawn = { side: 'baseline', cell, purpose: 'screen', round: 0, copy: 0, recalled: true } as const;
      return [
        {
          ...trial,
          ...drawn,
          checks,
          case: {
            ...test.case,
            id: found.id === historyId(test.case.id) ? test.case.id : found.id,
            version: found.version,
          },
          column: { provider, prompt, place },
          labels: found.labels,
        },
      ];
    }),
  );
}

/** Drops what was recalled for a column that another model now serves. */
export function stillServed(recalled: readonly Trial[], drawn: readonly Trial[]): Trial[] {
  const first = drawn.filter(({ side, round, outcome }) => side === 'baseline' && round === 1 && outcome !== 'error');
  const columns = Map.groupBy(recalled.length > 0 ? first : [], ({ column }) => columnKey(column));
  const served = new Map(
    [...columns].map(([key, same]) => [key, new Set(same.map(({ labels }) => labels?.served_model))]),
  );
  return recalled.filter(({ column, labels }) => served.get(columnKey(column))?.has(labels?.served_model) ?? true);
}
