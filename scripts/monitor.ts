import { join } from 'node:path';
import { Option } from '@commander-js/extra-typings';
import { amount, commaList, commandLine, count, parse, withLanguageOption } from '../lib/cli/arguments.ts';
import { print, printJson, progress } from '../lib/cli/output.ts';
import { duration, MAP_OPTION, since } from '../lib/cli/traffic.ts';
import { MONITOR_FILES, runMonitor } from '../lib/commands/monitor.ts';
import { monitorExitCode } from '../lib/model/monitoring.ts';
import { monitorJson } from '../lib/report/monitor/json.ts';
import { monitorLines } from '../lib/report/monitor/monitoring.ts';

export async function main(args: string[]): Promise<number> {
  const command = commandLine(
    'monitor',
    'Measure live traffic from its logs or traces, and raise alarms. It exits 1 on an alarm.',
    [
      'calls.jsonl --by model,language',
      'traces/today --against traces/last-week --checks configs/support-replies.yaml --sample 100 --max-cost 0.5',
    ],
  )
    .argument('<logs...>', 'logs or traces, as files or folders')
    .option('--against <logs...>', 'those of a good period, to compare with')
    .option('--checks <suite>', 'grade the answers with its checks that need no expected answer')
    .addOption(
      new Option('--window <length>', 'such as 15m, 1h or 1d').argParser(duration).default(duration('1h'), '1h'),
    )
    .option('--since <time>', 'leave out earlier traffic: a time, or a length such as 24h', since)
    .option('--by <fields>', 'split by model, prompt_version, language or any label', commaList)
    .option(
      '--sample <n>',
      "run the suite's judges on this many answers of each period (default with --max-cost: 100)",
      count,
    )
    .option('--max-cost <usd>', 'stop the judges at this spend (default with --sample: 1)', amount)
    .option(...MAP_OPTION)
    .option('--out <folder>', 'where the page and the JSON go', join('eval-results', 'monitor'))
    .option('--json', 'print the figures and alarms as JSON');
  const { flags, operands } = parse(withLanguageOption(command), args);
  const report = await runMonitor({ ...flags, logs: operands, onStep: progress });
  progress(`Page: ${join(flags.out, MONITOR_FILES.page)}\n`);
  if (flags.json) printJson(monitorJson(report));
  else print(...monitorLines(report));
  return monitorExitCode(report);
}
