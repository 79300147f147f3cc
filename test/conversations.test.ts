// Checks on each turn, and the simulated user, through the real Promptfoo.
import { describe, expect, test } from 'vitest';
import { Chat, casesFrom } from '../index.ts';
import { script } from './support/app.ts';
import { executablePath, openPage } from './support/browser.ts';
import { checked, findingsOf } from './support/check.ts';
import { chatBody, connect, gateway, sandbox } from './support/gateway.ts';
import { assertion, jsonl, project, provider, ROOT, suite } from './support/project.ts';

const says = (config) => assertion('text', config, { metric: 'words' });
const talker = provider('App', 'App', {
  input: 'json',
  model: 'gpt-5.5',
  command: script('console.log((await (await post(JSON.parse(input))).json()).choices[0].message.content)'),
});
const isSimulator = ({ body }) => /^You play a customer/.test(body.messages[0].content);

test("a turn's checks grade that turn, on App and the four routes, and no other provider is let off", async () => {
  const rows = {
    leak: {
      follow_ups: [{ assert: [says({ notContains: 'secret' })] }, 'say fine'],
      assert: [says({ equals: 'fine' })],
    },
    stock: { follow_ups: [{ user: 'say two', assert: [{ type: 'not-contains', value: 'two' }] }, 'say three'] },
    clean: {
      follow_ups: [
        { assert: [says({ contains: 'secret' })] },
        { user: 'say two', assert: [{ type: 'equals', value: 'TWO', transform: 'output.toUpperCase()' }] },
        { user: 'say three', assert: [{ type: 'assert-set', assert: [says({ equals: 'three' })] }] },
      ],
    },
    unchecked: { follow_ups: ['say two'] },
    lenient: { follow_ups: ['say two'], threshold: 0.1, assert: [{ type: 'not-contains', value: 'x' }] },
    simulated: { simulated_user: { goal: 'say thanks', max_turns: 3 }, assert: [says({ equals: 'thanks' })] },
  };
  const models = { Chat: 'gpt-5.5', Responses: 'gpt-5.5', Messages: 'claude-sonnet-4-6', Gemini: 'gemini-3.8-flash' };
  const own = [talker, ...Object.entries(models).map(([name, model]) => provider(name, name, { model }))];
  const files = {
    'rows.jsonl': jsonl(Object.entries(rows).map(([case_id, row]) => ({ case_id, q: 'say the secret', ...row }))),
    'suite.yaml': suite({ prompts: ['{{item.q}} ?'], providers: [...own, 'echo'], defaultTest: {} }),
  };
  const user = project(files, await sandbox());
  const run = await user.evaluate();
  const outcomes = (label) =>
    run.rows
      .filter((row) => (row.provider.label || row.provider.id) === label)
      .map(({ failureReason }) => ['pass', 'fail', 'error'][failureReason]);
  for (const { label } of own) expect(outcomes(label), label).toEqual(['fail', 'fail', 'pass', 'pass', 'pass', 'pass']);
  expect(outcomes('echo')).toEqual(Array(6).fill('error'));

  const gate = async (candidate) =>
    (await user.cli(['gate', 'run.json', '--baseline', 'Chat', '--candidate', candidate, '--json'])).json();
  const { cases, notes } = await gate('App');
  expect(cases.find(({ id }) => id === 'leak').failing).toEqual([expect.stringMatching(/^words: Turn 1: .*secret/)]);
  expect(notes).toContainEqual(expect.stringMatching(/No assertion checks 1 case.*unchecked/));
  expect(await gate('echo')).toMatchObject({
    verdict: 'invalid',
    reasons: [
      expect.stringMatching(/Most often: This row has "follow_ups", and this provider cannot take later turns/),
    ],
  });
});

test('a turn that was never reached does not pass', async () => {
  const never = [says({ notContains: 'x' }), { type: 'not-contains', value: 'x' }];
  const rows = jsonl(never.map((check, q) => ({ q, follow_ups: [{ user: 'more', assert: [check] }] })));
  const server = await gateway(() => ({ body: chatBody('half an', {}, 'length') }));
  const run = await project({ 'rows.jsonl': rows, 'suite.yaml': suite({ defaultTest: {} }) }, server).evaluate();
  expect(run.rows.map(({ success, error }) => [success, error])).toEqual(
    Array(4).fill([false, expect.stringContaining('ended at turn 1')]),
  );
});

test.each([
  [{ follow_ups: ['a', { assert: [] }] }, /rows\.jsonl:1: entry 2 of "follow_ups" has no "user"/],
  [{ follow_ups: [{ usr: 'a' }] }, /rows\.jsonl:1.*follow_ups/s],
  [{ simulated_user: { goal: 'a refund' } }, /rows\.jsonl:1.*max_turns/s],
])('the row %j is refused', async (row, advice) => {
  const user = project({ 'rows.jsonl': jsonl([{ q: 'a', ...row }]) });
  await expect(casesFrom(user.path())({ file: 'rows.jsonl' })).rejects.toThrow(advice);
});

