// `gate --out` copies results that Promptfoo wrote. Nothing in such a copy says who put it there, so its hash is kept.

import { createHash } from 'node:crypto';
import { createReadStream, existsSync } from 'node:fs';
import { join } from 'node:path';
import { pipeline } from 'node:stream/promises';
import { readText, unreadable } from '../core/files.ts';
import { writeAtomic } from '../core/write.ts';
import { holdsSomething, inTheWay, isOwn, OPENINGS } from './own-files.ts';

const COPIES_FILE = '.copies';

async function hashFile(path: string): Promise<string> {
  const hash = createHash('sha256');
  await pipeline(createReadStream(path), hash).catch((error) => {
    throw unreadable(path, error);
  });
  return hash.digest('hex');
}

async function recordedCopies(out: string): Promise<string[]> {
  const path = join(out, COPIES_FILE);
  return existsSync(path) ? (await readText(path)).split('\n').filter(Boolean) : [];
}

/** Call it before the copies are made, so that no kill leaves one unrecorded. */
export async function recordCopies(out: string, sources: readonly string[]): Promise<void> {
  const hashes = new Set(await recordedCopies(out));
  const known = hashes.size;
  for (const path of sources) if (!(await isOwn(path, OPENINGS.results))) hashes.add(await hashFile(path));
  if (hashes.size > known) await writeAtomic(join(out, COPIES_FILE), `${[...hashes].join('\n')}\n`);
}

/** Refuses to go on unless each of these files in the folder is a check's results, or a copy that `gate` made. */
export async function refuseUsersResults(out: string, names: readonly string[]): Promise<void> {
  for (const path of names.map((name) => join(out, name)).filter(holdsSomething))
    if (!(await isOwn(path, OPENINGS.results)) && !(await recordedCopies(out)).includes(await hashFile(path)))
      throw inTheWay(path);
}
