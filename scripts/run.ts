import { existsSync, readdirSync } from 'node:fs';
import { join } from 'node:path';
import { commandLine, count, parse } from '../lib/cli/arguments.ts';
import { printPieces } from '../lib/cli/output.ts';
import { InputError } from '../lib/core/errors.ts';
import { readChunks } from '../lib/core/files.ts';
import { suggest } from '../lib/core/nearest.ts';
import { withScratch } from '../lib/core/scratch.ts';
import { decodeResults } from '../lib/promptfoo/results/read.ts';
import { evalOnce } from '../lib/promptfoo/runner/cli.ts';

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

/**
 * PowerShell decodes what it redirects in the console's code page, which would garble anything but ASCII. No `##` is
 * left either, with which a CI runner's commands start.
 */
async function* asAscii(chunks: AsyncIterable<string>): AsyncGenerator<string> {
  for await (const chunk of chunks)
    yield chunk.replace(
      /[\u007F-\uFFFF]|#(?=#|$)/g,
      (char) => `\\u${char.charCodeAt(0).toString(16).padStart(4, '0')}`,
    );
  yield '\n';
}

export async function main(args: string[]): Promise<number> {
  const command = commandLine(
    'run',
    "Run a suite once and print Promptfoo's JSON. It exits 0 when the run completed, whatever failed in it.",
    ['--suite support-tickets > baseline.json'],
  )
    .requiredOption('--suite <name>', 'a suite in configs/, or the path of one')
    .option('--tag <tag>', 'run only the cases with this tag')
    .option('--repeat <n>', 'trials for each case', count)
    .option('-j, --max-concurrency <n>', 'calls at a time', count)
    .option('--cache', "use Promptfoo's cache, though a cached trial is no new evidence");
  const { suite, tag, repeat, maxConcurrency, cache } = parse(command, args).flags;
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
    await printPieces(asAscii(readChunks(output)));
  });
  return 0;
}
