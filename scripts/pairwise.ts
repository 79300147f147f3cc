import { evidenceFrom, type Labels } from '../lib/check/sides.ts';
import { commandLine, parse, withJudgeOptions, withSideOptions } from '../lib/cli/arguments.ts';
import { print, printJson, progress } from '../lib/cli/output.ts';
import { InputError } from '../lib/core/errors.ts';
import { asObject, asStrings, asText, type JsonObject, toList } from '../lib/core/json.ts';
import { type CaseResult, compare } from '../lib/gate/compare.ts';
import { callerFor } from '../lib/gateway/ask.ts';
import { cachingJudge } from '../lib/judge/cache.ts';
import { type Duel, type PairwiseSummary, runDuels } from '../lib/judge/pairwise.ts';
import { contextOf } from '../lib/judge/prompt.ts';
import { readRubric } from '../lib/judge/rubric.ts';
import { ownVars } from '../lib/promptfoo/results/identity.ts';
import { readRuns } from '../lib/promptfoo/results/results.ts';
import { SIMULATED_JUDGE } from '../lib/report/calibration.ts';
import { alignColumns } from '../lib/report/columns.ts';
import { dollars, percent, plural, someOf } from '../lib/text/display.ts';

interface Flags extends Labels {
  rubric: string;
  maxConcurrency: number;
  cache: boolean;
  json?: boolean;
}

/** The first answer of each side: the unit is the case, however many trials it has. */
function duelOf({ id, column, change, baseline, candidate }: CaseResult): Duel[] {
  const [before, after] = [baseline, candidate].map((side) => side.all.find((trial) => trial.outcome !== 'error')?.row);
  if (!before || !after || change === 'edited') return [];
  const output = (row: JsonObject): string => asText(asObject(row.response).output);
  const { rubric, follow_ups } = asObject(asObject(after.testCase).metadata);
  const context = contextOf(asObject(ownVars(after.vars).item), asText(asObject(before.prompt).raw), follow_ups);
  const criteria = asStrings(toList(rubric));
  return [{ id, column, material: { ...context, criteria, answers: [output(before), output(after)] } }];
}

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
  const { flags, operands } = parse<Flags>(withSideOptions(withJudgeOptions(command)), args);
  const rubric = await readRubric(flags.rubric);
  if (rubric.kind !== 'pairwise' || rubric.transcript)
    throw new InputError(`${flags.rubric} must have "kind: pairwise", and compares answers without transcripts.`);
  const cases = compare(evidenceFrom(await readRuns(operands, { keepRows: true }), flags)).flatMap(
    (column) => column.cases,
  );
  const duels = cases.flatMap(duelOf);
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
