import { expect, test } from 'vitest';
import { UserApi } from '../lib/account/user-api.ts';
import { gateway, sandbox } from './support/gateway.ts';
import { jsonl, project, provider, suite } from './support/project.ts';
import { run } from './support/results.ts';

const files = (candidate = {}) => ({
  'rows.jsonl': jsonl([{ q: 'yes' }, { q: 'no' }]),
  'suite.yaml': suite({
    prompts: ['say {{item.q}} !'],
    providers: [
      provider('Chat', 'production', { model: 'gpt-5.5' }),
      provider('Responses', 'candidate', { model: 'gpt-5.4', ...candidate }),
    ],
  }),
});

test('cost waits for the bill, and sets it beside the estimate', async () => {
  const user = project(files(), await sandbox({ billingDelayMs: 3000 }));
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

test('the User API is tried again after a hang and after a flat error', async () => {
  const { url } = await sandbox({ faults: ['user-api-hang', 'user-api-error'] });
  expect(await new UserApi({ baseUrl: url, apiKey: 'a-key', keyName: 'KEY' }, 500).credit()).toMatchObject({
    tier: 2,
    usd: 100,
  });
});

test('doctor probes each provider, and sizes the suite', async () => {
  const server = await sandbox({ limit: { requests: 6, windowMs: 60_000 } });
  const result = await project(files(), server).cli(['doctor', '-c', 'suite.yaml', '--json']);
  const { sections, simulated } = result.json();
  expect([result.code, simulated, server.requests.filter(({ body }) => body.model).length]).toEqual([0, true, 10]);
  expect(sections.flatMap(({ findings, departures }) => [...findings.filter(({ ok }) => !ok), ...departures])).toEqual(
    [],
  );
  expect(sections[2].forecast).toMatchObject({ calls: 6, minutes: 1, usd: expect.any(Number) });
});

test('doctor reports what the suite needs and lacks, and departures from the contract', async () => {
  const server = await sandbox({ fault: () => 'no-cost' });
  const { code, stdout } = await project(files({ model: 'claude-sonnet-5-5', temperature: 0 }), server).cli([
    'doctor',
    '-c',
    'suite.yaml',
  ]);
  expect([code, stdout]).toEqual([
    1,
    expect.stringMatching(/Not as documented: The text reply has no estimated_cost[\s\S]*FAIL {2}temperature/),
  ]);
});

test('doctor stops at a bad key', async () => {
  const server = await sandbox({ faults: ['bad-key'] });
  const { code, stdout } = await project(files(), server).cli(['doctor', '-c', 'suite.yaml']);
  expect([code, stdout, server.requests.length]).toEqual([1, expect.stringContaining('refused the key'), 1]);
});
