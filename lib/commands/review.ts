// `review page` and `review export`. Each returns what to tell the user.

import { existsSync } from 'node:fs';
import { resolveLinks } from '../checkout/checkout.ts';
import { InputError } from '../core/errors.ts';
import { ownCommand } from '../core/own-command.ts';
import { writeAtomic } from '../core/write.ts';
import { csvPathFor } from '../dataset/edit/rewrite.ts';
import { type DatasetCase, loadDataset } from '../dataset/load.ts';
import { workbookPath } from '../dataset/read/format.ts';
import { readRubric } from '../judge/rubric.ts';
import type { Pair } from '../model/trial.ts';
import { LANGUAGES, type LanguageCode } from '../report/languages/index.ts';
import { ratingPage } from '../report/rating/page.ts';
import { answeredCases } from '../review/answers.ts';
import { type DatasetFlags, openDataset } from '../review/dataset.ts';
import { buildQueue } from '../review/queue.ts';
import { buildSheet } from '../review/sheet.ts';
import { OPENINGS, refuseUsersFiles } from '../store/own-files.ts';
import { plural, shellWords } from '../text/display.ts';

interface SourceFlags extends Pair<string>, DatasetFlags {
  out: string;
  results?: string[];
  disagreements?: string;
  seed: number;
}

interface ExportFlags extends SourceFlags {
  sample: number;
  force?: boolean;
}

interface PageFlags extends SourceFlags {
  sample?: number;
  rubric?: string;
  pairwise?: boolean;
  label?: string[];
  lang: LanguageCode;
}

async function disagreementsIn({ disagreements, idField }: SourceFlags): Promise<DatasetCase[]> {
  return disagreements ? loadDataset(disagreements, { repeatsAllowed: true, idField }) : [];
}

function importLines(file: string, dataset: string, { idField, schema }: DatasetFlags): string[] {
  const into = workbookPath(dataset) ? csvPathFor(dataset) : dataset;
  const flags = [...(idField ? ['--id-field', idField] : []), ...(schema ? ['--schema', schema] : [])];
  return [
    `  ${shellWords(ownCommand('review', 'import'))} ${file} ${shellWords(['--into', into, ...flags])}`,
    ...(into === dataset
      ? []
      : [`A workbook is never written to, so first save ${dataset} as "CSV UTF-8", to ${into}.`]),
  ];
}

export async function writePage(dataset: string, flags: PageFlags): Promise<string[]> {
  if (!/\.html?$/i.test(flags.out)) throw new InputError(`${flags.out}: the page is HTML. Give -o an .html name.`);
  await refuseUsersFiles({ [flags.out]: OPENINGS.page });
  const { sheet, remarks } = buildSheet(await openDataset(dataset, flags), {
    ...flags,
    rubric: flags.rubric ? await readRubric(flags.rubric) : undefined,
    results: flags.results && (await answeredCases(flags.results, flags)),
    disagreements: await disagreementsIn(flags),
  });
  await writeAtomic(flags.out, ratingPage(sheet, LANGUAGES[flags.lang]));
  return [
    ...remarks,
    `Wrote ${plural(sheet.screens.length, 'case')} to ${flags.out}. Send it to each rater, and when their files come back, run:`,
    ...importLines('ratings-*.json', dataset, flags),
  ];
}

export async function exportQueue(dataset: string, flags: ExportFlags): Promise<string[]> {
  if (workbookPath(flags.out))
    throw new InputError(
      `${flags.out}: the queue is written as CSV. Give --out a .csv name. Excel opens that, and may save it as .xlsx.`,
    );
  if (existsSync(flags.out) && !flags.force)
    throw new InputError(`${flags.out} exists, and may hold ratings. Give --out another name, or pass --force.`);
  const { cases, fields } = await openDataset(dataset, flags);
  if (resolveLinks(flags.out) === resolveLinks(dataset))
    throw new InputError(`${flags.out} is the dataset itself. Give --out another name.`);
  const results = flags.results ? await answeredCases(flags.results, flags) : [];
  const disagreements = await disagreementsIn(flags);
  const { csv, rows, takes } = buildQueue(cases, { ...flags, results, disagreements, fields });
  await writeAtomic(flags.out, csv);
  return [
    `Wrote ${plural(rows, 'row')} to ${flags.out}. Fill in human_rating (${takes.join('; ') || 'pass or fail'}), correct any item.* cell, save it as "CSV UTF-8" or .xlsx, then run:`,
    ...importLines(shellWords([flags.out]), dataset, flags),
  ];
}
