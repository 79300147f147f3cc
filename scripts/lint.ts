import { commaList, commandLine, parse } from '../lib/cli/arguments.ts';
import { ID_FIELD_OPTION } from '../lib/cli/id-field.ts';
import { print, printJson } from '../lib/cli/output.ts';
import { runLint } from '../lib/commands/lint.ts';
import { lintLines } from '../lib/report/lint.ts';

export async function main(args: string[]): Promise<number> {
  const command = commandLine(
    'lint',
    'Find faults and gaps in a dataset. It exits 1 on an error, and 0 on warnings alone.',
    ['datasets/support-tickets.jsonl'],
  )
    .argument('<dataset>', 'JSONL, JSON, YAML, CSV, TSV or XLSX')
    .option('--schema <file>', 'the JSON Schema of item (default: NAME.schema.json beside the dataset)')
    .option(...ID_FIELD_OPTION)
    .option('--input <fields>', 'the fields that the model is given (default: those that hold sentences)', commaList)
    .option('--label <fields>', 'the fields that hold the ground truth (default: by their names)', commaList)
    .option('--json', 'print the result as JSON');
  const { flags, operands } = parse(command, args);
  const [path = ''] = operands;
  const report = await runLint(path, flags);
  if (flags.json) printJson(report);
  else print(...lintLines(path, report));
  return report.findings.some((finding) => finding.severity === 'error') ? 1 : 0;
}
