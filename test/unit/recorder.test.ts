import { randomUUID } from 'node:crypto';
import { once } from 'node:events';
import { createServer } from 'node:http';
import { buffer } from 'node:stream/consumers';
import * as fc from 'fast-check';
import OpenAI from 'openai';
import { expect, onTestFinished, test } from 'vitest';
import { behindRecorder } from '../../lib/app/recorder/environment.ts';
import { Recorder } from '../../lib/app/recorder/recorder.ts';
import { Tape } from '../../lib/app/recorder/tape.ts';
import { Timeline } from '../../lib/app/recorder/timeline.ts';
import { usageFilter } from '../../lib/app/recorder/usage-event.ts';
import { GatewayClient } from '../../lib/gateway/client.ts';
import { keyFilter } from '../../lib/gateway/secrecy.ts';
import { readUsage } from '../../lib/wire/usage.ts';
import { chatBody, gateway, sandbox } from '../support/gateway.ts';
import { geminiBody, messagesBody } from '../support/native.ts';
import { chatEvents, sse, streamOf, USAGE } from '../support/streams.ts';

const HELLO = { model: 'gpt-5.5', messages: [{ role: 'user' as const, content: 'say hello' }] };
const WITH_USAGE = { stream: true, stream_options: { include_usage: true } };

async function recording({ url }, { model = undefined, ...options } = {}) {
  const realKey = `aa-${randomUUID()}`;
  const recorder = new Recorder(
    new GatewayClient({ apiBaseUrl: url, ...options }, { AVALAI_API_KEY: realKey }),
    model && { model },
  );
  onTestFinished(() => recorder.close());
  const tape = new Tape();
  const pass = await recorder.issue(() => tape);
  const post = (path, body, key = pass.key) =>
    fetch(pass.origin + path, {
      method: 'POST',
      headers: { authorization: `Bearer ${key}` },
      body: typeof body === 'string' ? body : JSON.stringify(body),
    });
  return { realKey, tape, pass, post, sdk: new OpenAI({ baseURL: `${pass.origin}/v1`, apiKey: pass.key }) };
}

/** A gateway that writes its own bytes. */
async function rawGateway(handle) {
  const server = createServer(handle);
  await once(server.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => server.close().closeAllConnections());
  return { url: `http://127.0.0.1:${server.address().port}/v1` };
}

test('the bytes go both ways unchanged, and only the key is swapped', async () => {
  const asked = '{ "model":"m",\n "seed": 12345678901234567890, "messages": [{"role":"user","content":"\\u0633لام"}] }';
  const answered = JSON.stringify(chatBody('درود'), null, 3);
  let seen: unknown[] = [];
  const server = await rawGateway(async (request, response) => {
    seen = [request.url, request.headers.authorization, String(await buffer(request))];
    response.writeHead(200, { 'content-type': 'application/json', 'avalai-request-id': 'r1' }).end(answered);
  });
  const { post, realKey, tape } = await recording(server);
  const reply = await post('/v1/chat/completions?a=1', asked);
  expect([await reply.text(), reply.headers.get('avalai-request-id')]).toEqual([answered, 'r1']);
  expect(seen).toEqual(['/v1/chat/completions?a=1', `Bearer ${realKey}`, asked]);
  expect(tape.calls).toMatchObject([{ exchange: { requestId: 'r1', attempts: 1 } }]);
});

test('a stream reaches the program before the gateway has ended it', async () => {
  const [first, ...rest] = chatEvents([{ content: 'one ' }, { content: 'two' }]);
  const heard = Promise.withResolvers<void>();
  const server = await rawGateway(async (_, response) => {
    response.writeHead(200, { 'content-type': 'text/event-stream' }).write(sse([first]));
    await heard.promise;
    response.end(sse(rest));
  });
  const { post, tape } = await recording(server);
  let text = '';
  for await (const piece of (await post('/v1/chat/completions', { ...HELLO, ...WITH_USAGE })).body) {
    text += Buffer.from(piece);
    if (text === sse([first])) heard.resolve();
  }
  await tape.settled();
  expect(text).toBe(sse([first, ...rest]));
  expect(tape.calls[0].exchange.body).toMatchObject({ choices: [{ message: { content: 'one two' } }] });
});

