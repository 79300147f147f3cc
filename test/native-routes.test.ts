import { transformJSONSchema } from '@anthropic-ai/sdk/lib/transform-json-schema';
import { describe, expect, test } from 'vitest';
import { Gemini, Messages } from '../index.ts';
import { connect, gateway } from './support/gateway.ts';
import { geminiBody, messagesBody } from './support/native.ts';
import { streamOf } from './support/streams.ts';

const PROVIDERS = { Messages, Gemini };
const HELLO = { Messages: { body: messagesBody('سلام') }, Gemini: { body: geminiBody('سلام') } };
const SCHEMA = { type: 'object', properties: { total: { type: 'number' } } };
const image = (url) => JSON.stringify([{ role: 'user', content: [{ type: 'image_url', image_url: { url } }] }]);

async function ask(name, config, replies = [HELLO[name]], prompt = 'q') {
  const server = await gateway((_, index) => replies[index] ?? replies.at(-1));
  const response = await (async () => connect(PROVIDERS[name], server, config).callApi(prompt))().catch(
    ({ message }) => ({ error: message }),
  );
  return { ...response, requests: server.requests };
}

describe("Chat's config", () => {
  const config = {
    instructions: 'Be brief.',
    max_output_tokens: 300,
    reasoning_effort: 'low',
    response_format: { type: 'json_schema', json_schema: { name: 'receipt', schema: SCHEMA } },
    tools: [{ type: 'function', function: { name: 'find', description: 'Finds.', parameters: SCHEMA } }],
    tool_choice: { type: 'function', function: { name: 'find' } },
  };
  const prompt = image('data:image/png;base64,AAAA');

  test('goes to Messages under its own names', async () => {
    const [{ path, headers, body }] = (await ask('Messages', { ...config, model: 'claude' }, undefined, prompt))
      .requests;
    expect([path, headers['anthropic-version'], headers['x-api-key']]).toEqual([
      '/v1/messages',
      '2023-06-01',
      expect.stringMatching(/^aa-/),
    ]);
    expect(body).toEqual({
      model: 'claude',
      system: 'Be brief.',
      max_tokens: 300,
      thinking: { type: 'adaptive' },
      output_config: {
        effort: 'low',
        format: { type: 'json_schema', schema: { ...SCHEMA, additionalProperties: false } },
      },
      tools: [{ name: 'find', description: 'Finds.', input_schema: SCHEMA }],
      tool_choice: { type: 'tool', name: 'find' },
      messages: [
        {
          role: 'user',
          content: [{ type: 'image', source: { type: 'base64', media_type: 'image/png', data: 'AAAA' } }],
        },
      ],
    });
  });

  test('goes to Gemini under its own names, and passthrough loses none of it', async () => {
    const more = { model: 'gemini-3-flash', passthrough: { generationConfig: { topK: 3 } } };
    const [{ path, body }] = (await ask('Gemini', { ...config, ...more }, undefined, prompt)).requests;
    expect(path).toBe('/v1beta/models/gemini-3-flash:generateContent');
    expect(body).toEqual({
      systemInstruction: { parts: [{ text: 'Be brief.' }] },
      generationConfig: {
        maxOutputTokens: 300,
        responseMimeType: 'application/json',
        responseJsonSchema: SCHEMA,
        thinkingConfig: { thinkingLevel: 'LOW', includeThoughts: true },
        topK: 3,
      },
      tools: [{ functionDeclarations: [{ name: 'find', description: 'Finds.', parametersJsonSchema: SCHEMA }] }],
      toolConfig: { functionCallingConfig: { mode: 'ANY', allowedFunctionNames: ['find'] } },
      contents: [{ role: 'user', parts: [{ inlineData: { mimeType: 'image/png', data: 'AAAA' } }] }],
    });
  });
});

test.each([
  ['Messages', { service_tier: 'flex' }, 'q', /service_tier: flex.*use Chat or Responses/],
  ['Gemini', { service_tier: 'flex' }, 'q', /service_tier: flex/],
  [
    'Messages',
    { response_format: { type: 'json_schema', schema: { additionalProperties: { type: 'string' } } } },
    'q',
    /free keys/,
  ],
  ['Messages', { response_format: { type: 'json_object' } }, 'q', /json_object.*Give a json_schema/],
  ['Messages', { tools: [{ type: 'web_search' }] }, 'q', /tool of type "web_search"/],
  ['Gemini', { tools: [{ type: 'web_search' }] }, 'q', /tool of type "web_search"/],
  ['Gemini', { model: 'gemini-3-flash', reasoning_effort: 'none' }, 'q', /Give one of minimal, low/],
  ['Gemini', {}, image('https://example.com/a.png'), /image by its address/],
])('%s refuses %j and sends nothing', async (name, config, prompt, message) => {
  expect(await ask(name, config, undefined, prompt)).toMatchObject({
    error: expect.stringMatching(message),
    requests: [],
  });
});

