// Gives an exported commit what git does not hold: the installed packages, and the `.env` files.
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { existsSync, readdirSync, realpathSync } from 'node:fs';
import { mkdir, rm, symlink } from 'node:fs/promises';
import { findPackageJSON } from 'node:module';
import { basename, dirname, join, relative, sep } from 'node:path';
import type { Readable } from 'node:stream';
import { text } from 'node:stream/consumers';
import { InputError, messageOf } from '../core/errors.ts';
import { isInside, realOrSame, type Trees } from '../core/paths.ts';
import type { Scratch } from '../core/scratch.ts';
import { untrackedPaths } from './git.ts';

const SHARED = /^(node_modules|\.?venv|\.npmrc|\.env(\..+)?)$/;
const PACK = realpathSync(dirname(findPackageJSON(import.meta.url) ?? '.'));
const PACK_NAME = 'promptfoo-avalai';

/** What a `node_modules` holds. `isOwnCode` marks a link into the working tree, as a workspace's package is. */
function packagesIn(folder: string, home: string): { name: string; real: string; isOwnCode: boolean }[] {
  const names = readdirSync(folder).flatMap((name) =>
    name.startsWith('@') || name === '.bin' ? readdirSync(join(folder, name)).map((inner) => join(name, inner)) : name,
  );
  return names.map((name) => {
    const real = realOrSame(join(folder, name));
    const isInstalled = real === PACK || relative(home, real).split(sep).includes('node_modules');
    return { name, real, isOwnCode: isInside(home, real) && !isInstalled };
  });
}

/** A checkout inside ours finds our `node_modules` above it, and through that the candidate's workspace code. */
export function refuseBorrowedWorkspaces({ home, root }: Trees): void {
  const ours = join(home, 'node_modules');
  if (!isInside(home, root) || !existsSync(ours) || existsSync(join(root, 'node_modules'))) return;
  const borrowed = packagesIn(ours, home).find(({ name, isOwnCode }) => isOwnCode && !name.startsWith('.bin'));
  if (borrowed)
    throw new InputError(
      `${relative('.', root)} has no node_modules, so the baseline would run your working tree's ${borrowed.name}. Run "npm ci" there, or use --against.`,
    );
}

async function link(target: string, path: string): Promise<void> {
  await mkdir(dirname(path), { recursive: true });
  await symlink(target, path, 'junction');
}

/** The baseline must get its own version of each workspace's package. */
async function linkPackages(from: string, to: string, { home, root }: Trees): Promise<void> {
  const packages = packagesIn(from, home);
  if (!packages.some(({ isOwnCode }) => isOwnCode)) return link(from, to);
  for (const { name, real, isOwnCode } of packages)
    await link(isOwnCode ? join(root, relative(home, real)) : real, join(to, name));
}

/** Links, never copies, so that no key is written anywhere. Returns the `node_modules` that it made. */
export async function shareUntracked(trees: Trees): Promise<string[]> {
  const { home, root } = trees;
  // In a clone of this pack, the suites find it by its own name.
  const paths = [
    ...(await untrackedPaths(home)).filter((path) => SHARED.test(basename(path))),
    ...(PACK === home ? ['dist'] : []),
  ];
  const missing = paths.filter(
    (path) => existsSync(join(home, path)) && existsSync(dirname(join(root, path))) && !existsSync(join(root, path)),
  );
  for (const path of missing) {
    const [from, to] = [join(home, path), join(root, path)];
    await (basename(path) === 'node_modules' ? linkPackages(from, to, trees) : symlink(from, to));
  }
  let above = dirname(home);
  while (above !== dirname(above) && !existsSync(join(above, 'node_modules'))) above = dirname(above);
  if (existsSync(join(above, 'node_modules')))
    await link(join(above, 'node_modules'), join(dirname(root), 'node_modules'));
  return missing.filter((path) => basename(path) === 'node_modules').map((path) => join(root, path));
}

export interface Installation {
  /** The folder of the baseline's lock file. */
  cwd: string;
  env: NodeJS.ProcessEnv;
  /** The `node_modules` that are the candidate's. */
  linked: readonly string[];
  scratch: Scratch;
  signal: AbortSignal;
}

/** Says why, when it fails. */
async function npmCi({ cwd, env, scratch, signal }: Installation): Promise<string | undefined> {
  const args = ['ci', '--include=dev', '--prefer-offline', '--no-audit', '--no-fund', '--fetch-retries=0'];
  const npm = spawn('npm', [...args, '--loglevel=error'], {
    cwd,
    // An install script has no use for the key.
    env: { ...env, AVALAI_API_KEY: undefined },
    stdio: ['ignore', 'ignore', 'pipe', scratch.lease],
    signal,
    shell: process.platform === 'win32',
  });
  return Promise.all([once(npm, 'close'), text(npm.stderr as Readable)]).then(
    ([[code], said]) => (code === 0 ? undefined : said),
    messageOf,
  );
}

/** Installs the baseline's own packages. When that fails it says why, and the baseline has the candidate's again. */
export async function install(installation: Installation, trees: Trees): Promise<string | undefined> {
  const { cwd, linked } = installation;
  const [own, replaced] = [join(cwd, 'node_modules'), linked.filter((path) => isInside(cwd, path))];
  const remove = (path: string): Promise<void> => rm(path, { recursive: true, force: true });
  // npm empties `node_modules` first, and through a link that would be the user's own.
  await Promise.all([own, ...replaced].map(remove));
  const fault = await npmCi(installation);
  if (fault !== undefined) {
    await Promise.all([own, ...replaced].map(remove));
    for (const path of replaced) await linkPackages(join(trees.home, relative(trees.root, path)), path, trees);
    return fault;
  }
  // One release of this pack must call and grade on both sides.
  for (const folder of new Set([own, ...replaced])) {
    await remove(join(folder, PACK_NAME));
    await link(PACK, join(folder, PACK_NAME));
  }
  return undefined;
}
