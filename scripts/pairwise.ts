import { commandLine, parse, withJudgeOptions, withSideOptions } from '../lib/cli/arguments.ts';
import { print, printJson, progress } from '../lib/cli/output.ts';
import { InputError } from '../lib/core/errors.ts';
import { callerFor } from '../lib/gateway/ask.ts';
import { cachingJudge } from '../lib/judge/cache.ts';
import { duelsOf, type PairwiseSummary, runDuels } from '../lib/judge/pairwise.ts';
import { readRubric } from '../lib/judge/rubric.ts';
import { SIMULATED_JUDGE } from '../lib/report/calibration.ts';
import { comparedCases } from '../lib/run/decide.ts';
import { alignColumns } from '../lib/text/columns.ts';
import { dollars, percent, plural, someOf } from '../lib/text/display.ts';

function lines(summary: PairwiseSummary): string[] {
  const named = (result: string): string =>
    someOf(summary.cases.filter((duel) => duel.result === result).map((duel) => duel.id));
  const leader = summary.wins > summary.losses ? 'candidate' : 'baseline';
  return [
    ...alignColumns([
      ['candidate wins', `${summary.wins}  ${named('win')}`],
      ['candidate losses', `${summary.losses}  ${named('loss')}`],
      ['ties', String(summary.ties)],
      ['judge errors', `${summary.errors}  ${named('error')}`],
      ['flip rate', percent(summary.flipRate ?? undefined)],
      ['won by the longer answer', percent(summary.longerWins ?? undefined)],
      ['sign test', `p = ${summary.p.toPrecision(2)}`],
      ['judge cost', dollars(summary.costUsd ?? undefined)],
    ]),
    summary.p <= 0.05 ? `The judge prefers the ${leader}.` : 'The judge shows no preference beyond chance.',
    ...(summary.simulated ? [SIMULATED_JUDGE] : []),
  ];
}

export async function main(args: string[]): Promise<number> {
  const command = commandLine(
    'pairwise',
    "Have a judge compare the baseline's and the candidate's answers, in both orders. It informs, and blocks nothing.",
    ['run.json --rubric datasets/support-replies.pairwise.yaml'],
  )
    .argument('<results...>', 'one file with two columns, or a baseline and a candidate')
    .requiredOption('--rubric <file>', 'a rubric of kind "pairwise"');
  const { flags, operands } = parse(withSideOptions(withJudgeOptions(command)), args);
  const rubric = await readRubric(flags.rubric);
  if (rubric.kind !== 'pairwise' || rubric.transcript)
    throw new InputError(`${flags.rubric} must have "kind: pairwise", and compares answers without transcripts.`);
  const cases = await comparedCases(operands, flags);
  const duels = duelsOf(cases);
  if (duels.length === 0) throw new InputError('No case has an answer on both sides.');
  progress(
    `Comparing ${plural(duels.length, 'case')}${cases.length > duels.length ? `; ${cases.length - duels.length} more lack an answer on one side, or were edited` : ''}`,
  );
  const summary = await runDuels(
    duels,
    cachingJudge(rubric, callerFor(rubric, process.env), flags.cache),
    flags.maxConcurrency,
  );
  if (flags.json) printJson(summary);
  else print(...lines(summary));
  return summary.errors === duels.length ? 2 : 0;
}
