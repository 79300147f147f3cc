// The pack's one Promptfoo extension. It turns a `promptfoo eval` into a host for a whole check.
//
// The CLI loads the suite in its own way and runs the suite's `beforeAll` hooks, and is then given no test to run.
// In `afterAll`, before the suite's own hooks, the host answers the command, and runs each batch through `evaluate()`.

import type { TestCase, TestSuite } from 'promptfoo';
import { messageOf } from '../../../core/errors.ts';
import { asObject } from '../../../core/json.ts';
import { readTags } from '../../results/identity.ts';
import { changedPromptfoo, ownFile } from '../installed.ts';
import { Host } from './host.ts';
import { interrupted, orders, report, start } from './parent.ts';

/** Given no tests, Promptfoo would run its default one. A test that no provider may run stands in for none. */
const NO_TESTS: TestCase[] = [{ providers: [] }];

let loaded: TestSuite | undefined;

async function serve(host: Host): Promise<void> {
  for await (const order of orders()) {
    if (typeof order === 'string') continue;
    await host[order.question](order.argument as never).then(
      (answer) => report({ answered: true, answer }),
      (error) => report({ error: messageOf(error) }),
    );
  }
}

/** Promptfoo runs an `--extension` before the suite's own, so this one adds `last` behind them. */
export async function first(
  hook: string,
  { suite, config, results }: { suite: TestSuite; config?: unknown; results?: unknown[] },
): Promise<void> {
  if (hook === 'beforeAll' && start.skipsHooks) suite.extensions?.splice(1);
  if (hook === 'beforeAll') return void suite.extensions?.push(`file://${ownFile('host/hook')}:last`);
  if (start.runsTag) return;
  if (hook !== 'afterAll' || !loaded) throw changedPromptfoo('Promptfoo did not let check choose its tests.');
  const { tests, scenarios, defaultTest, extensions } = loaded;
  Object.assign(suite, { tests, scenarios, defaultTest });
  const host = new Host({ ...loaded, extensions: extensions?.slice(1, -1) ?? [] }, asObject(config), {
    start,
    interrupted,
    onSpend: (spent) => report({ spent }),
  });
  await serve(host);
  for (const result of host.results) results?.push(result);
}

/** Promptfoo's own filter would take any tag that contains this one. */
function withTag(tests: readonly TestCase[], tag: string): TestCase[] {
  const tagged = tests.filter((test) => readTags(asObject(test)).includes(tag));
  if (tagged.length === 0) return NO_TESTS;
  return tagged.map((test) => ({ ...test, metadata: { ...test.metadata, avalai_selected: true } }));
}

export function last(hook: string, { suite }: { suite: TestSuite }): { suite: TestSuite } | undefined {
  if (hook !== 'beforeAll') return undefined;
  if (start.runsTag) return { suite: { ...suite, tests: withTag(suite.tests ?? [], start.runsTag) } };
  loaded = suite;
  return { suite: { ...suite, tests: NO_TESTS, scenarios: [], defaultTest: {} } };
}
