import { describe, expect, test, vi } from 'vitest';
import { Chat, Responses } from '../../index.ts';
import { chatBody, connect, gateway, sandbox } from '../support/gateway.ts';

const ROUTES = [
  ['Chat', Chat],
  ['Responses', Responses],
];
const MESSAGES = JSON.stringify([
  { role: 'system', content: 'Be brief.' },
  { role: 'developer', content: 'Use Persian.' },
  {
    role: 'user',
    content: [
      { type: 'text', text: 'What is this?' },
      { type: 'image_url', image_url: { url: 'data:image/png;base64,AAAA', detail: 'low' } },
    ],
  },
]);

test('one config becomes each route’s own request', async () => {
  const server = await sandbox();
  const schema = { type: 'object' };
  const config = {
    instructions: 'Hello.',
    max_output_tokens: 99,
    reasoning_effort: 'low',
    response_format: { type: 'json_schema', json_schema: { name: 'n', schema } },
    passthrough: { seed: 1 },
  };
  for (const [, Provider] of ROUTES) await connect(Provider, server, config).callApi(MESSAGES);
  const [chat, responses] = server.requests.map(({ body }) => body);
  const messages = [{ role: 'system', content: 'Hello.' }, ...JSON.parse(MESSAGES)];
  expect(chat).toEqual({
    model: 'gpt-5.5',
    messages,
    max_completion_tokens: 99,
    reasoning_effort: 'low',
    response_format: config.response_format,
    seed: 1,
  });
  expect(responses).toEqual({
    model: 'gpt-5.5',
    instructions: 'Hello.\n\nBe brief.\n\nUse Persian.',
    input: [
      {
        role: 'user',
        content: [
          { type: 'input_text', text: 'What is this?' },
          { type: 'input_image', image_url: 'data:image/png;base64,AAAA', detail: 'low' },
        ],
      },
    ],
    store: false,
    max_output_tokens: 99,
    reasoning: { effort: 'low' },
    text: { format: { type: 'json_schema', name: 'n', schema } },
    seed: 1,
  });
});

test('a call is recorded whole', async () => {
  const usage = {
    prompt_tokens: 100,
    completion_tokens: 10,
    prompt_tokens_details: { cached_tokens: 40 },
    completion_tokens_details: { reasoning_tokens: 6 },
  };
  const server = await gateway(() => ({
    headers: { 'x-request-id': 'decoy' },
    body: chatBody('hi', { usage, service_tier: 'default' }),
  }));
  expect(await connect(Chat, server, { service_tier: 'flex', labels: { region: 'ir' } }).callApi('q')).toMatchObject({
    output: 'hi',
    cost: 0.001,
    latencyMs: expect.any(Number),
    tokenUsage: {
      prompt: 100,
      completion: 10,
      total: 110,
      completionDetails: { reasoning: 6, cacheReadInputTokens: 40 },
    },
    metadata: {
      route: 'chat',
      model: 'gpt-5.5',
      served_model: 'served',
      service_tier: 'default',
      request_ids: [server.requests[0].id],
      cost_source: 'gateway',
      cost_toman: 270,
      attempts: 1,
      stop: 'completed',
      region: 'ir',
    },
  });
});

test.each([
  [{ unit: 0.5 }, undefined, 0.5, 'gateway'],
  [{ unit: '0' }, { input: 2, output: 10 }, 0, 'gateway'],
  [undefined, { input: 2, output: 10 }, 0.0003, 'prices'],
  [{ unit: null }, undefined, undefined, 'unknown'],
  [{ unit: '' }, { input: 2 }, undefined, 'unknown'],
])('estimated_cost %j with prices %j costs %s', async (estimated_cost, prices, cost, source) => {
  const response = await connect(Chat, await gateway(() => ({ body: chatBody('hi', { estimated_cost }) })), {
    prices,
  }).callApi('q');
  expect([response.cost, response.metadata.cost_source]).toEqual([cost, source]);
});

test("nothing of OpenAI's environment reaches the gateway, and with no key nothing is sent", async () => {
  const server = await gateway(() => 'hi');
  for (const name of ['API_KEY', 'ADMIN_KEY', 'ORG_ID', 'PROJECT_ID']) vi.stubEnv(`OPENAI_${name}`, 'leak');
  vi.stubEnv('OPENAI_CUSTOM_HEADERS', 'x-extra: leak\nAuthorization: Bearer leak');
  vi.stubEnv('AVALAI_API_KEY', '');
  expect((await new Chat({ config: { model: 'm', apiBaseUrl: server.url } }).callApi('q')).error).toContain(
    'AVALAI_API_KEY is not set',
  );
  expect(server.requests).toEqual([]);
  await connect(Chat, server).callApi('q');
  vi.unstubAllEnvs();
  expect(server.requests[0].headers.authorization).toMatch(/^Bearer aa-/);
  expect(JSON.stringify(server.requests)).not.toContain('leak');
});

