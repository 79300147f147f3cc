// The vendors' own SDKs read the sandbox, so that the wire format is not our own reading on both ends.

import { readFileSync } from 'node:fs';
import Anthropic from '@anthropic-ai/sdk';
import { GoogleGenAI } from '@google/genai';
import { expect, test } from 'vitest';
import { checked } from './support/check.ts';
import { failuresIn, judged, patient, TOOLS } from './support/doctor.ts';
import { chatBody, gateway, sandbox } from './support/gateway.ts';
import { project, provider, ROOT, readJsonl, suite } from './support/project.ts';

const ROUTES = ['Chat', 'Responses', 'Messages', 'Gemini'];
const rootOf = ({ url }) => url.replace(/\/v1$/, '');
const [search] = JSON.parse(readFileSync(`${ROOT}/configs/booking-agent.tools.json`, 'utf8')).map(
  (tool) => tool.function ?? tool,
);
const { input: question } = readJsonl(`${ROOT}/datasets/booking-agent.jsonl`).find(
  ({ case_id }) => case_id === 'book-two-turns',
).item;

test("Anthropic's SDK holds a tool turn with the sandbox, plain and streamed", async () => {
  const server = await sandbox();
  const defaultHeaders = { 'anthropic-version': '2023-06-01' };
  const { messages: api } = new Anthropic({
    apiKey: 'aa-test',
    baseURL: rootOf(server),
    maxRetries: 0,
    defaultHeaders,
  });
  const request = {
    model: 'claude-sonnet-4-6',
    max_tokens: 2000,
    thinking: { type: 'adaptive' },
    tools: [{ name: search.name, description: search.description, input_schema: search.parameters }],
    messages: [{ role: 'user', content: question }],
  };
  const [plain, streamed] = [await api.create(request), await api.stream(request).finalMessage()];
  for (const reply of [plain, streamed]) {
    expect(reply).toMatchObject({
      stop_reason: 'tool_use',
      content: [
        { type: 'thinking', signature: expect.any(String) },
        { type: 'tool_use', name: search.name, input: plain.content[1].input },
      ],
      usage: { input_tokens: plain.usage.input_tokens, output_tokens: plain.usage.output_tokens },
    });
  }
  const after = (content) => ({
    ...request,
    messages: [
      ...request.messages,
      { role: 'assistant', content },
      { role: 'user', content: [{ type: 'tool_result', tool_use_id: content[1].id, content: '[]' }] },
    ],
  });
  expect((await api.create(after(streamed.content))).stop_reason).toBe('end_turn');
  const altered = streamed.content.with(0, { ...streamed.content[0], thinking: 'Something else.' });
  await expect(api.create(after(altered))).rejects.toBeInstanceOf(Anthropic.BadRequestError);
  await expect(api.create({ ...request, model: 'nobody' })).rejects.toBeInstanceOf(Anthropic.NotFoundError);
});

test("Google's SDK holds a tool turn with the sandbox, plain and streamed", async () => {
  const httpOptions = { baseUrl: rootOf(await sandbox()), apiVersion: 'v1beta' };
  const { models, chats } = new GoogleGenAI({ apiKey: 'aa-test', vertexai: false, httpOptions });
  const declaration = { name: search.name, description: search.description, parametersJsonSchema: search.parameters };
  const request = { model: 'gemini-3.8-flash', config: { tools: [{ functionDeclarations: [declaration] }] } };
  const plain = await models.generateContent({ ...request, contents: question });
  expect(plain).toMatchObject({
    functionCalls: [{ name: search.name }],
    usageMetadata: { promptTokenCount: expect.any(Number) },
  });

  const chat = chats.create(request);
  const first = await Array.fromAsync(await chat.sendMessageStream({ message: question }));
  expect(first.flatMap(({ functionCalls }) => functionCalls ?? [])).toEqual(plain.functionCalls);
  const result = { functionResponse: { name: search.name, response: { output: '[]' } } };
  const second = await Array.fromAsync(await chat.sendMessageStream({ message: [result] }));
  expect(second.at(-1).candidates[0].finishReason).toBe('STOP');
  expect(second.map(({ text }) => text ?? '').join('')).not.toBe('');

  const unsigned = [
    { role: 'user', parts: [{ text: question }] },
    { role: 'model', parts: [{ functionCall: plain.functionCalls[0] }] },
    { role: 'user', parts: [result] },
  ];
  await expect(models.generateContent({ ...request, contents: unsigned })).rejects.toMatchObject({ status: 400 });
});

