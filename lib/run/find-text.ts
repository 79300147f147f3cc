// Where in a project's files a text that was sent is written.

import { readFileSync, statSync } from 'node:fs';
import { basename, join, resolve } from 'node:path';
import { listFiles } from '../checkout/loose-files.ts';
import { pathFrom } from '../core/paths.ts';
import type { Loaded } from './hosts.ts';
import { namedPaths } from './side-files.ts';

/** A prompt is in none of the larger files of a project, and a project may have very many small ones. */
const [MAX_BYTES, MAX_FILES] = [1_000_000, 3000];
/** A program may put a sentence together from parts, and so many words in a row are hardly there by chance. */
const FEWEST_WORDS = 4;
/** What may stand between two words in a source file: spaces, marks, quotes, and escapes such as \n. */
const GAP = '(?:\\\\[nrt]|\\bf(?=["\'])|[^\\p{L}\\p{N}]){1,60}';

export interface Place {
  file: string;
  line: number;
}

function readSmall(path: string): string {
  const stats = statSync(path, { throwIfNoEntry: false });
  // JSON may hold Persian as escapes.
  const text = stats?.isFile() && stats.size <= MAX_BYTES ? readFileSync(path, 'utf8') : '';
  return text.replace(/\\u(0[1-9a-f][\da-f]{2}|200c)/gi, (_, code) => String.fromCharCode(Number.parseInt(code, 16)));
}

/** The whole text. With `other`, then ever shorter runs of its words that this other version of it lacks. */
function* patternsFor(text: string, other: string | undefined): Generator<RegExp> {
  const wordsIn = (each: string): string[] => each.match(/[\p{L}\p{N}]+/gu) ?? [];
  const [words, theirs] = [wordsIn(text).slice(0, 60), ` ${wordsIn(other ?? '').join(' ')} `];
  for (const size of new Set(
    [words.length, ...(other === undefined ? [] : [2 * FEWEST_WORDS, FEWEST_WORDS])].filter(
      (each) => each > 0 && each <= words.length,
    ),
  ))
    for (let start = 0; start + size <= words.length; start++) {
      const run = words.slice(start, start + size);
      if (size === words.length || !theirs.includes(` ${run.join(' ')} `))
        yield new RegExp(`(?<![\\p{L}\\p{N}](?<!\\\\[nrt]))${run.join(GAP)}(?![\\p{L}\\p{N}])`, 'u');
    }
}

/** Looks in `likely` first, then in what the suite names, and then in the rest. Its datasets hold answers, and no prompt. */
export async function textFinder(
  side: Loaded,
  likely: readonly string[] = [],
): Promise<(text: string, other?: string) => Place | undefined> {
  const { root, files } = side.checkout;
  const fromTop = (path: string): string => pathFrom(root, resolve(path));
  const datasets = side.plan.datasets.map(fromTop);
  const named = [...namedPaths(side), side.file].map(fromTop);
  // A prompt may be in a file that is not committed yet, or in no repository.
  const tracked = [...((await files())?.keys() ?? []), ...listFiles(root, () => true, []).map(({ path }) => path)];
  const paths = [...new Set([...named.filter((path) => likely.includes(path)), ...likely, ...named, ...tracked])]
    .filter((path) => !datasets.includes(path) && !basename(path).startsWith('.env'))
    .slice(0, MAX_FILES);
  const texts = new Map<string, string>();
  return (text, other) => {
    for (const pattern of patternsFor(text, other))
      for (const file of paths) {
        const content = texts.get(file) ?? readSmall(join(root, file));
        texts.set(file, content);
        const at = content.search(pattern);
        if (at >= 0) return { file, line: content.slice(0, at).split('\n').length };
      }
    return undefined;
  };
}
