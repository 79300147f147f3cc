// Read-only questions to git. Nothing here writes to the user's repository, not even to refresh its index.
import { execFile } from 'node:child_process';
import { existsSync, lstatSync } from 'node:fs';
import { readlink, realpath } from 'node:fs/promises';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { InputError, messageOf } from '../core/errors.ts';
import { asObject } from '../core/json.ts';

/** The mode that git gives a submodule. */
export const SUBMODULE = '160000';
const SETTINGS = ['hooksPath=/dev/null', 'splitIndex=false', 'fsmonitor=false', 'sparseCheckout=false'];
const HANDS_OFF = SETTINGS.flatMap((setting) => ['-c', `core.${setting}`]);

/** Git gives these to its hooks, and they would point git at the user's repository from any folder. */
export function outsideGitHooks(env: NodeJS.ProcessEnv): NodeJS.ProcessEnv {
  const { GIT_DIR: _repository, GIT_WORK_TREE: _tree, GIT_INDEX_FILE: _index, ...rest } = env;
  return rest;
}

export async function git(folder: string, args: readonly string[], { env = {}, input = '' } = {}): Promise<string> {
  const running = promisify(execFile)('git', [...HANDS_OFF, ...args], {
    cwd: folder,
    env: { ...outsideGitHooks(process.env), GIT_OPTIONAL_LOCKS: '0', ...env },
    maxBuffer: Infinity,
  });
  running.child.stdin?.on('error', () => {}).end(input);
  return (
    await running.catch((error) => {
      const { stderr, message } = asObject(error);
      throw new InputError(`git ${args[0]} failed in ${folder}: ${String(stderr || message).trim()}`);
    })
  ).stdout;
}

export function askGit(folder: string, ...args: string[]): Promise<string | undefined> {
  return git(folder, args).then(
    (said) => said.trim(),
    () => undefined,
  );
}

export async function listFromGit(folder: string, [command = '', ...args]: string[]): Promise<string[]> {
  return (await git(folder, [command, '-z', ...args])).split('\0').filter(Boolean);
}

/** The top of the checkout that this folder lies in, if it lies in one. */
export async function findTop(folder: string): Promise<string | undefined> {
  const top = await askGit(folder, 'rev-parse', '--show-toplevel');
  return top ? realpath(top) : undefined;
}

/** Git's own words tell a missing repository from a missing git, or from one that another user owns. */
export async function whyNoRepository(folder: string): Promise<InputError> {
  const said = await git(folder, ['rev-parse', '--show-toplevel']).catch(messageOf);
  return new InputError(
    `--against needs git and a git repository. Run it in your project's checkout, or run "git init" and commit the suite, or use --baseline.\n${said}`,
  );
}

export function resolveCommit(top: string, ref = 'HEAD'): Promise<string | undefined> {
  return askGit(top, 'rev-parse', '--verify', '--quiet', '--end-of-options', `${ref}^{commit}`);
}

export function currentBranch(top: string): Promise<string | undefined> {
  return askGit(top, 'branch', '--show-current');
}

export async function isIgnored(folder: string, path: string): Promise<boolean> {
  return (await askGit(folder, 'check-ignore', '--', path)) !== undefined;
}

/** The commit at which the branch left `ref`. */
export async function mergeBase(top: string, ref: string): Promise<string> {
  const shallow = (await askGit(top, 'rev-parse', '--is-shallow-repository')) === 'true';
  const deepen =
    'This is a shallow clone: run "git fetch --unshallow". In GitHub Actions set "fetch-depth: 0", and in GitLab "GIT_DEPTH: 0".';
  if (!(await resolveCommit(top)))
    throw new InputError(`${top} has no commit yet, so --against has no baseline. Commit the suite first.`);
  const theirs = await resolveCommit(top, ref);
  if (!theirs) {
    const fix = (await resolveCommit(top, `origin/${ref}`))
      ? `Use --against origin/${ref}.`
      : 'Check the name, or fetch it with "git fetch origin".';
    throw new InputError(
      `--against ${ref}: git knows no such branch, tag or commit. ${fix}${shallow ? ` ${deepen}` : ''}`,
    );
  }
  const base = await askGit(top, 'merge-base', theirs, 'HEAD');
  if (base) return base;
  throw new InputError(
    `--against ${ref}: git finds no commit that it shares with this branch. ${shallow ? deepen : 'Name a ref that the branch started from.'}`,
  );
}

