import { join } from 'node:path';
import { commandLine, parse, share, withLanguageOption, withRunOptions } from '../lib/cli/arguments.ts';
import { print, printJson, progress } from '../lib/cli/output.ts';
import { terminalWatcher } from '../lib/cli/watcher.ts';
import { COVERAGE_FILES, runCoverage } from '../lib/commands/coverage.ts';
import { coverageScore } from '../lib/model/coverage.ts';
import { EXIT_CODES } from '../lib/model/verdict.ts';
import { coverageJson, coverageLines } from '../lib/report/coverage/summary.ts';

const UNFINISHED = 'The coverage is not finished. Go on with the same command and --resume.';

export async function main(args: string[]): Promise<number> {
  const command = commandLine('coverage', 'Find which rules of the prompt could be deleted with no case failing.', [
    'configs/shop.yaml',
    'configs/shop.yaml --min 0.8 --draft',
  ])
    .argument('[suite]', 'a Promptfoo config (default: promptfooconfig.yaml)')
    .option('--min <share>', 'exit 1 when a smaller share of the rules is guarded', share)
    .option('--draft', 'have a model write a case for each unguarded rule')
    .option('--draft-model <name>', "the model that writes them (default: the suite's own)")
    .option('--candidate <label>', 'the column whose prompt is read (default: the only one, or production)')
    .option('--out <folder>', 'where the page, the JSON and the trials go', join('eval-results', 'coverage'))
    .option('--json', 'print the result as JSON');
  const { flags, operands } = parse(withRunOptions(withLanguageOption(command)), args);
  const coverage = await runCoverage({ ...flags, suites: operands }, terminalWatcher(UNFINISHED));
  progress(`Page: ${join(flags.out, COVERAGE_FILES.page)}\n`);
  if (flags.json) printJson(coverageJson(coverage));
  else print(...coverageLines(coverage, flags.min));
  if (coverage.halted || coverage.rules.some(({ status }) => status === 'undecided')) return EXIT_CODES.inconclusive;
  return coverageScore(coverage) < (flags.min ?? 0) ? EXIT_CODES.block : EXIT_CODES.pass;
}
