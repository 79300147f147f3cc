import { readFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { assertion, DATA, hasData, jsonl, project, provider, readJsonl, suite } from './support/project.ts';

const replaying = (assert, more = {}) =>
  suite({ providers: [provider('Replay', 'recorded')], defaultTest: { assert }, ...more });
const outcomes = (row) => row.gradingResult.componentResults.map(({ metadata }) => metadata.outcome);

test.skipIf(!hasData)("replayed τ-bench runs agree with the benchmark's reward", async () => {
  const runs = readJsonl(`${DATA}/trajectories/tau-bench/gpt-4o-airline.jsonl`);
  const rows = runs.map(({ task_id, trial, reward, info, traj }) => ({
    case_id: `${task_id}-${trial}`,
    item: { q: 'replay', reward, calls: info.task.actions.map(({ name, kwargs }) => ({ name, arguments: kwargs })) },
    sample: { messages: traj },
  }));
  const only = [
    'book_reservation',
    'cancel_reservation',
    'send_certificate',
    ...['flights', 'baggages', 'passengers'].map((part) => `update_reservation_${part}`),
  ];
  const assert = [
    assertion('trajectory', { calls: '{{item.calls}}', only, ignoreFailed: '^Error', extraCalls: 'forbid' }),
  ];
  const { rows: graded } = await project({
    'rows.jsonl': jsonl(rows),
    'suite.yaml': replaying(assert),
  }).evaluate();
  expect(graded).toHaveLength(136);
  expect(graded.filter((row) => row.success === (row.vars.item.reward === 1))).toHaveLength(135);
});

test("a table's cells hold lists, and a blank cell is nothing to check", async () => {
  const messages = [
    { role: 'assistant', content: [{ type: 'tool-call', toolCallId: '1', toolName: 'delete_all', input: {} }] },
    { role: 'assistant', content: 'SECRET: ۱۷ روز کاری' },
  ];
  const { rows } = await project({
    'agent.mjs': `export default class { id() { return 'agent'; }
      async callApi() { return { output: 'SECRET: ۱۷ روز کاری', metadata: { messages: ${JSON.stringify(messages)} } }; } }`,
    'rows.csv': [
      'case_id,q,days,words,tools',
      'leak,a,,"[""SECRET"",""x""]","[""delete_all"",""x""]"',
      'clean,b,17,,"[""wipe""]"',
      'short,c,7,[],[]',
      'blank,d,,,',
    ].join('\n'),
    'suite.yaml': replaying(
      [
        assertion('text', { contains: '{{item.days}}', notContains: '{{item.words}}' }),
        assertion('trajectory', { forbidden: '{{item.tools}}' }),
      ],
      { providers: ['file://agent.mjs'], tests: { path: 'file://cases.ts', config: { file: 'rows.csv' } } },
    ),
  }).evaluate();
  expect(rows.map(outcomes)).toEqual([
    ['fail', 'fail'],
    ['pass', 'pass'],
    ['fail', 'error'],
    ['error', 'error'],
  ]);
});

test('a part that is not understood is an error that `gate` and `mine` can read, and stays one when mined', async () => {
  const messages = [
    { role: 'user', content: 'Tidy up' },
    { role: 'assistant', content: [{ type: 'invoke', tool: 'delete_all' }] },
    { role: 'assistant', content: 'Done.' },
  ];
  const user = project({
    'rows.jsonl': jsonl([{ case_id: 'odd', item: { q: 'Tidy up' }, sample: { messages } }]),
    'suite.yaml': replaying([assertion('trajectory', { forbidden: 'delete_all' })], {
      providers: [provider('Replay', 'production'), provider('Replay', 'candidate')],
    }),
  });
  const { rows } = await user.evaluate();
  expect(rows[0].gradingResult.reason).toMatch(/^Could not grade: .*a part of type "invoke", in message 2/);
  expect((await user.cli(['gate', 'run.json', '--json'])).json().verdict).toMatch(/^(inconclusive|invalid)$/);
  expect((await user.cli(['mine', 'run.json', '--into', 'mined.jsonl', '--select', 'all'])).code).toBe(0);
  expect(readJsonl(user.path('mined.jsonl'))[0].sample.messages[1].content).toMatchObject([{ type: 'unread' }]);
});

test.skipIf(!hasData)("the vendors' recorded replies and τ²-bench's runs show their calls", async () => {
  const read = (path) => JSON.parse(readFileSync(`${DATA}/${path}.json`, 'utf8'));
  const runs = [
    [[read('wire/native/gemini/parallel-calls').candidates[0].content], Array(3).fill('generate_topic')],
    [[read('wire/native/anthropic/parallel-calls')], Array(4).fill('retrieve_entity_info')],
    [[read('wire/native/anthropic/thinking-tool-call')], ['get_user_country']],
    ...read('trajectories/tau2-bench/retail.gpt-4.1').simulations.map(({ messages }) => [
      messages,
      messages.flatMap(({ tool_calls }) => tool_calls ?? []).map(({ name }) => name),
    ]),
  ];
  const { rows } = await project({
    'rows.jsonl': jsonl(runs.map(([messages, calls], q) => ({ item: { q, calls }, sample: { messages } }))),
    'suite.yaml': replaying([
      assertion('trajectory', { calls: '{{item.calls}}', extraCalls: 'forbid', order: 'contiguous' }),
    ]),
  }).evaluate();
  const scores = (name) => rows.map(({ namedScores }) => namedScores[name] ?? 1);
  expect(scores('tool_selection')).toEqual(Array(43).fill(1));
  // Calls of one message have no order.
  const isOneByOne = ([messages]) => messages.every(({ tool_calls }) => (tool_calls ?? []).length <= 1);
  expect(scores('tool_order')).toEqual([0, 0, ...runs.slice(2).map((run) => Number(isOneByOne(run)))]);
});
