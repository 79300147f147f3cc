// Which of a project's dependencies differ between two checkouts.
import { existsSync, readFileSync } from 'node:fs';
import { basename, dirname, join } from 'node:path';
import { canonicalJson } from '../core/hash.ts';
import { asObject, tryJson } from '../core/json.ts';
import type { Trees } from '../core/paths.ts';

export const NPM_LOCKS = ['package-lock.json', 'npm-shrinkwrap.json'];
const NODE_LOCKS = [...NPM_LOCKS, 'pnpm-lock.yaml', 'yarn.lock', 'bun.lock'];
const PYTHON_LOCKS = ['uv.lock', 'poetry.lock', 'Pipfile.lock', 'requirements.txt'];
const MANIFEST = 'package.json';
/** These run both sides, so they are no dependency of either. */
const TOOLS = ['promptfoo', 'promptfoo-avalai'];

/** What a file says of the dependencies, without the project's own version, which changes at every release. */
export function lockText(path: string): string | undefined {
  if (!existsSync(path)) return undefined;
  const text = readFileSync(path, 'utf8').replaceAll('\r\n', '\n');
  const { packages, dependencies, devDependencies } = asObject(tryJson(text));
  if (basename(path) === MANIFEST) {
    const all = Object.entries({ ...asObject(dependencies), ...asObject(devDependencies) });
    const own = all.filter(([name]) => !TOOLS.includes(name));
    return own.length > 0 ? canonicalJson(Object.fromEntries(own)) : undefined;
  }
  const { '': _project, ...locked } = asObject(packages);
  return NPM_LOCKS.includes(basename(path)) && packages ? canonicalJson(locked) : text;
}

function foldersAbove(path: string): string[] {
  return path === '.' ? [] : [dirname(path), ...foldersAbove(dirname(path))];
}

/** Of these tracked files, the locks that differ. Where the baseline has no lock, its package.json stands for one. */
export function changedLocks(tracked: Iterable<string>, { home, root }: Trees): string[] {
  const isLocked = (folder: string): boolean => NODE_LOCKS.some((name) => existsSync(join(root, folder, name)));
  const counts = (path: string): boolean => {
    if (basename(path) === MANIFEST) return !foldersAbove(path).some(isLocked);
    return NODE_LOCKS.includes(basename(path)) ? existsSync(join(root, path)) : PYTHON_LOCKS.includes(basename(path));
  };
  return [...new Set(tracked)].filter(
    (path) => counts(path) && lockText(join(home, path)) !== lockText(join(root, path)),
  );
}
