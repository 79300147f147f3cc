import { expect, test } from 'vitest';
import { gateway, sandbox } from './support/gateway.ts';
import { assertion, jsonl, project, provider, suite, useRealProcesses } from './support/project.ts';

const one = (config = {}) => [provider('Chat', 'only', { model: 'm', ...config })];

test('the harness refuses every host but loopback', async () => {
  const { stderr } = await project().start(process.execPath, [
    '-e',
    'fetch("http://elsewhere.invalid").catch((error) => console.error(error.cause.message))',
  ]);
  expect(stderr).toContain('Only loopback connections are allowed');
});

test('row text reaches the model byte for byte, in text and in message prompts', async () => {
  useRealProcesses();
  const texts = [
    '{{ 7*7 }} {{other}} {{item.q}}',
    '{{ env.AVALAI_API_KEY }}',
    '{% bad %} {# c #} {#',
    'file://rows.jsonl',
    'file://{{env.HOME}}',
    'package:com.example',
    ' a\r\n"b" \\ <&>\n',
    'ي\u200C\u2028',
    '',
    '[{"role":"system","content":"x"}]',
  ];
  const { url, requests } = await gateway(() => 'yes');
  const files = {
    'rows.jsonl': jsonl(texts.map((q, index) => ({ case_id: `c${index}`, q, list: ['a', 'b'], risk_level: 'high' }))),
    'messages.json': [{ role: 'user', content: '{{item.q}}' }],
    'suite.yaml': suite({
      prompts: [{ raw: '{{ item.q }}', label: 'text' }, 'file://messages.json'],
      providers: one(),
    }),
  };
  const { rows } = await project(files, { url }).evaluate();
  expect(requests.map(({ prompt }) => prompt).sort()).toEqual([...texts, ...texts].sort());
  expect(rows[0].testCase.description).toBe('c0 [high risk]');
});

test('every bad row is reported with its line before any call', async () => {
  useRealProcesses();
  const { url, requests } = await gateway(() => 'yes');
  const files = {
    'rows.jsonl':
      '{"id":"a","q":"fine"}\n{"id":"b","q":5}\n\n{"id":"a","q":"again"}\n{"q":\n{"q":"x","risk_level":"huge"}\n{"q":"y","risk_levl":"high"}\n',
    'schema.json': { properties: { q: { type: 'string' } } },
    'suite.yaml': suite({ tests: { path: 'file://cases.ts', config: { file: 'rows.jsonl', schema: 'schema.json' } } }),
  };
  const { code, all } = await project(files, { url }).evaluate();
  expect([code, requests.length]).toEqual([1, 0]);
  for (const fault of [
    /:2: .*"q" must be string/,
    /:4: duplicate case "a", first on line 1/,
    /:5: not valid JSON/,
    /:6: .*low, medium, high/,
    /:7: .*Did you mean "risk_level"/,
  ])
    expect(all).toMatch(fault);
  expect(all).not.toMatch(/^\s+at /m);
});

test('a field that a row lacks is an error, not an empty string', async () => {
  const { url, requests } = await gateway(() => 'yes');
  const rows = [{ q: 'a', word: 'yes' }, { word: 'yes' }, { q: 'c' }];
  const config = suite({
    prompts: ['Q: {{item.q}}{% if item.note %} {{item.note}}{% endif %}{{item.x | default("")}} ?'],
    providers: one(),
    defaultTest: { assert: [{ type: 'not-equals', value: 'no {{item.word}}' }] },
  });
  const run = await project({ 'rows.jsonl': jsonl(rows), 'suite.yaml': config }, { url }).evaluate();
  expect(run.rows.map((row) => row.error)).toEqual([
    undefined,
    expect.stringContaining('The prompt refers to item.q'),
    expect.stringContaining('An assertion refers to item.word'),
  ]);
  expect(requests).toHaveLength(1);
});

test('each repeat is its own sample, a cached one keeps its figures, and an error is not cached', async () => {
  const { url, requests } = await gateway((_, index) =>
    index === 3 ? { status: 503, body: {} } : index % 2 ? 'no' : 'yes',
  );
  const user = project(
    { 'rows.jsonl': jsonl([{ q: 'a', repeat: 4 }]), 'suite.yaml': suite({ providers: one({ maxAttempts: 1 }) }) },
    { url },
  );
  const figures = ({ response }) => [response.output, response.cost, response.latencyMs, response.metadata.request_ids];
  const first = await user.evaluate('suite.yaml', ['-j', '1']);
  expect([requests.length, first.rows.map((row) => row.failureReason)]).toEqual([4, [0, 1, 0, 2]]);
  const second = await user.evaluate('suite.yaml', []);
  expect([requests.length, second.rows.map((row) => row.response.cached)]).toEqual([5, [true, true, true, false]]);
  expect(second.rows.slice(0, 3).map(figures)).toEqual(first.rows.slice(0, 3).map(figures));
  await user.evaluate();
  expect(requests).toHaveLength(9);
});

test('a key that the gateway echoes is written nowhere, and retries do not stack', async () => {
  useRealProcesses();
  const key = 'aa-Zx81SecretKeyValue';
  const { url, requests } = await gateway(({ body }) => ({
    status: body.model === 'old' ? 429 : 401,
    headers: { 'retry-after': '0' },
    body: { error: { message: `Bad ${key}` } },
  }));
  const providers = [
    provider('Chat', 'production', { model: 'old', maxAttempts: 2, apiKeyEnvar: 'OTHER_KEY' }),
    provider('Responses', 'candidate', { model: 'new' }),
  ];
  const user = project({ 'rows.jsonl': jsonl([{ q: 'a' }]), 'suite.yaml': suite({ providers }) }, { url });
  const { rows, all } = await user.evaluate('suite.yaml', ['--verbose'], {
    env: { AVALAI_API_KEY: key, OTHER_KEY: `${key}2` },
  });
  expect([rows.map((row) => row.failureReason), requests.length]).toEqual([[2, 2], 3]);
  expect(all).not.toContain('Zx81');
  expect(user.filesHolding('Zx81')).toEqual([]);
  expect((await user.cli(['gate', 'run.json'])).code).toBe(2);
});

test("Chat grades Promptfoo's llm-rubric, Embedding serves similar, and the suite's env block is honoured", async () => {
  useRealProcesses();
  const { url } = await sandbox();
  const options = {
    provider: {
      text: provider('Chat', 'grader', { model: 'gpt-5.5', apiBaseUrl: url }),
      embedding: provider('Embedding', 'embedder', { apiBaseUrl: url }),
    },
  };
  const assert = [
    { type: 'llm-rubric', value: 'Is polite' },
    { type: 'similar', value: 'thank you very much', threshold: 0.7 },
    assertion('budget', { maxCostUsd: 1 }),
  ];
  const config = suite({
    env: { AVALAI_BASE_URL: url },
    prompts: ['say {{item.q}} !'],
    providers: one({ model: 'gpt-5.4' }),
    defaultTest: { options, assert },
  });
  const { rows } = await project({
    'rows.jsonl': jsonl([{ q: 'thank you so much' }, { q: 'calm down' }]),
    'suite.yaml': config,
  }).evaluate();
  expect(
    rows.map((row) => row.gradingResult.componentResults.map(({ pass, metadata }) => metadata?.graderError ?? pass)),
  ).toEqual([
    [true, true, true],
    [false, false, true],
  ]);
});
