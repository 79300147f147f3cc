// Gives an exported commit what git does not hold: the installed packages, and the `.env` files.
import { execFile } from 'node:child_process';
import { existsSync, readdirSync, readFileSync, realpathSync } from 'node:fs';
import { mkdir, rm, symlink } from 'node:fs/promises';
import { findPackageJSON } from 'node:module';
import { basename, dirname, join, relative, sep } from 'node:path';
import { promisify } from 'node:util';
import { canonicalJson } from '../core/hash.ts';
import { asObject, tryJson } from '../core/json.ts';
import { isInside } from './checkout.ts';
import { untrackedPaths } from './git.ts';

const NPM_LOCKS = ['package-lock.json', 'npm-shrinkwrap.json'];
const OTHER_LOCKS = [
  'pnpm-lock.yaml',
  'yarn.lock',
  'bun.lock',
  'uv.lock',
  'poetry.lock',
  'Pipfile.lock',
  'requirements.txt',
];
const SHARED = /^(node_modules|\.?venv|\.env(\..+)?)$/;
const PACK = realpathSync(dirname(findPackageJSON(import.meta.url) ?? '.'));

/** The working tree, and the folder that a commit was exported to. */
export interface Trees {
  home: string;
  root: string;
}

function packagesIn(folder: string): string[] {
  return readdirSync(folder).flatMap((name) =>
    name.startsWith('@') ? readdirSync(join(folder, name)).map((inner) => join(name, inner)) : name,
  );
}

/** A workspace's package is a link into the working tree, and the baseline must get its own version of that code. */
async function linkPackages(from: string, to: string, { home, root }: Trees): Promise<void> {
  const targets = packagesIn(from).map((name) => {
    const real = existsSync(join(from, name)) ? realpathSync(join(from, name)) : join(from, name);
    const isOwnCode =
      real !== PACK && isInside(home, real) && !relative(home, real).split(sep).includes('node_modules');
    return { name, isOwnCode, target: isOwnCode ? join(root, relative(home, real)) : real };
  });
  if (!targets.some(({ isOwnCode }) => isOwnCode)) return symlink(from, to, 'junction');
  for (const { name, target } of targets) {
    await mkdir(dirname(join(to, name)), { recursive: true });
    await symlink(target, join(to, name), 'junction');
  }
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
  const outer = join(dirname(root), 'node_modules');
  if (existsSync(join(above, 'node_modules')) && !existsSync(outer))
    await symlink(join(above, 'node_modules'), outer, 'junction');
  return missing.filter((path) => basename(path) === 'node_modules').map((path) => join(root, path));
}

/** What a lock file says, without the project's own version, which changes at every release. */
export function lockText(path: string): string | undefined {
  if (!existsSync(path)) return undefined;
  const text = readFileSync(path, 'utf8').replaceAll('\r\n', '\n');
  const { '': _project, ...packages } = asObject(asObject(tryJson(text)).packages);
  return NPM_LOCKS.includes(basename(path)) && Object.keys(packages).length > 0 ? canonicalJson(packages) : text;
}

/** The lock files that differ between the trees, in these folders and above them. */
export function changedLocks(folders: readonly string[], { home, root }: Trees): string[] {
  const places = new Set(['.']);
  for (const folder of folders)
    for (let at = relative(home, folder) || '.'; at !== '.'; at = dirname(at)) places.add(at);
  const paths = [...places].flatMap((place) => [...NPM_LOCKS, ...OTHER_LOCKS].map((name) => join(place, name)));
  return paths.filter((path) => lockText(join(home, path)) !== lockText(join(root, path)));
}

export function isInstallable(lock: string, { root }: Trees): boolean {
  return NPM_LOCKS.includes(basename(lock)) && existsSync(join(root, lock));
}

/** Installs the baseline's own packages. False when that fails, and it then has the candidate's again. */
export async function install(
  lock: string,
  linked: readonly string[],
  trees: Trees,
  signal: AbortSignal,
): Promise<boolean> {
  const cwd = dirname(join(trees.root, lock));
  // npm empties `node_modules` first, and through a link that would be the user's own.
  const clear = () =>
    Promise.all(
      [join(cwd, 'node_modules'), ...linked.filter((path) => isInside(cwd, path))].map((path) =>
        rm(path, { recursive: true, force: true }),
      ),
    );
  await clear();
  const args = ['ci', '--prefer-offline', '--no-audit', '--no-fund', '--fetch-retries=0'];
  const installed = await promisify(execFile)('npm', args, {
    cwd,
    signal,
    maxBuffer: Infinity,
    shell: process.platform === 'win32',
  }).then(
    () => true,
    () => false,
  );
  if (!installed) await clear();
  await shareUntracked(trees);
  return installed;
}
