import { join } from 'node:path';
import { commandLine, parse, withLanguageOption } from '../lib/cli/arguments.ts';
import { print, printJson, progress } from '../lib/cli/output.ts';
import { runHistory } from '../lib/commands/history.ts';
import { historyJson } from '../lib/report/history/json.ts';
import { historyLines } from '../lib/report/history/terminal.ts';

export async function main(args: string[]): Promise<number> {
  const command = commandLine('history', 'Show trends over many runs, and which cases are flaky or broke.', [
    'eval-history',
    'release-1 release-2 nightly/*.json --candidate production --lang fa',
  ])
    .argument('<paths...>', 'folders that "check --history" fills, folders that "check" wrote, or Promptfoo results')
    .option('--candidate <label>', "the column to follow (default: the candidate, or each of a plain run's)")
    .option('--out <folder>', 'where the page and the JSON go', join('eval-results', 'history'))
    .option('--json', 'print the history as JSON');
  const { flags, operands } = parse(withLanguageOption(command), args);
  const { history, page } = await runHistory(operands, flags);
  progress(`Page: ${page}\n`);
  if (flags.json) printJson(historyJson(history));
  else print(...historyLines(history));
  return 0;
}
