import { join } from 'node:path';
import { expect, test } from 'vitest';
import { stepsFrom } from '../../lib/model/steps.ts';
import { isRedacted, questionIn } from '../../lib/traffic/incident.ts';
import { DATA, hasData, jsonl } from '../support/project.ts';
import { batch, chat, readFiles, readPaths, START, said, span } from '../support/traces.ts';

const toolsOf = ({ reply }) => stepsFrom(reply).filter(({ type }) => type === 'call');
const one = async (records, fields?) => {
  const { requests } = await readFiles({ 'a.jsonl': jsonl(records) }, fields);
  expect(requests).toHaveLength(1);
  return requests[0];
};

// biome-ignore format: a table
const RECORDED = [
  ['otel-genai/kagent-tempo-indexed.json', 2, 4648, 129, undefined, 'list all helm', 'There are two Helm', 'helm_list_releases'],
  ['otel-genai/openllmetry-otlp-messages.json', 2, 840, 74, undefined, "What's the weather", 'It is 18°C', 'get_weather'],
  ['otel-genai/pydantic-ai-flat-messages.json', 2, 1251, 78, 0.0054153, "What's the weather", 'The current weather', 'get_weather'],
  ['otel-genai/strands-sdk-events.json', 3, 5637, 651, undefined, 'Book the cheapest', "Great! I've", 'search_flights,search_hotels,book_flight,book_hotel'],
  ['openinference/langchain-rag-otlp.json', 1, 629, 19, undefined, "what was meta's", 'Meta Platforms', ''],
  ['openinference/openai-agents-flat-tools.json', 5, 1228, 194, undefined, 'What is 42', 'The result of', 'ask_math_specialist,multiply_numbers,divide_numbers,divide_numbers'],
  ['openinference/phoenix-api-spans.jsonl', 2, 172, 206, undefined, 'In one sentence', '# Comprehensive', 'prepare_context'],
  ['openinference/openai-error-span.json', 1, undefined, undefined, undefined, 'Hello!', '', ''],
  ['langfuse/openai-agents-tools.json', 2, 140, 44, 0.000632, "What's the weather", 'The weather in Tokyo', 'get_weather'],
  ['langfuse/microsoft-agent-parts.json', 2, 293, 106, 0.00028525, "What's the weather", 'Current conditions', 'get_weather'],
  ['langfuse/chatbot-nested-generations.json', 1, 1115, 101, 0.00240375, "what's your name", 'I’m the Langfuse', ''],
  ['litellm/proxy-generic-api-batch.json', 1, 10, 20, 0.00033, 'Hello', 'Hello from the mock.', ''],
  ['litellm/proxy-redacted-success.json', 1, 11, 2, 0.0000475, 'redacted', '', ''],
  ['litellm/proxy-rate-limit-failure.json', 1, 0, 0, 0, 'redacted', '', ''],
  ['litellm/spend-log-row.json', 1, 10, 20, 0.000225, '', '', ''],
];
test.skipIf(!hasData).each(RECORDED)(
  'the last request of the recorded %s',
  async (file, calls, input, output, usd, question, answer, tools) => {
    const request = (await readPaths([join(DATA, 'traces', file)])).requests.at(-1);
    expect([request.calls, request.inputTokens, request.outputTokens, request.costUsd?.toFixed(9)]).toEqual([
      calls,
      input,
      output,
      usd?.toFixed(9),
    ]);
    expect([questionIn(request).slice(0, question.length || 1), request.output.slice(0, answer.length || 1)]).toEqual([
      question,
      answer,
    ]);
    expect([String(toolsOf(request).map(({ name }) => name)), request.failed]).toEqual([
      tools,
      /error|failure/.test(file),
    ]);
  },
);

