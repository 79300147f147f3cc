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
import { withoutSecrets } from '../core/secrets.ts';
import { Refusal } from '../model/verdict.ts';
import { untrackedPaths } from './git.ts';

const PACKAGES = /^(node_modules|\.?venv)$/;
const SETTINGS = /^(\.npmrc|\.env(\..+)?)$/;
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
export async function shareUntracked(trees: Trees, sharesPackages: boolean): Promise<string[]> {
  const { home, root } = trees;
  // In a clone of this pack, the suites find it by its own name.
  const paths = [
    ...(await untrackedPaths(home)).filter(
      (path) => SETTINGS.test(basename(path)) || (sharesPackages && PACKAGES.test(basename(path))),
    ),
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

const NPM_CI = 'npm ci --include=dev --prefer-offline --no-audit --no-fund --fetch-retries=0 --loglevel=error';
/** Enough to hold the error of a build. */
const MAX_SAID = 2000;

/** Gives the end of what it said, when it fails. */
async function runLine(
  line: string,
  { cwd, env, scratch, signal }: Omit<Installation, 'linked'>,
): Promise<string | undefined> {
  // An install script has no use for the key.
  const child = spawn(line, {
    cwd,
    env: { ...env, AVALAI_API_KEY: undefined },
    stdio: ['ignore', 'pipe', 'pipe', scratch.lease],
    signal,
    shell: true,
  });
  return Promise.all([once(child, 'close'), text(child.stdout as Readable), text(child.stderr as Readable)]).then(
    ([[code], ...said]) => (code === 0 ? undefined : withoutSecrets(said.join('')).slice(-MAX_SAID)),
    messageOf,
  );
}

/** One release of this pack must call and grade on both sides. */
async function linkPack(folders: Iterable<string>): Promise<void> {
  for (const folder of new Set(folders)) {
    await rm(join(folder, PACK_NAME), { recursive: true, force: true });
    await link(PACK, join(folder, PACK_NAME));
  }
}

/** Runs the policy's `setup` in the baseline's tree. */
export async function setUp(line: string, installation: Omit<Installation, 'linked'>, { root }: Trees): Promise<void> {
  const said = await runLine(line, installation);
  installation.signal.throwIfAborted();
  if (said !== undefined)
    throw new Refusal(
      'broken_baseline',
      `The policy's "setup" failed in the baseline's tree, which has only committed files: ${line}\n${said}`.trim(),
    );
  await linkPack([root, installation.cwd].map((folder) => join(folder, 'node_modules')));
}

/** Installs the baseline's own packages. When that fails it says why, and the baseline has the candidate's again. */
export async function install(installation: Installation, trees: Trees): Promise<string | undefined> {
  const { cwd, linked } = installation;
  const [own, replaced] = [join(cwd, 'node_modules'), linked.filter((path) => isInside(cwd, path))];
  const remove = (path: string): Promise<void> => rm(path, { recursive: true, force: true });
  // npm empties `node_modules` first, and through a link that would be the user's own.
  await Promise.all([own, ...replaced].map(remove));
  const fault = await runLine(NPM_CI, installation);
  if (fault !== undefined) {
    await Promise.all([own, ...replaced].map(remove));
    for (const path of replaced) await linkPackages(join(trees.home, relative(trees.root, path)), path, trees);
    return fault;
  }
  await linkPack([own, ...replaced]);
  return undefined;
}