test.each([
  ['Messages', messagesBody([], 'refusal'), 'refusal'],
  ['Messages', messagesBody('The', 'model_context_window_exceeded'), 'truncated'],
  ['Gemini', { promptFeedback: { blockReason: 'PROHIBITED_CONTENT' } }, 'blocked'],
  ['Gemini', geminiBody('It was the', 'RECITATION'), 'filtered'],
  ['Gemini', geminiBody([], 'MALFORMED_FUNCTION_CALL'), 'broken_off'],
  ['Gemini', { candidates: [], usageMetadata: { promptTokenCount: 5 } }, 'broken_off'],
])('on %s, %j is a result with the stop %s', async (name, body, stop) => {
  const { error, metadata, requests } = await ask(name, {}, [{ body }]);
  expect([error, metadata.stop, requests.length]).toEqual([undefined, stop, 1]);
});

const overloaded = { type: 'error', error: { type: 'overloaded_error', message: 'Overloaded' } };
const started = [
  { type: 'message_start', message: { role: 'assistant', content: [], usage: { input_tokens: 3 } } },
  { type: 'content_block_start', index: 0, content_block: { type: 'text', text: '' } },
  { type: 'content_block_delta', index: 0, delta: { type: 'text_delta', text: 'سلام' } },
];
const ended = streamOf([...started, { type: 'message_delta', delta: { stop_reason: 'end_turn' } }]);
const googleError = (code, status, more = {}) => ({
  status: code,
  body: { error: { code, status, message: 'No.', ...more } },
});
const piece = (text) => ({ candidates: [{ content: { parts: [{ text }] } }] });

test.each([
  ['Messages', 'overload', false, [{ status: 529, body: overloaded }, HELLO.Messages]],
  ['Messages', 'overload inside a stream', true, [streamOf([...started, overloaded]), ended]],
  ['Messages', 'a cut stream', true, [streamOf(started), ended]],
  ['Gemini', 'overload', false, [googleError(503, 'UNAVAILABLE'), HELLO.Gemini]],
  [
    'Gemini',
    'a rate limit',
    false,
    [googleError(429, 'RESOURCE_EXHAUSTED', { details: [{ retryDelay: '0.1s' }] }), HELLO.Gemini],
  ],
  ['Gemini', 'a cut stream', true, [streamOf([piece('سل')]), streamOf([piece('سل'), geminiBody('ام')])]],
  [
    'Gemini',
    'a cut stream in one JSON list',
    true,
    [{ body: [piece('سل')] }, { body: [piece('سل'), geminiBody('ام')] }],
  ],
])('%s tries again after %s', async (name, _, stream, replies) => {
  const { output, metadata, requests } = await ask(name, { stream }, replies);
  expect([output, metadata.failed_request_ids, metadata.request_ids]).toEqual([
    'سلام',
    [requests[0].id],
    [requests[1].id],
  ]);
});

test.each([
  ['a bad request', googleError(400, 'INVALID_ARGUMENT'), /HTTP 400/],
  [
    'no credit, with its code lost',
    googleError(429, 'RESOURCE_EXHAUSTED', { message: 'Insufficient credit.' }),
    /too little credit/,
  ],
])('%s is not sent again', async (_, reply, message) => {
  const { error, requests } = await ask('Gemini', {}, [reply]);
  expect([error, requests.length]).toEqual([expect.stringMatching(message), 1]);
});

test.each(['Messages', 'Gemini'])("%s takes the gateway's cost, else the suite's prices, else none", async (name) => {
  const prices = { input: 10, output: 100 };
  const priced = { body: { ...HELLO[name].body, estimated_cost: { unit: '0.5', irt: 7 } } };
  const runs = [await ask(name, { prices }, [priced]), await ask(name, { prices }), await ask(name, {})];
  expect(runs.map(({ cost, metadata }) => [metadata.cost_source, cost])).toEqual([
    ['gateway', 0.5],
    ['prices', expect.closeTo(0.002, 10)],
    ['unknown', undefined],
  ]);
});

test("Messages sends the schema that Anthropic's SDK would, and the least effort that it has", async () => {
  const schema = {
    $schema: 'https://json-schema.org/draft/2020-12/schema',
    type: 'object',
    required: ['minimum'],
    $defs: { code: { type: 'string', pattern: '^\\d+$', maxLength: 10, format: 'iban' } },
    properties: {
      minimum: { type: 'integer', description: 'Stars.', minimum: 1, maximum: 5 },
      days: { type: 'array', minItems: 1, maxItems: 3, items: { type: 'string', format: 'date' } },
      codes: { type: 'array', minItems: 2, items: { $ref: '#/$defs/code' } },
      price: {
        oneOf: [
          { type: 'number', exclusiveMinimum: 0 },
          { type: 'object', properties: { free: { const: true } } },
        ],
      },
    },
  };
  const { requests } = await ask('Messages', {
    reasoning_effort: 'minimal',
    response_format: { type: 'json_schema', json_schema: { name: 'review', schema } },
    tools: [
      { name: 'strict', strict: true, parameters: schema },
      { name: 'loose', parameters: schema },
    ],
  });
  const [{ output_config, tools }, expected] = [requests[0].body, transformJSONSchema(schema)];
  expect(output_config).toEqual({ effort: 'low', format: { type: 'json_schema', schema: expected } });
  expect(tools.map(({ input_schema }) => input_schema)).toEqual([expected, schema]);
});
