import { existsSync } from 'node:fs';
import { Command } from '@commander-js/extra-typings';
import { comparedCases } from '../lib/check/decide.ts';
import { commandLine, whole, withSideOptions } from '../lib/cli/arguments.ts';
import { ID_FIELD_OPTION } from '../lib/cli/id-field.ts';
import { print } from '../lib/cli/output.ts';
import { InputError } from '../lib/core/errors.ts';
import { asObject, type JsonObject } from '../lib/core/json.ts';
import { writeAtomic } from '../lib/core/write.ts';
import { workbookPath } from '../lib/dataset/format.ts';
import { type Case, columnsFor, loadDataset, readItemSchema, schemaBeside } from '../lib/dataset/load.ts';
import { csvInPlaceOf, refuseWorkbook, rewriteDataset } from '../lib/dataset/rewrite.ts';
import type { Pair } from '../lib/model/trial.ts';
import { editsFor } from '../lib/review/apply.ts';
import { queueOf } from '../lib/review/queue.ts';
import { readRatings } from '../lib/review/ratings.ts';
import { plural } from '../lib/text/display.ts';

interface DatasetFlags {
  schema?: string;
  idField?: string;
}

interface ExportFlags extends Pair<string>, DatasetFlags {
  out: string;
  results?: string[];
  disagreements?: string;
  sample: number;
  seed: number;
  force?: boolean;
}

const SCHEMA_HELP = 'the JSON Schema of item (default: NAME.schema.json beside the dataset)';

async function open(
  path: string,
  { schema = schemaBeside(path), idField }: DatasetFlags,
): Promise<{ cases: Case[]; itemSchema: JsonObject; fields: string[] }> {
  const [cases, itemSchema] = [await loadDataset(path, { schema, idField }), await readItemSchema(schema)];
  return {
    cases,
    itemSchema,
    fields: [
      ...new Set([
        ...Object.keys(asObject(itemSchema.properties)),
        ...cases.flatMap(({ row }) => Object.keys(row.item)),
      ]),
    ],
  };
}

async function exportQueue(dataset: string, flags: ExportFlags): Promise<void> {
  if (workbookPath(flags.out))
    throw new InputError(
      `${flags.out}: the queue is written as CSV. Give --out a .csv name. Excel opens that, and may save it as .xlsx.`,
    );
  if (existsSync(flags.out) && !flags.force)
    throw new InputError(`${flags.out} exists, and may hold ratings. Give --out another name, or pass --force.`);
  const { cases, fields } = await open(dataset, flags);
  const results = flags.results ? await comparedCases(flags.results, flags) : [];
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

async function importRatings(path: string, flags: DatasetFlags & { into: string }): Promise<void> {
  refuseWorkbook(flags.into);
  const { cases, itemSchema, fields } = await open(flags.into, flags);
  const ratings = await readRatings(path, fields);
  const edits = editsFor(cases, ratings, { itemSchema, idField: flags.idField });
  if (edits.length > 0) await rewriteDataset(flags.into, edits, columnsFor(itemSchema));
  const corrected = edits.filter((edit) => Object.keys(edit.item).length > 0).length;
  print(
    `Updated ${plural(edits.length, 'row')} of ${flags.into}, ${corrected} with a corrected item; ${ratings.length - edits.length} had nothing new.`,
  );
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
    "Take ratings and corrections from a queue, or thumbs from Promptfoo's results.",
    examples[1],
  )
    .argument('<ratings>', "the queue as CSV or XLSX, or Promptfoo's results")
    .requiredOption('--into <dataset>', 'the dataset to update')
    .option('--schema <file>', SCHEMA_HELP)
    .option(...ID_FIELD_OPTION)
    .action(importRatings);
  await commandLine('review', 'Export rows for people to rate, and import their ratings.', examples)
    .addCommand(exporter)
    .addCommand(importer)
    .parseAsync(args, { from: 'user' });
  return 0;
}
