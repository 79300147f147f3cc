// The caps hold where a call is made, the count is what the gateway saw, and no paid answer is bought twice.

import { setTimeout as sleep } from 'node:timers/promises';
import { expect, test } from 'vitest';
import { checked, rowsOf } from './support/check.ts';
import { chatBody } from './support/gateway.ts';
import { assertion, provider, suite, useRealProcesses } from './support/project.ts';

const GRADED = '{"pass":true,"score":1,"reason":"ok"}';
const TEN = rowsOf(...'abcdefghij');
const rubricSuite = suite({
  defaultTest: {
    options: { provider: provider('Chat', 'grader', { model: 'grader' }) },
    assert: [{ type: 'llm-rubric', value: 'Kind' }],
  },
});

test("one call at a time with Promptfoo's own grader stops at either cap, and goes on from there", async () => {
  const { check, requests } = await checked(() => GRADED, { 'suite.yaml': rubricSuite, 'rows.jsonl': TEN });
  const byCost = await check('-j', '1', '--max-cost', '0.01');
  expect([byCost.verdict, byCost.spend.calls]).toEqual(['inconclusive', requests.length]);
  expect(byCost.spend.usd).toBeLessThanOrEqual(0.01);
  expect([(await check('-j', '1', '--resume', '--max-calls', '21')).spend.calls, requests.length]).toEqual([21, 21]);
  expect([await check('--resume'), requests.length]).toMatchObject([
    { verdict: 'pass', spend: { calls: 80, usd: 0.08 } },
    80,
  ]);
});

test('a cap on cost remembers a dear call from before --resume', async () => {
  const priced = (_, index) => ({ body: chatBody('yes', { estimated_cost: { unit: index % 10 ? '0.001' : '0.1' } }) });
  const { check, requests } = await checked(priced, { 'rows.jsonl': TEN });
  await check('--max-calls', '10');
  const { spend } = await check('--resume', '--max-cost', '0.2');
  expect([spend.usd, requests.length]).toEqual([0.109, 10]);
});

test('the time that a trial waits under the cap is not its latency', async () => {
  // The first call goes alone and is slow, and the clock of the three that wait for it must not run.
  const slowOnce = `let calls = 0;
export default class {
  id = () => 'own';
  async callApi() {
    if (calls++ === 0) await new Promise((done) => setTimeout(done, 1500));
    return { output: 'yes', cost: 0.001 };
  }
}`;
  const providers = ['production', 'candidate'].map((label) => ({ id: 'file://own.mjs', label }));
  const { check, user } = await checked(() => 'yes', { 'suite.yaml': suite({ providers }), 'own.mjs': slowOnce });
  await check('--max-cost', '1');
  const rows = JSON.parse(user.read('eval-results/results.json')).results.results;
  expect(rows.filter(({ latencyMs }) => latencyMs > 1400)).toHaveLength(1);
});

test('Ctrl-C between an answer and its grading loses neither', async () => {
  useRealProcesses();
  let running = { child: undefined };
  const { check, user, requests } = await checked(
    async (_, index) => {
      if (index !== 20) return GRADED;
      running.child.kill('SIGINT');
      return sleep(500, GRADED);
    },
    { 'suite.yaml': rubricSuite, 'rows.jsonl': TEN },
  );
  running = user.cli(['check', 'suite.yaml', '-j', '1']);
  expect([(await running).code, requests.length]).toEqual([2, 21]);
  expect([(await check('--resume')).spend.calls, requests.length]).toEqual([80, 80]);
});

test("a judge's failed attempts count", async () => {
  const config = suite({
    defaultTest: { assert: [assertion('judge', { rubric: 'rubric.yaml', authority: 'blocking' })] },
  });
  const down = { status: 500, headers: { 'retry-after-ms': '1' }, body: {} };
  const { check, requests } = await checked(({ body }) => (body.model === 'judge' ? down : 'yes'), {
    'suite.yaml': config,
    'rows.jsonl': TEN,
    'rubric.yaml': 'criteria: Is kind\nmodel: judge\n',
  });
  const { verdict, spend } = await check('--max-calls', '20');
  expect([verdict === 'pass', spend.calls, requests.length]).toEqual([false, 20, 20]);
});

test("an agent's turns count one by one, and those of an unfinished run are not bought again", async () => {
  const tools = [{ name: 'step', parameters: { type: 'object', properties: {} } }];
  const providers = suite().providers.map((each) => ({
    ...each,
    config: { ...each.config, tools, toolHandlers: 'tools.mjs', maxSteps: 10 },
  }));
  const { check, requests } = await checked(
    ({ body, id }) => {
      const call = { id, type: 'function', function: { name: 'step', arguments: '{}' } };
      return body.messages.length > 16
        ? 'yes'
        : { body: chatBody({ content: null, tool_calls: [call] }, {}, 'tool_calls') };
    },
    {
      'suite.yaml': suite({ providers }),
      'rows.jsonl': rowsOf(...'abcd'),
      'tools.mjs': 'export const step = () => "done";',
    },
  );
  expect([(await check('--max-calls', '20', '-j', '16')).spend.calls, requests.length]).toEqual([20, 20]);
  expect([await check('--resume', '-j', '16'), requests.length]).toMatchObject([
    { verdict: 'pass', spend: { calls: 144 } },
    144,
  ]);
});

test('a stock provider is held to the caps too, and its key is stored nowhere', async () => {
  const key = 'sk-stock-0123456789abcdef';
  const { verdictOf, user, url, requests } = await checked(() => 'yes', { 'rows.jsonl': TEN });
  const providers = ['production', 'candidate'].map((label) => ({
    id: `openai:chat:${label}`,
    label,
    config: { apiBaseUrl: url, apiKey: '{{env.STOCK_API_KEY}}' },
  }));
  user.write('suite.yaml', suite({ providers }));
  const check = (...flags) => verdictOf(['check', 'suite.yaml', ...flags], { env: { STOCK_API_KEY: key } });
  expect([(await check('--max-calls', '7')).spend.calls, requests.length]).toEqual([7, 7]);
  expect((await check('--resume', '--max-cost', '1')).why).toContain('no known cost');
  expect([(await check('--resume')).verdict, requests.length, requests[0].headers.authorization]).toEqual([
    'pass',
    40,
    `Bearer ${key}`,
  ]);
  // Only a real launch writes Promptfoo's own database.
  useRealProcesses();
  await check('--repeat', '1');
  expect(user.filesHolding(key)).toEqual([]);
});

test('a key in the env block is refused by check, and the provider warns of it', async () => {
  useRealProcesses();
  const env = { AVALAI_API_KEY: 'aa-0123456789-never-stored' };
  const { verdictOf, user, requests } = await checked(() => 'yes', {
    'suite.yaml': suite({ env: { AVALAI_API_KEY: '{{env.AVALAI_API_KEY}}' } }),
  });
  expect([(await verdictOf(['check', 'suite.yaml'], { env })).why, requests.length]).toEqual([
    expect.stringContaining('"env" block'),
    0,
  ]);
  expect(user.filesHolding(env.AVALAI_API_KEY)).toEqual([]);
  expect((await user.evaluate()).stderr.match(/WARNING: the suite's "env" block/g)).toHaveLength(1);
});
