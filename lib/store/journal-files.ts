// Which files in a journal's folder are the journal's. The user may keep others there, and those are never touched.

import { createReadStream, existsSync, readdirSync } from 'node:fs';
import { rename, rm, rmdir } from 'node:fs/promises';
import { join, relative } from 'node:path';
import { InputError } from '../core/errors.ts';
import { unwritable, writeAtomic, writeJson } from '../core/write.ts';
import { inTheWay, isOwn, OPENINGS } from './own-files.ts';

export const JOURNAL_FOLDER = 'rounds';
export const STATE_FILE = 'check.json';
export const JOURNAL_VERSION = 2;
/** This state marks the batches beside it as ours. It has no identity, so nothing is resumed from them. */
export const NOT_BEGUN = { version: JOURNAL_VERSION, identity: '' };

export function batchNumber(name: string): string | undefined {
  return /^(\d{4,})\.(jsonl|draws\.json|calls\.jsonl)$/.exec(name)?.[1];
}

function namesIn(folder: string): string[] {
  try {
    return readdirSync(folder);
  } catch {
    return [];
  }
}

/** The state comes last, so that a kill in the middle of a removal leaves no batch without it. */
function journalNames(folder: string): string[] {
  return [...namesIn(folder).filter(batchNumber), STATE_FILE].filter((name) => existsSync(join(folder, name)));
}

function holdsJournal(folder: string): Promise<boolean> {
  return isOwn(join(folder, STATE_FILE), OPENINGS.journal);
}

/** A journal would take the user's files of the same names for its own. */
export async function refuseUsersBatches(folder: string): Promise<void> {
  const [name] = journalNames(folder);
  if (name && !(await holdsJournal(folder))) throw inTheWay(join(folder, name));
}

/** A check of several suites has a folder for each. */
async function journalsUnder(top: string): Promise<string[]> {
  const found: string[] = [];
  for (const folder of [...namesIn(top).map((name) => join(top, name)), top])
    if (await holdsJournal(folder)) found.push(folder);
  return found;
}

/** The check before is kept once more, in case `--resume` was forgotten. */
export async function archiveJournals(out: string): Promise<void> {
  const [current, previous] = [join(out, JOURNAL_FOLDER), join(out, `${JOURNAL_FOLDER}.previous`)];
  const moves = (await journalsUnder(current)).map((from) => ({ from, to: join(previous, relative(current, from)) }));
  if (moves.length === 0) return;
  for (const { to } of moves) await refuseUsersBatches(to);
  // This removes a folder only when it is empty.
  const tidy = (folder: string): Promise<void> => rmdir(folder).catch(() => {});
  try {
    for (const folder of await journalsUnder(previous)) {
      for (const name of journalNames(folder)) await rm(join(folder, name));
      await tidy(folder);
    }
    for (const { from, to } of moves) {
      await writeAtomic(join(to, STATE_FILE), createReadStream(join(from, STATE_FILE)));
      // A journal that a kill leaves half moved must not be resumed.
      await writeJson(join(from, STATE_FILE), NOT_BEGUN);
      for (const name of namesIn(from).filter(batchNumber)) await rename(join(from, name), join(to, name));
      await rm(join(from, STATE_FILE));
      await tidy(from);
    }
  } catch (error) {
    throw error instanceof InputError ? error : unwritable(previous, error);
  }
}