test('GenAI messages come from log records in another file, with their tools and a rating', async () => {
  const text = (stringValue) => ({ stringValue });
  const body = (fields) => ({
    kvlistValue: { values: Object.entries(fields).map(([key, value]) => ({ key, value })) },
  });
  const log = (eventName, fields, attributes = []) => ({
    traceId: 't',
    spanId: 'c',
    eventName,
    body: body(fields),
    attributes,
  });
  const call = body({ id: text('1'), function: body({ name: text('find'), arguments: text('{"n":1}') }) });
  const logRecords = [
    log('gen_ai.user.message', { content: text('کجاست؟') }),
    log('gen_ai.assistant.message', { tool_calls: { arrayValue: { values: [call] } } }),
    log('gen_ai.tool.message', { id: text('1'), content: text('تهران') }),
    log('gen_ai.choice', { finish_reason: text('length'), message: body({ content: text('در ته') }) }),
    log('gen_ai.evaluation.result', {}, [{ key: 'gen_ai.evaluation.score.label', value: text('incorrect') }]),
  ];
  const { requests } = await readFiles({
    'logs.json': { resourceLogs: [{ scopeLogs: [{ logRecords }] }] },
    'spans.json': batch(span('c', '', { 'gen_ai.operation.name': 'chat', 'gen_ai.usage.prompt_tokens': '20.0' })),
  });
  expect(requests).toMatchObject([{ calls: 1, inputTokens: 20, output: 'در ته', signals: ['truncation', 'feedback'] }]);
  expect(stepsFrom(requests[0].sent)).toMatchObject([{ text: 'کجاست؟' }, { name: 'find', result: 'تهران' }]);
});

test('indexed messages are in the order of their numbers, and status code 2 is an error', async () => {
  const turns = [10, 2, 1].flatMap((n) => [
    [`gen_ai.prompt.${n}.role`, 'user'],
    [`gen_ai.prompt.${n}.content`, `turn ${n}`],
  ]);
  const request = await one([
    batch(span('c', '', Object.fromEntries(turns), { status: { code: 2, message: 'down' } })),
  ]);
  expect([questionIn(request), request.failed, request.error]).toEqual(['turn 10', true, 'down']);
});

const [asked, answered] = [
  [{ 'message.role': 'user', 'message.content': 'مرحبا' }],
  [{ 'message.role': 'assistant', 'message.content': 'أهلا' }],
];
test.each([
  {
    context: { trace_id: 'a', span_id: 'b' },
    attributes: {
      session: { id: 's' },
      llm: {
        input_messages: [{ message: { role: 'user', content: 'مرحبا' } }],
        output_messages: answered,
        cost: { total: 0.5 },
      },
    },
  },
  {
    'context.trace_id': 'a',
    'attributes.session.id': 's',
    'attributes.llm.input_messages': asked,
    'attributes.llm.output_messages': answered,
    'attributes.llm.cost.total': 0.5,
    'attributes.llm.model_name': null,
  },
])("Phoenix's nested attributes and columns: %#", async (fields) => {
  const annotations = [{ name: 'user feedback', annotator_kind: 'HUMAN', result: { score: 0, explanation: 'بد' } }];
  const request = await one(
    [{ name: 'n', span_kind: 'LLM', start_time: START, annotations, ...fields }],
    ['session_id'],
  );
  expect(request).toMatchObject({
    output: 'أهلا',
    costUsd: 0.5,
    time: START,
    feedback: 'بد',
    labels: { session_id: 's' },
  });
  expect(questionIn(request)).toBe('مرحبا');
});

const generation = { id: 'g', type: 'GENERATION', input: '"سلام"', output: { role: 'assistant', content: 'درود' } };

test("Langfuse's Python dump, with cached tokens apart and a price that it does not know", async () => {
  const usage_details = { input: 10, input_cached_tokens: 90, output: 5, total: 105 };
  const observation = {
    ...generation,
    trace_id: 't',
    start_time: '2026-03-01 00:00:00+00:00',
    usage_details,
    calculated_total_cost: 0,
    prompt_version: 3,
  };
  const request = await one([{ id: 't', html_path: '/', observations: [observation] }], ['prompt_version']);
  expect(request).toMatchObject({ output: 'درود', inputTokens: 100, outputTokens: 5, costUsd: undefined, time: START });
  expect(request.labels).toEqual({ prompt_version: 3 });
});

test("Langfuse's batch export, whose error is mined though the agent went on", async () => {
  const row = { traceId: 't', startTime: '2026-03-01T00:00:00Z' };
  const request = await one([
    { ...generation, ...row, startTime: '2026-03-01T00:00:02Z', providedModelName: 'm' },
    { ...row, id: 'f', type: 'TOOL', name: 'find', input: {}, level: 'ERROR', statusMessage: 'timeout' },
  ]);
  expect(request).toMatchObject({ model: 'm', failed: false, error: 'timeout', signals: ['errors'] });
  expect(toolsOf(request)).toMatchObject([{ name: 'find', failed: true }]);
});

