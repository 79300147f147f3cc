import { join } from 'node:path';
import { InvalidArgumentError } from 'commander';
import { FIRST_PASS_TRIALS } from '../lib/account/forecast.ts';
import { describeSpend, runCheck, UNFINISHED, voidResults, type Watcher } from '../lib/check/check.ts';
import { type CheckOptions, refuseBaselineInOutput } from '../lib/check/setup.ts';
import { amount, commandLine, count, parse, whole, withRuleOptions } from '../lib/cli/arguments.ts';
import { writeArtifacts } from '../lib/cli/artifacts.ts';
import { progress } from '../lib/cli/output.ts';
import { orInvalid, printVerdict } from '../lib/cli/verdict.ts';
import { InputError } from '../lib/core/errors.ts';
import { EXIT_CODES, invalid } from '../lib/model/verdict.ts';
import { NO_SPEND } from '../lib/promptfoo/runner/spend.ts';

const PROGRESS_EVERY_MS = 5000;

function shard(text: string): [number, number] {
  const [index = 0, total = 0] = /^\d+\/\d+$/.test(text) ? text.split('/').map(Number) : [];
  if (index < 1 || index > total) throw new InvalidArgumentError('Give i/n with i from 1 to n, such as 2/4.');
  return [index, total];
}

function watcher(): Watcher {
  const stop = new AbortController();
  for (const signal of ['SIGINT', 'SIGTERM', 'SIGHUP']) {
    process.on(signal, () => {
      if (!stop.signal.aborted) progress('Stopping. Calls that are already paid for get a few seconds to finish.');
      stop.abort(new InputError(UNFINISHED));
    });
  }
  let spent = NO_SPEND;
  let shownAt = 0;
  const show = (line: string): void => {
    shownAt = Date.now();
    progress(line);
  };
  return {
    signal: stop.signal,
    onRound: (description) => show(spent.calls > 0 ? `${description} (so far ${describeSpend(spent)})` : description),
    onSpend: (total) => {
      spent = total;
      if (shownAt > 0 && Date.now() - shownAt > PROGRESS_EVERY_MS) show(`  ${describeSpend(spent)}`);
    },
  };
}

export async function main(args: string[]): Promise<number> {
  const examples = [
    '-c configs/support-tickets.yaml',
    '-c configs/support-tickets.yaml --tag smoke --max-cost 0.50',
    '-c configs/support-tickets.yaml --baseline ../main/configs/support-tickets.yaml',
  ];
  const command = commandLine(
    'check',
    'Run a suite, re-run the cases that look worse until each is confirmed or cleared, and decide.',
    examples,
  )
    .requiredOption('-c, --config <suite>', 'the Promptfoo config')
    .option(
      '--baseline <label|suite|results>',
      'a column of the suite, another suite file, or stored results (default: production)',
    )
    .option('--candidate <label>', 'the candidate column (default: candidate)')
    .option('--tag <tag>', 'run only the cases with this tag')
    .option('--shard <i/n>', 'run one part of the suite; give all the parts to "gate"', shard)
    .option('--repeat <n>', 'trials a side in the first pass', count, FIRST_PASS_TRIALS)
    .option('--max-calls <n>', 'stop after this many model calls', whole)
    .option('--max-cost <usd>', 'stop at this spend', amount)
    .option('-j, --max-concurrency <n>', "calls at a time (default: Promptfoo's)", count)
    .option('--resume', 'go on from the trials already in the output folder')
    .option('--out <folder>', 'where the verdict, the reports and the results go', 'eval-results');
  const { flags } = parse<CheckOptions & { json?: boolean }>(withRuleOptions(command), args);
  refuseBaselineInOutput(flags);
  const watching = watcher();
  // First of all, so that no kill can leave an earlier verdict looking current.
  await voidResults(flags.out, UNFINISHED);
  await writeArtifacts(invalid(UNFINISHED), flags.out);

  const decided = await orInvalid(() => runCheck(flags, watching));
  const verdict = watching.signal.aborted ? invalid(UNFINISHED) : decided;
  if (verdict.columns.length === 0 && verdict.verdict === 'invalid' && !watching.signal.aborted)
    await voidResults(flags.out, `The last check in ${flags.out} reached no verdict: ${verdict.reasons[0]}`);
  await writeArtifacts(verdict, flags.out);
  if (verdict.columns.length > 0) progress(`Report: ${join(flags.out, 'report.html')}\n`);
  await printVerdict(verdict, { json: flags.json, decide: true });
  return EXIT_CODES[verdict.verdict];
}
