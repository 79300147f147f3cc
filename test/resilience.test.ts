import { describe, expect, test } from 'vitest';
import { Chat, Responses } from '../index.ts';
import { timeoutFor } from '../lib/gateway/client.ts';
import { parseWait } from '../lib/gateway/rate-headers.ts';
import { chatBody, connect, gateway, sandbox } from './support/gateway.ts';

const many = (provider, count) =>
  Promise.all(Array.from({ length: count }, (_, index) => provider.callApi(`say ${index}`)));
const errors = (responses) => responses.flatMap((response) => response.error ?? []);

describe.each([
  ['Chat', Chat],
  ['Responses', Responses],
])('%s', (_, Provider) => {
  test.each([
    ...['rate-limit', 'rate-limit-bare', 'server-error', 'overloaded', 'html-502', 'reset', 'hang', 'cut', 'empty'].map(
      (fault) => [fault, false],
    ),
    ['cut', true],
    ['stream-error', true],
  ])('%s (stream: %s) is tried again', async (fault, stream) => {
    const response = await connect(Provider, await sandbox({ faults: [fault] }), {
      stream,
      timeoutMs: fault === 'hang' ? 1500 : undefined,
    }).callApi('say a whole, long answer');
    expect(response).toMatchObject({ output: 'a whole, long answer', metadata: { attempts: 2 } });
    expect(response.metadata.wait_ms).toBeGreaterThan(300);
  });
});

test('attempts are bounded, and Promptfoo is told not to add its own', async () => {
  const server = await sandbox({ faults: Array(9).fill('overloaded') });
  const response = await connect(Chat, server, { maxAttempts: 2 }).callApi('q');
  expect(response).toMatchObject({
    error: expect.stringContaining('after 2 attempts'),
    metadata: { rateLimitRetryable: false },
  });
  expect([server.requests.length, response.metadata.failed_request_ids.length]).toEqual([2, 2]);
});

test.each([
  ['bad-key', /refused the key in AVALAI_API_KEY/],
  ['no-credit', /Top it up/],
  ['low-credit', /Top it up/],
  ['low-tier', /cannot use gpt-5.5/],
  ['model-denied', /cannot use gpt-5.5/],
  ['model-limited', /cannot use gpt-5.5/],
])('%s stops the calls that follow, with one message', async (fault, message) => {
  const server = await sandbox({ faults: Array(30).fill(fault) });
  const said = errors(await many(connect(Chat, server), 20));
  expect([said.length, new Set(said).size, server.requests.length]).toEqual([20, 1, 1]);
  expect(said[0]).toMatch(message);
  expect(said[0]).not.toContain('aa-');
});

test('a model that the tier lacks does not stop another model on the same key', async () => {
  const { url } = await sandbox({ faults: ['low-tier'] });
  const call = (model) =>
    new Chat({ config: { model, apiBaseUrl: url }, env: { AVALAI_API_KEY: 'one-key' } }).callApi('say hi');
  expect([(await call('gpt-5.5')).output, (await call('gpt-5.4')).output]).toEqual([undefined, 'hi']);
});

test.each([
  ['a fixed window', { requests: 5, windowMs: 1000 }, 0],
  ['a sliding window', { requests: 5, windowMs: 1000, sliding: true }, 0],
  ['one request a window', { requests: 1, windowMs: 200 }, 0, 4],
  ['a token limit', { requests: 999, tokens: 100, windowMs: 1000 }, 0],
  ['no headers', { requests: 5, windowMs: 1000, silent: true }, 14],
])('pacing under %s loses no reply', async (_, limit, mostRefused, count = 16) => {
  const server = await sandbox({ limit, latencyMs: 20 });
  expect(errors(await many(connect(Chat, server), count))).toEqual([]);
  expect(server.statuses[200]).toBe(count);
  expect(server.statuses[429] ?? 0).toBeLessThanOrEqual(mostRefused);
});

test('two routes on one key share a budget, and two clients that cannot share still finish', async () => {
  const server = await sandbox({ limit: { requests: 4, windowMs: 1000 } });
  const sharing = [Chat, Responses].map(
    (Provider) =>
      new Provider({ config: { model: 'gpt-5.5', apiBaseUrl: server.url }, env: { AVALAI_API_KEY: 'shared' } }),
  );
  await Promise.all(sharing.map((provider) => many(provider, 5)));
  expect(server.statuses).toEqual({ 200: 10 });
  const strangers = await Promise.all([1, 2].map(() => many(connect(Chat, server), 5)));
  expect(errors(strangers.flat())).toEqual([]);
});

test('Retry-After outranks a far reset', async () => {
  const headers = { 'retry-after': '1', 'x-ratelimit-remaining-requests': '0', 'x-ratelimit-reset-requests': '6m0s' };
  const server = await gateway((_, index) =>
    index === 0 ? { status: 429, headers, body: { error: { code: 'rate_limit_exceeded' } } } : 'hi',
  );
  expect((await connect(Chat, server).callApi('q')).output).toBe('hi');
});

test('a reply that spends the last request is kept, and the wait after it can be aborted', async () => {
  const server = await gateway(() => ({
    headers: { 'x-ratelimit-remaining-requests': '0', 'x-ratelimit-reset-requests': '1h' },
    body: chatBody('hi'),
  }));
  const provider = connect(Chat, server);
  expect((await provider.callApi('q')).output).toBe('hi');
  expect((await provider.callApi('q', undefined, { abortSignal: AbortSignal.timeout(50) })).error).toBe(
    'The run was stopped.',
  );
  expect(server.requests).toHaveLength(1);
});

test('a call in flight can be aborted', async () => {
  const provider = connect(Chat, await sandbox({ faults: ['hang'] }));
  expect((await provider.callApi('q', undefined, { abortSignal: AbortSignal.timeout(200) })).error).toBe(
    'The run was stopped.',
  );
});

test('waits are read in every form, and flex gets its 900 s', () => {
  expect(['37s', '6m0s', '250ms', '1.5', 'Thu, 01 Jan 2015 00:00:00 GMT', 'soon', null].map(parseWait)).toEqual([
    37_000,
    360_000,
    250,
    1500,
    0,
    undefined,
    undefined,
  ]);
  expect(timeoutFor({}, { service_tier: 'flex' })).toBeGreaterThan(900_000);
});

test('a gateway that is not there costs one back-off, not one for every row', async () => {
  const gone = await sandbox();
  await gone.close();
  const provider = connect(Chat, gone, { maxAttempts: 2 });
  const replies = [await provider.callApi('a'), await provider.callApi('b')];
  expect(replies.map(({ metadata }) => metadata.attempts)).toEqual([2, 1]);
  expect(replies[1].error).toContain('Check your network');
});
