import { existsSync } from 'node:fs';
import { expect, test } from 'vitest';
import { chatBody, gateway } from './support/gateway.ts';
import { assertion, jsonl, project, provider, suite, useRealProcesses } from './support/project.ts';
import { batch, chat, hours, span } from './support/traces.ts';

const [YES, NO] = [true, false].map((pass) => JSON.stringify({ reason: 'curt', pass }));
const IS_JSON = { type: 'is-json', metric: 'shape' };
const JUDGE = assertion('judge', { rubric: 'rubric.yaml', authority: 'blocking' }, { metric: 'tone' });

async function setUp(assert, log, { answer = (_request) => YES, files = {}, more = {} } = {}) {
  const server = await gateway(answer);
  const given = {
    'suite.yaml': suite({ defaultTest: { assert }, ...more }),
    'rubric.yaml': { criteria: 'Is kind', model: 'judge', maxAttempts: 1 },
    'rows.jsonl': jsonl([
      { q: 'a', label: 'x', assert: [{ type: 'contains', value: 'x', metric: 'own' }] },
      { q: 'b' },
    ]),
    'log.jsonl': jsonl(log),
    'good.jsonl': jsonl(hours(2, 40, (hour, index) => ({ question: `earlier ${hour} ${index}` }))),
  };
  const user = project({ ...given, ...files }, server);
  const monitor = async (...flags) => {
    const run = await user.cli(['monitor', 'log.jsonl', '--checks', 'suite.yaml', '--json', ...flags]);
    return { ...run, ...(run.stdout && run.json()) };
  };
  return { user, monitor, requests: server.requests };
}

test('the checks that need no expected answer grade every answer, with no call, and a fall raises an alarm', async () => {
  useRealProcesses();
  const assert = [
    IS_JSON,
    assertion('text', { equals: '{{item.label}}', notContains: ['تضمین'] }, { metric: 'words' }),
    { type: 'javascript', value: 'output === context.vars.item.label', metric: 'code' },
    { type: 'context-recall', value: 'x', metric: 'recall' },
    JUDGE,
  ];
  const log = hours(8, 20, (hour, index) => hour >= 2 && index < 12 && { answer: index < 8 ? 'plain' : '["تضمین"]' });
  const { monitor, requests, user } = await setUp(assert, log);
  const { code, totals, alarms, checks } = await monitor('--against', 'good.jsonl');
  expect([code, totals.validRate, requests]).toEqual([1, 0.55, []]);
  expect(alarms).toMatchObject([{ measure: 'validRate', start: '2026-03-01T02:00:00.000Z', value: 0.4, reference: 1 }]);
  expect(alarms[0].examples[0].detail).toMatch(/^shape: /);
  expect(checks).toMatchObject({ free: ['shape', 'words'], judges: [], failures: { shape: 48, words: 24 } });
  expect(checks.leftOut.map(({ name, reason }) => `${name}: ${reason}`)).toEqual([
    'words (equals): expected',
    'code: expected',
    'recall: not_recorded',
    'own: one_case',
    'tone: no_sample',
  ]);
  expect(user.filesHolding('سؤال 7')).toEqual(['log.jsonl']);
});

test("users' and models' words stay text in the checks, and a trace's tool calls are checked", async () => {
  const texts = ['{{ 7 * 7 }} {% if', 'file://owned.cjs', '{{ env.AVALAI_API_KEY }}', 'package:owned:x'];
  const call = { type: 'tool_call', id: '1', name: 'refund', arguments: {} };
  const trace = batch(span('a', '', chat('q', call)), span('b', '', chat('q', 'q'), { at: 20 }));
  const assert = [
    { type: 'equals', value: '{{item.q}}', metric: 'echo' },
    assertion('trajectory', { forbidden: ['refund'] }, { metric: 'conduct' }),
  ];
  const log = [...hours(1, 4, (_, index) => ({ question: texts[index], answer: texts[index] })), trace];
  const files = { 'owned.cjs': "require('fs').writeFileSync('owned', ''); module.exports = () => true" };
  const { monitor, user } = await setUp(assert, log, { files });
  const { totals, checks, all } = await monitor();
  expect([totals?.counted.validRate, checks?.failures], all).toEqual([5, { conduct: 1, tool_selection: 1 }]);
  expect(existsSync(user.path('owned'))).toBe(false);
});