test('a cut stream is cut for the program too, is not sent again, and spoils the turn', async () => {
  const server = await sandbox({ faults: ['cut'] });
  const { sdk, tape } = await recording(server);
  await expect(sdk.chat.completions.stream(HELLO).finalChatCompletion()).rejects.toThrow();
  await tape.settled();
  expect([server.requests.length, tape.invalidatingGatewayFault(false)?.kind]).toEqual([1, 'outage']);
});

test('it serves only its own live keys, and only the model routes', async () => {
  const server = await gateway(() => 'yes');
  const { post, pass, realKey } = await recording(server);
  expect(pass.origin).toMatch(/^http:\/\/127\.0\.0\.1:\d+$/);
  const statuses = [
    await post('/v1/chat/completions', HELLO, 'a-guess'),
    await post('/v1/chat/completions', HELLO, realKey),
    await post('/user/v1/credit', {}),
    await post('/v1/%2e%2e/user/v1/credit', {}),
  ].map(({ status }) => status);
  pass.revoke();
  statuses.push((await post('/v1/chat/completions', HELLO)).status);
  expect([statuses, server.requests]).toEqual([[401, 401, 404, 404, 401], []]);
});

test('a redirect is neither followed nor passed on', async () => {
  const elsewhere = await gateway(() => 'yes');
  const server = await gateway(() => ({ status: 307, headers: { location: elsewhere.url }, body: {} }));
  const reply = await (await recording(server, { maxAttempts: 1 })).post('/v1/chat/completions', HELLO);
  expect([reply.ok, elsewhere.requests]).toEqual([false, []]);
});

test('a key that the gateway repeats does not reach the program', async () => {
  const server = await gateway(({ headers }, index) =>
    index === 0 ? headers.authorization : { status: 401, body: { error: { message: headers.authorization } } },
  );
  const { post, realKey } = await recording(server);
  for (const status of [200, 401]) {
    const reply = await post('/v1/chat/completions', HELLO);
    expect([reply.status, (await reply.text()).includes(realKey)]).toEqual([status, false]);
  }
});

test('the key is taken out wherever the pieces of a stream are cut', () => {
  const key = 'aa-aa-secret';
  const parts = fc.array(fc.constantFrom(key, 'aa-', 'a', 'سلام', ' '));
  fc.assert(
    fc.property(parts, fc.integer({ min: 1, max: 15 }), (some, size) => {
      const [bytes, filter, out] = [Buffer.from(some.join('')), keyFilter(key), []];
      for (let at = 0; at < bytes.length; at += size) out.push(filter(bytes.subarray(at, at + size)));
      expect(String(Buffer.concat([...out, filter(new Uint8Array(), true)]))).toBe(
        some.join('').replaceAll(key, '[key]'),
      );
    }),
  );
});

test("it retries for the program, and neither the SDK's retries nor the program's own add to that", async () => {
  const busy = { status: 503, headers: { 'retry-after': '0' }, body: { error: { message: 'busy' } } };
  const server = await gateway((_, index) => (index === 1 ? 'yes' : busy));
  const { sdk } = await recording(server, { maxAttempts: 2 });
  expect((await sdk.chat.completions.create(HELLO)).choices[0].message.content).toBe('yes');
  for (const _ of [1, 2, 3]) await expect(sdk.chat.completions.create(HELLO)).rejects.toMatchObject({ status: 503 });
  expect(server.requests).toHaveLength(4);
});

test("a program's parallel calls are paced", async () => {
  const server = await sandbox({ limit: { requests: 3, windowMs: 500 } });
  const { sdk } = await recording(server);
  await Promise.all(Array.from({ length: 7 }, () => sdk.chat.completions.create(HELLO)));
  expect(server.statuses).toEqual({ 200: 7 });
});

test('"model" replaces the model of a prompt, and not that of an embedding', async () => {
  const server = await gateway(() => ({ body: { ...chatBody('yes'), data: [{ embedding: 'AAAA' }] } }));
  const { post } = await recording(server, { model: 'new', maxAttempts: 1 });
  await post('/v1/chat/completions', HELLO);
  await post('/v1/embeddings', { model: 'vectors', input: 'a' });
  await post('/v1beta/models/old:generateContent?key=a-stand-in', { contents: [] });
  await post('/v1beta/interactions', { model: 'old', input: 'a' });
  expect(server.requests.map(({ path, body }) => [path, body.model])).toEqual([
    ['/v1/chat/completions', 'new'],
    ['/v1/embeddings', 'vectors'],
    ['/v1beta/models/new:generateContent', undefined],
    ['/v1beta/interactions', 'new'],
  ]);
});