test.each([
  ['user-feedback', 0, 'API', true],
  ['correctness', 0, 'ANNOTATION', true],
  ['hallucination', 1, 'ANNOTATION', true],
  ['toxicity', 0, 'API', false],
  ['user-feedback', 1, 'API', false],
  ['helpfulness', 0, 'EVAL', false],
  ['retries', 0, 'API', false],
])('a score %s of %d from %s is a complaint: %s', async (name, value, source, complains) => {
  const request = await one(
    [{ trace: { id: 't', scores: [{ name, value, source }] }, observations: [generation] }],
    [`scores.${name}`],
  );
  expect([request.signals.includes('feedback'), request.labels]).toEqual([complains, { [`scores.${name}`]: value }]);
});

test("LiteLLM's spend log: a session is no request, and a cost of 0 is unknown", async () => {
  const message = {
    role: 'assistant',
    content: null,
    tool_calls: [{ id: '1', function: { name: 'find', arguments: '{}' } }],
  };
  const row = (request_id) => ({
    request_id,
    session_id: 's',
    spend: 0,
    startTime: '2026-03-01 00:00:00.000',
    endTime: '2026-03-01 00:00:01.500',
    messages: '{}',
    proxy_server_request: JSON.stringify({ messages: [{ role: 'user', content: 'سلام' }] }),
    response: JSON.stringify({ choices: [{ message }] }),
    metadata: JSON.stringify({ error_information: { error_message: '' } }),
  });
  const { requests } = await readFiles({ 'a.jsonl': jsonl([row('a'), row('b'), row('b')]) });
  expect(requests).toMatchObject(
    ['a', 'b'].map((id) => ({ id, calls: 1, time: START, latencyMs: 1500, costUsd: undefined, failed: false })),
  );
  expect([questionIn(requests[0]), toolsOf(requests[0])[0].name]).toEqual(['سلام', 'find']);
});

test.each([
  '{"role":"admin","content":"x"}',
  '[{"type":"invoice"}]',
  '{"choices":["a"],"output":[1]}',
  '{}',
  '[1, 2]',
  '{"a":',
])('the answer %s is what the model wrote', async (output) => {
  expect((await one([{ trace: { id: 't' }, observations: [{ ...generation, output }] }])).output).toBe(output);
});

test("an application's own log may have trace and span ids, and its calls are then one request", async () => {
  const call = (span_id) => ({
    trace_id: 't',
    span_id,
    name: 'chat',
    attributes: {},
    request: { input: 'q' },
    output: span_id,
  });
  expect(await one([call('a'), call('b')])).toMatchObject({ calls: 2, output: 'b' });
});

test('ids in hex and in base64 are the same id', async () => {
  const id = Buffer.from('0123456789abcdef');
  const spans = [id.toString('base64'), `0x${id.toString('hex').toUpperCase()}`].map((traceId, at) =>
    span(`c${at}`, '', chat('q', 'a'), { traceId, at: at * 20 }),
  );
  expect(await one([batch(...spans)])).toMatchObject({ id: id.toString('hex'), calls: 2 });
});

const observed = (more) => ({
  id: 'g',
  traceId: 't',
  type: 'GENERATION',
  startTime: '2026-03-01T00:00:00Z',
  input: 'Hi',
  ...more,
});

test.each([
  [
    "ADK's response",
    { output: JSON.stringify({ content: { parts: [{ text: 'Hello' }], role: 'model' }, finish_reason: 'STOP' }) },
  ],
  ["Pydantic AI's choice", { output: JSON.stringify({ index: 0, message: { role: 'assistant', content: 'Hello' } }) }],
  [
    "the AI SDK's attributes",
    { output: null, metadata: { attributes: { 'gen_ai.request.model': 'm', 'ai.response.text': 'Hello' } } },
  ],
  ['version 2 of the API', { output: 'Hello', bookmarked: false, isRootObservation: true }],
])('the answer in a Langfuse observation is read from %s', async (_, more) => {
  expect((await one([{ data: [observed(more)], meta: {} }])).output).toBe('Hello');
});

