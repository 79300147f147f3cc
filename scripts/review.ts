import { existsSync } from 'node:fs';
import { Command } from '@commander-js/extra-typings';
import { commandLine, whole, withSideOptions } from '../lib/cli/arguments.ts';
import { ID_FIELD_OPTION } from '../lib/cli/id-field.ts';
import { print, progress } from '../lib/cli/output.ts';
import { InputError } from '../lib/core/errors.ts';
import { writeAtomic } from '../lib/core/write.ts';
import { workbookPath } from '../lib/dataset/format.ts';
import { loadDataset } from '../lib/dataset/load.ts';
import { csvInPlaceOf } from '../lib/dataset/rewrite.ts';
import type { Pair } from '../lib/model/trial.ts';
import { answeredCases } from '../lib/review/answers.ts';
import { type DatasetFlags, openDataset } from '../lib/review/dataset.ts';
import { importRatings } from '../lib/review/import.ts';
import { queueOf } from '../lib/review/queue.ts';
import { plural } from '../lib/text/display.ts';

interface ExportFlags extends Pair<string>, DatasetFlags {
  out: string;
  results?: string[];
  disagreements?: string;
  sample: number;
  seed: number;
  force?: boolean;
}

const SCHEMA_HELP = 'the JSON Schema of item (default: NAME.schema.json beside the dataset)';

async function exportQueue(dataset: string, flags: ExportFlags): Promise<void> {
  if (workbookPath(flags.out))
    throw new InputError(
      `${flags.out}: the queue is written as CSV. Give --out a .csv name. Excel opens that, and may save it as .xlsx.`,
    );
  if (existsSync(flags.out) && !flags.force)
    throw new InputError(`${flags.out} exists, and may hold ratings. Give --out another name, or pass --force.`);
  const { cases, fields } = await openDataset(dataset, flags);
  const results = flags.results ? await answeredCases(flags.results, flags) : [];
  const disagreements = flags.disagreements
    ? await loadDataset(flags.disagreements, { repeatsAllowed: true, idField: flags.idField })
    : [];
  const { csv, rows } = queueOf(cases, { ...flags, results, disagreements, fields });
  await writeAtomic(flags.out, csv);
  const into = workbookPath(dataset) ? csvInPlaceOf(dataset) : dataset;
  print(
    `Wrote ${plural(rows, 'row')} to ${flags.out}. Fill in human_rating (pass or fail), correct any item.* cell, save it as "CSV UTF-8" or .xlsx, then run:`,
    `  avalai-eval review import ${flags.out} --into ${into}${flags.idField ? ` --id-field ${flags.idField}` : ''}`,
  );
  if (into !== dataset) print(`A workbook is never written to, so first save ${dataset} as "CSV UTF-8", to ${into}.`);
}

export async function main(args: string[]): Promise<number> {
  const examples = [
    'export datasets/support-tickets.jsonl --results eval-results',
    'import review.csv --into datasets/support-tickets.jsonl',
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
    .addCommand(exporter)
    .addCommand(importer)
    .parseAsync(args, { from: 'user' });
  return 0;
}
