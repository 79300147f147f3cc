import { join } from 'node:path';
import { commandLine, parse, withLanguageOption } from '../lib/cli/arguments.ts';
import { print, printJson, progress } from '../lib/cli/output.ts';
import { writeAtomic, writeJson } from '../lib/core/write.ts';
import { historyJson } from '../lib/report/history/json.ts';
import { historyPage } from '../lib/report/history/page.ts';
import { historyLines } from '../lib/report/history/terminal.ts';
import { LANGUAGES } from '../lib/report/languages/index.ts';
import { readHistory } from '../lib/store/history-runs.ts';
import { OPENINGS, refuseUsersFiles } from '../lib/store/own-files.ts';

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
  const history = await readHistory(operands, flags.candidate);
  const [json, page] = [historyJson(history), join(flags.out, 'history.html')];
  await refuseUsersFiles({ [join(flags.out, 'history.json')]: OPENINGS.history, [page]: OPENINGS.page });
  await writeJson(join(flags.out, 'history.json'), json);
  await writeAtomic(page, historyPage(history, LANGUAGES[flags.lang]));
  progress(`Page: ${page}\n`);
  if (flags.json) printJson(json);
  else print(...historyLines(history));
  return 0;
}
