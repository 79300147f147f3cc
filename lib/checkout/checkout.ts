// Each side of a check runs in its own checkout, in the matching folder, with its own prompts, code and data.
import { existsSync, realpathSync } from 'node:fs';
import { dirname, join, relative, resolve, sep } from 'node:path';
import { fingerprint } from '../core/hash.ts';
import { pathFrom } from '../core/paths.ts';
import { type BaselineEnvironment, baselineEnvironment } from './environment.ts';
import { filesChanged, findTop, resolveCommit, trackedFiles } from './git.ts';

export interface Checkout extends Partial<Omit<BaselineEnvironment, 'env'>> {
  root: string;
  cwd: string;
  env: NodeJS.ProcessEnv;
  commit?: string;
  /** It was built by the policy's `setup`, and shares no packages. */
  isSetUp?: boolean;
  /** Tracked files that it could not be given. */
  unfetched?: string[];
  /** Git's hash of each tracked file, by its path from the root. Undefined outside a repository. */
  files(): Promise<Map<string, string> | undefined>;
}

/** A suite's path with the links in its folder followed, as git sees it. */
export function resolveLinks(suite: string): string {
  const path = resolve(suite);
  return existsSync(dirname(path)) ? join(realpathSync(dirname(path)), relative(dirname(path), path)) : path;
}

async function checkoutAt(
  top: string | undefined,
  root: string,
  cwd: string,
  environment: Pick<Checkout, keyof BaselineEnvironment>,
): Promise<Checkout> {
  let files: Promise<Map<string, string>> | undefined;
  return {
    root,
    cwd,
    ...environment,
    commit: top && (await resolveCommit(top)),
    async files() {
      if (top) files ??= trackedFiles(top);
      return files;
    },
  };
}

export async function workingCheckout(): Promise<Checkout> {
  const top = await findTop('.');
  return checkoutAt(top, top ?? process.cwd(), process.cwd(), { env: process.env });
}

/** Where a baseline suite runs: in another checkout when it lies in one, and else in ours. */
export async function findCheckout(theirs: string, ours: string, home: Checkout): Promise<Checkout> {
  const suite = resolveLinks(theirs);
  const top = await findTop(dirname(suite));
  // A plain copy of the project is known by holding the suite at the same path as ours does.
  const findCopy = (base: string): string | undefined => {
    const tail = sep + relative(base, resolveLinks(ours));
    const root = suite.endsWith(tail) ? suite.slice(0, -tail.length) : undefined;
    return root === base ? undefined : root;
  };
  const tracked = [...((await home.files())?.keys() ?? [])];
  if (tracked.includes(pathFrom(home.root, suite))) return home;
  const otherTop = top !== home.root && home.commit !== undefined ? top : undefined;
  const whole = findCopy(home.root) ?? otherTop;
  const root = whole ?? findCopy(home.cwd);
  if (root === undefined) return home;
  const trees = { home: whole ? home.root : home.cwd, root };
  const cwd = [join(root, relative(trees.home, home.cwd))].find((path) => existsSync(path)) ?? root;
  return checkoutAt(top === root ? top : undefined, root, cwd, await baselineEnvironment(cwd, trees, tracked));
}

/** A fingerprint of all the tracked files, but for those under `except`. A suite's own code may read any of them. */
export async function projectFingerprint(checkout: Checkout, except: readonly string[]): Promise<string | undefined> {
  const files = await checkout.files();
  const isExcepted = (path: string): boolean => except.some((other) => path === other || path.startsWith(`${other}/`));
  return files && fingerprint(Object.fromEntries([...files].filter(([path]) => !isExcepted(path))));
}

/** Whether a tracked file differs from the checkout's commit, or one of the `named` files is in no commit. */
export async function isUncommitted({ root, commit, files }: Checkout, named: readonly string[]): Promise<boolean> {
  const now = commit && (await files());
  if (!commit || !now || !existsSync(join(root, '.git'))) return false;
  return (
    named.some((path) => !now.has(path) && !path.startsWith('..') && existsSync(join(root, path))) ||
    (await filesChanged(root, commit)).length > 0
  );
}
