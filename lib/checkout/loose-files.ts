// The files of a tree that git does not track, and that a program may read all the same.

import { lstatSync, readdirSync } from 'node:fs';
import { join } from 'node:path';
import type { Checkout } from './checkout.ts';

/** Packages, and what tools leave behind. */
const NO_INPUT =
  /^(node_modules|\.?venv|__pycache__|\.git|\.promptfoo|\.DS_Store|\.idea|\.vscode|\.\w+_cache|logs?|eval-history|eval-results)$|\.(log|pyc|swp|tmp|egg-info)$/;
/** The nearest to the top are taken. */
const MAX_FILES = 20_000;

export interface TreeFile {
  /** From the top, as git writes it. */
  path: string;
  size: number;
  changedAt: number;
}

/** `apart` are the command's own files and folders. A folder that any check has written is one too. */
export function listFiles(root: string, isWanted: (path: string) => boolean, apart: readonly string[]): TreeFile[] {
  const files: TreeFile[] = [];
  const folders = [''];
  for (const folder of folders) {
    const names = files.length < MAX_FILES ? namesIn(join(root, folder)) : [];
    if (folder && (names.includes('.locks') || names.includes('verdict.json'))) continue;
    for (const path of names.filter((name) => !NO_INPUT.test(name)).map((name) => folder + name)) {
      const stats = apart.includes(path) ? undefined : lstatSync(join(root, path), { throwIfNoEntry: false });
      if (stats?.isDirectory()) folders.push(`${path}/`);
      else if (stats?.isFile() && isWanted(path)) files.push({ path, size: stats.size, changedAt: stats.mtimeMs });
    }
  }
  return files;
}

/** A folder of another user's, such as a database's, is no input of the program's either. */
function namesIn(folder: string): string[] {
  try {
    return readdirSync(folder);
  } catch {
    return [];
  }
}

export async function listLooseFiles({ root, files }: Checkout, apart: readonly string[]): Promise<TreeFile[]> {
  const tracked = await files();
  // An empty one may be where the shell sends this very command's output.
  return listFiles(root, (path) => !tracked?.has(path), apart).filter(({ size }) => size > 0);
}
