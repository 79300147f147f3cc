// Tells the files that this pack wrote from the user's own, in a folder that the user named.
import { createReadStream, statSync } from 'node:fs';
import { text } from 'node:stream/consumers';
import { InputError } from '../core/errors.ts';

const HEAD_BYTES = 1024;

function versionThen(field: string): RegExp {
  return new RegExp(`^\\{\\s*"version":\\s*\\d+,\\s*"${field}":`);
}

/** How each kind of file starts. Unlike a list of names, that also holds for a folder that was copied or downloaded. */
export const OPENINGS = {
  verdict: versionThen('verdict'),
  backtest: /^\{\s*"version":\s*\d+,\s*"verdict":\s*"(same|changed|undecided)"/,
  junit: /<testsuites name="avalai-eval"/,
  page: /content="default-src \S+; (img-src data:; )?style-src \S+; script-src \S+sha256-/,
  results: /^\{\s*"avalai_check":/,
  journal: versionThen('identity'),
  coverage: versionThen('score'),
  rank: versionThen('choice'),
  monitor: versionThen('status'),
  history: versionThen('runs'),
  calibration: versionThen('createdAt'),
};

export async function isOwn(path: string, opening: RegExp): Promise<boolean> {
  const head = await text(createReadStream(path, { end: HEAD_BYTES })).catch(() => '');
  return opening.test(head);
}

/** A file that is missing or empty has nothing to lose. */
export function holdsSomething(path: string): boolean {
  try {
    const stats = statSync(path);
    return !stats.isFile() || stats.size > 0;
  } catch {
    return false;
  }
}

export function inTheWay(path: string): InputError {
  return new InputError(
    `${path} was not written by avalai-eval, and would be replaced. Move it, or give --out another place.`,
  );
}

/** Call it before any spend, with the path and the opening of each file that the command replaces or deletes. */
export async function refuseUsersFiles(openings: Record<string, RegExp>): Promise<void> {
  for (const [path, opening] of Object.entries(openings))
    if (holdsSomething(path) && !(await isOwn(path, opening))) throw inTheWay(path);
}
