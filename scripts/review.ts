import { Command } from '@commander-js/extra-typings';
import { commaList, commandLine, whole, withLanguageOption, withSideOptions } from '../lib/cli/arguments.ts';
import { ID_FIELD_OPTION } from '../lib/cli/id-field.ts';
import { print, progress } from '../lib/cli/output.ts';
import { exportQueue, writePage } from '../lib/commands/review.ts';
import { importRatings } from '../lib/review/import.ts';

const SCHEMA_HELP = 'the JSON Schema of item (default: NAME.schema.json beside the dataset)';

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
    .action(async (dataset, flags) => print(...(await exportQueue(dataset, flags))));
  const pager = withSideOptions(
    withLanguageOption(subcommand('page', 'Write an offline page on which people rate answers.', examples[2])),
  )
    .argument('<dataset>')
    .option('-o, --out <file>', 'the page', 'review.html')
    .option('--results <files...>', "a run whose answers are rated (default: the rows' recorded answers)")
    .option('--rubric <file>', 'the criteria and the scale to rate by (default: pass or fail)')
    .option('--pairwise', "show the baseline's and the candidate's answers, unnamed and shuffled")
    .option('--label <a,b,…>', 'the fields of item that raters may correct (default: by their names)', commaList)
    .option('--sample <n>', 'show only the rows that most need a person, and this many others', whole)
    .option('--disagreements <file>', 'with --sample: the rows that calibrate wrote')
    .option('--seed <n>', 'the seed of that sample', whole, 1)
    .option('--schema <file>', SCHEMA_HELP)
    .option(...ID_FIELD_OPTION)
    .action(async (dataset, flags) => print(...(await writePage(dataset, flags))));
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