test('the booking agent gets the same transcripts and grades on all four routes', async () => {
  const tools = `file://${ROOT}/configs/booking-agent.tools.json`;
  const written = suite({
    prompts: [`file://${ROOT}/configs/booking-agent.prompt.json`],
    providers: ROUTES.map((route) => provider(route, route, { model: 'gemini-3.8-flash', tools })),
    defaultTest: {},
    tests: { path: 'file://cases.ts', config: { file: `${ROOT}/datasets/booking-agent.jsonl` } },
  });
  const { rows } = await project({ 'suite.yaml': written }, await sandbox()).evaluate();
  const [chat, ...others] = ROUTES.map((route) =>
    rows
      .filter(({ provider }) => provider.label === route)
      .map(({ success, namedScores, response }) => [success, namedScores, response.metadata.transcript]),
  );
  expect(new Set(chat.map(([success]) => success))).toEqual(new Set([true, false]));
  expect(others).toEqual([chat, chat, chat]);
  expect(new Set(rows.map(({ response }) => response.metadata.route))).toEqual(
    new Set(['chat', 'responses', 'messages', 'gemini']),
  );
});

test('both routes serve as judges, and doctor probes them and names what a model refuses', async () => {
  const server = await sandbox();
  const rubric = (route, model) => ({ route, model, criteria: ['The reply is courteous.'] });
  const user = patient(
    {
      providers: [
        provider('Messages', 'production', { model: 'claude-sonnet-4-6', tools: TOOLS, stream: true }),
        provider('Gemini', 'candidate', { model: 'gemini-3.8-flash', tools: TOOLS }),
        provider('Messages', 'warm', { model: 'claude-sonnet-5-5', temperature: 0.2 }),
      ],
      defaultTest: { assert: [judged('a.yaml'), judged('b.yaml')] },
    },
    server,
    { 'a.yaml': rubric('messages', 'claude-haiku-4-5'), 'b.yaml': rubric('gemini', 'gemini-3.1-flash-lite') },
  );
  const result = await user.doctor();
  expect([result.code, failuresIn(result.json())]).toEqual([1, { warm: expect.stringContaining('temperature') }]);
  expect(server.requests.filter(({ path }) => /^\/v1\/(chat|responses)/.test(path))).toEqual([]);

  const probes = server.requests.length;
  const { rows } = await user.evaluate('suite.yaml', ['--no-cache', '--filter-providers', 'production']);
  const grades = rows.flatMap(({ gradingResult }) => gradingResult.componentResults);
  expect(grades.map(({ metadata }) => metadata.judge.request_ids.length)).toEqual([1, 1, 1, 1]);
  expect(new Set(server.requests.slice(probes).map(({ path, body }) => `${path.split('/')[2]} ${body.model}`))).toEqual(
    new Set(['messages claude-sonnet-4-6', 'messages claude-haiku-4-5', 'models gemini-3.1-flash-lite']),
  );
});

test("the totals say when a cost is another provider's list price", async () => {
  const { url } = await gateway(() => ({ body: chatBody('yes') }));
  const stock = {
    id: 'openai:chat:gpt-4o',
    label: 'candidate',
    config: { apiBaseUrl: url, apiKeyEnvar: 'AVALAI_API_KEY' },
  };
  const { user } = await checked(() => 'yes', {
    'suite.yaml': suite({ providers: [provider('Chat', 'production', { model: 'm' }), stock] }),
  });
  const lines = (await user.cli(['check', 'suite.yaml'])).stdout.split('\n');
  expect(lines.filter((line) => /price list/.test(line))).toEqual([expect.stringMatching(/^\s*candidate/)]);
});
