import { existsSync, mkdirSync, readdirSync, symlinkSync, truncateSync } from 'node:fs';
import { describe, expect, test, vi } from 'vitest';
import { Chat, json, text } from '../index.ts';
import { judgeMessages } from '../lib/judge/prompt.ts';
import { app, script } from './support/app.ts';
import { connect, gateway, sandbox } from './support/gateway.ts';
import { assertion, jsonl, project, provider, suite, useRealProcesses } from './support/project.ts';
import { GIT_ENV, gitIn, repository } from './support/repository.ts';

const FS = "const fs = await import('node:fs'); const at = (name) => process.env.AVALAI_EVAL_FIXTURE + '/' + name;";
const node = (source) => ['node', '--input-type=module', '-e', FS + source];
const show = node("console.log(fs.readFileSync(at('log.txt'), 'utf8'))");
const appends = script(`${FS} fs.appendFileSync(at('log.txt'), input); await ask(input); console.log('yes')`);
const withRow = (metadata) => ({ vars: {}, test: { metadata } });
const grade = async (check, config, providerResponse) =>
  (await check(providerResponse.output, { config, vars: {}, test: {}, providerResponse })).metadata.outcome;

test('each trial has its own copy for all its turns, which is gone when it ends', async () => {
  const user = project({ 'shop/log.txt': '>', 'shop/inner/a': '' });
  const inspect = node(
    "console.log(JSON.stringify({ log: fs.readFileSync(at('log.txt'), 'utf8'), copy: btoa(encodeURI(at(''))), all: fs.readdirSync(at('inner')) }))",
  );
  const desk = app(await gateway(() => 'yes'), { command: appends, fixture: user.path('shop'), inspect });
  const responses = await Promise.all([
    desk.callApi('a', withRow({ follow_ups: ['b'] })),
    desk.callApi('c', withRow({ files: { 'log.txt': 'سلام', 'inner/new/b': '' } })),
  ]);
  const states = responses.map(({ metadata }) => JSON.parse(metadata.transcript.state));
  expect(states).toMatchObject([
    { log: '>ab', all: ['a'] },
    { log: 'سلامc', all: ['a', 'new'] },
  ]);
  expect([user.read('shop/log.txt'), ...states.map(({ copy }) => existsSync(decodeURI(atob(copy))))]).toEqual([
    '>',
    false,
    false,
  ]);

  const [first] = responses;
  expect(await grade(json, { of: 'state', fields: { log: '>ab' } }, first)).toBe('pass');
  expect(await grade(text, { of: 'state', notContains: '>ab' }, first)).toBe('fail');
  expect(await grade(text, { of: 'state', notContains: 'x' }, { output: 'yes' })).toBe('error');
  const shown = (transcript) =>
    judgeMessages(
      { kind: 'pass_fail', criteria: ['c'], transcript },
      { input: '', answers: [''], transcript: first.metadata.transcript },
    );
  expect([true, false].map((transcript) => JSON.stringify(shown(transcript)).includes('>ab'))).toEqual([true, false]);
});

test.each([
  [
    { inspect: node("console.log('{}'); throw new Error('no such table')") },
    /"inspect" exited with code 1.*no such table/s,
  ],
  [{ inspect: node('setInterval(Date, 99)'), timeoutMs: 700 }, /"inspect" did not end within 700 ms/],
  [{ inspect: node("for (;;) fs.writeSync(1, 'x'.repeat(999))") }, /"inspect" (printed over 1 MB|exited)/],
  [{ inspect: ['no-such-program'] }, /"inspect" cannot start "no-such-program"/],
  [{ afterTrial: ['false'] }, /"afterTrial" exited with code 1/],
])('with %j the trial is an error that keeps its cost', async (config, message) => {
  const response = await connect(Chat, await gateway(() => 'yes'), config).callApi('q');
  expect(response).toMatchObject({ error: expect.stringMatching(message), cost: 0.001 });
  expect(response.output).toBeUndefined();
});