export interface TreeEntry {
  mode: string;
  blob: string;
  path: string;
}

export function parseEntries(lines: readonly string[], blobAt: number): TreeEntry[] {
  return lines.map((line) => {
    const fields = line.slice(0, line.indexOf('\t')).split(' ');
    return { mode: fields[0] ?? '', blob: fields[blobAt] ?? '', path: line.slice(line.indexOf('\t') + 1) };
  });
}

/** Each file of a commit, with git's hash of it. */
export async function committedFiles(top: string, commit: string): Promise<Map<string, string>> {
  return new Map(
    parseEntries(await listFromGit(top, ['ls-tree', '-r', commit]), 2).map(({ path, blob }) => [path, blob]),
  );
}

/** Each tracked file as it is in the working tree, with the hash that git would give it. */
export async function trackedFiles(top: string): Promise<Map<string, string>> {
  const entries = parseEntries(await listFromGit(top, ['ls-files', '--stage']), 1);
  const files = new Map(entries.map(({ path, blob }) => [path, blob]));
  const submodules = new Set(entries.filter(({ mode }) => mode === SUBMODULE).map(({ path }) => path));
  const touched = (await listFromGit(top, ['diff-files', '--name-only'])).filter((path) => !submodules.has(path));
  const stats = (path: string) => (existsSync(join(top, path)) ? lstatSync(join(top, path)) : undefined);
  const plain = touched.filter((path) => stats(path)?.isFile());
  const input = plain.map((path) => `${/^"|[\r\n]/.test(path) ? JSON.stringify(path) : path}\n`).join('');
  const hashes = (await git(top, ['hash-object', '--stdin-paths'], { input })).split('\n');
  for (const path of touched) files.delete(path);
  for (const [index, path] of plain.entries()) files.set(path, hashes[index] ?? '');
  // Git hashes a link by where it leads, and `hash-object` would follow it.
  for (const path of touched.filter((each) => stats(each)?.isSymbolicLink()))
    files.set(path, (await git(top, ['hash-object', '--stdin'], { input: await readlink(join(top, path)) })).trim());
  return files;
}

/** Files and whole folders that git does not track, ignored ones included. */
export async function untrackedPaths(top: string): Promise<string[]> {
  return (await listFromGit(top, ['ls-files', '--others', '--directory'])).map((path) => path.replace(/\/$/, ''));
}

/** What each file that git sees as renamed was called at `commit`. */
export async function renamesSince(top: string, commit: string): Promise<Map<string, string>> {
  const fields = await listFromGit(top, [
    'diff-index',
    '--find-renames',
    '--diff-filter=R',
    '--name-status',
    commit,
    '--',
  ]);
  return new Map(fields.flatMap((path, index) => (index % 3 === 2 ? [[path, fields[index - 1] ?? '']] : [])));
}

/** The commits that lead from `base` to HEAD, oldest first. A merge counts as one. */
export async function commitsSince(top: string, base: string): Promise<{ commit: string; subject: string }[]> {
  const entries = await listFromGit(top, [
    'log',
    '--reverse',
    '--first-parent',
    '--no-show-signature',
    '--format=%H %s',
    `${base}..HEAD`,
    '--',
  ]);
  return entries.map((entry) => ({
    commit: entry.slice(0, entry.indexOf(' ')),
    subject: entry.slice(entry.indexOf(' ') + 1),
  }));
}

/** The files that differ between two commits, or between one and the working tree. */
export async function filesChanged(top: string, from: string, to?: string): Promise<string[]> {
  if (to) return listFromGit(top, ['diff-tree', '-r', '--name-only', from, to, '--']);
  const [before, after] = [await committedFiles(top, from), await trackedFiles(top)];
  return [...new Set([...before.keys(), ...after.keys()])].filter((path) => before.get(path) !== after.get(path));
}
