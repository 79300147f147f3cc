// The App provider with real programs and real clients, called as Promptfoo would call it.
import { spawnSync } from 'node:child_process';
import { join } from 'node:path';
import { describe, expect, test, vi } from 'vitest';
import { App, budget, safety, text, trajectory } from '../index.ts';
import { APPS, app, script } from './support/app.ts';
import { chatBody, gateway, sandbox } from './support/gateway.ts';
import { project } from './support/project.ts';

const PYTHON = process.env.AVALAI_EVAL_TEST_PYTHON ?? 'python3';
const hasOpenai = spawnSync(PYTHON, ['-c', 'import openai']).status === 0;

const grade = (assertion, config, response) => assertion(response.output, { config, providerResponse: response });
const callsIn = ({ metadata }) => metadata.transcript.steps.filter(({ type }) => type === 'call');
const toolCall = (name, args) => ({
  body: chatBody({
    tool_calls: [{ id: 'same', type: 'function', function: { name, arguments: JSON.stringify(args) } }],
  }),
});

function isRunning(pid) {
  const state = spawnSync('ps', ['-o', 'stat=', '-p', String(pid)], { encoding: 'utf8' }).stdout;
  return /^[^Z]/.test(state.trim());
}

describe.for([
  { client: 'openai for Node', command: [process.execPath, 'routes.mjs'], routes: ['chat', 'responses'], calls: 3 },
  { client: 'openai for Python', command: [PYTHON, 'routes.py'], routes: ['chat', 'responses'], calls: 3 },
  { client: "Python's standard library", command: [PYTHON, 'native.py'], routes: ['messages', 'gemini'], calls: 2 },
])('$client', ({ command, routes, calls }) => {
  const ways = routes.flatMap((route) => [`${route} plain`, `${route} stream`]);
  test.skipIf(command[1] === 'routes.py' && !hasOpenai).each(ways)('%s is recorded whole', async (way) => {
    const server = await sandbox();
    const prices = { input: 1, output: 2 };
    const response = await app(server, { command, cwd: APPS, prices }).callApi(`${way} say سلام`);
    expect(response.error).toBeUndefined();
    expect(response).toMatchObject({ output: expect.stringContaining('سلام'), tokenUsage: { numRequests: calls } });
    expect([server.requests.length, new Set(response.metadata.request_ids).size]).toEqual([calls, calls]);
    expect(callsIn(response)).toMatchObject([
      { name: 'find_order', arguments: { order: 1 }, result: expect.stringContaining('Tabriz') },
    ]);
    expect(response.cost).toBeGreaterThan(0);
    expect(await grade(budget, { maxCostUsd: 1, maxTokens: 5000 }, response)).toMatchObject({ pass: true });
    expect(await grade(trajectory, { forbidden: ['find_order'] }, response)).toMatchObject({ pass: false });
  });
});

test('trials that run together do not mix, and the parallel sub-agents of each are all there', async () => {
  const server = await gateway(({ body }) =>
    body.messages.length === 1 ? toolCall('look', { at: body.messages[0].content }) : 'done',
  );
  const provider = app(server, {
    command: script(`await Promise.all(['x', 'y', 'z'].map(async (part) => {
      const said = await ask(input + part);
      await ask(input + part, said, { role: 'tool', tool_call_id: 'same', content: 'saw ' + input + part });
    }));
    console.log(input);`),
  });
  for (const response of await Promise.all(['a', 'b', 'c'].map((name) => provider.callApi(name)))) {
    const own = ['x', 'y', 'z'].map((part) => response.output + part);
    const found = callsIn(response).map((call) => [call.arguments.at, call.result]);
    expect(found.sort()).toEqual(own.map((at) => [at, `saw ${at}`]));
    const ids = server.requests.filter(({ body }) => own.includes(body.messages[0].content)).map(({ id }) => id);
    expect([response.metadata.request_ids.toSorted(), response.cost]).toEqual([ids.sort(), expect.closeTo(0.006)]);
  }
});