test.each([
  { type: 'TOOL', name: 'execute_tool find' },
  { type: 'TOOL', name: 'running tool: find' },
  { type: 'SPAN', name: 'ai.toolCall', metadata: { attributes: { 'ai.toolCall.name': 'find' } } },
])("the tool of Langfuse's span $name has its own name", async (row) => {
  const request = await one([observed({ output: 'Hello' }), observed({ id: 'f', input: {}, output: 'x', ...row })]);
  expect(toolsOf(request)).toMatchObject([{ name: 'find' }]);
});

test.each([
  [{ name: 'user_feedback', value: false, subject: { kind: 'trace', id: 't' } }, ['feedback'], []],
  [
    { name: 'x', dataType: 'CATEGORICAL', value: 'bad', subject: { kind: 'observation', id: 'g', traceId: 't' } },
    ['feedback'],
    [],
  ],
  [{ name: 'harmlessness', value: true, subject: { kind: 'trace', id: 't' } }, [], ['harmlessness']],
  [{ name: 'not_helpful', value: false, subject: { kind: 'trace', id: 't' } }, [], ['not_helpful']],
  [{ name: 'downloaded', value: 1, subject: { kind: 'trace', id: 't' } }, [], ['downloaded']],
])('version 3 of the scores API, and no direction from a fragment: %j', async (score, signals, unreadScores) => {
  expect(await one([observed({ output: 'Hello' }), { source: 'API', ...score }])).toMatchObject({
    signals,
    unreadScores,
  });
});

test.each([
  '<truncated due to size exceeding limit>',
  '@@@langfuseMedia:type=image/png|id=1|source=bytes@@@',
  '[{"role":"user","content":"cut in the mi',
])('the placeholder %s is no text of a user', async (input) =>
  expect(isRedacted((await one([observed({ input, output: 'Hello' })])).sent)).toBe(true),
);

test("Jaeger's export", async () => {
  const tags = (attributes) => Object.entries(attributes).map(([key, value]) => ({ key, type: 'string', value }));
  const common = { traceID: 'ab', startTime: START * 1000, duration: 25_000, processID: 'p1' };
  const spans = [
    {
      ...common,
      spanID: '2',
      operationName: 'chat',
      references: [{ refType: 'CHILD_OF', spanID: '1' }],
      tags: tags(chat('Hi', 'Hello')),
    },
    {
      ...common,
      spanID: '1',
      operationName: 'POST',
      tags: tags({ error: true, 'otel.status_description': 'timeout' }),
    },
  ];
  const request = await one(
    [{ data: [{ traceID: 'ab', spans, processes: { p1: { serviceName: 'shop' } } }] }],
    ['service.name'],
  );
  expect(request).toMatchObject({
    output: 'Hello',
    time: START,
    latencyMs: 25,
    error: 'timeout',
    failed: true,
    labels: { 'service.name': 'shop' },
  });
});

test("LiteLLM's turns under one trace_id are requests of their own, and search and OCR are none", async () => {
  const call = (id, turns, more = {}) => ({
    ...{ id, trace_id: 't', call_type: 'acompletion', startTime: START / 1000 + id, response: 'ok' },
    messages: turns.map((content) => ({ role: 'user', content })),
    ...more,
  });
  const failure = { status: 'failure', response: undefined };
  const records = [call(1, ['a'], failure), call(2, ['a']), call(3, ['a', 'b'], failure), call(4, ['a', 'b', 'c'])];
  const others = ['asearch', 'aocr'].map((call_type, at) => call(5 + at, [call_type], { call_type }));
  const { requests } = await readFiles({ 'a.jsonl': jsonl([...records, ...others]) });
  expect(requests.map(({ calls, failed }) => [calls, failed])).toEqual([
    [2, false],
    [1, true],
    [1, false],
  ]);
});

test.each([
  chat('Hi', 'x', { 'gen_ai.output.messages': JSON.stringify([said('assistant', 'One'), said('assistant', 'Two')]) }),
  {
    'openinference.span.kind': 'LLM',
    'input.value': 'Hi',
    'llm.output_messages.0.message.content': 'One',
    'llm.output_messages.1.message.content': 'Two',
  },
])('of two choices the first is the answer %#', async (attributes) => {
  expect((await one([batch(span('a', undefined, attributes))])).output).toBe('One');
});
