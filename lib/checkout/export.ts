// Writes a commit's files into a folder. A file that the branch did not change is copied from the working tree, so
// both sides see it in one form, whether Git LFS has fetched it or a sparse checkout has left it out.
import { constants, existsSync, lstatSync } from 'node:fs';
import { chmod, copyFile, mkdir, readFile, readlink, rm, symlink } from 'node:fs/promises';
import { dirname, isAbsolute, join, relative } from 'node:path';
import { InputError } from '../core/errors.ts';
import { isInside, realOrSame, type Trees } from '../core/paths.ts';
import { askGit, git, listFromGit, parseEntries, SUBMODULE, type TreeEntry, trackedFiles } from './git.ts';

const MODES = { link: '120000', program: '100755' };
const WITHOUT_LFS = ['smudge=', 'process=', 'required=false'].flatMap((setting) => ['-c', `filter.lfs.${setting}`]);
/** A pointer is never longer. */
const MAX_POINTER_BYTES = 1024;

interface Export {
  /** The repository to take the commit from. */
  top: string;
  folder: string;
  /** A path in the scratch folder, for an index of the export's own. */
  index: string;
  trees: Trees;
}

async function isLfsPointer(path: string): Promise<boolean> {
  const stats = lstatSync(path, { throwIfNoEntry: false });
  if (!stats?.isFile() || stats.size > MAX_POINTER_BYTES) return false;
  return (await readFile(path, 'utf8')).startsWith('version https://git-lfs');
}

/** Whether a sparse checkout leaves a path out. One that the branch deleted goes with the rest of its folder. */
async function readSparseness(top: string): Promise<(path: string) => boolean> {
  const tagged = await listFromGit(top, ['ls-files', '-t']);
  const skipped = new Set(tagged.filter((line) => line.startsWith('S ')).map((line) => line.slice(2)));
  const folders = new Set([...skipped].map(dirname));
  return (path) =>
    skipped.has(path)
      ? !existsSync(join(top, path))
      : folders.has(dirname(path)) && !existsSync(join(top, dirname(path)));
}

async function checkOut(
  { top, folder, index }: Export,
  paths: readonly string[],
  settings: string[] = [],
): Promise<void> {
  const args = [...settings, 'checkout-index', '--force', '--stdin', '-z', `--prefix=${folder}/`];
  if (paths.length > 0) await git(top, args, { env: { GIT_INDEX_FILE: index }, input: paths.join('\0') });
}

/** Returns the large files that changed, and whose earlier version could not be fetched. */
async function fetchLargeFiles(target: Export, changed: readonly string[]): Promise<string[]> {
  const missing: string[] = [];
  for (const path of changed) {
    const [ours, theirs] = [join(target.top, path), join(target.folder, path)];
    if (!(await isLfsPointer(theirs)) || (await isLfsPointer(ours))) continue;
    await checkOut(target, [path]).catch(() => checkOut(target, [path], WITHOUT_LFS));
    if (await isLfsPointer(theirs)) missing.push(relative(target.trees.root, theirs));
  }
  return missing;
}

/** A link by absolute path would lead the baseline back to the working tree. */
async function redirectLink(path: string, { home, root }: Trees): Promise<void> {
  const written = await readlink(path).catch(() => '');
  const target = realOrSame(written);
  if (!isAbsolute(written) || !isInside(home, target)) return;
  await rm(path);
  await symlink(join(root, relative(home, target)), path);
}

async function readSubmoduleUrl({ top, folder }: Export, path: string): Promise<string | undefined> {
  const config = (...args: string[]): Promise<string | undefined> =>
    askGit(top, 'config', '--file', join(folder, '.gitmodules'), ...args);
  const key = (await config('--get-regexp', '\\.path$'))?.split('\n').find((line) => line.endsWith(`.path ${path}`));
  const name = key?.slice(0, -`.path ${path}`.length);
  // The repository's own config has a relative address resolved.
  return name && ((await askGit(top, 'config', `${name}.url`)) ?? config(`${name}.url`));
}

/** A submodule may have moved, and a shallow clone lacks its earlier commits. Those are fetched into the scratch folder. */
async function findSubmodule(target: Export, { path, blob }: TreeEntry, present: readonly string[]): Promise<string> {
  const { top, index } = target;
  for (const place of [path, ...present].map((each) => join(top, each)))
    if (existsSync(join(place, '.git')) && (await askGit(place, 'cat-file', '-t', blob))) return place;
  const copy = `${index}-${blob}`;
  await git(dirname(index), ['init', '--quiet', copy]);
  const url = await readSubmoduleUrl(target, path);
  const env = { GIT_TERMINAL_PROMPT: '0' };
  return git(copy, ['fetch', '--quiet', '--depth=1', '--', url ?? '', blob], { env }).then(
    () => copy,
    () => {
      throw new InputError(
        `The baseline needs the submodule ${path} at ${blob.slice(0, 10)}, which this clone lacks and could not fetch. Run "git submodule foreach git fetch --unshallow". In CI, check the submodules out with their history.`,
      );
    },
  );
}

/** Returns the files that the baseline could not be given. */
export async function exportCommit(commit: string, target: Export): Promise<string[]> {
  const { top, folder, index, trees } = target;
  const [ours, isLeftOut] = [await trackedFiles(top), await readSparseness(top)];
  const entries = parseEntries(await listFromGit(top, ['ls-tree', '-r', commit]), 2).filter(
    ({ path }) => !isLeftOut(path),
  );
  const {
    submodules = [],
    same = [],
    changed = [],
  } = Object.groupBy(entries, ({ mode, blob, path }) => {
    if (mode === SUBMODULE) return 'submodules';
    return mode !== MODES.link &&
      ours.get(path) === blob &&
      lstatSync(join(top, path), { throwIfNoEntry: false })?.isFile()
      ? 'same'
      : 'changed';
  });
  for (const each of new Set([folder, ...same.map(({ path }) => dirname(join(folder, path)))]))
    await mkdir(each, { recursive: true });
  for (const { mode, path } of same) {
    await copyFile(join(top, path), join(folder, path), constants.COPYFILE_FICLONE);
    await chmod(join(folder, path), mode === MODES.program ? 0o755 : 0o644);
  }
  const paths = changed.map(({ path }) => path);
  await git(top, ['read-tree', commit], { env: { GIT_INDEX_FILE: index } });
  await checkOut(target, paths, WITHOUT_LFS);
  for (const { path } of changed.filter(({ mode }) => mode === MODES.link))
    await redirectLink(join(folder, path), trees);
  const missing = await fetchLargeFiles(target, paths);

  const present = parseEntries(await listFromGit(top, ['ls-files', '--stage']), 1).flatMap(({ mode, path }) =>
    mode === SUBMODULE ? path : [],
  );
  for (const entry of submodules) {
    // One that the working tree has not checked out is empty on both sides.
    if (present.includes(entry.path) && !existsSync(join(top, entry.path, '.git'))) continue;
    const inner = { ...target, top: await findSubmodule(target, entry, present), folder: join(folder, entry.path) };
    missing.push(...(await exportCommit(entry.blob, inner)));
  }
  return missing;
}
