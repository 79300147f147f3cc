import { InvalidArgumentError } from '@commander-js/extra-typings';
import { commandLine, list, parse } from '../lib/cli/arguments.ts';
import { print, printJson, progress } from '../lib/cli/output.ts';
import { asObject, asText } from '../lib/core/json.ts';
import { suggest } from '../lib/core/nearest.ts';
import { plural, quote } from '../lib/text/display.ts';
import { LOG_FIELDS } from '../lib/traffic/formats/call-log.ts';
import { SIGNALS } from '../lib/traffic/incident.ts';
import { mine } from '../lib/traffic/mine.ts';

/** A long log can add thousands of rows, and listing them all would bury the totals. */
const MAX_SHOWN = 100;
const SELECTIONS = [...SIGNALS, 'failed', 'all'];

function known(name: string, names: readonly string[]): string {
  if (!names.includes(name)) throw new InvalidArgumentError(`"${name}" is unknown. ${suggest(name, names)}`);
  return name;
}

function pair(text: string): [string, string] {
  const [, name, value] = /^([^=]+)=(.*)$/s.exec(text) ?? [];
  if (name === undefined || value === undefined) throw new InvalidArgumentError('Write it as name=value.');
  return [name, value];
}

export async function main(args: string[]): Promise<number> {
  const examples = [
    'calls.jsonl --into datasets/support-tickets.jsonl --field ticket_text --owner support',
    'app.jsonl --into datasets/mined.jsonl --map input=q,output=a.text,feedback=vote --dry-run',
  ];
  const command = commandLine(
    'mine',
    'Turn production failures into dataset rows, with personal data replaced. They do not run until reviewed.',
    examples,
  )
    .argument('<logs>', "a JSONL log, or Promptfoo's results")
    .requiredOption('--into <dataset>', 'the JSONL dataset to add to')
    .option(
      '--select <kinds>',
      `${SELECTIONS.join(', ')} (default: every kind of failure)`,
      (text, earlier?: string[]) => list(text, earlier).map((name) => known(name, SELECTIONS)),
    )
    .option('--request-id <ids>', 'take these requests', list)
    .option(
      '--where <path=value>',
      'take only records with this value; may be repeated',
      (text, earlier?: Record<string, string>) => ({
        ...earlier,
        ...Object.fromEntries([pair(text)]),
      }),
    )
    .option(
      '--map <field=path>',
      `where another log shape keeps ${LOG_FIELDS.join(', ')}`,
      (text, earlier?: Record<string, string>) => ({
        ...earlier,
        ...Object.fromEntries(
          list(text)
            .map(pair)
            .map(([field, path]) => [known(field, LOG_FIELDS), path]),
        ),
      }),
    )
    .option('--field <name>', "the field of item for the user's text (default: input, beside messages)")
    .option('--owner <name>', 'who answers for the new rows', 'unassigned')
    .option('--incident <name>', 'what to record as added_after_incident')
    .option('--dry-run', 'show what would be added, and write nothing')
    .option('--json', 'print the counts as JSON');
  const { flags, operands } = parse(command, args);
  const [log = ''] = operands;
  const shown: string[] = [];
  const mined = await mine(log, {
    ...flags,
    onProblem: (line, problem) => progress(`${log}:${line}: ${problem}.`),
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
    );
  if (mined.added > 0 && !flags.dryRun)
    progress(
      `Names and addresses are not replaced: read the rows before you commit them. Next: avalai-eval review export ${flags.into}`,
    );
  return 0;
}
