import { commandLine, count, parse } from '../lib/cli/arguments.ts';
import { printPieces } from '../lib/cli/output.ts';
import { runOnce } from '../lib/commands/run.ts';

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
  await runOnce(parse(command, args).flags, (json) => printPieces(asAscii(json)));
  return 0;
}
