import { join } from 'node:path';
import { InvalidArgumentError, Option } from '@commander-js/extra-typings';
import { commaList, commandLine, margin, parse, withLanguageOption, withRunOptions } from '../lib/cli/arguments.ts';
import { print, printJson, progress } from '../lib/cli/output.ts';
import { terminalWatcher } from '../lib/cli/watcher.ts';
import { RANK_FILES, runRank } from '../lib/commands/rank.ts';
import { chosenEntrant, RANK_MEASURES } from '../lib/model/ranking.ts';
import { EXIT_CODES } from '../lib/model/verdict.ts';
import { rankJson, rankLines } from '../lib/report/rank/ranking.ts';

const UNFINISHED = 'This ranking has not finished. Go on with the same command and --resume.';

function models(text: string, earlier: string[] | undefined): string[] {
  const names = [...new Set(commaList(text, earlier))];
  if (names.length === 0) throw new InvalidArgumentError('Give one or more models, with commas between them.');
  return names;
}

export async function main(args: string[]): Promise<number> {
  const command = commandLine('rank', 'Find the cheapest model that is no worse than production.', [
    'configs/support-tickets.yaml --models gpt-5.4-nano,gpt-5.4-mini,claude-haiku-4-5',
    'configs/routes.yaml --by latency --within 0.03',
  ])
    .argument('[suite]', 'a Promptfoo config (default: promptfooconfig.yaml)')
    .option('--models <a,b,…>', "models to try in production's place (default: the suite's other columns)", models)
    .option('--within <share>', "how far the pass rate may be under production's", margin, 0.05)
    .addOption(new Option('--by <measure>', 'what to order by').choices(RANK_MEASURES).default('cost' as const))
    .option('--baseline <label>', 'the column to compare with (default: production)')
    .option('--out <folder>', 'where the table, the page and the trials go', join('eval-results', 'rank'))
    .option('--json', 'print the ranking as JSON');
  const { flags, operands } = parse(withRunOptions(withLanguageOption(command)), args);
  const report = await runRank({ ...flags, suites: operands }, terminalWatcher(UNFINISHED));
  progress(`Page: ${join(flags.out, RANK_FILES.page)}\n`);
  if (flags.json) printJson(rankJson(report));
  else print(...rankLines(report));
  return chosenEntrant(report) ? EXIT_CODES.pass : EXIT_CODES.inconclusive;
}