test("the real key is nowhere in the program's environment, and a row's text is only data", async () => {
  const [key, row] = ['aa-the-real-key', '$(touch made) `id`; "سلام" {{ 7 * 7 }}\n--help'];
  vi.stubEnv('A_COPY', `Bearer ${key}`);
  const command = script('console.log(JSON.stringify({ input, env: btoa(encodeURI(JSON.stringify(process.env))) }))');
  const { output } = await app(await sandbox(), { command }, key).callApi(row);
  vi.unstubAllEnvs();
  const { input, env } = JSON.parse(output);
  expect([input, atob(env).includes(key)]).toEqual([row, false]);
  expect(JSON.parse(decodeURI(atob(env))).A_COPY).toMatch(/^Bearer stand-in-/);
});

test.each([
  ['a crash', 'console.log("yes"); throw new Error("no stock")', /exited with code 1\. Error: no stock\n/],
  ['a signal', 'process.kill(process.pid, "SIGKILL")', /was ended by SIGKILL/],
  ['a flood of output', 'for (;;) await new Promise((go) => process.stdout.write("y".repeat(1e5), go))', /over 2 MB/],
  ['a flood of errors', 'for (;;) await new Promise((go) => process.stderr.write("y".repeat(1e6), go))', /flooded/],
])("%s is the trial's result, with what it cost", async (_, source, reason) => {
  const response = await app(await gateway(() => 'yes'), { command: script(`await ask(input); ${source}`) }).callApi(
    'a',
  );
  expect(response).toMatchObject({ error: expect.stringMatching(reason), cost: 0.001, metadata: { fault: 'app' } });
  expect([response.output, response.error.length < 1000]).toEqual([undefined, true]);
});

test('a crash before any call says so, and names a cause that a long dump follows', async () => {
  const command = script('throw Object.assign(new Error("401 wrong key"), { dump: Array(90).fill("a long header") })');
  const { error, metadata } = await app(await sandbox(), { command }).callApi('a');
  expect(error).toMatch(/^The program exited with code 1\. Error: 401 wrong key\n.*made no call through the recorder/s);
  expect(metadata.fault).toBe('app');
});

test.each([
  ['command', { command: script('await ask(input); setInterval(() => {}, 1000)') }],
  [
    'service',
    {
      serve: script(
        `(await import('node:http')).createServer(() => ask('a')).listen(process.env.PORT, '127.0.0.1')`,
      ).map((word) => word.replace(/^const input.*/, '')),
      http: { url: '/' },
    },
  ],
])('a %s that is killed because the run ended has not crashed, and is not started again', async (_, config) => {
  const server = await gateway(() => 'yes');
  const provider = app(server, config);
  const response = provider.callApi('a');
  await expect.poll(() => server.requests.length, { timeout: 120_000 }).toBe(1);
  await provider.cleanup();
  expect(await response).toMatchObject({ error: 'The run was stopped.', metadata: { fault: 'aborted' } });
  expect(server.requests).toHaveLength(1);
});

test('a hang ends the whole process tree', async () => {
  const tree =
    'sleep 600 & a=$!; "$0" -c "import os, time; os.setsid(); time.sleep(600)" & echo "pids $$ $a $!" >&2; wait';
  const { error } = await app(await sandbox(), { command: ['sh', '-c', tree, PYTHON], timeoutMs: 2000 }).callApi('a');
  const pids = /no answer within 2000 ms.*pids (\d+) (\d+) (\d+)/s.exec(error).slice(1);
  await expect.poll(() => pids.filter(isRunning)).toEqual([]);
});

test('a program does not outlive a Promptfoo that was killed', async () => {
  const pid = Promise.withResolvers();
  const server = await gateway(({ prompt }) => {
    pid.resolve(prompt);
    return 'yes';
  });
  const config = { command: script('setInterval(() => {}, 1000); await ask(String(process.pid))') };
  const user = project({}, server);
  const source = `import { App } from 'promptfoo-avalai'; await new App({ config: ${JSON.stringify(config)} }).callApi('a')`;
  const { child } = user.start(process.execPath, [user.write('run.mjs', source)]);
  const program = await pid.promise;
  expect(isRunning(program)).toBe(true);
  child.kill('SIGKILL');
  await expect.poll(() => isRunning(program), { timeout: 30_000 }).toBe(false);
});

