import { InvalidArgumentError, Option } from '@commander-js/extra-typings';
import {
  commandLine,
  count,
  parse,
  withLanguageOption,
  withRunOptions,
  withTermOptions,
} from '../lib/cli/arguments.ts';
import { printVerdict } from '../lib/cli/verdict.ts';
import { terminalWatcher } from '../lib/cli/watcher.ts';
import { runCheck } from '../lib/commands/check.ts';
import { UNFINISHED } from '../lib/commands/check-folder.ts';
import { EXIT_CODES } from '../lib/model/verdict.ts';

function shard(text: string): [number, number] {
  const [index = 0, total = 0] = /^\d+\/\d+$/.test(text) ? text.split('/').map(Number) : [];
  if (index < 1 || index > total) throw new InvalidArgumentError('Give i/n with i from 1 to n, such as 2/4.');
  return [index, total];
}

export async function main(args: string[]): Promise<number> {
  const examples = [
    '--against main',
    'configs/*.yaml --against origin/main --tag smoke --max-cost 0.50',
    'configs/support-tickets.yaml',
  ];
  const command = commandLine(
    'check',
    'Run suites, re-run whatever looks worse until it is confirmed or let go, and decide.',
    examples,
  )
    .argument('[suites...]', 'Promptfoo configs (default: promptfooconfig.yaml)')
    .option(
      '-c, --config <suite>',
      'another way to name a suite; it may be repeated',
      (path, earlier: string[] = []) => [...earlier, path],
    )
    .option('--against <ref>', 'the baseline is this repository where the branch left that git ref')
    .option(
      '--baseline <label|suite|results>',
      'a column of the suite, another suite file, or stored results (default: production)',
    )
    .option('--candidate <label>', 'the candidate column (default: candidate; with --against, production)')
    .addOption(
      new Option('--model <name>', "the candidate is the baseline's provider with this model").conflicts([
        'against',
        'candidate',
      ]),
    )
    .option('--shard <i/n>', 'run one part of each suite; give all the parts to "gate"', shard)
    .option('--repeat <n>', 'first trials a side (default: 3 of the candidate and 1 of the baseline)', count)
    .option('--history <folder>', 'add this run to the folder, and save baseline calls with what is there')
    .option('--out <folder>', 'where the verdict, the reports and the results go', 'eval-results');
  const { flags, operands } = parse(withTermOptions(withRunOptions(withLanguageOption(command))), args);
  const verdict = await runCheck(
    { ...flags, suites: [...(flags.config ?? []), ...operands] },
    terminalWatcher(UNFINISHED),
  );
  await printVerdict(verdict, flags);
  return EXIT_CODES[verdict.verdict];
}
