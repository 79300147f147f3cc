import { amount, commaList, commandLine, parse, share, withJudgeOptions } from '../lib/cli/arguments.ts';
import { ID_FIELD_OPTION } from '../lib/cli/id-field.ts';
import { print, printJson, progress } from '../lib/cli/output.ts';
import { runCalibration } from '../lib/commands/calibrate.ts';
import { InputError } from '../lib/core/errors.ts';
import { calibrationLines, comparisonLines } from '../lib/report/calibration.ts';

/** About how often two people agree on a rating, so a judge that clears it is as good as a second person. */
const DEFAULT_BAR = 0.8;

export async function main(args: string[]): Promise<number> {
  const rubric = '--rubric datasets/support-replies.rubric.yaml';
  const command = commandLine(
    'calibrate',
    'Measure a judge against rated rows, and record whether it may block a release.',
    [`labels.jsonl ${rubric}`, `labels.jsonl ${rubric} --model gpt-5.5,gpt-5.4-mini`],
  )
    .argument('<labels>', 'dataset rows with a human_rating')
    .option(
      '--rubric <file>',
      "the judge to run; without it, the rows' recorded verdicts are used and nothing is called",
    )
    .option('--model <names>', "judge models to compare (default: the rubric's)", commaList)
    .option('--bar <share>', 'what the lower bound of accuracy must exceed', share, DEFAULT_BAR)
    .option('--pass-mark <n>', 'the lowest recorded score that passes (default: 3 on a scale, else 0.5)', amount)
    .option('--tune', "choose a scale's pass mark on half of the rows, and measure it on the rest")
    .option(...ID_FIELD_OPTION)
    .option('--out <folder>', 'where the record and the disagreements go (default: beside the rubric)');
  const { flags, operands } = parse(withJudgeOptions(command), args);
  if (flags.rubric ? flags.passMark !== undefined : flags.model)
    throw new InputError(
      '--model needs --rubric. --pass-mark is for recorded verdicts: a rubric has its own passMark.',
    );
  const results = (await runCalibration(operands[0] ?? '', { ...flags, env: process.env, onStep: progress })).map(
    ({ calibration }) => calibration,
  );
  const [cheapest] = results
    .filter(({ trusted }) => trusted)
    .sort((a, b) => (a.costPerVerdictUsd ?? Infinity) - (b.costPerVerdictUsd ?? Infinity));
  const several = results.length > 1;
  if (flags.json)
    printJson({ ...results[0], ...(several ? { judges: results, cheapestTrusted: cheapest?.model ?? null } : {}) });
  else print(...results.flatMap(calibrationLines), ...(several ? comparisonLines(results, cheapest?.model) : []));
  return 0;
}