test('the key reaches neither inspect nor the stored state', async () => {
  const key = 'aa-a-key-in-the-shell';
  vi.stubEnv('AVALAI_API_KEY', key);
  vi.stubEnv('A_COPY', `Bearer ${key}`);
  const user = project({ 'shop/log.txt': key });
  const inspect = node(
    "console.log(fs.readFileSync(at('log.txt'), 'utf8'), process.env.AVALAI_API_KEY, process.env.A_COPY)",
  );
  const response = await connect(Chat, await gateway(() => 'yes'), { fixture: user.path('shop'), inspect }).callApi(
    'q',
  );
  expect(response.metadata.transcript.state).toBe('[key] undefined undefined');
});

test('a link inside the fixture leads into the copy, and a program that writes the original is an error', async () => {
  const user = project({ 'shop/real.txt': '>' });
  symlinkSync(user.path('shop/real.txt'), user.path('shop/log.txt'));
  const server = await gateway(() => 'yes');
  const config = { fixture: user.path('shop'), inspect: show };
  expect((await app(server, { ...config, command: appends }).callApi('a')).metadata.transcript.state).toBe('>a');
  expect(user.read('shop/real.txt')).toBe('>');
  const command = script(`${FS} fs.appendFileSync(${JSON.stringify(user.path('shop/real.txt'))}, 'x')`);
  expect((await app(server, { ...config, command }).callApi('a')).error).toMatch(
    /real.txt in the fixture .* itself was changed/,
  );
});

describe('before any call', () => {
  const prepared = {
    link: (user) => symlinkSync(user.path('rows.jsonl'), user.path('shop/out')),
    large: (user) => truncateSync(user.path('shop/log.txt'), 2 ** 33),
  };
  test.each([
    [{}, { files: { '../x': '' } }, /a: Its "files" has the path "..\/x"/],
    [{}, { files: { '/tmp/x': '' } }, /"\/tmp\/x"/],
    [{}, { files: { x: {} } }, /"files" must hold text/],
    [{ fixture: undefined }, { files: { x: '' } }, /no "fixture"/],
    [{ fixture: undefined }, { tool_results: { cancel: [{ result: 'ok' }] } }, /App cannot play/],
    [{ fixture: 'shoe' }, {}, /"shoe" is no folder/],
    [{ beforeTrial: ['false'] }, {}, /"beforeTrial" exited/],
    [{ command: undefined, serve: ['x'], http: {} }, {}, /A service has one state/],
    [{}, {}, /holds out, which is no file/, 'link'],
    [{}, {}, /over the limit of 500 MB/, 'large'],
  ])('%j with the row %j is refused: %s', async (config, row, message, ...[prepare]) => {
    const server = await gateway(() => 'yes');
    const providers = ['production', 'candidate'].map((label) =>
      provider('App', label, { command: appends, fixture: 'shop', ...config }),
    );
    const user = project(
      {
        'suite.yaml': suite({ providers }),
        'rows.jsonl': jsonl([{ case_id: 'a', item: { q: 'a' }, ...row }]),
        'shop/log.txt': '',
      },
      server,
    );
    prepared[prepare]?.(user);
    const run = await user.cli(['check', 'suite.yaml']);
    expect([run.code, server.requests.length]).toEqual([2, 0]);
    expect(run.all).toMatch(message);
  });

  test("a plain eval refuses App's scripted row too, and a flat row's own field named files is still a variable", async () => {
    const server = await gateway(() => 'yes');
    const desk = app(server, { command: script("await ask(input); console.log('yes')") });
    expect((await desk.callApi('q', withRow({ tool_results: { cancel: [] } }))).error).toMatch(/App cannot play/);
    expect(server.requests).toEqual([]);
    const rows = jsonl([
      { q: 'a', files: { 'a.py': 'x' } },
      { q: 'b', files: 'a.py' },
    ]);
    const run = await project(
      { 'suite.yaml': suite({ prompts: ['Q: {{item.files}} ?'] }), 'rows.jsonl': rows },
      server,
    ).evaluate();
    expect(run.rows.map(({ success }) => success)).toEqual([true, true, true, true]);
  });
});

