import { commandLine, list, parse } from '../lib/cli/arguments.ts';
import { ID_FIELD_OPTION } from '../lib/cli/id-field.ts';
import { print, printJson } from '../lib/cli/output.ts';
import { InputError } from '../lib/core/errors.ts';
import { type LintReport, lint } from '../lib/dataset/lint/lint.ts';
import { inspectDataset, schemaBeside } from '../lib/dataset/load.ts';
import { isolate, oneLine, plural, someOf } from '../lib/text/display.ts';

/** Enough to see a pattern, while every kind still fits on a screen or two. */
const SHOWN_OF_A_KIND = 20;

function lines(path: string, { rows, fields, findings, coverage }: LintReport): string[] {
  const listed = [...Map.groupBy(findings, (finding) => finding.kind)].flatMap(([kind, same]) => [
    ...same
      .slice(0, SHOWN_OF_A_KIND)
      .map(({ line, severity, message }) => `${path}${line ? `:${line}` : ''}: ${severity}: ${message}`),
    ...(same.length > SHOWN_OF_A_KIND
      ? [`… and ${same.length - SHOWN_OF_A_KIND} more of the kind ${kind}; --json lists them all`]
      : []),
  ]);
  const errors = findings.filter((finding) => finding.severity === 'error').length;
  return [
    ...listed,
    `Coverage of ${plural(rows, 'row')} (input: ${someOf(fields.input) || 'none'}; label: ${someOf(fields.label) || 'none'})`,
    ...Object.entries(coverage).map(
      ([name, counts]) =>
        `  ${name.padEnd(9)}${
          someOf(
            Object.entries(counts).map(([value, count]) => `${isolate(oneLine(value, 30))} ${count}`),
            14,
          ) || 'none'
        }`,
    ),
    `${plural(errors, 'error')}, ${plural(findings.length - errors, 'warning')}`,
  ];
}

export async function main(args: string[]): Promise<number> {
  const command = commandLine(
    'lint',
    'Find faults and gaps in a dataset. It exits 1 on an error, and 0 on warnings alone.',
    ['datasets/support-tickets.jsonl'],
  )
    .argument('<dataset>', 'JSONL, JSON, YAML, CSV, TSV or XLSX')
    .option('--schema <file>', 'the JSON Schema of item (default: NAME.schema.json beside the dataset)')
    .option(...ID_FIELD_OPTION)
    .option('--input <fields>', 'the fields that the model is given (default: those that hold sentences)', list)
    .option('--label <fields>', 'the fields that hold the ground truth (default: by their names)', list)
    .option('--json', 'print the result as JSON');
  const { flags, operands } = parse(command, args);
  const [path = ''] = operands;
  const found = await inspectDataset(path, {
    schema: flags.schema ?? schemaBeside(path),
    idField: flags.idField,
    columns: [...(flags.input ?? []), ...(flags.label ?? [])],
  });
  if (found.cases.length + found.problems.length === 0) throw new InputError(`${path} has no rows. Add at least one.`);
  const report = lint(found, flags);
  if (flags.json) printJson(report);
  else print(...lines(path, report));
  return report.findings.some((finding) => finding.severity === 'error') ? 1 : 0;
}
