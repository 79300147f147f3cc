// Real clients and frameworks behind App, each with the agent that its own quick start would give.

import { execFileSync } from 'node:child_process';
import { randomUUID } from 'node:crypto';
import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { afterAll, beforeAll, describe, expect, test } from 'vitest';
import { installMeter } from '../../lib/gateway/meter.ts';
import { decodeResults } from '../../lib/promptfoo/results/read.ts';
import { CallMeter } from '../../lib/promptfoo/runner/host/call-meter.ts';
import { app } from '../support/app.ts';
import { assertion, jsonl, project, provider, suite } from '../support/project.ts';
import { appConfig, CLIENTS, GUARD, QUESTION } from './clients.ts';
import { PYTHON } from './install.mjs';
import { ANSWER, CARELESS, KEY, PRICES, scriptedGateway, USD_A_CALL } from './server.ts';

const server = await scriptedGateway();
const user = project({}, server);
const guardLog = user.path('refused.log');
const config = appConfig(guardLog);
const priced = (input, output) => (input * PRICES.input + output * PRICES.output) / 1e6;
afterAll(server.close);

// No client starts unless the guard works.
beforeAll(() => {
  const [local, foreign] = [
    ['127.0.0.1', '::1', 'localhost'],
    ['192.0.2.1', '2001:db8::1', 'name.invalid', '127.0.0.1.invalid'],
  ];
  const said = execFileSync(PYTHON, [join(GUARD, 'check.py'), ...local, ...foreign], { env: { PYTHONPATH: GUARD } });
  const outcomes = [...local.map((host) => [host, ['allowed']]), ...foreign.map((host) => [host, ['refused']])];
  expect(JSON.parse(String(said))).toEqual(Object.fromEntries(outcomes));
});

describe('check --model, stopped by a cap and resumed', () => {
  const MAX_COST = 0.05;
  let capped: { spend: { usd: number }; verdict: string };
  let verdict: { verdict: string; findings: { effect: string; cases: string[] }[]; spend: { calls: number } };
  let rows: { vars: object; response: object }[];

  beforeAll(async () => {
    user.write('rows.jsonl', jsonl(CLIENTS.map(({ name }) => ({ case_id: name, agent: name, q: QUESTION }))));
    user.write(
      'suite.yaml',
      suite({
        prompts: ['{{item.agent}}\n{{item.q}}'],
        providers: [provider('App', 'production', config)],
        // No expected arguments are given, so only the schema that the client sent can show the broken one.
        defaultTest: { assert: [assertion('trajectory', { forbidden: ['refund'] }, { metric: 'tools' })] },
        metadata: { gate: { minPassRate: 0, neverFail: 'tools' } },
      }),
    );
    const check = async (...flags) => {
      const run = await user.cli(['check', 'suite.yaml', '--model', CARELESS, '--repeat', '1', '--json', ...flags]);
      expect(run.stdout, run.stderr).toMatch(/^\{/);
      return run.json();
    };
    capped = await check('--max-cost', String(MAX_COST));
    verdict = await check('--resume');
    rows = JSON.parse(user.read('eval-results/results.json')).results.results;
  });

  const responseOf = (name, side) =>
    rows.find(({ vars, avalai_trial }) => vars.item.agent === name && avalai_trial.side === side).response;
  const requestsOf = ({ metadata }) => server.requests.filter(({ id }) => metadata.request_ids.includes(id));
  const callsOf = ({ metadata }) => metadata.transcript.steps.filter(({ type }) => type === 'call');

  test('the cap holds, and no call is paid for twice', () => {
    expect(capped.verdict).not.toBe('pass');
    expect(capped.spend.usd).toBeLessThanOrEqual(MAX_COST);
    expect(verdict.spend.calls).toBe(server.requests.length);
    expect(server.requests).toHaveLength(3 * rows.length);
  });

  test.for(CLIENTS)('$name is recorded whole', ({ name, model, route, stream, hasGatewayCost }) => {
    const response = responseOf(name, 'baseline');
    expect(response).toMatchObject({
      output: ANSWER,
      cost: expect.closeTo(hasGatewayCost ? 3 * USD_A_CALL : priced(350, 70), 9),
      tokenUsage: { prompt: 350, completion: 70, numRequests: 3 },
    });
    expect(callsOf(response)).toEqual(
      [7, 8].map((order_id, index) => ({
        type: 'call',
        name: 'find_order',
        arguments: { order_id },
        result: expect.stringContaining(`سفارش ${order_id} در تبریز است`),
        turn: index + 1,
      })),
    );
    expect(requestsOf(response)).toMatchObject(Array(3).fill({ model, stream, path: expect.stringContaining(route) }));
  });

  test('what each client sent is read as its instructions and its tool', async () => {
    const { trials } = await decodeResults(user.path('eval-results/results.json'));
    for (const { case: asked, sent } of trials) {
      const [{ instructions, tools }] = sent.requests;
      expect.soft(instructions, asked.id).toContain('Look an order up before you say where it is.');
      expect.soft(tools, asked.id).toEqual({ find_order: expect.stringContaining('order_id') });
    }
  });

  test.for(CLIENTS)('$name gets the other model, whose broken argument is blocked', ({ name }) => {
    const response = responseOf(name, 'candidate');
    expect(requestsOf(response)).toMatchObject(Array(3).fill({ model: CARELESS }));
    expect(response.output).toBe(ANSWER);
    expect(callsOf(response).map(({ invalid }) => invalid)).toEqual([
      undefined,
      expect.stringContaining('"order_id" must be integer; got "eight"'),
    ]);
    expect(verdict.verdict).toBe('block');
    expect(verdict.findings.filter(({ effect }) => effect === 'block').flatMap(({ cases }) => cases)).toContain(name);
  });
});

// A start of Promptfoo for each client would double the time, so these run with the check's own meter in this process.
test.for(CLIENTS)('$name is stopped by a cap on cost after its first call', async ({ name, hasGatewayCost }) => {
  const caps = { maxCost: 1.5 * (hasGatewayCost ? USD_A_CALL : priced(100, 20)) };
  const batch = { caps, callsFile: user.path(randomUUID()), kept: [], spent: { calls: 0, usd: 0, unpriced: 0 } };
  const meter = new CallMeter(batch, () => {});
  installMeter(meter);
  const before = server.requests.length;
  void meter.metered(name, () => app(server, config, KEY).callApi(`${name}\n${QUESTION}`));
  await expect.poll(() => meter.halt, { timeout: 200_000 }).toEqual({ reason: 'cost' });
  expect(server.requests).toHaveLength(before + 1);
});

test('no Python client tried any address but loopback', () => {
  expect(existsSync(guardLog) ? readFileSync(guardLog, 'utf8') : '').toBe('');
});
