// `gate --out`: the verdict, with the results that it rests on.

import { createReadStream, existsSync } from 'node:fs';
import { rename } from 'node:fs/promises';
import { extname, join } from 'node:path';
import { writeAtomic } from '../core/write.ts';
import { invalid, type Verdict } from '../model/verdict.ts';
import { PartWriter } from '../promptfoo/results/read.ts';
import { type DecideFlags, decideSaved, orInvalid } from '../run/decide.ts';
import { withOutput } from '../run/lock.ts';
import { sum } from '../stats/summary.ts';
import { writeResults } from '../store/record.ts';
import { recordCopies, refuseUsersResults } from '../store/result-copies.ts';
import { inPathOrder, liesIn, RESULTS_FILE, readAllSaved, resultsPath, savedEntries } from '../store/results.ts';
import { type Destination, refuseUsersArtifacts, writeArtifacts } from './output.ts';

const PREVIOUS_FILE = 'results.previous.json';

/** The source of each copy, by the copy's name. Several files are numbered, because shards all have one name. */
function plannedCopies(paths: readonly string[], out: string): Map<string, string> {
  const copies = paths.map(resultsPath).flatMap((path, index): [string, string][] => {
    const name = paths.length > 1 ? `results-${index + 1}` : 'results';
    const ending = extname(path) === '.jsonl' ? 'jsonl' : 'json';
    return existsSync(path) && !liesIn(out, path) ? [[`${name}.${ending}`, path]] : [];
  });
  return new Map(copies);
}

/** The results of several checks or shards as one file, which gives the same verdict as they do together. */
async function mergeChecks(paths: readonly string[], target: string): Promise<void> {
  const files = inPathOrder(await readAllSaved(paths));
  async function* lines(): AsyncGenerator<string> {
    const writer = new PartWriter();
    for (const { path, trials } of files) {
      let position = 0;
      for await (const { restamped } of savedEntries(path)) {
        const { suite, shard } = trials[position++] ?? {};
        yield restamped({ suite, shard }, writer);
      }
    }
  }
  await writeResults(
    target,
    files.flatMap(({ parts = [] }) => parts),
    sum(files.map(({ trials }) => trials.length)),
    lines(),
  );
}

export function gateInto(destination: Destination, paths: readonly string[], flags: DecideFlags): Promise<Verdict> {
  const { out } = destination;
  return orInvalid(() =>
    withOutput(out, async () => {
      const results = join(out, RESULTS_FILE);
      const isInput = paths.some((path) => liesIn(out, path));
      const copies = plannedCopies(paths, out);
      // Results that an earlier run left in the folder would pass for this verdict's. They are moved aside, not lost.
      const movesAside = existsSync(results) && !isInput;
      await refuseUsersArtifacts(out);
      await recordCopies(out, [...copies.values()]);
      await refuseUsersResults(out, [...copies.keys(), ...(movesAside ? [RESULTS_FILE, PREVIOUS_FILE] : [])]);
      await writeArtifacts(invalid('The gate has not finished.'), destination);
      if (movesAside) await rename(results, join(out, PREVIOUS_FILE));
      const verdict = await decideSaved(paths, flags);
      for (const [name, source] of copies) await writeAtomic(join(out, name), createReadStream(source));
      const ofChecks = verdict.suites.every(({ rule }) => rule !== undefined && rule !== 'fixed');
      if (paths.length > 1 && ofChecks && !isInput) await mergeChecks(paths, results);
      await writeArtifacts(verdict, destination);
      return verdict;
    }),
  );
}
