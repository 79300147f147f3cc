import { expect, test } from 'vitest';
import { Chat, Gemini, Messages, Responses } from '../index.ts';
import { chatBody, connect, gateway, sandbox } from './support/gateway.ts';
import { assertion, jsonl, project, provider, ROOT, readJsonl, suite, useRealProcesses } from './support/project.ts';

const tools = [
  { name: 'find', parameters: { type: 'object', properties: { id: { type: 'integer' } } } },
  { name: 'idle' },
];
const calling = (...calls) => ({
  body: chatBody({
    content: null,
    tool_calls: calls.map(([name, args]) => ({ id: '', type: 'function', function: { name, arguments: args } })),
  }),
});
const withRow = (metadata) => ({ vars: {}, test: { metadata } });

test('scripted entries are used in order, and every bad call goes back to the model as an error', async () => {
  const calls = [
    ['find', '{"id":1}'],
    ['find', '{"id":1}'],
    ['find', '{"id":1}'],
    ['find', '{"id":2}'],
    ['find', '{"id":"x"}'],
    ['find', '{"id'],
    ['idle', ''],
    ['toString', '{}'],
  ];
  const server = await gateway((_, index) => (index === 0 ? calling(...calls) : 'done'));
  const tool_results = {
    find: [
      { when: { id: 1 }, error: 'busy' },
      { when: { id: 1 }, result: 'here', delay_ms: 5 },
    ],
  };
  const response = await connect(Chat, server, { tools, tool_choice: 'required' }).callApi(
    'q',
    withRow({ tool_results }),
  );
  const results = server.requests[1].body.messages.filter(({ role }) => role === 'tool').map(({ content }) => content);
  expect(results).toEqual([
    '{"error":"busy"}',
    'here',
    'here',
    ...[/no result/, /must be integer/, /not a JSON object/, /no result/, /no tool named/].map((text) =>
      expect.stringMatching(text),
    ),
  ]);
  expect(response.metadata.transcript.steps.filter((step) => step.failed)).toHaveLength(6);
  expect(response).toMatchObject({
    output: 'done',
    cost: 0.002,
    tokenUsage: { total: 220 },
    metadata: { request_ids: server.requests.map(({ id }) => id) },
  });
  expect(server.requests.map(({ body }) => body.tool_choice)).toEqual(['required', 'auto']);
});

test('all four routes, streamed or not, and both state modes give one transcript over two user turns', async () => {
  const server = await sandbox();
  const row = readJsonl(`${ROOT}/datasets/booking-agent.jsonl`).find(({ case_id }) => case_id === 'book-two-turns');
  const config = { instructions: 'Book flights.', tools: `${ROOT}/configs/booking-agent.tools.json` };
  const transcripts = [];
  for (const [Provider, more] of [
    [Chat, { stream: true }],
    ...[false, true].flatMap((stream) => [
      [Messages, { model: 'claude-sonnet-4-6', reasoning_effort: 'low', stream }],
      [Gemini, { model: 'gemini-3.8-flash', stream }],
    ]),
    [Responses, {}],
    [Responses, { state: 'previous_response_id' }],
  ]) {
    transcripts.push(
      (await connect(Provider, server, { ...config, ...more }).callApi(row.item.input, withRow(row))).metadata
        .transcript,
    );
  }
  expect(transcripts[0].steps.map((step) => step.role ?? step.name)).toEqual([
    'system',
    'user',
    'search_flights',
    'assistant',
    'user',
    'search_flights',
    'book_flight',
    'assistant',
  ]);
  expect(transcripts).toEqual(Array(7).fill(transcripts[0]));
  expect(server.requests.at(-1).body).toMatchObject({
    instructions: 'Book flights.',
    store: true,
    previous_response_id: expect.any(String),
    input: [{ type: 'function_call_output' }],
  });
});

test('real handlers run, spans feed the built-in checks, and the step limit is a graded failure', async () => {
  useRealProcesses();
  const { url } = await gateway(({ body }) => {
    const turn = body.messages.filter(({ role }) => role === 'tool').length;
    if (body.messages[0].content.includes('loop')) return calling(['idle', '{}']);
    return [calling(['find', '{"id":21}']), calling(['idle', '{}'])][turn] ?? body.messages[2].content;
  });
  const sequence = [
    { type: 'trajectory:tool-sequence', value: { steps: ['find', 'idle'], mode: 'exact' } },
    { type: 'trajectory:tool-args-match', value: { name: 'find', args: { id: 21 } } },
  ];
  const user = project(
    {
      'tools.ts':
        'export const find = ({ id }: { id: number }) => id * 2;\nexport function idle() { throw new Error("asleep"); }',
      'rows.jsonl': jsonl([{ q: 'once', assert: [...sequence, assertion('text', { equals: 42 })] }, { q: 'loop' }]),
      'suite.yaml': suite({
        providers: [provider('Chat', 'agent', { model: 'm', tools, toolHandlers: 'file://tools.ts', maxSteps: 3 })],
        defaultTest: { assert: [assertion('trajectory', {})] },
        tracing: { enabled: true },
      }),
    },
    { url },
  );
  const { rows } = await user.evaluate();
  expect(rows.map((row) => [row.failureReason, row.namedScores.stopping, row.response.metadata.stop])).toEqual([
    [0, 1, 'completed'],
    [1, 0, 'max_steps'],
  ]);
  expect(JSON.parse(user.read('run.json')).traces).toHaveLength(2);
});

test.each([
  ['length', '', { stop: 'completed', transcript: { steps: [{}, { invalid: 'the arguments were cut off' }, {}] } }],
  ['content_filter', '{}', { stop: 'filtered' }],
])('a call in a reply that ended with %s is not run', async (finish, args, metadata) => {
  const tool_calls = [{ id: '1', function: { name: 'refund', arguments: args } }];
  const server = await gateway((_, index) => (index > 0 ? 'ok' : { body: chatBody({ tool_calls }, {}, finish) }));
  const test = { metadata: { tool_results: { refund: [{ result: 'paid' }] } } };
  const response = await connect(Chat, server).callApi('hi', { vars: {}, test });
  expect(response.metadata).toMatchObject(metadata);
  expect(JSON.stringify(response)).not.toContain('paid');
});

test("a plain test's misshapen tool script is an error before any call", async () => {
  const server = await gateway(() => 'ok');
  const test = { metadata: { tool_results: { refund: { result: 'paid' } } } };
  const { error } = await connect(Chat, server).callApi('hi', { vars: {}, test });
  expect([error, server.requests.length]).toEqual([expect.stringMatching(/"tool_results".*refund/), 0]);
});
