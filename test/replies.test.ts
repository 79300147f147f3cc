// Replies as vendors really send them, through a real connection.
import { once } from 'node:events';
import { createServer } from 'node:http';
import { describe, expect, onTestFinished, test } from 'vitest';
import { Chat, Replay, Responses } from '../index.ts';
import { UserApi } from '../lib/gateway/user-api.ts';
import { readCallRecord } from '../lib/model/call-record.ts';
import { chatBody, connect, gateway, sandbox } from './support/gateway.ts';
import { assertion, jsonl, project, provider, readJsonl, suite } from './support/project.ts';
import { chatEvents, completed, DONE, delta, said, sse, streamOf, USAGE } from './support/streams.ts';

const THOUGHT = '<think>Yazd? No.</think>Rasht';
const tools = [{ name: 'find' }];
const followedUp = { vars: {}, test: { metadata: { follow_ups: ['say more'] } } };

/** Answers with the text on either route, streamed or not. */
function speaking(text) {
  return gateway(({ path, body }) => {
    const end = completed([said(text)]);
    if (path.endsWith('responses'))
      return body.stream
        ? streamOf([{ type: 'response.output_text.delta', delta: text }, end])
        : { body: end.response };
    return body.stream ? streamOf(chatEvents([...text].map((content) => ({ content })))) : text;
  });
}

describe.each([
  ['Chat', Chat, false],
  ['Chat, streamed', Chat, true],
  ['Responses', Responses, false],
  ['Responses, streamed', Responses, true],
])('%s', (_, Provider, stream) => {
  test('thinking is recorded, is not the answer, and goes back to the model', async () => {
    const server = await speaking(THOUGHT);
    const { output, metadata } = await connect(Provider, server, { stream }).callApi('q', followedUp);
    expect([output, metadata.reasoning_text]).toEqual(['Rasht', 'Yazd? No.\n\nYazd? No.']);
    expect(JSON.stringify(metadata.transcript)).not.toContain('Yazd');
    expect(JSON.stringify(server.requests[1].body)).toContain(THOUGHT);
    expect(readCallRecord(metadata)).toEqual(metadata);
  });

  test('keepThinking keeps it, except for a grader', async () => {
    const keeping = connect(Provider, await speaking(THOUGHT), { stream, keepThinking: true });
    const answers = [await keeping.callApi('q'), await keeping.callApi('q', { vars: {}, isGrading: true })];
    expect(answers.map(({ output }) => output)).toEqual([THOUGHT, 'Rasht']);
  });

  test('thinking alone is no first token', async () => {
    const { output, metadata } = await connect(Provider, await speaking('<think>Yazd'), { stream }).callApi('q');
    expect([output, metadata.first_token_ms]).toEqual(['', undefined]);
  });

  const proxied = (code, inner) => ({ code, message: `litellm.APIError: ${JSON.stringify({ error: inner })}` });
  test.each([
    [400, { code: 400, message: 'No.' }, 'request'],
    [400, { code: 'invalid_image', message: 'No.' }, 'request'],
    [400, { type: 'invalid_request_error', code: null, message: 'No.' }, 'request'],
    [400, proxied('400', { code: 'odd', message: 'No.' }), 'request'],
    [404, { type: 'invalid_request_error', param: 'input', message: 'No such item.' }, 'request'],
    [400, { code: 'image_content_policy_violation', message: 'No.' }, 'blocked'],
    [400, { type: 'invalid_request_error', code: 'cyber_policy', message: 'No.' }, 'blocked'],
    [401, { type: 'authentication_error', message: 'No.' }, 'key'],
    [402, { code: 402, message: 'No.' }, 'credit'],
  ])('the error %i %j is tried once, and classed the same inside a 200', async (status, error, kind) => {
    const chatError = { choices: [{ finish_reason: 'error', error }] };
    const failed = { status: 'failed', output: [], error };
    const bodies = [{ error }, Provider === Chat ? chatError : failed];
    const events = [{ error }, Provider === Chat ? chatError : { type: 'response.failed', response: failed }];
    const inside = stream
      ? events.map((event) => streamOf([delta({ content: 'Ya' }), event, DONE]))
      : bodies.map((body) => ({ body }));
    for (const reply of [{ status, body: { error } }, ...inside]) {
      const server = await gateway(() => reply);
      const { metadata } = await connect(Provider, server, { stream }).callApi('q');
      expect([metadata.fault ?? metadata.stop, server.requests.length]).toEqual([kind, 1]);
    }
  });
});

test.each([
  [{ type: 'error', code: 'invalid_image_url', message: 'No.' }, 1],
  [{ type: 'error', code: 'server_error', message: 'No.' }, 2],
  [{ error: { code: 502, message: 'No.' } }, 2],
  [{ error: { message: 'It names no kind.' } }, 2],
])('the event %j takes %i attempts of two', async (event, attempts) => {
  const server = await gateway(() => streamOf([event]));
  const response = await connect(Responses, server, { stream: true, maxAttempts: 2 }).callApi('q');
  expect(response).toMatchObject({
    error: expect.stringContaining((event.error ?? event).message),
    metadata: { attempts },
  });
});

