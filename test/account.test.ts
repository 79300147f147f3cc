import { cpSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { UserApi } from '../lib/gateway/user-api.ts';
import { gateway, sandbox } from './support/gateway.ts';
import { jsonl, project, provider, ROOT, suite } from './support/project.ts';
import { run } from './support/results.ts';

const files = {
  'rows.jsonl': jsonl([{ q: 'yes' }, { q: 'no' }]),
  'suite.yaml': suite({
    prompts: ['say {{item.q}} !'],
    providers: [
      provider('Chat', 'production', { model: 'gpt-5.5' }),
      provider('Responses', 'candidate', { model: 'gpt-5.4' }),
    ],
  }),
};

test('cost waits for the bill, and sets it beside the estimate', async () => {
  const user = project(files, await sandbox({ billingDelayMs: 3000 }));
  const { rows } = await user.evaluate();
  const { columns, pending, notes } = (await user.cli(['cost', 'run.json', '--json'])).json();
  const production = columns.find(({ column }) => column === 'production');
  const usd = expect.closeTo(rows[0].response.cost + rows[2].response.cost, 7);
  expect(production).toMatchObject({
    requests: 2,
    passingCases: 1,
    billed: { usd },
    estimated: { usd },
    billedPerPassingCase: { usd },
  });
  expect([production.billed.toman, pending, notes[0]]).toEqual([
    expect.closeTo(production.estimated.toman, 1),
    [],
    expect.stringContaining('SIMULATED'),
  ]);
});

test('cost asks in batches, converts dollars, and lists what is pending', async () => {
  const server = await gateway(({ body: { transaction_ids: ids } }) => ({
    body: ids
      ? {
          transactions: ids
            .filter((id) => id !== 'r7')
            .map((id) => ({ id, cost: { unit: '0.002', paid_irt: '0', paid_grant_irt: '0' } })),
        }
      : { account_tier: 0, exchange_rate: 1000 },
  }));
  const cases = Object.fromEntries(
    Array.from({ length: 1001 }, (_, n) => [n, ['p', { response: { metadata: { request_ids: [`r${n}`] } } }]]),
  );
  const { stdout } = await project({ 'run.json': run(cases) }, server).cli(['cost', 'run.json', '--wait', '0']);
  expect(server.requests.map(({ body }) => body.transaction_ids?.length)).toEqual([undefined, 1000, 1]);
  expect(stdout).toMatch(
    /billed so far[\s\S]*\$2.0000 \(2,000 toman\)[\s\S]*per passing case +unknown[\s\S]*Still pending, 1 request:\n +r7/,
  );
});

/** A User API on which each request cost what `usdOf` says. */
const biller = (usdOf) =>
  gateway(({ body: { transaction_ids: ids } }) => ({
    body: ids
      ? { transactions: ids.map((id) => ({ id, cost: { unit: usdOf(id), paid_irt: usdOf(id) * 270_000 } })) }
      : { account_tier: 2 },
  }));

test('cost gives a stored check the bill that its release gave it', async () => {
  const stored = join(ROOT, 'test/stored/v1');
  const usd = new Map();
  const user = project({}, await biller((id) => usd.get(id)));
  cpSync(stored, user.path(), { recursive: true });
  for (const { response, gradingResult } of JSON.parse(user.read('check/results.json')).results.results) {
    usd.set(response.metadata.request_ids[0], response.cost);
    const { judge } = gradingResult.componentResults[1].metadata;
    usd.set(judge.request_ids[0], judge.cost);
  }
  const rounded = (text) => JSON.parse(text, (_, value) => (typeof value === 'number' ? value.toFixed(6) : value));
  const { stdout } = await user.cli(['cost', 'check', '--json']);
  expect(rounded(stdout).columns).toEqual(rounded(user.read('printed/cost.json')).columns);
});

test('cost bills the turns that a check ran again to their column, and not as passes', async () => {
  const server = await sandbox();
  const onlyProduction = { type: 'javascript', value: 'context.provider.label === "production"' };
  const conversation = {
    ...files['suite.yaml'],
    prompts: ['say yes {{_conversation | length}} !'],
    defaultTest: {},
    tests: [1, 2].map((turn) => ({
      vars: { turn },
      assert: turn === 1 ? [{ type: 'contains', value: 'yes' }] : [onlyProduction],
    })),
  };
  const user = project({ 'suite.yaml': conversation }, server);
  await user.cli(['check', '-c', 'suite.yaml', '--out', 'out']);
  const env = { AVALAI_BASE_URL: (await biller(() => 0.001)).url };
  const { columns } = (await user.cli(['cost', 'out', '--json'], { env })).json();
  const sent = (model) => server.requests.filter(({ body }) => body.model === model).length;
  expect(columns.toSorted((a, b) => a.column.localeCompare(b.column))).toMatchObject([
    { column: 'candidate', requests: sent('gpt-5.4'), passingCases: 1 },
    {
      column: 'production',
      requests: sent('gpt-5.5'),
      billed: { usd: expect.closeTo(sent('gpt-5.5') / 1000, 7) },
      billedPerPassingCase: { usd: expect.closeTo(0.001, 7) },
    },
  ]);
});

test("cost keeps the User API's own words when it is refused", async () => {
  const server = await gateway(() => ({ status: 403, body: { error: 'forbidden', message: 'Suspended since May.' } }));
  const results = run({ a: ['p', { response: { metadata: { request_ids: ['r1'] } } }] });
  const { code, stderr } = await project({ 'run.json': results }, server).cli(['cost', 'run.json']);
  expect([code, stderr]).toEqual([2, expect.stringMatching(/^The server refused .*Suspended since May\.\)\n$/)]);
});

test('the User API is tried again after a hang and after a flat error', async () => {
  const { url } = await sandbox({ faults: ['user-api-hang', 'user-api-error'] });
  expect(await new UserApi({ baseUrl: url, apiKey: 'a-key', keyName: 'KEY' }, 500).credit()).toMatchObject({
    tier: 2,
    usd: 100,
  });
});
