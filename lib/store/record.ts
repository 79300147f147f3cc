// What `check` stores beside its rows, so that `gate` can reach the same verdict from the file alone.
import { refuseNewerFormat } from '../core/document.ts';
import { InputError } from '../core/errors.ts';
import { asArray, type JsonObject } from '../core/json.ts';
import { writeAtomic, writeJson } from '../core/write.ts';
import { DRAWING_RULES } from '../gate/drawing/index.ts';
import type { Sampling } from '../model/draw.ts';
import type { Gap, RefusalRule } from '../model/finding.ts';
import type { Note } from '../model/note.ts';
import type { Terms } from '../model/policy.ts';
import type { Spend } from '../model/spend.ts';
import type { Trial } from '../model/trial.ts';
import type { Background, Suite } from '../model/verdict.ts';
import type { Results } from '../promptfoo/results/read.ts';

export const RESULTS_VERSION = 3;

/** One suite's check, or one shard of it. */
export interface Part {
  suite: Suite;
  /** Fingerprint of the two sides and the options. It is the same in every shard, and each row carries it. */
  id: string;
  shard?: number;
  startedAt?: string;
  spend: Spend;
  sampling: Sampling;
  terms: Terms;
  gaps: Gap[];
  notes: Note[];
  background: Background;
  /** The baseline trials that were taken from history. They have no rows. */
  recalled: Trial[];
}

/** A suite that reached no verdict. */
export interface FailedPart {
  suite: Suite;
  spend: Spend;
  error: string;
  rule?: RefusalRule;
}

export type AnyPart = Part | FailedPart;

/** The parts of a check's results, from a record of today's format. */
export function parseParts(record: JsonObject, { path, trials }: Results): AnyPart[] {
  refuseNewerFormat(record, path, RESULTS_VERSION);
  if (record.unfinished) throw new InputError(String(record.unfinished));
  if (record.version !== RESULTS_VERSION || asArray(record.parts).length === 0)
    throw new InputError(`${path} is damaged, or is from a later release. Run the check again.`);
  if (trials.length !== record.rows)
    throw new InputError(
      `${path} is partial: the check wrote ${record.rows} rows, and it has ${trials.length}. Run it again.`,
    );
  const parts = record.parts as AnyPart[];
  if (parts.some((part) => !('error' in part) && !Object.hasOwn(DRAWING_RULES, part.sampling?.rule)))
    throw new InputError(`${path} was drawn by a rule from a later release. Upgrade promptfoo-avalai.`);
  return parts;
}

export function writeResults(
  path: string,
  parts: readonly AnyPart[],
  rows: number,
  lines: AsyncIterable<string>,
): Promise<void> {
  async function* document(): AsyncGenerator<string> {
    const record = JSON.stringify({ version: RESULTS_VERSION, rows, parts });
    yield `{\n"avalai_check": ${record},\n"results": {"version": 3, "timestamp": "${new Date().toISOString()}", "results": [`;
    let separator = '\n';
    for await (const line of lines) {
      yield separator + line;
      separator = ',\n';
    }
    yield '\n]}}\n';
  }
  return writeAtomic(path, document());
}

/** Leaves results that `gate` refuses, so that an earlier run's cannot be taken for this one's. */
export function voidResults(path: string, why: string): Promise<void> {
  return writeJson(path, { avalai_check: { version: RESULTS_VERSION, unfinished: why } });
}
