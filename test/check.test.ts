import { setTimeout as sleep } from 'node:timers/promises';
import { expect, test, vi } from 'vitest';
import { gateway } from './support/gateway.ts';
import { assertion, jsonl, project, provider, suite, useRealProcesses, useThisProcess } from './support/project.ts';

const ROWS = ['a', 'b', 'dead', 'flaky'].map((q) => ({ case_id: q, q, tags: q === 'a' ? ['smoke'] : [] }));
const asked = (requests, q, model) =>
  requests.filter(({ prompt, body }) => prompt.includes(` ${q} `) && body.model === model).length;

/** The new model always fails "dead", and fails "flaky" once. */
async function regressed(files = {}, before = async (_index) => {}) {
  const server = await gateway(async ({ prompt, body }, index) => {
    const wrong =
      body.model === 'new' &&
      (prompt.includes('dead') || (prompt.includes('flaky') && asked(server.requests, 'flaky', 'new') === 1));
    await before(index);
    return wrong ? 'no' : 'yes';
  });
  return { ...server, user: project({ 'rows.jsonl': jsonl(ROWS), 'suite.yaml': suite(), ...files }, server) };
}

const check = (user, ...flags) => user.cli(['check', '-c', 'suite.yaml', '--json', ...flags]);
const outline = ({ cases }) =>
  Object.fromEntries(
    cases.map(({ id, change, evidence, candidate }) => [
      id,
      `${change} ${evidence} ${candidate.passes}/${candidate.trials}`,
    ]),
  );
const SETTLED = { dead: 'worse confirmed 0/9', flaky: 'worse noise 5/6', a: 'same noise 3/3', b: 'same noise 3/3' };

test('what looks worse is re-run on both sides, and gate agrees from the saved results', async () => {
  useRealProcesses();
  const { user, requests } = await regressed();
  const result = await check(user);
  expect([result.code, outline(result.json())]).toEqual([1, SETTLED]);
  expect(['a', 'flaky', 'dead'].map((q) => asked(requests, q, 'old'))).toEqual([1, 6, 9]);
  expect(result.stderr).toMatch(/Re-running 2 cases.*20 calls, \$0.0200/);
  expect(user.read('eval-results/verdict.json')).toBe(result.stdout);
  expect((await user.cli(['gate', 'eval-results', '--json'])).stdout).toBe(result.stdout);
  expect((await user.promptfoo(['list', 'evals', '--ids-only'])).stdout.match(/eval-/g)).toHaveLength(4);

  useThisProcess();
  const approvals = [
    { case_id: 'dead', case_version: result.json().cases[0].caseVersion, by: 'the release owner', reason: 'cheaper' },
  ];
  user.write('approvals.yaml', { approvals });
  user.write('suite.yaml', suite({ metadata: { gate: { minPassRate: 0, approvals: 'approvals.yaml' } } }));
  const sent = requests.length;
  expect([
    (await check(user, '--resume')).code,
    (await user.cli(['gate', 'eval-results'])).code,
    requests.length,
  ]).toEqual([0, 0, sent]);
  expect(user.read('eval-results/summary.md')).toMatch(
    /1 trade-off was accepted.*dead is accepted by the release owner/s,
  );
});

test('a cap is held and is inconclusive, and --resume pays for nothing twice', async () => {
  const { user, requests } = await regressed();
  const capped = await check(user, '--max-calls', '10');
  expect([capped.code, requests.length, (await user.cli(['gate', 'eval-results'])).code]).toEqual([3, 10, 3]);
  expect((await check(user, '--resume', '--max-cost', '0.0305')).json()).toMatchObject({
    verdict: 'inconclusive',
    reasons: expect.arrayContaining([expect.stringContaining('--max-cost')]),
  });
  expect(requests).toHaveLength(30);
  expect([outline((await check(user, '--resume')).json()), requests.length]).toEqual([SETTLED, 38]);

  user.write('rows.jsonl', jsonl(ROWS.slice(1)));
  expect((await check(user, '--resume')).json().reasons[0]).toContain('stale');
});

