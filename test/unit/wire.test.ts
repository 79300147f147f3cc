import { readFileSync } from 'node:fs';
import { describe, expect, test } from 'vitest';
import { Chat, Responses } from '../../index.ts';
import { connect, gateway } from '../support/gateway.ts';
import { DATA, hasData } from '../support/project.ts';

const read = (name) => readFileSync(`${DATA}/wire/${name}`, 'utf8');
const stream = (body) => ({ headers: { 'content-type': 'text/event-stream' }, body });

function repliesIn(name) {
  if (name.endsWith('.sse')) return [stream(read(name))];
  const recorded = JSON.parse(read(name));
  if (Array.isArray(recorded)) return [stream(recorded.map((event) => `data: ${JSON.stringify(event)}\n\n`).join(''))];
  if (!recorded.interactions) return [{ body: recorded }];
  return recorded.interactions.map(({ response }) =>
    response.parsed_body
      ? { status: response.status.code ?? response.status, body: response.parsed_body }
      : stream(response.body.string),
  );
}

async function replay(name, Provider, config = {}, skip = 0) {
  const replies = repliesIn(name).slice(skip);
  const server = await gateway((_, index) => replies[index]);
  const response = await connect(Provider, server, {
    stream: replies[0].headers !== undefined,
    maxSteps: replies.length,
    ...config,
  }).callApi('q');
  return { response, replies, requests: server.requests.map(({ body }) => body) };
}

describe.skipIf(!hasData)('payloads recorded from other vendors', () => {
  test.each([
    ['pydantic-ai/openai-responses-reasoning-tool.json', Responses, ['get_weather'], [199, 98], 'completed'],
    ['pydantic-ai/openai-responses-stream-tool.json', Responses, ['get_capital'], [533, 25], 'completed'],
    [
      'pydantic-ai/openai-responses-parallel-tools.json',
      Responses,
      ['get_location', 'get_location'],
      [335, 44],
      'completed',
    ],
    ['pydantic-ai/openai-chat-stream-tool.json', Chat, ['get_capital'], [131, 24], 'completed', 32],
    [
      'pydantic-ai/gemini-chat-empty-id-thought-signature.json',
      Chat,
      ['get_current_time'],
      [101, 108],
      'completed',
      25,
    ],
    [
      'pydantic-ai/deepseek-chat-reasoning-content-parallel.json',
      Chat,
      ['load_capability', 'get_player_name', 'roll_dice'],
      [2414, 256],
      'completed',
      124,
    ],
    ['openai-python/chat-stream-refusal.sse', Chat, [], [79, 11], 'refusal', 44],
    [
      'openai-python/chat-stream-parallel-tools.sse',
      Chat,
      ['GetWeatherArgs', 'get_stock_price'],
      [149, 60],
      'max_steps',
      0,
    ],
    ['lingua/reasoningRequestTruncated/response.json', Responses, [], [38, 64], 'truncated', 0],
    ['lingua/reasoningRequestTruncated/response-streaming.json', Responses, [], [38, 64], 'truncated', 0],
  ])('%s', async (name, Provider, names, tokens, stop, length?) => {
    const { output, tokenUsage, metadata } = (await replay(name, Provider)).response;
    const calls = metadata.transcript.steps.filter((step) => step.type === 'call');
    expect([calls.map((call) => call.name), [tokenUsage.prompt, tokenUsage.completion], metadata.stop]).toEqual([
      names,
      tokens,
      stop,
    ]);
    expect(calls.filter((call) => call.invalid)).toEqual([]);
    if (length !== undefined) expect([...output]).toHaveLength(length);
  });

  test.each(['gemini-chat-empty-id-thought-signature', 'deepseek-chat-reasoning-content-parallel'])(
    'the message of %s goes back untouched',
    async (name) => {
      const { replies, requests } = await replay(`pydantic-ai/${name}.json`, Chat);
      const { message } = replies[0].body.choices[0];
      expect(requests[1].messages.slice(1)).toEqual([
        message,
        expect.objectContaining({ role: 'tool', tool_call_id: message.tool_calls[0].id }),
      ]);
    },
  );

  test('reasoning items go back untouched', async () => {
    const { replies, requests } = await replay('pydantic-ai/openai-responses-reasoning-tool.json', Responses);
    expect(requests[1].input.slice(1, -1)).toEqual(replies[0].body.output);
  });

  test("another vendor's errors are told apart by status", async () => {
    const limited = await replay('pydantic-ai/openrouter-chat-429.json', Chat, { maxAttempts: 2 });
    expect(limited.response.metadata).toMatchObject({ fault: 'rate_limit', attempts: 2 });
    const groq = 'pydantic-ai/groq-chat-400-tool-use-failed.json';
    expect((await replay(groq, Chat)).response).toMatchObject({
      error: expect.stringContaining('tool_use_failed'),
      metadata: { attempts: 1 },
    });
    expect((await replay(groq, Chat, {}, 1)).response.tokenUsage).toMatchObject({ prompt: 254, completion: 174 });
  });
});
