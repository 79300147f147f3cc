import { InvalidArgumentError, Option } from '@commander-js/extra-typings';
import {
  commandLine,
  count,
  parse,
  withLanguageOption,
  withRunOptions,
  withTermOptions,
} from '../lib/cli/arguments.ts';
import { print, printJson } from '../lib/cli/output.ts';
import { nextCommands, printVerdict } from '../lib/cli/verdict.ts';
import { terminalWatcher } from '../lib/cli/watcher.ts';
import { runCheck } from '../lib/commands/check.ts';
import { UNFINISHED } from '../lib/commands/check-folder.ts';
import { planCheck } from '../lib/commands/plan.ts';
import { EXIT_CODES } from '../lib/model/verdict.ts';
import { estimateLines } from '../lib/report/estimate.ts';

function shard(text: string): [number, number] {
  const [index = 0, total = 0] = /^\d+\/\d+$/.test(text) ? text.split('/').map(Number) : [];
  if (index < 1 || index > total) throw new InvalidArgumentError('Give i/n with i from 1 to n, such as 2/4.');
  return [index, total];
}

export async function main(args: string[]): Promise<number> {
  const examples = [
    '--against main',
    'configs/*.yaml --against origin/main --tag smoke --max-cost 0.50',
    '--against main --resume --blame',
    'configs/support-tickets.yaml',
  ];
  const command = commandLine(
    'check',
    'Run suites, re-run whatever looks worse until it is confirmed or cleared, and decide.',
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
    .option('--plan', 'validate every case and say what the check will take, with no call')
    .option('--case <id...>', 'run only these cases')
    .addOption(
      new Option('--failed', 'run only the cases that kept the last check in --out from passing').conflicts('case'),
    )
    .addOption(
      new Option('--only-changed', 'with --against, skip each case that is provably the same on both sides').conflicts([
        'case',
        'failed',
      ]),
    )
    .option('--blame', 'after a block, find the edit or commit that caused it')
    .addOption(new Option('--expect-better', 'pass only with a confirmed gain').conflicts('shard'))
    .option('--shard <i/n>', 'run one part of each suite; give all the parts to "gate"', shard)
    .option('--repeat <n>', 'first trials a side (default: 3 of the candidate and 1 of the baseline)', count)
    .option('--history <folder>', 'add this run to the folder, and save baseline calls with what is there')
    .option('--out <folder>', 'where the verdict, the reports and the results go', 'eval-results');
  const { flags, operands } = parse(withTermOptions(withRunOptions(withLanguageOption(command))), args);
  const options = { ...flags, suites: [...(flags.config ?? []), ...operands] };
  if (flags.plan) {
    const { isGuess, ...estimate } = await planCheck(options, terminalWatcher('The plan was stopped.'));
    if (flags.json) printJson({ version: 1, ...estimate, spend: { calls: 0, usd: 0 } });
    else print(...estimateLines({ ...estimate, isGuess }));
    return 0;
  }
  const verdict = await runCheck(options, terminalWatcher(UNFINISHED));
  await printVerdict(verdict, flags);
  const next = flags.json ? [] : nextCommands(verdict, args, flags.case);
  if (next.length > 0) print('', 'Next', ...next);
  return EXIT_CODES[verdict.verdict];
}