test.each([
  [{ apiKey: 'aa-secret' }, /cannot be written in a suite/],
  [{ apiKeyEnvar: 'aa-secret' }, /cannot be written in a suite/],
  [{ apiKeyEnvar: 'OPENAI_API_KEY' }, /never sent/],
  [{ max_tokens: 5 }, /Did you mean "max_output_tokens"/],
  [{ labels: { model: 'x' } }, /Rename it/],
])('the config %j is refused', (config, message) =>
  expect(() => new Chat({ config: { model: 'm', ...config } })).toThrow(message),
);

describe.each(ROUTES)('%s', (_, Provider) => {
  test.each([
    ['refusal', { output: 'I cannot help with that.', isRefusal: true }],
    ['filtered', { output: '', guardrails: { flagged: true } }],
    ['truncated', { output: '', finishReason: 'length', cost: expect.any(Number) }],
    ['blocked', { output: '', guardrails: { flaggedInput: true } }],
  ])('%s is a result, plain or streamed', async (fault, expected) => {
    for (const stream of [false, true]) {
      const response = await connect(Provider, await sandbox({ faults: [fault] }), { stream }).callApi('q');
      expect(response).toMatchObject({
        ...expected,
        metadata: { stop: fault, attempts: 1, request_ids: [expect.any(String)] },
      });
      expect(response.error).toBeUndefined();
    }
  });

  test('a stream gives the same record, and the time to the first token', async () => {
    const server = await sandbox();
    const [plain, streamed] = await Promise.all(
      [false, true].map((stream) =>
        connect(Provider, server, { stream }).callApi('say سلام، this is longer than one piece'),
      ),
    );
    const timeless = ({
      latencyMs,
      metadata: { request_ids, wait_ms, first_token_ms, sent, ...metadata },
      ...rest
    }) => ({
      ...rest,
      metadata,
    });
    expect(timeless(streamed)).toEqual(timeless(plain));
    expect([typeof plain.metadata.first_token_ms, typeof streamed.metadata.first_token_ms]).toEqual([
      'undefined',
      'number',
    ]);
  });

  test('a model that rejects temperature says so', async () => {
    const { error } = await connect(Provider, await sandbox(), { model: 'claude-sonnet-5-5', temperature: 0 }).callApi(
      'q',
    );
    expect(error).toContain('Remove "temperature"');
  });

  test('the tier that served is recorded', async () => {
    const provider = connect(Provider, await sandbox({ faults: [undefined, 'tier-ignored'] }), {
      service_tier: 'flex',
    });
    const [flex, full] = [await provider.callApi('q'), await provider.callApi('q')];
    expect([flex.metadata.service_tier, full.metadata.service_tier, full.cost / flex.cost]).toEqual([
      'flex',
      'default',
      2,
    ]);
  });
});

describe('behind a LiteLLM proxy', () => {
  test("AvalAI's request id and a refusal are found where the proxy puts them", async () => {
    const proxy = await gateway(() => ({
      headers: { 'llm_provider-avalai-request-id': 'upstream', 'llm_provider-x-avalai-sandbox': 'simulated' },
      body: chatBody({ content: null, provider_specific_fields: { refusal: 'No.' } }),
    }));
    expect(await connect(Chat, proxy).callApi('hi')).toMatchObject({
      output: 'No.',
      metadata: { request_ids: ['upstream'], stop: 'refusal', simulated: true },
    });
  });

  test('an empty wallet inside its rate-limit error stops the run', async () => {
    const message =
      'litellm.RateLimitError: OpenAIException - {"error":{"code":"quota_exceeded"}}. Received Model Group=x';
    const proxy = await gateway(() => ({ status: 429, body: { error: { message, code: '429' } } }));
    expect((await connect(Responses, proxy).callApi('hi')).metadata).toMatchObject({ fault: 'credit', attempts: 1 });
  });
});

test('a row is text under any filter but dump, and a variable that it lacks is an error', async () => {
  const server = await gateway(() => 'ok');
  const text = '[{"role":"system","content":"hi"}]';
  const ask = (raw) => connect(Chat, server).callApi(text, { prompt: { raw }, vars: { item: { text } }, test: {} });
  await ask('{{ item.text | safe }}');
  expect(server.requests[0].body.messages).toEqual([{ role: 'user', content: text }]);
  expect((await ask('Say {{text}}')).error).toContain('Did you mean "item.text"');
});
