import { existsSync, readdirSync } from 'node:fs';
import { join } from 'node:path';
import { InputError } from '../core/errors.ts';
import { readChunks } from '../core/files.ts';
import { suggest } from '../core/nearest.ts';
import { withScratch } from '../core/scratch.ts';
import { decodeResults } from '../promptfoo/results/read.ts';
import { evalOnce } from '../promptfoo/runner/load.ts';

interface RunOnceOptions {
  suite: string;
  tag?: string;
  repeat?: number;
  maxConcurrency?: number;
  cache?: boolean;
}

function suiteFile(name: string): string {
  const found = [join('configs', `${name}.yaml`), join('configs', `${name}.yml`), name].find(
    (path) => /\.\w+$/.test(path) && existsSync(path),
  );
  if (found) return found;
  const suites = existsSync('configs')
    ? readdirSync('configs').flatMap((file) => /^(.*)\.ya?ml$/.exec(file)?.[1] ?? [])
    : [];
  throw new InputError(
    `There is no suite "${name}" in configs/. ${suggest(name, suites) || 'Give the path of a Promptfoo config.'}`,
  );
}

/** Runs a suite once, and hands Promptfoo's JSON to `use` while it is there. */
export async function runOnce(
  { suite, tag, repeat, maxConcurrency, cache }: RunOnceOptions,
  use: (json: AsyncIterable<string>) => Promise<void>,
): Promise<void> {
  await withScratch(async (scratch) => {
    const output = join(scratch.path, 'run.json');
    const options = [
      cache ? [] : '--no-cache',
      repeat ? `--repeat=${repeat}` : [],
      maxConcurrency ? `--max-concurrency=${maxConcurrency}` : [],
    ].flat();
    await evalOnce(suiteFile(suite), ['--output', output, ...options], tag?.toLowerCase());
    if (!existsSync(output)) throw new InputError('Promptfoo stopped before it wrote any results.');
    await decodeResults(output).catch((error: Error) => {
      throw new InputError(error.message.replace(output, tag ? `The run of the cases tagged "${tag}"` : 'The run'));
    });
    await use(readChunks(output));
  });
}
