import { join } from 'node:path';
import { commaList, commandLine, margin, parse, withCapOptions, withLanguageOption } from '../lib/cli/arguments.ts';
import { print, printJson, progress } from '../lib/cli/output.ts';
import { MAP_OPTION } from '../lib/cli/traffic.ts';
import { terminalWatcher } from '../lib/cli/watcher.ts';
import { BACKTEST_FILES, runBacktest } from '../lib/commands/backtest.ts';
import { ASPECT_KINDS, LIKENESS_CODES } from '../lib/model/backtest.ts';
import { backtestJson, backtestLines } from '../lib/report/backtest/summary.ts';

const UNFINISHED = 'The backtest is not finished. Go on with the same command and --resume.';

export async function main(args: string[]): Promise<number> {
  const command = commandLine(
    'backtest',
    'Send recorded requests to production and to a candidate, and say what would have gone differently. No tool is run.',
    ['calls.jsonl --model gpt-5.4-mini', 'traces/ --prompt prompt.md --against main --rubric better.yaml'],
  )
    .argument('<logs...>', 'logs or traces, as files or folders')
    .option('--model <name>', 'the candidate has this model')
    .option('--prompt <file>', 'the candidate has these instructions')
    .option(
      '--against <ref>',
      "make only the file's edits since that git ref, and keep the values in the recorded prompts",
    )
    .option('--baseline <name>', "production's model, when the logs call it otherwise")
    .option('--within <share>', 'a change in a smaller share of the requests counts as none', margin, 0.05)
    .option(
      '--by <field>',
      "the categories: model, language or any label (default: production's answer, and the language)",
    )
    .option('--rubric <file>', 'a pairwise judge, for free text')
    .option('--aspects <names>', `compare only these: ${ASPECT_KINDS.join(', ')}, or one argument or field`, commaList)
    .option(...MAP_OPTION)
    .option('--out <folder>', 'where the page, the JSON and the paid answers go', join('eval-results', 'backtest'))
    .option('--json', 'print the result as JSON');
  const { flags, operands } = parse(withCapOptions(withLanguageOption(command)), args);
  const backtest = await runBacktest({ ...flags, logs: operands, env: process.env }, terminalWatcher(UNFINISHED));
  progress(`Page: ${join(flags.out, BACKTEST_FILES.page)}\n`);
  if (flags.json) printJson(backtestJson(backtest));
  else print(...backtestLines(backtest));
  return LIKENESS_CODES[backtest.verdict];
}
