import { existsSync, statSync } from 'node:fs';
import { basename, extname, join } from 'node:path';
import { InputError } from '../core/errors.ts';
import { pathFrom } from '../core/paths.ts';
import type { Suite } from '../model/verdict.ts';
import { resolveLinks } from './checkout.ts';

/** In the order in which Promptfoo looks for them. */
const DEFAULT_FILES = ['yaml', 'yml', 'json', 'cjs', 'cts', 'js', 'mjs', 'mts', 'ts'].map(
  (ending) => `promptfooconfig.${ending}`,
);

export interface NamedSuite extends Suite {
  /** From the top of the checkout, so that it is the same from any folder. */
  path: string;
  /** As the user gave it. */
  file: string;
}

function defaultIn(folder: string): string | undefined {
  return DEFAULT_FILES.map((name) => join(folder, name)).find((path) => existsSync(path));
}

/** Each suite once, by the name of its file, or by its path where that would not tell two apart. */
export function namedSuites(given: readonly string[], root: string): NamedSuite[] {
  const files = (given.length > 0 ? given : [defaultIn('.')]).map((path) => {
    if (path === undefined)
      throw new InputError(
        'There is no promptfooconfig.yaml here. Name a suite, as in "avalai-eval check configs/desk.yaml".',
      );
    return statSync(path, { throwIfNoEntry: false })?.isDirectory() ? (defaultIn(path) ?? path) : path;
  });
  const suites = [...new Map(files.map((file) => [pathFrom(root, resolveLinks(file)), file]))];
  const fileStem = (path: string): string => basename(path, extname(path));
  return suites.map(([path, file]) => {
    const shared = suites.some(([other]) => other !== path && fileStem(other) === fileStem(path));
    return { name: shared ? path : fileStem(path), path, file };
  });
}