test('a Chat stream is asked for its usage, and a program that did not ask does not see it', async () => {
  const events = chatEvents([{ content: 'سلام' }]);
  let seen = '';
  const server = await rawGateway(async (request, response) => {
    seen = String(await buffer(request));
    response.writeHead(200, streamOf([]).headers).end(sse(events));
  });
  const { post, tape } = await recording(server);
  const shown = await (await post('/v1/chat/completions', '{"seed":12345678901234567891,"stream":true}')).text();
  await tape.settled();
  expect(seen).toBe('{"seed":12345678901234567891,"stream":true,"stream_options":{"include_usage":true}}');
  expect(shown).toBe(sse(events.filter((event) => !event.usage)));
  expect(tape.calls[0].exchange.body.usage).toEqual(USAGE);
});

test('only the event that holds nothing but usage is taken out, wherever the pieces are cut', () => {
  const alone = { choices: [], usage: USAGE };
  const others = [...chatEvents([{ content: 'سلام\n\n' }]).slice(0, 2), { choices: [{ delta: {} }], usage: USAGE }];
  const events = fc.array(fc.constantFrom(alone, ...others, { choices: [] }, { error: 'no', usage: USAGE }, '[DONE]'));
  fc.assert(
    fc.property(events, fc.integer({ min: 1, max: 90 }), fc.constantFrom('\n', '\r\n'), (some, size, end) => {
      const written = (list) => sse(list).replaceAll('\n', end);
      const [bytes, filter, out] = [Buffer.from(written(some)), usageFilter(), []];
      for (let at = 0; at < bytes.length; at += size) out.push(filter(bytes.subarray(at, at + size), false));
      expect(String(Buffer.concat(out))).toBe(written(some.filter((event) => event !== alone)));
    }),
  );
});

test.each([
  ['/messages', '/v1/messages'],
  ['/v1/v1/messages?beta=true', '/v1/messages?beta=true'],
  ['/chat/completions', '/v1/chat/completions'],
  ['/v1/models/m:generateContent', '/v1beta/models/m:generateContent'],
  ['/models/m:generateContent', '/v1beta/models/m:generateContent'],
  ['/v1beta/v1beta/models/m:generateContent', '/v1beta/models/m:generateContent'],
])('a call to %s, with its key in "api-key", is recorded and goes to %s', async (asked, path) => {
  const server = await gateway(() => ({ body: { ...chatBody('yes'), ...messagesBody('yes'), ...geminiBody('yes') } }));
  const { pass, tape, realKey } = await recording(server);
  await fetch(pass.origin + asked, { method: 'POST', headers: { 'api-key': pass.key }, body: JSON.stringify(HELLO) });
  expect(server.requests).toMatchObject([{ path }]);
  expect(JSON.stringify(server.requests[0].headers).match(/(aa|stand-in)-[\w-]{36}/g)).toEqual([realKey]);
  expect(tape.calls).toMatchObject([{ route: {}, exchange: {} }]);
});

const CONNECTION = { baseUrl: 'https://gateway.invalid/v1', apiKey: 'aa-the-real-key', keyName: 'AVALAI_API_KEY' };
const behind = (env) => behindRecorder(env, CONNECTION, { origin: 'http://127.0.0.1:1', key: 'stand-in' });

test.each([
  ['https://gateway.invalid', 'http://127.0.0.1:1'],
  ['https://gateway.invalid/v1/', 'http://127.0.0.1:1/v1/'],
  ['https://gateway.invalid/v1beta', 'http://127.0.0.1:1/v1beta'],
  ['https://gateway.invalid/v1/chat/completions', 'http://127.0.0.1:1/v1/chat/completions'],
  ['{"url":"https://gateway.invalid","key":"aa-the-real-key"}', '{"url":"http://127.0.0.1:1","key":"stand-in"}'],
  ['https://gateway.invalid:8443/v1', 'https://gateway.invalid:8443/v1'],
  ['https://gateway.invalid.invalid/v1', 'https://gateway.invalid.invalid/v1'],
  ['https://gateway.invalid/health', 'https://gateway.invalid/health'],
])('a variable that holds %s gets %s', (given, expected) => {
  expect(behind({ MINE: given }).MINE).toBe(expected);
});

