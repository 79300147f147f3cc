// Paths in two checkouts of one project.
import { existsSync, realpathSync } from 'node:fs';
import { isAbsolute, relative, sep } from 'node:path';

/** The top of the working tree, and the top of the baseline's. */
export interface Trees {
  home: string;
  root: string;
}

export function isInside(folder: string, path: string): boolean {
  const way = relative(folder, path);
  return way !== '..' && !way.startsWith(`..${sep}`) && !isAbsolute(way);
}

/** A path as git writes it. */
export function pathFrom(root: string, path: string): string {
  return relative(root, path).replaceAll(sep, '/');
}

export function realOrSame(path: string): string {
  return existsSync(path) ? realpathSync(path) : path;
}