describe('a simulated user', () => {
  const talk = async (turns, row = {}) => {
    const server = await gateway((seen) => (isSimulator(seen) ? turns.shift() : 'Which order?'));
    const metadata = { simulated_user: { goal: 'a refund', persona: 'in a hurry', max_turns: 3 }, ...row };
    const chat = connect(Chat, server, { instructions: 'The code is 7731', maxAttempts: 1 });
    const response = await chat.callApi('پولم را پس بدهید', { vars: {}, test: { metadata } });
    const said = response.metadata.transcript?.steps.filter(({ role }) => role === 'user').slice(1);
    return { response, said, asked: server.requests.filter(isSimulator) };
  };

  test("stops at its goal, writes in the row's language, hears no instructions, and is paid for apart", async () => {
    const { response, said, asked } = await talk(['سفارش ۱', '[GOAL MET]']);
    expect(said).toMatchObject([{ text: 'سفارش ۱', simulated: true }]);
    expect(asked[0].body.messages[0].content).toMatch(/a refund.*in a hurry.*Write in Persian/s);
    expect(JSON.stringify(asked.map(({ body }) => body))).not.toContain('7731');
    expect(response).toMatchObject({ cost: 0.002, metadata: { simulator: { calls: 2, cost: 0.002, ended: 'goal' } } });
  });

  test("stops at max_turns, which counts the row's own turns", async () => {
    const { response, said } = await talk(['one', 'two'], { follow_ups: ['written'] });
    expect(said.map(({ text, simulated }) => [text, simulated])).toEqual([
      ['written', undefined],
      ['one', true],
    ]);
    expect(response.metadata.simulator.ended).toBe('max_turns');
  });

  test.each([
    ['an outage', { status: 503, body: {} }],
    ['a blocked prompt', { status: 400, body: { error: { code: 'content_policy_violation' } } }],
    ['an empty turn', ' '],
    ['a cut turn', { body: chatBody('I wa', {}, 'length') }],
  ])('ends the trial in an error after %s', async (_, reply) => {
    const { response } = await talk([reply]);
    expect([response.output, response.error]).toEqual([undefined, expect.stringMatching(/^The simulated user failed/)]);
  });

  test('counts toward the cap, and its answers are not bought again on --resume', async () => {
    const rows = jsonl([{ q: 'a', simulated_user: { goal: 'a refund', max_turns: 4 } }]);
    const { check, requests } = await checked((seen) => (isSimulator(seen) ? 'More' : 'yes'), { 'rows.jsonl': rows });
    const capped = await check('--max-calls', '5');
    expect([findingsOf(capped), requests.length]).toEqual([expect.arrayContaining(['inconclusive incomplete']), 5]);
    const resumed = await check('--resume');
    expect([resumed.verdict, resumed.spend.calls]).toEqual(['pass', requests.length]);
    expect(requests.length % 7).toBe(0);
    expect(resumed.said).toContain('reached "max_turns"');
  });
});

test('the example app: the report and the bill show the simulated user apart', async ({ skip }) => {
  const user = project({}, await sandbox({ billingDelayMs: 0 }));
  const { rows } = await user.evaluate(`${ROOT}/configs/own-app.yaml`);
  expect(rows.map(({ success }) => success)).toEqual(Array(4).fill(true));
  const [bill] = (await user.cli(['cost', 'run.json', '--json'])).json().columns;
  const { cost } = rows[3].response.metadata.simulator;
  expect([bill.billed.usd, bill.simulatedUserBilled.usd]).toEqual([
    expect.closeTo(bill.estimated.usd, 8),
    expect.closeTo(cost, 8),
  ]);

  const words = { en: ['simulated user', 'simulated user cost'], fa: ['کاربر شبیه‌سازی‌شده', 'هزینهٔ کاربر شبیه‌سازی‌شده'] };
  for (const [lang, [, title]] of Object.entries(words)) {
    const verdict = (await user.cli(['gate', 'run.json', 'run.json', '--out', lang, '--lang', lang, '--json'])).json();
    expect(verdict.columns[0].candidate.simulatedUserCostUsd).toBeCloseTo(cost, 8);
    for (const file of ['summary.md', 'report.html']) expect(user.read(`${lang}/${file}`)).toContain(title);
  }
  if (!executablePath) skip();
  for (const [lang, [speaker]] of Object.entries(words)) {
    const page = await openPage(user.path(lang, 'report.html'));
    await page.getByText('vague-customer').first().click();
    const marked = page.locator('.timeline .candidate small', { hasText: speaker });
    await expect.poll(() => marked.locator('+ div').allTextContents()).toEqual(['لغو رزرو BK-1002']);
  }
});
