import { basename, join } from 'node:path';
import { InputError } from '../core/errors.ts';
import { fingerprint } from '../core/hash.ts';
import { writeAtomic, writeJson } from '../core/write.ts';
import { gate } from '../gate/gate.ts';
import type { Verdict } from '../model/verdict.ts';
import { type CheckRecord, RESULTS_FILE, readRun } from '../promptfoo/results/results.ts';
import { promptfooEval } from '../promptfoo/runner/cli.ts';
import { capReached, type Halt } from '../promptfoo/runner/orders.ts';
import type { Spend } from '../promptfoo/runner/spend.ts';
import { sum } from '../stats/summary.ts';
import { dollars, plural } from '../text/display.ts';
import { Journal } from './journal.ts';
import { firstPassNeeds, keyOf, type Need, roundsFor, suspectNeeds } from './plan.ts';
import { type CheckOptions, type Setup, setUp } from './setup.ts';
import { checkEvidence } from './sides.ts';

/** A case whose trials all end in an error this many rounds running is left as errored. */
const MAX_FRUITLESS_ROUNDS = 3;

const HALTS: Partial<Record<Halt, string>> = {
  unpriced: '--max-cost cannot be held, because some calls have no known cost. Give the provider "prices"',
  errors: 'The first cases gave nothing but errors. Mend the cause',
};

export interface Watcher {
  signal: AbortSignal;
  onRound(description: string): void;
  onSpend(spent: Spend): void;
}

export const UNFINISHED =
  'This check has not finished: it is still running, or it was stopped. Go on with "avalai-eval check --resume".';

export function describeSpend({ calls, usd, unpriced }: Spend): string {
  return `${plural(calls, 'call')}, ${dollars(usd)}${unpriced > 0 ? ` and ${unpriced} of unknown cost` : ''}`;
}

/** Leaves results that `gate` refuses, so that an earlier run's cannot be taken for this one's. */
export function voidResults(out: string, why: string): Promise<void> {
  return writeJson(join(out, RESULTS_FILE), { avalai_check: { version: 1, unfinished: why } });
}

function describeRound(needs: readonly Need[], retrying: boolean): string {
  const cases = plural(new Set(needs.map((need) => need.test)).size, 'case');
  const trials = plural(sum(needs.map((need) => need.count)), 'trial');
  if (needs[0]?.fresh) return `Re-running ${cases} that looked worse: ${trials}`;
  return retrying ? `Making up errored or missing trials of ${cases}: ${trials}` : `Running ${cases}: ${trials}`;
}

async function draw(
  needs: readonly Need[],
  setup: Setup,
  journal: Journal,
  options: CheckOptions,
  watcher: Watcher,
): Promise<Halt | undefined> {
  const caps = { maxCalls: options.maxCalls, maxCost: options.maxCost };
  for (const { suite, draws } of roundsFor(needs, setup)) {
    const file = journal.nextFile();
    let halt = capReached(caps, journal.spent);
    if (halt) return halt;
    await promptfooEval(suite, {
      args: [
        '--no-cache',
        // The viewer opens on the latest run, which would otherwise pass for the whole suite.
        ...(needs[0]?.fresh ? [`--description=Re-runs of suspects: ${basename(suite)}`] : []),
        '--output',
        file,
        ...(options.maxConcurrency ? ['--max-concurrency', String(options.maxConcurrency)] : []),
      ],
      order: { kind: 'draw', draws, journal: file, spent: journal.spent, caps, opening: journal.tests.size === 0 },
      signal: watcher.signal,
      onReport: (report) => {
        if ('halt' in report) halt = report.halt;
        else watcher.onSpend(report.spent);
      },
    });
    watcher.signal.throwIfAborted();
    const fatal = await journal.absorb(file);
    if (fatal) throw new InputError(`${fatal} The trials so far are kept for --resume.`);
    if (halt) return halt;
  }
  return undefined;
}

