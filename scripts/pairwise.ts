import { commandLine, parse, withJudgeOptions, withSideOptions } from '../lib/cli/arguments.ts';
import { print, printJson, progress } from '../lib/cli/output.ts';
import { runPairwise } from '../lib/commands/pairwise.ts';
import { pairwiseLines } from '../lib/report/pairwise.ts';

export async function main(args: string[]): Promise<number> {
  const command = commandLine(
    'pairwise',
    "Have a judge compare the baseline's and the candidate's answers, in both orders. It informs, and blocks nothing.",
    ['run.json --rubric datasets/support-replies.pairwise.yaml'],
  )
    .argument('<results...>', 'one file with two columns, or a baseline and a candidate')
    .requiredOption('--rubric <file>', 'a rubric of kind "pairwise"');
  const { flags, operands } = parse(withSideOptions(withJudgeOptions(command)), args);
  const summary = await runPairwise(operands, { ...flags, env: process.env, onStep: progress });
  if (flags.json) printJson(summary);
  else print(...pairwiseLines(summary));
  return summary.preference === 'too_many_errors' ? 2 : 0;
}