test('a judge reads the same seeded sample in any order, and its fall raises an alarm', async () => {
  const log = hours(6, 30, () => ({ answer: '["rude"]' }));
  const answer = ({ prompt }) => (prompt.includes('rude') ? NO : YES);
  const { monitor, requests, user } = await setUp([IS_JSON, JUDGE], log, { answer });
  const sample = () =>
    requests
      .splice(0)
      .flatMap(({ prompt }) => prompt.match(/سؤال \d+/) ?? [])
      .sort();
  const { code, totals, alarms, checks } = await monitor('--sample', '40', '--against', 'good.jsonl');
  expect([code, totals, alarms]).toMatchObject([1, { validRate: 1, judgedRate: 0 }, [{ measure: 'judgedRate' }]]);
  expect([requests.length, checks.spend]).toMatchObject([80, { calls: 80, usd: expect.closeTo(0.08, 6) }]);
  const first = sample();
  user.write('log.jsonl', jsonl(log.toReversed()));
  await monitor('--sample', '40');
  expect([first.length, sample()]).toEqual([40, first]);
});

test("--max-cost holds Promptfoo's own judge on the pack's provider, and leaves out one that it cannot hold", async () => {
  const rubric = { type: 'llm-rubric', value: 'Is kind' };
  const assert = [
    { ...rubric, provider: provider('Chat', 'judge', { model: 'judge' }), metric: 'tone' },
    { ...rubric, provider: 'echo', metric: 'other' },
  ];
  const { monitor, requests } = await setUp(assert, hours(2, 30));
  const { totals, checks, notes } = await monitor('--max-cost', '0.0105');
  expect([requests.length, totals.counted.validRate, totals.validRate]).toEqual([10, 10, 1]);
  expect(checks.leftOut).toContainEqual({ name: 'other', reason: 'other_grader' });
  expect(notes).toContain('The judge stopped with 50 answers left, because it reached --max-cost.');
});

test.each([
  ['is down', () => ({ status: 503, body: {} }), /could not be graded.*503/],
  ['answers one time in two', ({ prompt }) => (/[13579]\b/.test(prompt) ? 'no idea' : YES), /could not be graded/],
  ['has no price', () => ({ body: chatBody(YES, { estimated_cost: undefined }) }), /--max-cost cannot be held/],
])('a judge that %s leaves the traffic incomplete', async (_, answer, note) => {
  const { monitor } = await setUp([IS_JSON, JUDGE], hours(6, 20), { answer });
  const { code, status, notes } = await monitor('--sample', '10', '--against', 'good.jsonl');
  expect([code, status, notes.join('\n')]).toEqual([2, 'incomplete', expect.stringMatching(note)]);
});

test.each([
  ['redacted answers', [IS_JSON], { answer: 'redacted-by-litellm' }],
  ['a latency that is not recorded', [{ type: 'latency', threshold: 1000 }], { latency_ms: undefined }],
  [
    'a cost that is not recorded',
    [assertion('budget', { maxCostUsd: 1 })],
    { response: { choices: chatBody('a').choices } },
  ],
])('%s cannot make the traffic valid', async (_, assert, change) => {
  const { monitor } = await setUp(
    assert,
    hours(6, 20, () => change),
  );
  const { code, status, totals } = await monitor('--against', 'good.jsonl');
  expect([code, status, totals.validRate]).toEqual([2, 'incomplete', null]);
});

test('a suite with nothing that fits live answers is refused, and so is a missing one', async () => {
  const { monitor, user } = await setUp([assertion('text', { equals: '{{item.label}}' })], hours(1, 1));
  expect(await monitor()).toMatchObject({ code: 2, stderr: expect.stringMatching(/no check that can.*item\.label/) });
  const missing = await user.cli(['monitor', 'log.jsonl', '--checks', 'gone.yaml']);
  expect([missing.code, missing.stderr, /\n +at /.test(missing.stderr)]).toEqual([
    2,
    expect.stringContaining('gone.yaml'),
    false,
  ]);
});