describe.each([
  ['Chat', Chat, [delta({ content: 'Rasht' }), { choices: [], usage: USAGE }, DONE]],
  ['Responses', Responses, [completed([said('Rasht')])]],
])('after the end of a stream on %s', (_, Provider, events) => {
  test.each([
    ['a cost is read', (reply) => reply.write(sse([{ estimated_cost: { unit: '0.5' } }])), 0.5],
    ['silence is not waited out', () => {}, undefined],
    ['a reset loses nothing', (reply) => reply.socket.destroy(), undefined],
    ['junk loses nothing', (reply) => reply.end('data: {"cut\n\n'), undefined],
    ['an error loses nothing', (reply) => reply.end(sse([{ error: { code: 500 } }])), undefined],
  ])('%s', async (_, next, cost) => {
    const server = createServer((request, reply) => {
      request.resume();
      reply
        .writeHead(200, { 'content-type': 'text/event-stream' })
        .write(sse(events), () => setTimeout(next, 50, reply));
    });
    await once(server.listen(0, '127.0.0.1'), 'listening');
    onTestFinished(() => server.close().closeAllConnections());
    const url = `http://127.0.0.1:${server.address().port}/v1`;
    const response = await connect(Provider, { url }, { stream: true }).callApi('q');
    expect([response.output, response.cost, response.metadata.attempts]).toEqual(['Rasht', cost, 1]);
  });
});

describe('what goes back', () => {
  const call = (args) => ({ id: 'c', type: 'function', function: { name: 'find', arguments: args } });

  test('on Chat has no empty list of calls and no empty arguments, and names each result', async () => {
    const replies = [{ content: null, tool_calls: [call('')] }, { content: 'Rasht', tool_calls: [] }, 'more'];
    const server = await gateway((_, index) => ({ body: chatBody(replies[index]) }));
    await connect(Chat, server, { tools }).callApi('q', followedUp);
    expect(server.requests[2].body.messages.slice(1, 4)).toEqual([
      { role: 'assistant', content: null, tool_calls: [call('{}')] },
      { role: 'tool', tool_call_id: 'c', name: 'find', content: expect.any(String) },
      { role: 'assistant', content: 'Rasht' },
    ]);
  });

  test('on Responses has no empty arguments', async () => {
    const item = { type: 'function_call', call_id: 'c', name: 'find', arguments: '' };
    const server = await gateway((_, index) => ({ body: completed([index === 0 ? item : said('Rasht')]).response }));
    await connect(Responses, server, { tools }).callApi('q');
    expect(server.requests[1].body.input[1]).toEqual({ ...item, arguments: '{}' });
  });

  test("is repaired in a prompt's earlier turns too, which the sandbox would refuse as they are", async () => {
    const server = await sandbox();
    const turns = [
      { role: 'assistant', content: 'Hello', tool_calls: [] },
      { role: 'assistant', content: null, tool_calls: [call('')] },
      { role: 'tool', tool_call_id: 'c', content: 'found' },
      { role: 'user', content: 'say hi' },
    ];
    for (const Provider of [Chat, Responses])
      expect((await connect(Provider, server).callApi(JSON.stringify(turns))).output).toBe('hi');
    expect(server.requests[0].body.messages[2].name).toBe('find');
    for (const turn of turns.slice(0, 2))
      expect((await connect(Chat, server, { passthrough: { messages: [turn] } }).callApi('q')).error).toContain('400');
  });

  test('a follow-up on Responses asks for the reasoning that it will send back', async () => {
    const server = await sandbox();
    const ask = (config, context?) => connect(Responses, server, config).callApi('say hi', context);
    expect((await ask({ passthrough: { include: ['mine'] } }, followedUp)).output).toBe('more');
    await ask({ model: 'claude-haiku-4-5' }, followedUp);
    await ask({});
    const both = ['mine', 'reasoning.encrypted_content'];
    expect(server.requests.map(({ body }) => body.include)).toEqual([both, both, undefined, undefined, undefined]);
    const input = [{ type: 'reasoning', id: 'rs_1' }, said('hi')];
    expect((await ask({ passthrough: { input } })).error).toContain('was not stored');
  });
});

