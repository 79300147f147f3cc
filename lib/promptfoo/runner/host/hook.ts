// The Promptfoo extension that turns one `promptfoo eval` into a host for a whole check.
//
// The CLI loads the suite in its own way and runs the suite's `beforeAll` hooks, and is then given no test to run.
// In `afterAll`, before the suite's own hooks, the host runs each batch through the public `evaluate()`.

import { on } from 'node:events';
import type { TestSuite } from 'promptfoo';
import { messageOf } from '../../../core/errors.ts';
import { asObject, type JsonObject } from '../../../core/json.ts';
import { takeLock } from '../../../core/lock.ts';
import { metricNameOf } from '../../results/identity.ts';
import { changedPromptfoo, ownFile } from '../cli.ts';
import { type Order, type Report, START_VARIABLE, type Start } from '../protocol.ts';
import { BatchRun } from './batch-run.ts';
import { describeSuite } from './describe.ts';
import { dryRun } from './dry-run.ts';
import type { LoadedSuite } from './evaluate.ts';
import { gradeAnswers } from './grading.ts';
import { selectChecks } from './live-checks.ts';
import { runOptionsOf } from './run-options.ts';
import { addSwapped } from './swap.ts';

const start: Start = JSON.parse(process.env[START_VARIABLE] ?? '');
const orders: AsyncIterable<Order[]> = on(process, 'message', { close: ['disconnect'] });
let loaded: TestSuite | undefined;
let running: BatchRun | undefined;
let interrupted = !process.connected;

function interrupt(): void {
  interrupted = true;
  running?.stop({ reason: 'interrupted' });
}

process.on('disconnect', interrupt).on('message', (order) => order === 'interrupt' && interrupt());

function report(message: Report): Promise<unknown> {
  // The callback takes the error of a command that was killed a moment ago.
  return new Promise((sent) => process.send?.(message, undefined, undefined, sent));
}

/** Returns the rows of every batch, when the suite has hooks that may want them. */
async function serve(suite: LoadedSuite, config: JsonObject): Promise<unknown[]> {
  const steps = await dryRun(suite);
  const swapped = start.swap && (await addSwapped(suite, steps, start.swap));
  const plan = describeSuite(suite, steps, config, start, swapped);
  const options = await runOptionsOf(start.suite, config);
  if (start.lock) takeLock(start.lock, { shared: true });
  report({ plan });
  const results: unknown[][] = [];
  for await (const [order] of process.connected ? orders : []) {
    if (order === 'close') break;
    if (typeof order !== 'object' || !('batch' in order)) continue;
    running = new BatchRun(order.batch, { suite, steps, plan, options }, (spent) => report({ spent }));
    if (interrupted) interrupt();
    report({ done: true, halt: await running.run() });
    results.push(running.results);
  }
  return results.flat();
}

/** It ends the process itself, before the CLI can run the suite. */
async function serveGrades(suite: LoadedSuite): Promise<never> {
  if (!process.connected) process.exit(0);
  process.on('disconnect', () => process.exit(0));
  try {
    const selection = selectChecks(suite);
    const { free, judges, leftOut } = selection;
    await report({ checks: { free: free.map(metricNameOf), judges: judges.map(metricNameOf), leftOut } });
    for await (const [order] of orders) {
      if (typeof order !== 'object' || !('grade' in order)) break;
      await report({ graded: await gradeAnswers(suite, selection, order.grade) });
    }
  } catch (error) {
    await report({ error: messageOf(error) });
  }
  process.exit(0);
}

/** Promptfoo runs an `--extension` before the suite's own, so this one adds `last` behind them. */
export async function first(
  hook: string,
  context: { suite: TestSuite; config?: unknown; results?: unknown[] },
): Promise<void> {
  if (start.gradesOnly) return serveGrades({ ...context.suite, extensions: [] });
  if (hook === 'beforeAll') return void context.suite.extensions?.push(`file://${ownFile('host/hook')}:last`);
  if (hook !== 'afterAll' || !loaded) throw changedPromptfoo('Promptfoo did not let check choose its tests.');
  const { tests, scenarios, defaultTest } = loaded;
  Object.assign(context.suite, { tests, scenarios, defaultTest });
  try {
    const results = await serve(
      { ...loaded, extensions: loaded.extensions?.slice(1, -1) ?? [] },
      asObject(context.config),
    );
    for (const result of results) context.results?.push(result);
  } catch (error) {
    report({ error: messageOf(error) });
  }
  process.channel?.unref();
}

export function last(hook: string, { suite }: { suite: TestSuite }): { suite: TestSuite } | undefined {
  if (hook !== 'beforeAll') return undefined;
  loaded = suite;
  // Given no tests, Promptfoo would run its default one. A test that no provider may run stands in for none.
  return { suite: { ...suite, tests: [{ providers: [] }], scenarios: [], defaultTest: {} } };
}