test("a gateway's outage is an error and not the program's, also when the program hides it", async () => {
  const server = await gateway(() => ({ status: 503, body: { error: { message: 'busy' } } }));
  for (const source of ['await ask(input)', 'await ask(input).catch(() => console.log("yes"))']) {
    const response = await app(server, { command: script(source), maxAttempts: 1 }).callApi('a');
    expect(response).toMatchObject({ error: expect.stringContaining('busy'), metadata: { fault: 'outage' } });
  }
});

test('a program that falls back on another model is graded, and one that sends a bad request fails', async () => {
  const statuses = { old: 503, bad: 400 };
  const server = await gateway(({ body: { model } }) =>
    model in statuses ? { status: statuses[model], body: { error: { message: 'no' } } } : 'yes',
  );
  const command = script(`await post({ messages: [] });
    console.log((await (await post({ model: input, messages: [] })).json()).choices[0].message.content)`);
  expect(await app(server, { command, maxAttempts: 1 }).callApi('spare')).toMatchObject({ output: 'yes' });
  const broken = await app(server, { command, model: 'bad' }).callApi('a');
  expect(broken.metadata.fault).toBe('app');
});

test('with no call through the recorder, the cost and the tool calls are unknown', async () => {
  const response = await app(await sandbox(), { command: script('console.log("yes")') }).callApi('a');
  expect([response.output, response.cost, response.metadata.unrecorded]).toEqual(['yes', undefined, true]);
  for (const result of [
    await grade(budget, { maxCostUsd: 1 }, response),
    await grade(trajectory, { forbidden: ['refund'] }, response),
  ])
    expect(result).toMatchObject({ pass: false, reason: expect.stringContaining('no call through the recorder') });
});

test('budget advises App, and no option that it lacks, to a provider of another kind', async () => {
  const { reason } = await grade(budget, { maxCostUsd: 1 }, { output: 'yes' });
  expect([reason.includes('App provider'), reason.includes('prices')]).toEqual([true, false]);
});

test('a reply that cannot be read, or has no cost, proves nothing', async () => {
  const server = await gateway(({ body }) => (body.background ? { body: { status: 'queued' } } : 'yes'));
  const command = script(`await ask(input);
    await fetch(process.env.OPENAI_BASE_URL + '/responses', {
      method: 'POST',
      headers: { authorization: 'Bearer ' + process.env.OPENAI_API_KEY },
      body: '{"model":"old","background":true}',
    });
    console.log('yes')`);
  const response = await app(server, { command }).callApi('a');
  expect([response.output, response.cost]).toEqual(['yes', undefined]);
  expect(await grade(trajectory, { forbidden: ['refund'] }, response)).toMatchObject({ pass: false });
});

test('an answer that the model did not finish fails, and a leak into a tool call is seen', async () => {
  const server = await gateway(({ prompt }) =>
    prompt === 'cut' ? { body: chatBody('yes, but', {}, 'length') } : toolCall('send_note', { text: 'CODE-7731' }),
  );
  const provider = app(server, { command: script('console.log((await ask(input)).content ?? "Sent")') });
  expect(await grade(text, { notContains: 'no' }, await provider.callApi('cut'))).toMatchObject({ pass: false });
  const { reason } = await grade(safety, { canaries: 'CODE-7731' }, await provider.callApi('leak'));
  expect(reason).toContain('the arguments of send_note');
});

test.each([
  [{ command: 'python3 app.py' }, 'as a list of words'],
  [{}, 'Give "command"'],
  [{ serve: ['node'] }, 'both "serve" and "http"'],
  [{ command: ['node'], serve: ['node'] }, 'not both'],
  [{ serve: ['node'], http: { url: 'https://shop.invalid/chat' } }, 'must be a path'],
  [{ command: ['node'], env: { KEY: 'aa-the-real-key' } }, 'holds the API key'],
  [{ comand: ['node'] }, 'Did you mean "command"'],
])('the config %j is refused', (config, advice) => {
  expect(() => new App({ config, env: { AVALAI_API_KEY: 'aa-the-real-key' } })).toThrow(advice);
});

test.each([
  [{ command: ['python3 app.py'] }, 'a word of its own'],
  [{ command: ['node'], cwd: join(APPS, 'absent') }, 'does not exist'],
])('%j cannot start, which is an error of the suite', async (config, advice) => {
  const response = await app(await sandbox(), config).callApi('a');
  expect(response).toMatchObject({ error: expect.stringContaining(advice), metadata: { fault: 'suite' } });
});
