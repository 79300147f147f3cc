// What `doctor` probes, and when it fails a suite.

import { expect, test } from 'vitest';
import { failuresIn, judged, modelCalls, patient, TOOLS } from './support/doctor.ts';
import { chatBody, gateway, sandbox } from './support/gateway.ts';
import { jsonl, provider, useRealProcesses } from './support/project.ts';

const chat = (label, config) => provider('Chat', label, config);
const saying = (pattern) => expect.stringMatching(pattern);
const FORMAT = { type: 'json_schema', name: 'a', schema: { type: 'object', properties: { a: { type: 'string' } } } };

/** A scripted gateway whose User API works. */
const scripted = (answer) =>
  gateway((seen) => (seen.body.model ? answer(seen) : { body: { account_tier: 2, total_unit: 5 } }));

test('a capability that the suite does not use is reported, and fails nothing', async () => {
  const server = await sandbox();
  const providers = [chat('production', { model: 'gpt-5.5' }), provider('Responses', 'new', { model: 'gpt-5.4' })];
  const result = await patient({ providers }, server).doctor();
  const { ok, simulated, sections } = result.json();
  expect([result.code, ok, simulated, modelCalls(server).length]).toEqual([0, true, true, 10]);
  expect(sections[1].findings.map(({ name }) => name).join()).toBe(
    'text,cost,request id,tools,JSON schema,streaming,temperature',
  );
  expect(sections.flatMap(({ findings, departures }) => [...findings.filter(({ ok }) => !ok), ...departures])).toEqual([
    { name: 'temperature', ok: false, needed: false, detail: saying(/^not used by this suite; refused \(HTTP 400/) },
  ]);
});

test('options that are refused together fail, with the option and the fix', async () => {
  const providers = [
    chat('effort', { model: 'gpt-5.4', tools: 'file://tools.json', reasoning_effort: 'high' }),
    chat('passed', { model: 'gpt-5.5', passthrough: { user: 'me', top_p: 0.5 } }),
    chat('tier', { model: 'claude-haiku-4-5', service_tier: 'flex' }),
    chat('forced', { model: 'claude-sonnet-5-5', tools: TOOLS, tool_choice: 'required' }),
    chat('several', { model: 'claude-sonnet-5-5', temperature: 0, service_tier: 'flex' }),
    chat('cap', { model: 'gpt-5.4', max_output_tokens: 4 }),
    chat('unknown', { model: 'gpt-0' }),
    chat('file', { model: 'gpt-5.4', response_format: 'file://formt.json' }),
  ];
  const result = await patient({ providers }, await sandbox(), { 'tools.json': TOOLS, 'format.json': FORMAT }).doctor();
  expect([result.code, failuresIn(result.json())]).toEqual([
    1,
    {
      effort: saying(/^tools: .*Use the Responses provider, or set "reasoning_effort: none"/),
      passed: saying(/^passthrough.top_p: .*It is accepted without "passthrough.top_p"\.$/),
      tier: saying(/^service_tier: .*Change or remove "service_tier"/),
      forced: saying(/^tool_choice: .*Change or remove "tool_choice"/),
      several: saying(/^options: .*"service_tier".*Several options are refused\.$/),
      cap: saying(/^text: no text came \(truncated\).*raise "max_output_tokens"/),
      unknown: saying(/^text: This account cannot use gpt-0/),
      file: saying(/^config: .*formt.json: no such file.*format.json/),
    },
  ]);
});

test('options that work only together pass', async () => {
  const providers = [
    chat('luna', { model: 'gpt-5.6-luna', tools: TOOLS, passthrough: { reasoning_effort: 'none' } }),
    chat('cold', { model: 'gpt-5.5', temperature: 0, passthrough: { reasoning_effort: 'none' } }),
    chat('object', { model: 'gpt-5.4', response_format: { type: 'json_object' } }),
    provider('Responses', 'fixed', { model: 'gpt-5.4', tools: TOOLS, reasoning_effort: 'high', stream: true }),
  ];
  const result = await patient({ providers }, await sandbox()).doctor();
  expect([result.code, failuresIn(result.json())]).toEqual([0, {}]);
});

test("each kind of request that a run sends is sent by doctor too, and none of the suite's tools runs", async () => {
  const server = await sandbox();
  const shared = { instructions: 'Be brief.', service_tier: 'flex', max_output_tokens: 5000, passthrough: { seed: 1 } };
  const agent = { tools: 'file://tools.json', tool_choice: 'required', toolHandlers: 'tools.mjs', stream: true };
  const text = provider('Responses', undefined, {
    model: '{{ env.GRADER }}',
    reasoning_effort: '{{ env.UNSET | default("low", true) }}',
  });
  const user = patient(
    {
      env: { GRADER: 'gpt-5.4-mini' },
      prompts: [{ raw: 'say {{item.q}} !', label: 'p', config: { temperature: 0.3 } }],
      providers: [
        chat('production', { model: 'gpt-5.4', ...shared, ...agent }),
        provider('Responses', 'candidate', { model: 'gpt-5.5', ...shared, response_format: 'file://format.json' }),
      ],
      defaultTest: {
        options: { provider: { embedding: provider('Embedding', undefined, { dimensions: 64 }) } },
        assert: [judged('rubric.yaml'), { type: 'assert-set', assert: [{ type: 'not-similar', value: 'maybe' }] }],
      },
      tests: 'file://tests.yaml',
    },
    server,
    {
      'tests.yaml': [
        { vars: { item: { q: 'yes' } }, assert: [{ type: 'llm-rubric', value: 'Polite', provider: text }] },
        { vars: { item: { q: 'no' } }, provider: chat('own', { model: 'gemini-3.8-flash' }) },
      ],
      'tools.json': TOOLS,
      'format.json': FORMAT,
      'rubric.yaml': { criteria: 'Polite', model: 'claude-haiku-4-5', temperature: 0.2 },
      'tools.mjs': "import fs from 'node:fs'; export const look_up = () => fs.appendFileSync('ran.txt', 'ran');",
      'ran.txt': '',
    },
  );
  const kindsSent = () => {
    const kinds = modelCalls(server).map(({ path, body: { messages, input, instructions, ...options } }) =>
      // On Responses a grader's own prompt becomes its instructions.
      JSON.stringify([path, options, instructions === 'Be brief.']),
    );
    server.requests.length = 0;
    return [...new Set(kinds)];
  };
  const result = await user.doctor();
  expect([result.code, failuresIn(result.json()), user.read('ran.txt')]).toEqual([0, {}, '']);
  const probed = kindsSent();
  await user.evaluate();
  const run = kindsSent();
  expect(run).toHaveLength(7);
  expect(probed).toEqual(expect.arrayContaining(run));
});

test('judges, graders and embeddings that cannot work fail', async () => {
  const grader = (type, named) => ({ type, value: 'yes', provider: named });
  const assert = [
    ...['{{item.rubric}}', 'absent.yaml', 'pair.yaml'].map(judged),
    grader('llm-rubric', chat('g', { model: 'claude-sonnet-5-5', temperature: 0 })),
    grader('factuality', chat('g', { model: 'gpt-5.4', temprature: 0 })),
    grader('g-eval', provider('Embedding')),
    grader('similar', provider('Embedding', 'e', { model: 'gpt-5.4' })),
    grader('answer-relevance', 'production'),
  ];
  const user = patient(
    { providers: [chat('production', { model: 'gpt-5.4' })], defaultTest: { assert } },
    await sandbox(),
    {
      'rows.jsonl': jsonl(['cold.yaml', 'fine.yaml'].map((rubric) => ({ item: { q: 'yes', rubric } }))),
      'cold.yaml': { criteria: 'Polite', temperature: 0 },
      'fine.yaml': { criteria: 'Polite', route: 'responses' },
      'pair.yaml': { criteria: 'Polite', kind: 'pairwise' },
    },
  );
  const result = await user.doctor();
  expect([result.code, failuresIn(result.json())]).toEqual([
    1,
    {
      'judge of cold.yaml': saying(/^temperature: .*Remove "temperature" from the provider's config or the rubric/),
      'judge of absent.yaml': saying(/^config: .*absent.yaml: no such file/),
      Cases: saying(/absent.yaml: no such file/),
      'judge of pair.yaml': saying(/^config: pair.yaml is pairwise/),
      'llm-rubric': saying(/^temperature: claude-sonnet-5-5 rejects/),
      factuality: saying(/^config: .*"temprature" is unknown.*temperature/),
      'g-eval': saying(/^config: Embedding does not answer prompts/),
      similar: saying(/^embedding: This account cannot use gpt-5.4 here/),
      'answer-relevance': saying(/^config: avalai:chat:gpt-5.4 gives no embeddings. Name Embedding under/),
    },
  ]);
});

test('a judge is probed on the account of each provider that it grades, unless its rubric names one', async () => {
  const answer = ({ body }) => (body.response_format ? '{"reason":"Fine.","pass":true,"ok":true}' : 'ok');
  const [usual, second, own] = [await scripted(answer), await scripted(answer), await scripted(answer)];
  const user = patient(
    {
      env: { AVALAI_BASE_URL: second.url },
      providers: [chat('production', { model: 'a', apiKeyEnvar: 'TEAM_KEY' }), { id: 'echo', label: 'candidate' }],
      defaultTest: { assert: [judged('plain.yaml'), judged('own.yaml')] },
    },
    usual,
    {
      'plain.yaml': { criteria: 'Polite', model: 'plain' },
      'own.yaml': { criteria: 'Polite', model: 'own', apiBaseUrl: own.url, apiKeyEnvar: 'AVALAI_API_KEY' },
    },
  );
  const env = { TEAM_KEY: 'team-secret' };
  const accountsUsed = () =>
    [usual, second, own].map((server) => {
      const calls = modelCalls(server).map(({ body, headers }) => `${body.model} ${headers.authorization}`);
      server.requests.length = 0;
      return [...new Set(calls)].sort();
    });
  const { code, all } = await user.doctor([], { env });
  const probed = accountsUsed();
  expect([code, probed]).toEqual([
    0,
    [['plain Bearer sandbox-key'], ['a Bearer team-secret', 'plain Bearer team-secret'], ['own Bearer sandbox-key']],
  ]);
  expect(all).toContain('Not probed: candidate.\nEverything that was probed works.');
  expect(all).not.toMatch(/team-secret|sandbox-key|SIMULATED/);
  await user.evaluate('suite.yaml', ['--no-cache'], { env });
  expect(accountsUsed()).toEqual(probed);
});

test('a gateway that takes an option and ignores it fails the suite that uses it', async () => {
  const user = patient(
    {
      providers: [
        chat('agent', { model: 'a', tools: TOOLS }),
        chat('shaped', { model: 'b', response_format: FORMAT, stream: true }),
        chat('plain', { model: 'c' }),
      ],
      defaultTest: { assert: [judged('rubric.yaml')] },
    },
    await scripted(() => 'Sure.'),
    { 'rubric.yaml': { criteria: 'Polite' } },
  );
  expect(failuresIn((await user.doctor()).json())).toEqual({
    agent: 'tools: the model did not call the tool, and said "Sure."',
    shaped: 'JSON schema: the schema was ignored: "Sure."\nstreaming: the reply came whole, not as a stream',
    'judge of rubric.yaml': saying(/^verdict: it cannot be read: "Sure."/),
  });
});

test("a row's later turn is probed, and a spare probe that stops a model comes too late to matter", async () => {
  const refuse = (status, message) => ({ status, body: { error: { message } } });
  const server = await scripted(({ path, body }) => {
    if (body.tools) return refuse(404, 'No endpoint takes tools.');
    if (body.previous_response_id) return refuse(400, 'Nothing is stored.');
    const output = [{ type: 'message', content: 'ok' }];
    return { body: path.endsWith('responses') ? { id: 'r1', output } : chatBody('ok') };
  });
  const providers = [
    chat('first', { model: 'same' }),
    chat('second', { model: 'same', temperature: 1 }),
    provider('Responses', 'stored', { model: 'other', state: 'previous_response_id' }),
  ];
  const user = patient({ providers }, server, { 'rows.jsonl': jsonl([{ q: 'yes', follow_ups: ['And?'] }]) });
  expect(failuresIn((await user.doctor()).json())).toEqual({
    stored: saying(/^state: .*Nothing is stored.*It is accepted without "state"\.$/),
  });
});

test('the text names what fails, and each departure from the contract', async () => {
  const providers = [
    chat('production', { model: 'gpt-5.5' }),
    chat('new', { model: 'claude-sonnet-5-5', temperature: 0 }),
  ];
  const { code, stdout } = await patient({ providers }, await sandbox({ fault: () => 'no-cost' })).doctor([]);
  expect([code, stdout]).toEqual([
    1,
    saying(/Not as documented: The text reply has no estimated_cost.*FAIL {2}temperature.*cannot run.*\nSIMULATED/s),
  ]);
});

test('a bad key stops it at once, and the answer is still marked as simulated', async () => {
  const server = await sandbox({ faults: ['bad-key'] });
  const { code, stdout, all } = await patient({}, server).doctor([]);
  expect([code, stdout, server.requests.length]).toEqual([1, saying(/refused the key.*is not valid.*SIMULATED/s), 1]);
  expect(all).not.toContain('sandbox-key');
});

test("the User API's errors keep their words, and fail nothing", async () => {
  const server = await gateway(({ path, body }) =>
    body.model ? 'ok' : { status: 400, body: { error: 'bad_request', message: `Closed for ${path}.` } },
  );
  const result = await patient({}, server).doctor();
  expect([result.code, result.json().sections[0].departures]).toEqual([
    0,
    [
      saying(/^Credit and tier are unknown.*Closed for \/user\/v1\/credit/),
      saying(/prices.*Closed for \/public\/models/),
    ],
  ]);
});

test('a key in the suite fails it, as check would refuse it', async () => {
  const providers = [chat('production', { model: 'gpt-5.4' })];
  const result = await patient(
    { providers, env: { AVALAI_API_KEY: '{{env.AVALAI_API_KEY}}' } },
    await sandbox(),
  ).doctor();
  expect([result.code, failuresIn(result.json())]).toEqual([1, { Suite: saying(/^env: .*Remove the line/) }]);
  expect(result.all).not.toContain('sandbox-key');
});

test('a grader that only Promptfoo can build is listed, and fails nothing', async () => {
  useRealProcesses();
  const templated = chat('g', { model: '{{ env.GRADER | lower }}' });
  const assert = [
    { type: 'llm-rubric', value: 'Polite', provider: templated },
    { type: 'factuality', value: 'yes' },
  ];
  const changes = { providers: [chat('production', { model: 'gpt-5.4' })], tests: 'file://tests.yaml' };
  const result = await patient(changes, await sandbox(), {
    'tests.yaml': [{ vars: { item: { q: 'a' } }, assert }],
  }).doctor();
  expect([result.code, result.json().notProbed]).toEqual([0, ['llm-rubric', 'factuality']]);
});

test('a suite with nothing of this pack in it is bad usage', async () => {
  const { code, stderr } = await patient({ providers: ['echo'] }, undefined).doctor([]);
  expect([code, stderr]).toEqual([
    2,
    'suite.yaml has no App, Chat, Responses, Messages or Gemini provider to probe, and no judge.\n',
  ]);
});