/** Draws trials until nothing more is needed, or a cap stops it. */
async function drawAll(
  setup: Setup,
  journal: Journal,
  options: CheckOptions,
  watcher: Watcher,
): Promise<Halt | undefined> {
  const fruitless = new Map<string, { count: number; rounds: number }>();
  const worthTrying = (need: Need): boolean => {
    const last = fruitless.get(keyOf(need));
    return last?.count !== need.count || last.rounds < MAX_FRUITLESS_ROUNDS;
  };
  const graded = (): number => journal.trials.filter((trial) => trial.outcome !== 'error').length;
  for (;;) {
    const firstPass = firstPassNeeds(setup, journal).filter(worthTrying);
    const needs = firstPass.length > 0 ? firstPass : suspectNeeds(setup, journal).filter(worthTrying);
    if (needs.length === 0) return undefined;
    const before = graded();
    watcher.onRound(describeRound(needs, journal.tests.size > 0));
    const halt = await draw(needs, setup, journal, options, watcher);
    if (halt) return halt;
    // When a whole first pass gave nothing but errors, more of the same would only cost money.
    if (graded() === before && needs.length === setup.units.length && needs.length > 2 && !needs[0]?.fresh)
      return undefined;
    const left = new Map(
      (needs[0]?.fresh ? suspectNeeds : firstPassNeeds)(setup, journal).map((need) => [keyOf(need), need.count]),
    );
    for (const need of needs) {
      const stuck = left.get(keyOf(need)) === need.count && (!need.fresh || graded() === before);
      fruitless.set(keyOf(need), {
        count: need.count,
        rounds: stuck ? (fruitless.get(keyOf(need))?.rounds ?? 0) + 1 : 0,
      });
    }
  }
}

function gapsAfter(halt: Halt | undefined, setup: Setup, journal: Journal): string[] {
  if (!halt) {
    const tried = new Set([...journal.tests].map(([trial, test]) => `${trial.column.side} ${test}`));
    const skipped = setup.units.filter(({ side, test }) => !tried.has(`${side} ${test}`));
    return skipped.length > 0
      ? [`Promptfoo returned no trial for ${plural(new Set(skipped.map((unit) => unit.test)).size, 'case')}.`]
      : [];
  }
  const left = [...firstPassNeeds(setup, journal), ...suspectNeeds(setup, journal)];
  const cases = plural(new Set(left.map((need) => need.test)).size, 'case');
  const why = HALTS[halt] ?? `The cap --max-${halt} was reached. Raise it`;
  return left.length > 0
    ? [`Stopped with ${cases} unsettled, after ${describeSpend(journal.spent)}. ${why} and go on with --resume.`]
    : [];
}

async function* resultsDocument(record: CheckRecord, journal: Journal): AsyncGenerator<string> {
  yield `{\n"avalai_check": ${JSON.stringify(record)},\n"results": {"version": 3, "timestamp": "${new Date().toISOString()}", "results": [`;
  let separator = '\n';
  for await (const line of journal.lines()) {
    yield separator + line;
    separator = ',\n';
  }
  yield '\n]}}\n';
}

/** Runs the suite, re-runs its suspects, and decides from the saved results exactly as `gate` would. */
export async function runCheck(options: CheckOptions, watcher: Watcher): Promise<Verdict> {
  const setup = await setUp(options, watcher.signal);
  const journal = new Journal(options.out);
  const identity = fingerprint([setup.identity, options.shard]);
  if (!(options.resume && (await journal.resume(identity)))) await journal.begin(identity, setup.storedRows?.());
  watcher.onSpend(journal.spent);
  const halt = await drawAll(setup, journal, options, watcher);

  const { sampling, rules } = setup;
  const shard = options.shard?.[0];
  const notes = [...setup.notes, `${shard ? `Shard ${shard}` : 'This check'} made ${describeSpend(journal.spent)}.`];
  const record: CheckRecord = {
    version: 1,
    suite: setup.identity,
    shard,
    rows: journal.trials.length,
    sampling,
    rules,
    gaps: [...(setup.gaps ?? []), ...gapsAfter(halt, setup, journal)],
    notes,
  };
  const path = join(options.out, RESULTS_FILE);
  await writeAtomic(path, resultsDocument(record, journal));
  return gate(
    checkEvidence([await readRun(path)], sampling.shards > 1 ? { ...sampling, subset: 'shard' } : sampling),
    rules,
  );
}