test.each(['SIGINT', 'SIGKILL'])('%s leaves no verdict standing, and loses no paid trial', async (signal) => {
  useRealProcesses();
  let running = { child: undefined };
  const { user, requests } = await regressed(
    { 'eval-results/verdict.json': { version: 1, verdict: 'pass' } },
    async (index) => {
      if (index === 9) running.child.kill(signal);
      if (index >= 9 && index < 14) await sleep(500);
    },
  );
  running = check(user);
  expect((await running).code).not.toBe(0);
  expect([
    JSON.parse(user.read('eval-results/verdict.json')).verdict,
    (await user.cli(['gate', 'eval-results'])).code,
  ]).toEqual(['invalid', 2]);
  await vi.waitFor(
    () => expect(user.read('eval-results/rounds/0001.jsonl').trim().split('\n')).toHaveLength(requests.length),
    20_000,
  );
  expect(requests.length).toBeLessThan(16);
  useThisProcess();
  user.write('eval-results/rounds/0001.jsonl', `${user.read('eval-results/rounds/0001.jsonl')}{"cut":"ه`);
  expect([outline((await check(user, '--resume')).json()), requests.length]).toEqual([SETTLED, 38]);
});

test('errored trials are drawn again, and a case that only errs is not a pass', async () => {
  const server = await gateway(({ prompt }, index) =>
    index < 8 || (prompt.includes('dead') && broken) ? { status: 503, body: {} } : 'yes',
  );
  let broken = false;
  const config = suite({ metadata: { gate: { maxErrorRate: 0.5 } } });
  const user = project({ 'rows.jsonl': jsonl(ROWS), 'suite.yaml': config }, server);
  expect([(await check(user)).code, server.requests.length]).toEqual([0, 24]);
  broken = true;
  expect((await check(user, '--repeat', '1')).json()).toMatchObject({
    verdict: 'inconclusive',
    cases: [{ id: 'dead', change: 'errored' }, {}, {}, {}],
  });
});

test('an empty wallet ends the check at once', async () => {
  const server = await gateway(() => ({ status: 429, body: { error: { code: 'quota_exceeded' } } }));
  const result = await check(project({ 'rows.jsonl': jsonl(ROWS), 'suite.yaml': suite() }, server));
  expect([result.code, result.json().reasons[0]]).toEqual([2, expect.stringContaining('Top it up')]);
  expect(server.requests.length).toBeLessThanOrEqual(4);
});

test('the baseline can be another suite, with inline tests and another prompt', async () => {
  const server = await gateway(({ prompt }) => (prompt === 'New: b ?' ? 'no' : 'yes'));
  const plain = (prompt) =>
    suite({
      prompts: [prompt],
      providers: [provider('Chat', 'app', { model: 'm' })],
      tests: [{ vars: { q: ['a', 'b'] } }, { vars: { q: 'c' } }],
    });
  const user = project({ 'suite.yaml': plain('New: {{q}} ?'), 'main/suite.yaml': plain('Old: {{q}} ?') }, server);
  expect(outline((await check(user, '--baseline', 'main/suite.yaml')).json())).toMatchObject({
    'q=b': 'worse confirmed 0/9',
    'q=c': 'same noise 3/3',
  });
});

test('a stored baseline is not re-run, and the verdict says what that costs', async () => {
  const { user, requests } = await regressed();
  await user.evaluate('suite.yaml', ['--no-cache', '--repeat', '3', '--filter-providers', 'production']);
  const result = (await check(user, '--baseline', 'run.json')).json();
  expect([outline(result).dead, asked(requests, 'dead', 'old')]).toEqual(['worse confirmed 0/19', 3]);
  expect(result.notes.join()).toContain('could not be re-run');
  expect(outline((await check(user, '--baseline', 'run.json', '--tag', 'smoke')).json())).toEqual({
    a: 'same noise 3/3',
  });
});

test('a stored baseline of one trial a case buys no trials that could confirm nothing', async () => {
  const { user, requests } = await regressed({ 'old.yaml': suite({ providers: suite().providers.slice(0, 1) }) });
  await user.evaluate('old.yaml');
  expect([(await check(user, '--baseline', 'run.json')).code, asked(requests, 'dead', 'new')]).toEqual([3, 7]);
});

test('shards add up to the whole, and a missing or doubled one is refused', async () => {
  const { user } = await regressed();
  for (const shard of [1, 2, 3]) await check(user, '--shard', `${shard}/3`, '--out', `s${shard}`);
  const gate = async (...shards) => (await user.cli(['gate', '--json', ...shards])).json();
  expect(outline(await gate('s3', 's1', 's2'))).toMatchObject({ dead: SETTLED.dead, flaky: 'worse noise 5/6' });
  expect((await gate('s1', 's3')).reasons[0]).toContain('Shard 2/3 is missing');
  expect((await gate('s1', 's2', 's2', 's3')).reasons[0]).toContain('Shard 2/3 is there twice');
});