test('each side has its own fixture, and a changed fixture or inspect needs an approval', async () => {
  const desk = suite({
    providers: [provider('App', 'desk', { command: appends, fixture: 'shop', inspect: ['node', 'show.mjs'] })],
    defaultTest: { assert: [assertion('text', { of: 'state', contains: 'Q:' })] },
  });
  const shows = `${FS} console.log(fs.readFileSync(at('log.txt'), 'utf8'))`;
  const { user } = await repository({ 'suite.yaml': desk, 'shop/log.txt': 'old\n', 'show.mjs': shows }, () => 'yes');
  const check = async () => (await user.cli(['check', 'suite.yaml', '--against', 'main', '--json'])).json();
  expect((await check()).verdict).toBe('pass');
  user.write('shop/log.txt', 'new\n');
  user.write('show.mjs', `${shows}; console.log('Q:')`);
  const { verdict, findings, cases } = await check();
  expect([verdict, findings]).toMatchObject([
    'inconclusive',
    [{ rule: 'changed_state', changes: [{ change: 'check fixture' }, { change: 'check inspect' }] }],
  ]);
  expect(cases[0].state).toEqual([
    { field: 'line.1', baseline: 'old', candidate: 'new' },
    { field: 'line.3', candidate: 'Q:' },
  ]);
});

test('after a kill, the copy is removed and afterTrial runs', async () => {
  useRealProcesses();
  const config = {
    command: script(`await ask(process.env.AVALAI_EVAL_FIXTURE); setInterval(Date, 99)`),
    fixture: 'shop',
    afterTrial: ['sh', '-c', 'touch "dropped/$AVALAI_EVAL_SESSION"'],
  };
  const asked = Promise.withResolvers();
  const server = await gateway(({ prompt }) => asked.resolve(prompt) ?? 'yes');
  const user = project(
    {
      'suite.yaml': suite({ providers: [provider('App', 'desk', config)] }),
      'rows.jsonl': jsonl([{ q: 'a' }]),
      'shop/a': '',
    },
    server,
  );
  mkdirSync(user.path('dropped'));
  const run = user.promptfoo(['eval', '-c', 'suite.yaml']);
  const copy = await asked.promise;
  expect(existsSync(copy)).toBe(true);
  run.child.kill('SIGKILL');
  await expect
    .poll(() => [existsSync(copy), readdirSync(user.path('dropped')).length], { timeout: 20_000 })
    .toEqual([false, 1]);
});

test('in the shop, a tool that answers "saved" and saves nothing is blocked and named', async () => {
  const user = project({}, await sandbox());
  await user.cli(['init', 'shop']);
  const git = gitIn(user.path());
  for (const words of [
    ['init', '-b', 'main'],
    ['add', '-A'],
    ['commit', '-m', 'Shop'],
  ])
    await git(...words);
  user.write(
    'configs/shop.tools.mjs',
    user.read('configs/shop.tools.mjs').replace("SET status = 'cancelled'", 'SET status = status'),
  );
  const run = await user.cli(['check', 'configs/shop.yaml', '--against', 'main'], { env: GIT_ENV });
  expect(run.code, run.all).toBe(1);
  for (const report of [run.stdout, user.read('eval-results/summary.md'), user.read('eval-results/report.html')])
    expect(report).toMatch(/orders\.1001\.status.*cancelled.*paid.*Look at what.*cancel_order/s);
  const { cases } = JSON.parse(user.read('eval-results/verdict.json'));
  expect(cases.filter(({ effect }) => effect).map(({ id }) => id)).toEqual(['cancel', 'cancel-fa']);
});
