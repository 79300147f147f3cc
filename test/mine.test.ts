import { existsSync, readFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { loadDataset } from '../lib/dataset/load.ts';
import { gateway } from './support/gateway.ts';
import { assertion, jsonl, project, readJsonl, suite } from './support/project.ts';
import { document, row } from './support/results.ts';
import { asked, LOG } from './support/traces.ts';

const ids = (user, name = 'rows.jsonl') => readJsonl(user.path(name)).map((entry) => entry.sample.request_id);

test('mining takes the failures, scrubs them, keeps the old bytes, and adds nothing the second time', async () => {
  const existing = Buffer.from('\uFEFF{ "case_id": "old",  "input": "ي" }\r\n{"input":"no newline"}', 'utf16le');
  const user = project({
    'log.jsonl': Buffer.concat([Buffer.from(`${jsonl(LOG)}{broken\n`), Buffer.from([0xff, 10])]),
    'rows.jsonl': existing,
  });
  const mine = (...flags) =>
    user.cli(['mine', 'log.jsonl', '--into', 'rows.jsonl', '--owner', 'support', '--json', ...flags]);
  const bytes = () => readFileSync(user.path('rows.jsonl'));

  const dry = await mine('--dry-run');
  expect([dry.json(), bytes()]).toMatchObject([{ read: 5, unreadable: 2, added: 4 }, existing]);
  expect(dry.stderr).toMatch(/log.jsonl:6: not valid JSON[\s\S]*log.jsonl:7: not UTF-8/);
  await mine();
  const once = bytes();
  expect([once.subarray(0, existing.length), (await mine()).json().added, bytes()]).toEqual([existing, 0, once]);

  const mined = (await loadDataset(user.path('rows.jsonl'))).slice(2).map((entry) => entry.row);
  expect(mined.map((entry) => entry.tags[1])).toEqual(['errors', 'refusals', 'truncation', 'feedback']);
  expect(mined[3]).toMatchObject({
    item: { input: 'سفارش <PHONE_1> کجاست؟' },
    tool_results: { find: [{ when: { phone: '<PHONE_1>' }, result: { email: '<EMAIL_1>' } }] },
    sample: { output_text: 'Ask <EMAIL_1>', request_id: 'agent' },
    source: 'production',
    owner: 'support',
    added_after_incident: true,
    human_rating: 'needs_review',
  });
  expect(JSON.stringify(mined)).not.toMatch(/example\.com|3456789/);
});

test.each([
  [
    ['--select', 'errors,truncation'],
    ['error', 'cut'],
  ],
  [['--request-id', 'fine'], ['fine']],
  [['--where', 'team=x'], ['fine']],
])('%j selects %j', async (flags, expected) => {
  const user = project({ 'log.jsonl': jsonl(LOG) });
  await user.cli(['mine', 'log.jsonl', '--into', 'rows.jsonl', ...flags]);
  expect(ids(user)).toEqual(expected);
});

test("another log shape needs a mapping, and Promptfoo's results need none", async () => {
  const user = project({
    'log.jsonl': jsonl([{ q: 'hi', a: { text: 'bye' }, vote: -1, id: 'r1' }]),
    'run.json': JSON.stringify(document([row('a', 'p'), row('b', 'f')]), null, 2),
  });
  expect(await user.cli(['mine', 'log.jsonl', '--into', 'rows.jsonl'])).toMatchObject({
    code: 2,
    stderr: expect.stringContaining('--map'),
  });
  expect(existsSync(user.path('rows.jsonl'))).toBe(false);
  await user.cli([
    'mine',
    'log.jsonl',
    '--into',
    'rows.jsonl',
    '--map',
    'input=q,output=a.text,feedback=vote,request_id=id',
    '--field',
    'text',
  ]);
  await user.cli(['mine', 'run.json', '--into', 'rows.jsonl']);
  expect(readJsonl(user.path('rows.jsonl')).map(({ item, sample }) => [item, sample.output_text])).toEqual([
    [{ text: 'hi' }, 'bye'],
    [{ q: 'b' }, 'no'],
  ]);
});

test('conversations that end in the same words are two rows', async () => {
  const ending = (first) => ({
    status: 500,
    request: {
      messages: ['user', 'assistant', 'user'].map((role, n) => ({ role, content: [first, 'Sure?', 'بله'][n] })),
    },
  });
  const user = project({ 'log.jsonl': jsonl([ending('Cancel it'), ending('Pay it')]) });
  expect((await user.cli(['mine', 'log.jsonl', '--into', 'rows.jsonl', '--field', 'q', '--json'])).json().added).toBe(
    2,
  );
});

test('a failed record with no question is reported, and --map can say where the question is', async () => {
  const user = project({
    'log.jsonl': jsonl([
      { statusCode: 500, request: asked('kept') },
      { status_code: 500, request: { messages: [{ role: 'system', content: 'Be kind.' }] }, form: { q: 'found' } },
    ]),
    'array.jsonl': JSON.stringify(LOG, null, 2),
  });
  const mine = (...args) => user.cli(['mine', ...args, '--into', 'rows.jsonl', '--json']);
  const first = await mine('log.jsonl');
  expect([first.json(), first.stderr]).toMatchObject([
    { added: 1, unreadable: 1 },
    expect.stringMatching(/log.jsonl:2: not added.*--map/),
  ]);
  await mine('log.jsonl', '--map', 'input=form.q');
  expect(readJsonl(user.path('rows.jsonl')).map(({ item }) => item.messages.map(({ content }) => content))).toEqual([
    ['kept'],
    ['Be kind.', 'found'],
  ]);
  expect((await mine('array.jsonl')).json()).toMatchObject({ read: 5, added: 4 });
});

test('an id that no request has is named', async () => {
  const user = project({ 'log.jsonl': jsonl(LOG) });
  const { stdout } = await user.cli(['mine', 'log.jsonl', '--into', 'rows.jsonl', '--request-id', 'fine,gone']);
  expect([ids(user), stdout]).toEqual([['fine'], expect.stringContaining('No request has the id gone.')]);
});

test('answers whose grader was down are no failures, and are not passed over in silence', async () => {
  const server = await gateway(({ body }) => (body.model === 'judge' ? { status: 503, body: {} } : 'An answer'));
  const assert = [assertion('judge', { rubric: 'rubric.yaml', authority: 'blocking' })];
  const files = {
    'rubric.yaml': { criteria: 'Is kind', model: 'judge', maxAttempts: 1 },
    'rows.jsonl': jsonl([{ q: 'one' }, { q: 'two' }]),
    'suite.yaml': suite({ providers: suite().providers.slice(1), defaultTest: { assert } }),
  };
  const user = project(files, server);
  await user.evaluate();
  const mine = (...flags) => user.cli(['mine', 'run.json', '--into', 'mined.jsonl', ...flags]);
  expect((await mine()).stdout).toContain('Skipped 2 answers that could not be graded, and may have failed');
  expect((await mine('--json')).json()).toMatchObject({ added: 0, skipped: { ungraded: { count: 2 } } });
  expect((await mine('--json', '--select', 'all')).json()).toMatchObject({ added: 2 });
});
