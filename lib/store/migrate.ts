// Results of older formats are brought up to today's as they are read. No other module knows those formats.
import { basename, dirname, resolve } from 'node:path';
import { asArray, asObject, asObjects, asString, isObject, type JsonObject } from '../core/json.ts';
import { scaleScore } from '../model/check.ts';
import type { Terms } from '../model/policy.ts';
import { findFatalFault, providerLabel, type Results } from '../promptfoo/results/read.ts';
import type { Part } from './record.ts';

interface FirstRecord {
  suite: string;
  shard?: number;
  sampling: { repeat: number; storedBaseline: boolean; shards: number; subset?: 'tag' };
  rules: Terms;
  gaps: string[];
  notes: string[];
}

/** Format 1 stored the score 1 for any passing grade of a judge, and kept the grade itself in the metadata. */
function restoreScore(result: JsonObject): void {
  const grade = Number(asObject(asObject(result.metadata).judge).score);
  if (grade > 1 && !String(asObject(result.assertion).type).startsWith('not-')) result.score = scaleScore(grade);
}

/** Format 1 kept each row's side in its test, had no rounds, and wrote the rows in the order of drawing. */
export function migrateRow(row: JsonObject, position: number): void {
  const grading = asObject(row.gradingResult);
  asObjects(grading.componentResults ?? [grading]).forEach(restoreScore);
  const { sides, fresh, test } = asObject(asObject(asObject(row.testCase).metadata).avalai_check);
  if (!isObject(sides)) return;
  row.avalai_trial ??= {
    side: findFatalFault(row) ? undefined : sides[providerLabel(row)],
    purpose: fresh ? 'confirm' : 'screen',
    round: 0,
    copy: position,
    stored: test === undefined || undefined,
  };
}

/** Format 1 held one suite, did not name it, and kept its gaps and notes as sentences. */
function fromFirst(record: JsonObject, results: Results): JsonObject {
  const { suite: id, shard, sampling, rules, gaps, notes } = record as unknown as FirstRecord;
  const { path, spend, timestamp, trials } = results;
  const { repeat, storedBaseline, shards, subset } = sampling;
  const baseline = storedBaseline ? 'stored' : 'drawn';
  for (const trial of trials) Object.assign(trial, { suite: id, shard });
  const part: Part = {
    suite: { name: shards > 1 ? 'suite' : basename(dirname(resolve(path))) },
    id,
    shard,
    startedAt: timestamp === undefined ? undefined : new Date(timestamp).toISOString(),
    spend,
    sampling: { rule: 'looks', repeat, balanced: true, baseline, shards, suites: 1, tag: subset && '' },
    terms: rules,
    gaps: gaps.map((text) => ({ kind: 'text', text })),
    notes: [...notes.map((text) => ({ kind: 'text', text }) as const), ...results.notes],
    background: { waived: ['added_case', 'weakened_case'] },
    recalled: [],
  };
  return { version: 2, rows: record.rows, parts: [part] };
}

/** Format 2 recorded neither what was sent nor the evidence that a pass needs today. Its rows need no change. */
function fromSecond(record: JsonObject): JsonObject {
  const parts = asObjects(record.parts).map((part) => {
    const background = asObject(part.background);
    return { ...part, background: { ...background, waived: [...asArray(background.waived), 'proof'] } };
  });
  return { ...record, version: 3, parts };
}

/** A record that fits no older format is given back as it is. */
export function migrateRecord(record: JsonObject, results: Results): JsonObject {
  const second =
    record.version === 1 && asString(record.suite) && record.sampling ? fromFirst(record, results) : record;
  return second.version === 2 ? fromSecond(second) : second;
}
