import { existsSync } from 'node:fs';
import { Command } from '@commander-js/extra-typings';
import { realPathOf } from '../lib/checkout/checkout.ts';
import { commandLine, list, whole, withLanguageOption, withSideOptions } from '../lib/cli/arguments.ts';
import { ID_FIELD_OPTION } from '../lib/cli/id-field.ts';
import { print, progress } from '../lib/cli/output.ts';
import { InputError } from '../lib/core/errors.ts';
import { writeAtomic } from '../lib/core/write.ts';
import { csvInPlaceOf } from '../lib/dataset/edit/rewrite.ts';
import { type Case, loadDataset } from '../lib/dataset/load.ts';
import { workbookPath } from '../lib/dataset/read/format.ts';
import { readRubric } from '../lib/judge/rubric.ts';
import type { Pair } from '../lib/model/trial.ts';
import { LANGUAGES, type LanguageCode } from '../lib/report/languages/index.ts';
import { ratingPage } from '../lib/report/rating/page.ts';
import { answeredCases } from '../lib/review/answers.ts';
import { type DatasetFlags, openDataset } from '../lib/review/dataset.ts';
import { importRatings } from '../lib/review/import.ts';
import { queueOf } from '../lib/review/queue.ts';
import { sheetOf } from '../lib/review/sheet.ts';
import { OPENINGS, refuseUsersFiles } from '../lib/store/own-files.ts';
import { plural, shellWords } from '../lib/text/display.ts';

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

const SCHEMA_HELP = 'the JSON Schema of item (default: NAME.schema.json beside the dataset)';

async function disagreementsIn({ disagreements, idField }: SourceFlags): Promise<Case[]> {
  return disagreements ? loadDataset(disagreements, { repeatsAllowed: true, idField }) : [];
}

function importLines(file: string, dataset: string, { idField, schema }: DatasetFlags): string[] {
  const into = workbookPath(dataset) ? csvInPlaceOf(dataset) : dataset;
  const flags = [...(idField ? ['--id-field', idField] : []), ...(schema ? ['--schema', schema] : [])];
  return [
    `  avalai-eval review import ${file} ${shellWords(['--into', into, ...flags])}`,
    ...(into === dataset
      ? []
      : [`A workbook is never written to, so first save ${dataset} as "CSV UTF-8", to ${into}.`]),
  ];
}

async function writePage(dataset: string, flags: PageFlags): Promise<void> {
  if (!/\.html?$/i.test(flags.out)) throw new InputError(`${flags.out}: the page is HTML. Give -o an .html name.`);
  await refuseUsersFiles({ [flags.out]: OPENINGS.page });
  const { sheet, remarks } = sheetOf(await openDataset(dataset, flags), {
    ...flags,
    rubric: flags.rubric ? await readRubric(flags.rubric) : undefined,
    results: flags.results && (await answeredCases(flags.results, flags)),
    disagreements: await disagreementsIn(flags),
  });
  await writeAtomic(flags.out, ratingPage(sheet, LANGUAGES[flags.lang]));
  print(
    ...remarks,
    `Wrote ${plural(sheet.screens.length, 'case')} to ${flags.out}. Send it to each rater, and when their files come back, run:`,
    ...importLines('ratings-*.json', dataset, flags),
  );
}

async function exportQueue(dataset: string, flags: ExportFlags): Promise<void> {
  if (workbookPath(flags.out))
    throw new InputError(
      `${flags.out}: the queue is written as CSV. Give --out a .csv name. Excel opens that, and may save it as .xlsx.`,
    );
  if (existsSync(flags.out) && !flags.force)
    throw new InputError(`${flags.out} exists, and may hold ratings. Give --out another name, or pass --force.`);
  const { cases, fields } = await openDataset(dataset, flags);
  if (realPathOf(flags.out) === realPathOf(dataset))
    throw new InputError(`${flags.out} is the dataset itself. Give --out another name.`);
  const results = flags.results ? await answeredCases(flags.results, flags) : [];
  const disagreements = await disagreementsIn(flags);
  const { csv, rows } = queueOf(cases, { ...flags, results, disagreements, fields });
  await writeAtomic(flags.out, csv);
  print(
    `Wrote ${plural(rows, 'row')} to ${flags.out}. Fill in human_rating (pass or fail), correct any item.* cell, save it as "CSV UTF-8" or .xlsx, then run:`,
    ...importLines(shellWords([flags.out]), dataset, flags),
  );
}

export async function main(args: string[]): Promise<number> {
  const examples = [
    'export datasets/support-tickets.jsonl --results eval-results',
    'import review.csv --into datasets/support-tickets.jsonl',
    'page datasets/support-replies.jsonl -o rate.html --results eval-results --rubric datasets/support-replies.rubric.yaml --lang fa',
  ];
  const subcommand = (name: string, description: string, example = ''): Command =>
    new Command(name)
      .description(description)
      .exitOverride()
      .addHelpText('after', `\nExample:\n  avalai-eval review ${example}`);
  const exporter = withSideOptions(
    subcommand(
      'export',
      'Write a CSV of mined rows, high-risk changes, judge disagreements and a random sample.',
      examples[0],
    ),
  )
    .argument('<dataset>')
    .option('--out <file>', 'the queue', 'review.csv')
    .option('--results <files...>', 'a run, for its high-risk changes and its answers')
    .option('--disagreements <file>', 'the rows that calibrate wrote')
    .option('--sample <n>', 'how many other rows to add at random', whole, 10)
    .option('--seed <n>', 'the seed of that sample', whole, 1)
    .option('--schema <file>', SCHEMA_HELP)
    .option(...ID_FIELD_OPTION)
    .option('--force', 'overwrite the queue')
    .action(exportQueue);
  const pager = withSideOptions(
    withLanguageOption(subcommand('page', 'Write an offline page on which people rate answers.', examples[2])),
  )
    .argument('<dataset>')
    .option('-o, --out <file>', 'the page', 'review.html')
    .option('--results <files...>', "a run whose answers are rated (default: the rows' recorded answers)")
    .option('--rubric <file>', 'the criteria and the scale to rate by (default: pass or fail)')
    .option('--pairwise', "show the baseline's and the candidate's answers, unnamed and shuffled")
    .option('--label <a,b,…>', 'the fields of item that raters may correct (default: by their names)', list)
    .option('--sample <n>', 'show only the rows that most need a person, and this many others', whole)
    .option('--disagreements <file>', 'with --sample: the rows that calibrate wrote')
    .option('--seed <n>', 'the seed of that sample', whole, 1)
    .option('--schema <file>', SCHEMA_HELP)
    .option(...ID_FIELD_OPTION)
    .action(writePage);
  const importer = subcommand(
    'import',
    'Take ratings and corrections into a dataset, from one person or several.',
    examples[1],
  )
    .argument('<ratings...>', "files that the page saved, queues as CSV or XLSX, or Promptfoo's results")
    .requiredOption('--into <dataset>', 'the dataset to update')
    .option('--schema <file>', SCHEMA_HELP)
    .option(...ID_FIELD_OPTION)
    .action(async (paths, flags) => {
      const { lines, warnings } = await importRatings(paths, flags);
      for (const warning of warnings) progress(`Warning: ${warning}.`);
      print(...lines);
    });
  await commandLine('review', 'Export rows for people to rate, and import their ratings.', examples)
    .addCommand(pager)
    .addCommand(exporter)
    .addCommand(importer)
    .parseAsync(args, { from: 'user' });
  return 0;
}
