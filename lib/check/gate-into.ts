// `gate --out`: the verdict, with the results that it rests on.
import { createReadStream, existsSync } from 'node:fs';
import { rename } from 'node:fs/promises';
import { extname, join } from 'node:path';
import { companionPath } from '../core/files.ts';
import { writeAtomic } from '../core/write.ts';
import { invalid, type Verdict } from '../model/verdict.ts';
import { entriesIn } from '../promptfoo/results/read.ts';
import { sum } from '../stats/summary.ts';
import { type DecideFlags, decideSaved, orInvalid } from './decide.ts';
import { type Destination, withOutput, writeArtifacts } from './output.ts';
import { writeResults } from './record.ts';
import { inPathOrder, liesIn, RESULTS_FILE, readAllSaved, resultsPath } from './results.ts';

/** Several files are numbered, because shards all have one name. */
async function copyResults(paths: readonly string[], out: string): Promise<void> {
  for (const [index, path] of paths.map(resultsPath).entries()) {
    if (!existsSync(path) || liesIn(out, path)) continue;
    const name = paths.length > 1 ? `results-${index + 1}` : 'results';
    await writeAtomic(join(out, `${name}.${extname(path) === '.jsonl' ? 'jsonl' : 'json'}`), createReadStream(path));
  }
}

/** The results of several checks or shards as one file, which gives the same verdict as they do together. */
async function mergeChecks(paths: readonly string[], target: string): Promise<void> {
  const files = inPathOrder(await readAllSaved(paths));
  async function* lines(): AsyncGenerator<string> {
    for (const { path, trials } of files) {
      let position = 0;
      for await (const { restamped } of entriesIn(path)) {
        const { suite, shard } = trials[position++] ?? {};
        yield restamped({ suite, shard });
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
      await writeArtifacts(invalid('The gate has not finished.'), destination);
      const results = join(out, RESULTS_FILE);
      const isInput = paths.some((path) => liesIn(out, path));
      // Results that an earlier run left in the folder would pass for this verdict's. They are moved aside, not lost.
      if (existsSync(results) && !isInput) await rename(results, companionPath(results, 'previous.json'));
      const verdict = await decideSaved(paths, flags);
      await copyResults(paths, out);
      const ofChecks = verdict.suites.every(({ rule }) => rule !== undefined && rule !== 'fixed');
      if (paths.length > 1 && ofChecks && !isInput) await mergeChecks(paths, results);
      await writeArtifacts(verdict, destination);
      return verdict;
    }),
  );
}
