import { commandLine, parse, withSideOptions, withTermOptions } from '../lib/cli/arguments.ts';
import { printDiff } from '../lib/cli/verdict.ts';
import { EXIT_CODES } from '../lib/model/verdict.ts';
import { decideSaved } from '../lib/run/decide.ts';

export async function main(args: string[]): Promise<number> {
  const command = commandLine(
    'diff',
    'Show what changed, case by case. It exits 0 unless the results are invalid: "gate" decides.',
    ['run.json', 'baseline.json candidate.json'],
  )
    .argument('<results...>', "Promptfoo's JSON or JSONL: one file with two columns, or a baseline and a candidate")
    .option('--allow-partial', 'accept a run that has only the first cases of its suite');
  const { flags, operands } = parse(withTermOptions(withSideOptions(command)), args);
  const verdict = await decideSaved(operands, { ...flags, onlyCompares: true });
  await printDiff(verdict, flags);
  return verdict.verdict === 'invalid' ? EXIT_CODES.invalid : 0;
}