test.each([
  [['--tag', 'smok'], /Did you mean "smoke"/],
  [['--baseline', 'prod'], /Did you mean "production"/],
])('%j names its fix and calls nothing', async (flags, message) => {
  const { user, requests } = await regressed();
  const result = await check(user, ...flags);
  expect([result.code, result.json().reasons[0], requests.length]).toEqual([2, expect.stringMatching(message), 0]);
});

test('a typo in an assertion is not paid for on every case', async () => {
  const server = await gateway(() => 'yes');
  const rows = Array.from({ length: 40 }, (_, n) => ({ id: `c${n}`, q: n }));
  const defaultTest = { assert: [assertion('text', { equal: 'yes' })] };
  const user = project({ 'suite.yaml': suite({ defaultTest }), 'rows.jsonl': jsonl(rows) }, server);
  expect(await user.cli(['check', '-c', 'suite.yaml'])).toMatchObject({
    code: 2,
    stdout: expect.stringContaining('Did you mean "equals"'),
  });
  expect(server.requests.length).toBeLessThan(60);
});

test.each([
  [suite({ providers: [provider('Chat', 'production', { temprature: 0 })] }), 'Did you mean "temperature"'],
  [suite({ providers: [provider('chat', 'production')] }), 'chat'],
  ['prompts: [a]\nproviders: [\n  - echo\n', '3:3'],
])('a suite that Promptfoo cannot load gives its reason and no stack trace %#', async (content, reason) => {
  useRealProcesses();
  const user = project({ 'suite.yaml': content, 'rows.jsonl': jsonl([{ q: 1 }]) });
  const run = await user.cli(['check', '-c', 'suite.yaml', '--json']);
  expect(run.json()).toMatchObject({ verdict: 'invalid', reasons: [expect.stringContaining(reason)] });
  expect(run.all).not.toMatch(/\n\s+at |Node\.js v/);
  useThisProcess();
  expect((await user.cli(['gate', 'eval-results'])).stdout).toContain('reached no verdict');
});

test('a baseline that was cut short clears none of the cases it lacks', async () => {
  const { user } = await regressed();
  const capped = (await check(user, '--max-calls', '7', '-j', '1', '--out', 'capped')).json();
  expect(capped.cases.map(({ change }) => change)).not.toContain('removed');
  const { verdict, reasons } = (await check(user, '--baseline', 'capped', '--candidate', 'candidate')).json();
  expect([verdict, reasons.join()]).toEqual(['inconclusive', expect.stringContaining('no baseline for')]);
  expect((await user.cli(['gate', 'capped', 'eval-results'])).code).toBe(3);
});

test('a change to a file that the suite names makes its trials stale', async () => {
  const providers = ['production', 'candidate'].map((label) =>
    provider('Chat', label, { model: 'old', response_format: 'format.json' }),
  );
  const { user } = await regressed({ 'suite.yaml': suite({ providers }), 'format.json': { type: 'text' } });
  expect((await check(user, '--tag', 'smoke')).code).toBe(0);
  user.write('format.json', { type: 'json_object' });
  expect((await check(user, '--tag', 'smoke', '--resume')).json().reasons[0]).toContain('stale');
});

test("Promptfoo's own graders are counted, and their outage is no regression, even in a set", async () => {
  let down = false;
  const server = await gateway(({ body }) =>
    body.model !== 'grader' ? 'yes' : down ? { status: 503, body: {} } : '{"pass":true,"score":1,"reason":"ok"}',
  );
  const defaultTest = {
    options: { provider: provider('Chat', 'grader', { model: 'grader', maxAttempts: 1 }) },
    assert: [{ type: 'assert-set', assert: [{ type: 'llm-rubric', value: 'Kind' }] }],
  };
  const user = project({ 'suite.yaml': suite({ defaultTest }), 'rows.jsonl': jsonl([{ q: 'a' }]) }, server);
  expect((await check(user, '--out', 'up')).json().notes.join('\n')).toContain('This check made 8 calls, $0.008000.');
  down = true;
  await user.evaluate();
  expect((await user.cli(['gate', 'up', 'run.json', '--candidate', 'candidate', '--json'])).json()).toMatchObject({
    verdict: 'invalid',
    cases: [{ change: 'errored' }],
  });
});
