// Replies that Anthropic and Google really sent, served to the providers over a real connection.
import { readFileSync } from 'node:fs';
import { describe, expect, test } from 'vitest';
import { Gemini, Messages } from '../index.ts';
import { connect, gateway } from './support/gateway.ts';
import { geminiBody, messagesBody } from './support/native.ts';
import { DATA, hasData } from './support/project.ts';

const VENDORS = { anthropic: [Messages, messagesBody('done')], gemini: [Gemini, geminiBody('done')] };
const recorded = (file) => readFileSync(`${DATA}/wire/native/${file}`, 'utf8');

/** With `tools` the calls are answered, and the second reply is "done". */
async function replay(file, tools?: string[]) {
  const [Provider, done] = VENDORS[file.split('/')[0]];
  const stream = file.endsWith('.sse');
  const first = stream
    ? { headers: { 'content-type': 'text/event-stream' }, body: `${recorded(file)}\n\n` }
    : { body: recorded(file) };
  const server = await gateway((_, index) => (index === 0 || /max-tokens/.test(file) ? first : { body: done }));
  const config = { stream, maxAttempts: 1, tools: tools?.map((name) => ({ name })) };
  const tool_results = tools && Object.fromEntries(tools.map((name) => [name, [{ result: 'result' }]]));
  const response = await connect(Provider, server, config).callApi('q', {
    vars: {},
    test: { metadata: { tool_results } },
  });
  const calls = response.metadata.transcript?.steps.filter(({ name }) => name);
  return { ...response, calls, requests: server.requests };
}

describe.skipIf(!hasData)('recorded replies', () => {
  test.each([
    ['anthropic/cache-usage.json', 164, 'Python is a beginner', 'completed', [1532, 1111, 33]],
    ['anthropic/thinking-stream.sse', 1021, 'Here are the basic steps', 'completed', [43, 0, 282]],
    ['anthropic/refusal.json', 0, '', 'refusal', [18, 0, 5]],
    ['gemini/thinking.json', 3017, 'Crossing the street safely', 'completed', [29, 0, 1737]],
    ['gemini/cache-usage.json', 6, 'Paris.', 'completed', [3520, 3512, 44]],
    ['gemini/max-tokens-empty.json', 0, '', 'truncated', [15, 0, 2]],
    ['gemini/safety-block.json', 0, '', 'filtered', [14, 0, 0]],
    ['gemini/text-stream.sse', 37, 'The capital of Mexico is Mexico City.', 'completed', [257, 0, 8]],
  ])('%s', async (file, length, start, stop, tokens) => {
    const { output, error, cost, metadata, requests } = await replay(file);
    expect(error).toBeUndefined();
    expect([output.length, output.slice(0, start.length), metadata.stop]).toEqual([length, start, stop]);
    expect([metadata.input_tokens, metadata.cached_tokens ?? 0, metadata.output_tokens]).toEqual(tokens);
    expect([cost, metadata.cost_source, metadata.request_ids]).toEqual([undefined, 'unknown', [requests[0].id]]);
  });

  const family = ['Alice', 'Bob', 'Charlie', 'Daisy'].map((name) => ({ name }));
  test.each([
    ['anthropic/tool-call.json', 'final_result', [{ city: 'Mexico City', country: 'Mexico' }], [497, 56]],
    ['anthropic/parallel-calls.json', 'retrieve_entity_info', family, [423, 202]],
    ['anthropic/thinking-tool-call.json', 'get_user_country', [{}], [398, 155]],
    ['gemini/tool-call.json', 'final_result', [{ response: Array(3).fill(expect.any(String)) }], [679, 300]],
    ['gemini/parallel-calls.json', 'generate_topic', [{}, {}, {}], [83, 220]],
  ])('%s: its calls run, and its turn goes back untouched', async (file, name, args, [input, output]) => {
    const { calls, metadata, requests } = await replay(file, [name]);
    expect(calls).toMatchObject(args.map((each) => ({ name, arguments: each, result: 'result' })));
    expect(metadata).toMatchObject({ input_tokens: input + 100, output_tokens: output + 10, stop: 'completed' });
    const sent = JSON.parse(recorded(file));
    const [, own, results, more] = requests[1].body.messages ?? requests[1].body.contents;
    expect(own.content ?? own.parts).toEqual(sent.content ?? sent.candidates[0].content.parts);
    expect([results.role, (results.content ?? results.parts).length, more]).toEqual(['user', args.length, undefined]);
  });

  test('a streamed signature goes back on its call', async () => {
    const { requests } = await replay('gemini/tool-call-stream.sse', ['get_country']);
    const [{ functionCall, thoughtSignature }, more] = requests[1].body.contents[1].parts;
    expect([functionCall, thoughtSignature.length, more]).toEqual([{ name: 'get_country', args: {} }, 1408, undefined]);
  });

  test('a call that the cap cut short does not run, and a second cut ends the run', async () => {
    const { calls, output, metadata, requests } = await replay('anthropic/max-tokens-in-call.sse', ['make_file']);
    expect([output.length, requests.length]).toEqual([135, 2]);
    expect(metadata).toMatchObject({ stop: 'truncated', input_tokens: 2 * 450, output_tokens: 2 * 124 });
    expect(calls.map(({ invalid }) => invalid)).toEqual(Array(2).fill(expect.stringMatching(/JSON/)));
  });

  test('a bad request is sent once', async () => {
    const server = await gateway(() => ({ status: 400, body: recorded('anthropic/error-400.json') }));
    const { error } = await connect(Messages, server).callApi('q');
    expect([error, server.requests.length]).toEqual([
      expect.stringMatching(/HTTP 400 invalid_request_error.*xhigh/),
      1,
    ]);
  });
});