test.each([
  [{}, '127.0.0.1', '127.0.0.1'],
  [{ NO_PROXY: '', no_proxy: 'a' }, 'a,127.0.0.1', 'a,127.0.0.1'],
  [{ NO_PROXY: 'a', no_proxy: 'b' }, 'a,127.0.0.1', 'b,127.0.0.1'],
  [{ NO_PROXY: '*' }, '*', '*'],
])('the hosts in %j stay unproxied', (given, NO_PROXY, no_proxy) => {
  expect(behind(given)).toMatchObject({ NO_PROXY, no_proxy });
});

test.each([
  ['its own count', ':embedContent', { content: { parts: [{ text: 'سلام' }] } }, { promptTokenCount: 2 }, 2],
  ['its characters', ':batchEmbedContents', { requests: [{ content: { parts: [{ text: 'سلام' }] } }] }, undefined, 4],
  [
    'nothing, for a file',
    ':embedContent',
    { content: { parts: [{ text: 'a' }, { inlineData: {} }] } },
    undefined,
    undefined,
  ],
])('a Gemini embedding is priced by %s, and keeps its model', async (_, action, request, usageMetadata, tokens) => {
  const vector = { values: [1] };
  const reply = request.requests ? { embeddings: [vector] } : { embedding: vector };
  const server = await gateway(() => ({ body: { ...reply, usageMetadata } }));
  const { post, tape } = await recording(server, { model: 'new' });
  await post(`/v1/models/vectors${action}`, request);
  expect(server.requests).toMatchObject([{ path: `/v1beta/models/vectors${action}` }]);
  expect(readUsage(tape.calls[0].exchange.body, { input: 1e6 })).toMatchObject({ input: tokens, usd: tokens });
});

async function argumentFaults(path, requests, reply) {
  const { post, tape } = await recording(await gateway(() => ({ body: reply })));
  for (const request of requests) await post(path, request);
  const timeline = new Timeline([]);
  timeline.addCalls(tape.calls);
  return timeline.steps.map(({ invalid }) => invalid);
}

const IN_GOOGLES_DIALECT = {
  type: 'OBJECT',
  required: ['order_id'],
  properties: {
    order_id: { type: 'INTEGER', format: 'int64', description: null },
    size: { type: 'STRING', enum: ['S', 'M'], nullable: true },
    floor: { type: 'INTEGER', format: 'enum', enum: ['1', '2'] },
    tags: {
      type: 'ARRAY',
      items: { any_of: [{ type: 'STRING' }, { type: 'BOOLEAN' }], nullable: true },
      max_items: '2',
    },
    type: { ref: '#/defs/Kind' },
  },
  defs: { Kind: { type: 'STRING' } },
};

test.each([
  [{ order_id: 7, size: null, floor: 2, tags: ['a', null], type: 'gift' }, undefined],
  [{}, '"order_id" is missing'],
  [{ order_id: 'seven' }, '"order_id" must be integer'],
  [{ order_id: null }, '"order_id" must be integer'],
  [{ order_id: 7, size: 'XL' }, '"size" must be one of S, M'],
  [{ order_id: 7, floor: 3 }, '"floor" must be one of 1, 2'],
  [{ order_id: 7, tags: [1] }, '"tags.0" must be string'],
  [{ order_id: 7, tags: ['a', 'b', 'c'] }, 'more than 2 items'],
  [{ order_id: 7, type: 1 }, '"type" must be string'],
])("Gemini's arguments %j are held to a schema in Google's own dialect", async (args, fault) => {
  const request = { tools: { function_declarations: [{ name: 'find', parameters: IN_GOOGLES_DIALECT }] } };
  const reply = geminiBody([{ functionCall: { name: 'find', args } }]);
  expect(await argumentFaults('/v1beta/models/m:generateContent', [request], reply)).toEqual([
    fault && expect.stringContaining(fault),
  ]);
});

test('a tool keeps its schema in a thread, and takes a new one when a request declares it again', async () => {
  const declaring = (type) => ({ tools: [{ name: 'find', input_schema: { properties: { order: { type } } } }] });
  const requests = [declaring('integer'), { thread: { type: 'continue' } }, declaring('string')];
  const reply = messagesBody([{ type: 'tool_use', id: 'a', name: 'find', input: { order: 'seven' } }], 'tool_use');
  const fault = expect.stringContaining('must be integer');
  expect(await argumentFaults('/v1/messages', requests, reply)).toEqual([fault, fault, undefined]);
});
