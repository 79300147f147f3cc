import { commaList, commandLine, parse } from '../lib/cli/arguments.ts';
import { print, printJson, progress } from '../lib/cli/output.ts';
import { known, MAP_OPTION, pair } from '../lib/cli/traffic.ts';
import { InputError } from '../lib/core/errors.ts';
import { asObject, asText } from '../lib/core/json.ts';
import { ownCommand } from '../lib/core/own-command.ts';
import { skipSentences } from '../lib/report/monitor/monitoring.ts';
import { listSome, plural, quote, shellWords } from '../lib/text/display.ts';
import { SIGNALS } from '../lib/traffic/incident.ts';
import { mine } from '../lib/traffic/mine.ts';

/** A long log can add thousands of rows, and listing them all would bury the totals. */
const MAX_SHOWN = 100;
const SELECTIONS = [...SIGNALS, 'failed', 'all'];

export async function main(args: string[]): Promise<number> {
  const examples = [
    'calls.jsonl --into datasets/support-tickets.jsonl --field ticket_text --owner support',
    'traces/ --into datasets/mined.jsonl --select errors,feedback',
    'app.jsonl --into datasets/mined.jsonl --map input=q,output=a.text,feedback=vote --dry-run',
  ];
  const command = commandLine(
    'mine',
    'Turn production failures into dataset rows, with personal data replaced. They do not run until reviewed.',
    examples,
  )
    .argument('<logs...>', "logs or traces, as files or folders, or Promptfoo's results")
    .requiredOption('--into <dataset>', 'the JSONL dataset to add to')
    .option(
      '--select <kinds>',
      `${SELECTIONS.join(', ')} (default: every kind of failure)`,
      (text, earlier?: string[]) => commaList(text, earlier).map((name) => known(name, SELECTIONS)),
    )
    .option('--request-id <ids>', 'take these requests', commaList)
    .option(
      '--where <path=value>',
      'take only records with this value; may be repeated',
      (text, earlier?: Record<string, string>) => ({
        ...earlier,
        ...Object.fromEntries([pair(text)]),
      }),
    )
    .option(...MAP_OPTION)
    .option('--field <name>', "the field of item for the user's text (default: input, beside messages)")
    .option('--owner <name>', 'who answers for the new rows', 'unassigned')
    .option('--incident <name>', 'what to record as added_after_incident')
    .option('--draft', 'give each row checks for the tool calls and the short answer that production gave')
    .option('--dry-run', 'show what would be added, and write nothing')
    .option('--json', 'print the counts as JSON');
  const { flags, operands } = parse(command, args);
  let problems = 0;
  const shown: string[] = [];
  const mined = await mine(operands, {
    ...flags,
    onProblem: (place, problem) => {
      if (problems++ < MAX_SHOWN) progress(`${place}: ${problem}.`);
    },
    onRow: ({ case_id, tags, item }) => {
      if (shown.length < MAX_SHOWN)
        shown.push(`  ${case_id}  ${asText(tags)}  ${quote(Object.values(asObject(item))[0], 80)}`);
    },
  });
  const added = `${flags.dryRun ? 'Would add' : 'Added'} ${plural(mined.added, 'row')} to ${flags.into}`;
  if (flags.json) printJson({ ...mined, dryRun: flags.dryRun === true });
  else
    print(
      ...shown,
      `Read ${plural(mined.read, 'record')} (${mined.unreadable} unreadable) and selected ${mined.selected}. ${added}; ${mined.selected - mined.added} were there already.`,
      ...skipSentences(mined.skipped),
      ...mined.unreadScores
        .slice(0, MAX_SHOWN)
        .map(
          (name) =>
            `It is not known which values of the score ${quote(name, 60)} are bad, so it selected nothing. Name one with --where ${shellWords([`scores.${name}=VALUE`])}.`,
        ),
      ...(mined.notFound.length > 0 ? [`No request has the id ${listSome(mined.notFound)}.`] : []),
    );
  if (mined.added > 0 && !flags.dryRun)
    progress(
      `A name or an address with no label is not replaced: read the rows before you commit them. Next:\n  ${shellWords(ownCommand('review', 'export', flags.into))}`,
    );
  if (flags.requestId && mined.notFound.length === new Set(flags.requestId).size)
    throw new InputError('None of those requests is in these logs. Name the logs that the ids came from.');
  return 0;
}
