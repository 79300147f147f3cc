import { resolveLinks } from '../checkout/checkout.ts';
import { InputError } from '../core/errors.ts';
import { companionPath } from '../core/files.ts';
import { writeAtomic, writeJson } from '../core/write.ts';
import { callerFor } from '../gateway/ask.ts';
import { cachingJudge } from '../judge/cache.ts';
import { type Calibrated, type CalibrationOptions, calibrateLive, calibrateRecorded } from '../judge/calibrate.ts';
import { readLabels } from '../judge/labels.ts';
import { readRubric } from '../judge/rubric.ts';
import { holdsSomething, inTheWay, OPENINGS, refuseUsersFiles } from '../store/own-files.ts';
import { plural } from '../text/display.ts';
import type { Environment } from '../wire/options.ts';

export interface CalibrateOptions extends CalibrationOptions {
  rubric?: string;
  model?: string[];
  out?: string;
  idField?: string;
  cache: boolean;
  env: Environment;
  onStep(description: string): void;
}

/** The disagreements are plain rows, so only the record beside them shows who wrote them. */
async function refuseToReplace(labels: string, path: (ending: string) => string): Promise<void> {
  const [record, rows] = [path('calibration.json'), path('disagreements.jsonl')];
  await refuseUsersFiles({ [record]: OPENINGS.calibration });
  if (resolveLinks(rows) === resolveLinks(labels))
    throw new InputError(`${labels} holds the labels, and would be replaced. Rename it, or give --out another folder.`);
  if (holdsSomething(rows) && !holdsSomething(record)) throw inTheWay(rows);
}

async function save({ calibration, disagreements }: Calibrated, path: (ending: string) => string): Promise<string> {
  await writeJson(path('calibration.json'), { version: 1, createdAt: new Date().toISOString(), ...calibration });
  await writeAtomic(path('disagreements.jsonl'), disagreements.map((row) => `${JSON.stringify(row)}\n`).join(''));
  return `Wrote ${path('calibration.json')}, and ${plural(disagreements.length, 'row')} to ${path('disagreements.jsonl')}`;
}

/** Measures each judge, and saves its record. */
export async function runCalibration(file: string, options: CalibrateOptions): Promise<Calibrated[]> {
  const rubric = options.rubric ? await readRubric(options.rubric) : undefined;
  const { labels, unrated, repeated } = await readLabels(file, rubric, options.idField);
  if (repeated > 0) options.onStep(`${plural(repeated, 'repeated row')} left out.`);
  if (unrated > 0) options.onStep(`${plural(unrated, 'row')} with no rating left out.`);
  if (!rubric) {
    const result = calibrateRecorded(labels, options);
    const path = (ending: string): string => companionPath(file, ending, options.out);
    if (options.out)
      await refuseToReplace(file, path)
        .then(() => save(result, path))
        .then(options.onStep);
    return [result];
  }
  const results: Calibrated[] = [];
  for (const model of options.model ?? [rubric.model]) {
    // The judge assertion reads the record with no prefix, so trying another model must not overwrite it.
    const prefix = model === rubric.model ? '' : `${model.replace(/[^\w.-]/g, '_')}.`;
    const path = (ending: string): string => companionPath(options.rubric ?? '', prefix + ending, options.out);
    await refuseToReplace(file, path);
    options.onStep(`Asking ${model} about ${plural(labels.length, 'label')}`);
    const tried = { ...rubric, model };
    const result = await calibrateLive(
      labels,
      tried,
      cachingJudge(tried, callerFor(tried, options.env), options.cache),
      options,
    );
    options.onStep(await save(result, path));
    results.push(result);
  }
  return results;
}
