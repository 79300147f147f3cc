import { randomUUID } from 'node:crypto';
import { once } from 'node:events';
import { createServer } from 'node:http';
import { buffer } from 'node:stream/consumers';
import * as fc from 'fast-check';
import OpenAI from 'openai';
import { expect, onTestFinished, test } from 'vitest';
import { GatewayClient } from '../../lib/gateway/client.ts';
import { Recorder } from '../../lib/gateway/recorder/recorder.ts';
import { keyFilter } from '../../lib/gateway/recorder/secrecy.ts';
import { Tape } from '../../lib/gateway/recorder/tape.ts';
import { chatBody, gateway, sandbox } from '../support/gateway.ts';
import { chatEvents, sse } from '../support/streams.ts';

const HELLO = { model: 'gpt-5.5', messages: [{ role: 'user' as const, content: 'say hello' }] };

async function recording({ url }, { model = undefined, ...options } = {}) {
  const realKey = `aa-${randomUUID()}`;
  const recorder = new Recorder(new GatewayClient({ apiBaseUrl: url, ...options }, { AVALAI_API_KEY: realKey }), model);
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
  for await (const piece of (await post('/v1/chat/completions', { ...HELLO, stream: true })).body) {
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
  expect([server.requests.length, tape.spoiler(false)?.kind]).toEqual([1, 'outage']);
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
  expect(server.requests.map(({ path, body }) => [path, body.model])).toEqual([
    ['/v1/chat/completions', 'new'],
    ['/v1/embeddings', 'vectors'],
    ['/v1beta/models/new:generateContent', undefined],
  ]);
});