test.each([
  ['Chat', { model: 'gpt-5.5', temperature: 0 }, 'Remove "temperature"'],
  ['Responses', { model: 'gpt-5.4', temperature: 0, reasoning_effort: 'low' }, 'Remove "temperature"'],
  ['Chat', { model: 'gpt-5.4-mini', tools, reasoning_effort: 'low' }, 'Use the Responses provider'],
  ['Chat', { model: 'gpt-5.6-luna', tools }, 'Use the Responses provider'],
  ['Chat', { model: 'claude-sonnet-5-5', tools, tool_choice: 'required' }, 'Change or remove "tool_choice"'],
  ['Chat', { model: 'claude-haiku-4-5', service_tier: 'flex' }, 'Change or remove "service_tier"'],
  ['Chat', { model: 'gpt-5.4', temperature: 0 }, undefined],
  ['Chat', { model: 'gpt-5.5', temperature: 0, tools, reasoning_effort: 'none' }, undefined],
  ['Responses', { model: 'gpt-5.4-mini', tools, reasoning_effort: 'low' }, undefined],
])('the sandbox answers %s with %j with the fix %s', async (name, config, fix) => {
  const { error } = await connect({ Chat, Responses }[name], await sandbox(), config).callApi('q');
  expect(error).toEqual(fix && expect.stringContaining(fix));
});

test.each([400, 401, 403, 404, 200])(
  "the User API's error with status %i keeps its message, but no key",
  async (status) => {
    const apiKey = 'zzTOPsecret9876';
    const message = `Frozen until Monday: ${apiKey}${status === 401 ? ', or zzTO***9876' : ''}`;
    const { url } = await gateway(() => ({ status, body: { error: 'bad_request', message } }));
    const api = new UserApi({ baseUrl: url, apiKey, keyName: 'KEY' });
    for (const error of [await api.credit().catch(String), await api.prices().catch(String)]) {
      expect(error).toContain('Frozen until Monday');
      expect(error).not.toMatch(/zzTO|9876/);
    }
  },
);

test('Replay leaves recorded thinking out, unless it is to keep it', async () => {
  const context = { vars: {}, test: { metadata: { sample: { messages: [{ role: 'assistant', content: THOUGHT }] } } } };
  const replay = (config) => new Replay({ config }).callApi('', context);
  const saying = (text) => ({
    output: text,
    metadata: { reasoning_text: 'Yazd? No.', transcript: { steps: [{ text }] } },
  });
  expect([await replay({}), await replay({ keepThinking: true })]).toMatchObject([saying('Rasht'), saying(THOUGHT)]);
});

test('under Promptfoo, no check passes on thinking or on tokens that nobody counted', async () => {
  const verdict = (pass) => JSON.stringify({ reason: 'r', pass, score: Number(pass) });
  const usages = { none: undefined, half: { prompt_tokens: 20 }, hidden: { ...USAGE, total_tokens: 925 }, few: USAGE };
  const server = await gateway(({ body, prompt }) =>
    body.model === 'judge'
      ? `<think>${verdict(true)}?</think>${verdict(false)}`
      : { body: chatBody(THOUGHT, { usage: usages[prompt.trim()] }) },
  );
  const rows = [
    ...Object.keys(usages).map((q) => ({ q, assert: [assertion('budget', { maxTokens: 90 })] })),
    { q: 'text', assert: [assertion('text', { contains: 'Yazd' })] },
    { q: 'judge', assert: [assertion('judge', { rubric: 'rubric.yaml', authority: 'blocking' })] },
    { q: 'grader', assert: [{ type: 'llm-rubric', value: 'Is right' }] },
  ];
  const config = suite({
    prompts: [{ label: 'plain', raw: '{{item.q}}\n' }],
    providers: [provider('Chat', 'candidate', { model: 'qwen' })],
    defaultTest: { options: { provider: { text: provider('Chat', 'grader', { model: 'judge' }) } } },
  });
  const log = { input: 'Which city?', output: THOUGHT, feedback: 'bad' };
  const user = project(
    {
      'rows.jsonl': jsonl(rows),
      'suite.yaml': config,
      'rubric.yaml': 'criteria: Is right\nmodel: judge',
      'log.jsonl': jsonl([log]),
    },
    server,
  );
  const graded = (await user.evaluate()).rows.map(({ gradingResult }) => gradingResult.componentResults[0]);
  expect(graded.map(({ pass, metadata }) => metadata?.outcome ?? pass)).toEqual([
    'error',
    'error',
    'fail',
    'pass',
    'fail',
    'fail',
    false,
  ]);
  await user.cli(['mine', 'log.jsonl', '--into', 'mined.jsonl']);
  expect(readJsonl(user.path('mined.jsonl'))[0].sample.output_text).toBe('Rasht');
});

test.each([false, true])(
  'a Responses reply that used up its cap is cut, whatever its status (stream: %s)',
  async (stream) => {
    const stopOf = async (max_output_tokens, more = {}) => {
      const end = completed([said('Title: The')]);
      Object.assign(end.response, { usage: { input_tokens: 9, output_tokens: 3 }, ...more });
      const server = await gateway(() => (stream ? streamOf([end]) : { body: end.response }));
      return (await connect(Responses, server, { stream, max_output_tokens }).callApi('q')).metadata.stop;
    };
    expect([await stopOf(3), await stopOf(4), await stopOf(undefined)]).toEqual([
      'truncated',
      'completed',
      'completed',
    ]);
    // A server that has this field would have said so itself.
    expect(await stopOf(3, { incomplete_details: null })).toBe('completed');
  },
);
