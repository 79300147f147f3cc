// Each side of a check runs in its own checkout, in the matching folder, with its own prompts, code and data.
import { existsSync, lstatSync, readFileSync, realpathSync } from 'node:fs';
import { dirname, isAbsolute, join, relative, resolve, sep } from 'node:path';
import { parseEnv } from 'node:util';
import { dotEnvNames } from '../core/dotenv.ts';
import { fingerprint } from '../core/hash.ts';
import { commitOf, topOf, trackedFiles } from './git.ts';

/** The account serves both sides, even where each has a `.env` of its own. */
const ACCOUNT_VARIABLES = ['AVALAI_API_KEY', 'AVALAI_BASE_URL'];

export interface Checkout {
  root: string;
  cwd: string;
  env: NodeJS.ProcessEnv;
  commit?: string;
  /** Git's hash of each tracked file, by its path from the root. Undefined outside a repository. */
  files(): Promise<Map<string, string> | undefined>;
}

export function isInside(folder: string, path: string): boolean {
  const way = relative(folder, path);
  return way !== '..' && !way.startsWith(`..${sep}`) && !isAbsolute(way);
}

/** A path as git writes it. */
export function pathFrom(root: string, path: string): string {
  return relative(root, path).replaceAll(sep, '/');
}

/** A suite's path with the links in its folder followed, as git sees it. */
export function realPathOf(suite: string): string {
  const path = resolve(suite);
  return existsSync(dirname(path)) ? join(realpathSync(dirname(path)), relative(dirname(path), path)) : path;
}

async function checkoutAt(
  top: string | undefined,
  root: string,
  cwd: string,
  env: NodeJS.ProcessEnv,
): Promise<Checkout> {
  let files: Promise<Map<string, string>> | undefined;
  return {
    root,
    cwd,
    env,
    commit: top && (await commitOf(top)),
    files: async () => (top ? (files ??= trackedFiles(top)) : undefined),
  };
}

export async function workingCheckout(): Promise<Checkout> {
  const top = await topOf('.');
  return checkoutAt(top, top ?? process.cwd(), process.cwd(), process.env);
}

/** Our `.env` serves the baseline too, unless the file is itself part of the change. */
export function environmentIn(cwd: string, oursIsTracked: boolean): NodeJS.ProcessEnv {
  const path = join(cwd, '.env');
  const isOwn = lstatSync(path, { throwIfNoEntry: false })?.isFile();
  if (!isOwn && !oursIsTracked) return process.env;
  const theirs = isOwn ? parseEnv(readFileSync(path, 'utf8')) : {};
  const dropped = dotEnvNames().filter((name) => !ACCOUNT_VARIABLES.includes(name) || theirs[name]);
  return Object.fromEntries(Object.entries(process.env).filter(([name]) => !dropped.includes(name)));
}

/** Where a baseline suite runs: in another checkout when it lies in one, and else in ours. */
export async function checkoutOf(theirs: string, ours: string, home: Checkout): Promise<Checkout> {
  const suite = realPathOf(theirs);
  const top = await topOf(dirname(suite));
  // A plain copy of the project is known by holding the suite at the same path as ours does.
  const copyOf = (base: string): string | undefined => {
    const tail = sep + relative(base, realPathOf(ours));
    const root = suite.endsWith(tail) ? suite.slice(0, -tail.length) : undefined;
    return root === base ? undefined : root;
  };
  const tracked = (await home.files())?.has(pathFrom(home.root, suite));
  const otherTop = top !== home.root && top !== undefined && home.commit !== undefined ? top : undefined;
  const root = tracked ? undefined : (copyOf(home.root) ?? otherTop);
  const cwd = root === undefined ? (tracked ? undefined : copyOf(home.cwd)) : join(root, relative(home.root, home.cwd));
  if (cwd === undefined || !existsSync(cwd)) return home;
  return checkoutAt(top === root ? top : undefined, root ?? cwd, cwd, environmentIn(cwd, false));
}

/** A fingerprint of all the tracked files, but for those under `except`. A suite's own code may read any of them. */
export async function projectFingerprint(checkout: Checkout, except: readonly string[]): Promise<string | undefined> {
  const files = await checkout.files();
  const isExcepted = (path: string): boolean => except.some((other) => path === other || path.startsWith(`${other}/`));
  return files && fingerprint(Object.fromEntries([...files].filter(([path]) => !isExcepted(path))));
}
