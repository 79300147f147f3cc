import { realPathOf } from '../lib/checkout/checkout.ts';
import { amount, commandLine, list, parse, share, withJudgeOptions } from '../lib/cli/arguments.ts';
import { ID_FIELD_OPTION } from '../lib/cli/id-field.ts';
import { print, printJson, progress } from '../lib/cli/output.ts';
import { InputError } from '../lib/core/errors.ts';
import { companionPath } from '../lib/core/files.ts';
import { writeAtomic, writeJson } from '../lib/core/write.ts';
import { callerFor } from '../lib/gateway/ask.ts';
import { cachingJudge } from '../lib/judge/cache.ts';
import { type Calibrated, type CalibrationOptions, calibrateLive, calibrateRecorded } from '../lib/judge/calibrate.ts';
import { readLabels } from '../lib/judge/labels.ts';
import { readRubric } from '../lib/judge/rubric.ts';
import { calibrationLines, comparisonLines } from '../lib/report/calibration.ts';
import { holdsSomething, inTheWay, OPENINGS, refuseUsersFiles } from '../lib/store/own-files.ts';
import { plural } from '../lib/text/display.ts';

/** About how often two people agree on a rating, so a judge that clears it is as good as a second person. */
const DEFAULT_BAR = 0.8;

interface Flags extends CalibrationOptions {
  rubric?: string;
  model?: string[];
  out?: string;
  idField?: string;
  cache: boolean;
  json?: boolean;
}

/** The disagreements are plain rows, so only the record beside them shows who wrote them. */
async function refuseToReplace(labels: string, path: (ending: string) => string): Promise<void> {
  const [record, rows] = [path('calibration.json'), path('disagreements.jsonl')];
  await refuseUsersFiles({ [record]: OPENINGS.calibration });
  if (realPathOf(rows) === realPathOf(labels))
    throw new InputError(`${labels} holds the labels, and would be replaced. Rename it, or give --out another folder.`);
  if (holdsSomething(rows) && !holdsSomething(record)) throw inTheWay(rows);
}

async function save({ calibration, disagreements }: Calibrated, path: (ending: string) => string): Promise<void> {
  await writeJson(path('calibration.json'), { version: 1, createdAt: new Date().toISOString(), ...calibration });
  await writeAtomic(path('disagreements.jsonl'), disagreements.map((row) => `${JSON.stringify(row)}\n`).join(''));
  progress(
    `Wrote ${path('calibration.json')}, and ${plural(disagreements.length, 'row')} to ${path('disagreements.jsonl')}`,
  );
}

async function calibrateAll(file: string, flags: Flags): Promise<Calibrated[]> {
  const rubric = flags.rubric ? await readRubric(flags.rubric) : undefined;
  const { labels, unrated, repeated } = await readLabels(file, rubric, flags.idField);
  if (repeated > 0) progress(`${plural(repeated, 'repeated row')} left out.`);
  if (unrated > 0) progress(`${plural(unrated, 'row')} with no rating left out.`);
  if (!rubric) {
    const result = calibrateRecorded(labels, flags);
    const path = (ending: string): string => companionPath(file, ending, flags.out);
    if (flags.out) await refuseToReplace(file, path).then(() => save(result, path));
    return [result];
  }
  const results: Calibrated[] = [];
  for (const model of flags.model ?? [rubric.model]) {
    // The judge assertion reads the record with no prefix, so trying another model must not overwrite it.
    const prefix = model === rubric.model ? '' : `${model.replace(/[^\w.-]/g, '_')}.`;
    const path = (ending: string): string => companionPath(flags.rubric ?? '', prefix + ending, flags.out);
    await refuseToReplace(file, path);
    progress(`Asking ${model} about ${plural(labels.length, 'label')}`);
    const tried = { ...rubric, model };
    const result = await calibrateLive(
      labels,
      tried,
      cachingJudge(tried, callerFor(tried, process.env), flags.cache),
      flags,
    );
    await save(result, path);
    results.push(result);
  }
  return results;
}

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
    .option('--model <names>', "judge models to compare (default: the rubric's)", list)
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
  const results = (await calibrateAll(operands[0] ?? '', flags)).map(({ calibration }) => calibration);
  const [cheapest] = results
    .filter(({ trusted }) => trusted)
    .sort((a, b) => (a.costPerVerdictUsd ?? Infinity) - (b.costPerVerdictUsd ?? Infinity));
  const several = results.length > 1;
  if (flags.json)
    printJson({ ...results[0], ...(several ? { judges: results, cheapestTrusted: cheapest?.model ?? null } : {}) });
  else print(...results.flatMap(calibrationLines), ...(several ? comparisonLines(results, cheapest?.model) : []));
  return 0;
}
