import {
  amount,
  commandLine,
  parse,
  withLanguageOption,
  withSideOptions,
  withTermOptions,
} from '../lib/cli/arguments.ts';
import { printVerdict } from '../lib/cli/verdict.ts';
import { gateInto } from '../lib/commands/gate-into.ts';
import { EXIT_CODES } from '../lib/model/verdict.ts';
import { decideSaved } from '../lib/run/decide.ts';

export async function main(args: string[]): Promise<number> {
  const examples = [
    'run.json',
    'baseline.json candidate.json --out eval-results',
    'shard-1 shard-2 shard-3',
    '--all desk-results agent-results',
  ];
  const command = commandLine(
    'gate',
    'Decide on a release. It exits 0 for pass, 1 for block, 2 for invalid and 3 for inconclusive.',
    examples,
  )
    .argument('<results...>', 'one file with two columns, a baseline and a candidate, or the folders that check wrote')
    .option('--all', 'give one verdict over finished checks of different suites')
    .option('--out <folder>', 'write the verdict, the reports and the results there')
    .option('--allow-partial', 'accept a run that has only the first cases of its suite')
    .option('--max-age <minutes>', 'refuse a candidate run older than this as stale', amount);
  const { flags, operands } = parse(withTermOptions(withSideOptions(withLanguageOption(command))), args);
  const verdict = await (flags.out
    ? gateInto({ out: flags.out, lang: flags.lang }, operands, flags)
    : decideSaved(operands, flags));
  await printVerdict(verdict, flags);
  return EXIT_CODES[verdict.verdict];
}
