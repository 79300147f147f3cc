import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { gzipSync } from 'node:zlib';
import { expect, test } from 'vitest';
import { chatBody, gateway } from './support/gateway.ts';
import { assertion, DATA, hasData, jsonl, project, provider, readJsonl, suite } from './support/project.ts';
import { batch, chat, said, span } from './support/traces.ts';

const KEY = `aa-${'k3Y'.repeat(16)}`;
/** Python's `json.dumps` writes Persian digits as escapes. */
const ESCAPED =
  '{"phone": "\\u06f0\\u06f9\\u06f1\\u06f2\\u06f3\\u06f4\\u06f5\\u06f6\\u06f7\\u06f8\\u06f9", "city": "Qom"}';
const asks = { type: 'tool_call', id: '1', name: 'find', arguments: { email: 'a@example.com' } };
const AGENT = batch(
  span('first', 'root', chat('Where is the order of a@example.com? {{ 7 * 7 }}', asks), { at: 1 }),
  span('last', 'root', chat([said('tool', { type: 'tool_call_response', id: '1', response: ESCAPED })], 'Lost'), {
    at: 20,
  }),
  span(
    'root',
    '',
    { 'gen_ai.operation.name': 'invoke_agent', 'user.email': 'b@example.com' },
    { until: 50, status: { code: 2, message: `No mail to c@example.com with ${KEY}` } },
  ),
);

/** Rates every mined row, and runs them against a model that makes the recorded calls and says what it was told. */
async function replay(rows) {
  const server = await gateway(({ body: { messages } }) => {
    const results = messages.filter(({ role }) => role === 'tool');
    if (results.length > 0) return JSON.stringify(results.map(({ content }) => content));
    const { sample } = rows.find(({ item }) => item.input === messages.at(-1).content);
    const tool_calls = sample.messages.flatMap((message) => message.tool_calls ?? []);
    return { body: chatBody({ content: null, tool_calls }) };
  });
  const config = suite({
    prompts: ['{{ item.messages | dump }}'],
    providers: [provider('Chat', 'live', { model: 'm', maxAttempts: 1 }), provider('Replay', 'recorded')],
    defaultTest: { assert: [assertion('trajectory', { maxSteps: 10 })] },
  });
  const reviewed = jsonl(rows.map((row) => ({ ...row, human_rating: 'fail' })));
  const run = await project({ 'rows.jsonl': reviewed, 'suite.yaml': config }, server).evaluate();
  expect(
    run.rows.map(({ success }) => success),
    run.all,
  ).toEqual(rows.flatMap(() => [true, true]));
  return run.rows.map(({ response }) => response.output);
}

test("an agent's failed trace becomes a scrubbed case, which replays with its tool results", async () => {
  const user = project({ 'traces/a.json.gz': gzipSync(JSON.stringify(AGENT)) });
  expect((await user.cli(['mine', 'traces', '--into', 'rows.jsonl', '--json'])).json()).toMatchObject({ added: 1 });
  expect(user.read('rows.jsonl')).not.toMatch(/example\.com|k3Y|u06f|۰۹۱۲/);
  expect(await replay(readJsonl(user.path('rows.jsonl')))).toEqual([
    JSON.stringify(['{"phone":"<PHONE_1>","city":"Qom"}']),
    'Lost',
  ]);
});

test.skipIf(!hasData)('every recorded export is mined, and its agents replay', async () => {
  const user = project();
  const mined = await user.cli(['mine', join(DATA, 'traces'), '--into', 'rows.jsonl', '--select', 'all', '--json']);
  expect(mined.json()).toMatchObject({ selected: 14, skipped: { redacted: { count: 2 }, no_question: { count: 1 } } });
  expect(user.read('rows.jsonl')).not.toMatch(/redacted/i);

  const agents = readJsonl(user.path('rows.jsonl')).filter((row) => row.tool_results);
  const rows = [...new Map(agents.map((row) => [row.item.input, row])).values()];
  const outputs = await replay(rows);
  const asText = ({ result }) => (typeof result === 'string' ? result : JSON.stringify(result));
  expect(rows).toHaveLength(6);
  for (const [index, { tool_results, sample }] of rows.entries()) {
    expect(JSON.parse(outputs[2 * index]).sort()).toEqual(Object.values(tool_results).flat().map(asText).sort());
    expect(outputs[2 * index + 1]).toBe(sample.output_text);
  }
});

test("a Langfuse export's errors are selected, and redacted ones are counted and not added", async () => {
  const failed = (traceId, input) => ({
    id: 'g',
    traceId,
    type: 'GENERATION',
    startTime: '2026-03-01T00:00:00Z',
    input,
    level: 'ERROR',
    statusMessage: 'timeout',
  });
  const user = project({ 'export.jsonl': jsonl([failed('a', 'سلام'), failed('b', '__REDACTED__')]) });
  const { stdout } = await user.cli(['mine', 'export.jsonl', '--into', 'rows.jsonl']);
  expect(stdout).toContain('Skipped 1 request whose text is redacted (first: export.jsonl:2)');
  expect(readJsonl(user.path('rows.jsonl'))).toMatchObject([{ item: { input: 'سلام' }, sample: { error: 'timeout' } }]);
});

test('traces with no model call are an error, and not "0 selected"', async () => {
  const user = project({ 'a.json': batch(span('health', '')) });
  const { code, all } = await user.cli(['mine', 'a.json', '--into', 'rows.jsonl']);
  expect([code, all, existsSync(user.path('rows.jsonl'))]).toEqual([
    2,
    expect.stringMatching(/^a.json .*no model call.*\n$/),
    false,
  ]);
});
