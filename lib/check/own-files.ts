// Tells the files that this pack wrote from the user's own, in a folder that the user named.
import { createReadStream, statSync } from 'node:fs';
import { text } from 'node:stream/consumers';
import { InputError } from '../core/errors.ts';
import { LANGUAGES } from '../report/languages/index.ts';

const HEAD_BYTES = 1024;
const DECISIONS = Object.values(LANGUAGES).flatMap(({ verdict }) =>
  Object.values(verdict.headlines).map((headline) => headline.split(':')[0]),
);

function versionThen(field: string): RegExp {
  return new RegExp(`^\\{\\s*"version":\\s*\\d+,\\s*"${field}":`);
}

/** How each kind of file starts. Unlike a list of names, that also holds for a folder that was copied or downloaded. */
const OPENINGS = {
  verdict: versionThen('verdict'),
  // The CI templates write one of these too, before the check starts.
  summary: new RegExp(`^(<div dir="rtl">\\s+)?## (${DECISIONS.join('|')}):`),
  junit: /<testsuites name="avalai-eval"/,
  page: /content="default-src \S+; (img-src data:; )?style-src \S+; script-src \S+sha256-/,
  results: /^\{\s*"avalai_check":/,
  journal: versionThen('identity'),
  rank: versionThen('choice'),
  monitor: versionThen('status'),
  history: versionThen('runs'),
  calibration: versionThen('createdAt'),
};

export type FileKind = keyof typeof OPENINGS;

export async function isOwn(path: string, kind: FileKind): Promise<boolean> {
  const head = await text(createReadStream(path, { end: HEAD_BYTES })).catch(() => '');
  return OPENINGS[kind].test(head);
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

/** Call it before any spend, with the path and the kind of each file that the command replaces or deletes. */
export async function refuseUsersFiles(kinds: Record<string, FileKind>): Promise<void> {
  for (const [path, kind] of Object.entries(kinds))
    if (holdsSomething(path) && !(await isOwn(path, kind))) throw inTheWay(path);
}
