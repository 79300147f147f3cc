// A folder of which each trial gets its own copy.
import { constants } from 'node:fs';
import { copyFile, lstat, mkdir, readdir, realpath, rm, symlink, writeFile } from 'node:fs/promises';
import { dirname, join, relative, resolve } from 'node:path';
import { InputError, messageOf } from '../../core/errors.ts';
import { isInside } from '../../core/paths.ts';

/** Every trial copies it, and several trials run at once. */
const [MAX_MEGABYTES, MAX_ENTRIES] = [500, 10_000];

export interface FixtureEntry {
  /** From the top of the fixture. A folder comes before what it holds. */
  path: string;
  kind: 'folder' | 'file' | 'link';
  /** Where a link leads, from its own folder. */
  target?: string;
  /** Changes when a file is written. */
  stamp?: string;
}

export interface Fixture {
  root: string;
  entries: FixtureEntry[];
}

/** `name` is the folder as the suite wrote it. */
export async function readFixture(folder: string, name: string): Promise<Fixture> {
  const refuse = (why: string): InputError => new InputError(`The fixture "${name}" ${why}`);
  const root = await realpath(folder).catch(() => undefined);
  if (!root || !(await lstat(root)).isDirectory())
    throw refuse(`is no folder: ${folder}. The path is relative to the suite.`);
  const entries: FixtureEntry[] = [];
  let bytes = 0;
  const folders = [''];
  for (const inside of folders)
    for (const path of (await readdir(join(root, inside))).sort().map((each) => join(inside, each))) {
      const stats = await lstat(join(root, path));
      bytes += stats.isFile() ? stats.size : 0;
      if (bytes > MAX_MEGABYTES * 2 ** 20 || entries.length === MAX_ENTRIES)
        throw refuse(
          `is over the limit of ${MAX_MEGABYTES} MB or ${MAX_ENTRIES} files. Keep in it only what a trial may change.`,
        );
      if (stats.isDirectory()) {
        entries.push({ path, kind: 'folder' });
        folders.push(path);
      } else if (stats.isFile()) entries.push({ path, kind: 'file', stamp: `${stats.size} ${stats.mtimeMs}` });
      else {
        const target = stats.isSymbolicLink() && (await realpath(join(root, path)).catch(() => undefined));
        if (!target || !isInside(root, target))
          throw refuse(
            `holds ${path}, which is no file, folder or link to one inside it, so a trial could write outside its copy. Put a real file there.`,
          );
        entries.push({ path, kind: 'link', target: relative(join(root, inside), target) || '.' });
      }
    }
  return { root, entries };
}

/** The first path that was written, added or removed between two readings. */
export function findWritten(before: Fixture, after: Fixture): string | undefined {
  const [old, now] = [before, after].map(({ entries }) => new Set(entries.map((entry) => JSON.stringify(entry))));
  return [...before.entries, ...after.entries].find((entry) => {
    const text = JSON.stringify(entry);
    return !old?.has(text) || !now?.has(text);
  })?.path;
}

export function refuseStrayPath(path: string): void {
  const top = resolve('/copy');
  if (/^([\\/]|[a-z]:)|(^|[\\/])\.\.([\\/]|$)|\0/i.test(path) || resolve(top, path) === top)
    throw new InputError(
      `Its "files" has the path ${JSON.stringify(path)}. Write the path of a file inside the fixture, with no "..".`,
    );
}

/** Fills the empty folder `copy`, and writes a row's `files` over it. No link in it leads outside it. */
export async function copyFixture(
  { root, entries }: Fixture,
  files: Record<string, string>,
  copy: string,
): Promise<void> {
  for (const { path, kind, target = '' } of entries) {
    if (kind === 'folder') await mkdir(join(copy, path));
    else if (kind === 'link') await symlink(target, join(copy, path));
    else await copyFile(join(root, path), join(copy, path), constants.COPYFILE_FICLONE);
  }
  for (const [path, text] of Object.entries(files))
    try {
      await mkdir(dirname(join(copy, path)), { recursive: true });
      await rm(join(copy, path), { force: true });
      await writeFile(join(copy, path), text);
    } catch (error) {
      throw new InputError(
        `The row's file ${JSON.stringify(path)} cannot be written into the fixture: ${messageOf(error)}`,
      );
    }
}
