// What a check does before it spends, and how it spends less: --plan, --case, --failed, --only-changed, and a gain.

import { existsSync } from 'node:fs';
import { describe, expect, test } from 'vitest';
import { script } from './support/app.ts';
import { checked, findingsOf, isCandidate, rowsOf } from './support/check.ts';
import { sandbox } from './support/gateway.ts';
import { commandsIn, runPrinted } from './support/printed.ts';
import { assertion, jsonl, project, provider, suite } from './support/project.ts';
import { desk, HOURS, REFUND, RUDE, repository } from './support/repository.ts';

const NAMES = [...'abcdefghijklmnop'];
const breaksB = (request) => (isCandidate(request) && request.prompt === 'Q: b ?' ? 'no' : 'yes');

test('--plan makes no call and writes nothing, and its least is what a steady suite takes', async () => {
  const { user, requests, check } = await checked(() => 'yes');
  const plan = async () => (await user.cli(['check', 'suite.yaml', '--plan', '--json'])).json();
  const first = await plan();
  expect([first, requests.length, existsSync(user.path('eval-results'))]).toMatchObject([
    { version: 1, cases: 2, costUsd: null },
    0,
    false,
  ]);
  const { spend } = await check();
  const { calls, costUsd } = await plan();
  expect([calls, calls.least, costUsd.least]).toEqual([first.calls, spend.calls, spend.usd]);
  expect(calls.least < calls.usual && calls.usual < calls.most).toBe(true);

  const priced = ['production', 'candidate'].map((label) =>
    provider('Chat', label, { model: 'm', prices: { input: 0, output: 10 } }),
  );
  user.write('priced.yaml', suite({ providers: priced }));
  expect((await user.cli(['check', 'priced.yaml', '--plan', '--out', 'other'])).stdout).toMatch(/least.* 8 +\$0\.008/);
});

test.each([
  [assertion('trajectory', { calls: '{{item.calls}}' }), /b: "trajectory" has nothing to check/],
  [assertion('text', { contains: '{{item.calls}}' }), /b: "text" has nothing to check/],
  [assertion('text', { equals: '{{item.cals}}' }), /Did you mean "item.calls"/],
  [assertion('json', { of: 'state' }), /There is no state/],
  [assertion('judge', { rubric: 'absent.yaml' }), /absent.yaml/],
  [assertion('budget', {}), /"budget" needs one of/],
])('a case that cannot be graded is found before any call: %j', async (faulty, message) => {
  const rows = 'case_id,q,calls\na,a,find\nb,b,\n';
  const files = {
    'rows.csv': rows,
    'suite.yaml': suite({
      defaultTest: { assert: [faulty] },
      tests: { path: 'file://cases.ts', config: { file: 'rows.csv' } },
    }),
  };
  const { user, requests, check } = await checked(() => 'yes', files);
  const planned = await user.cli(['check', 'suite.yaml', '--plan']);
  expect([(await check()).why, planned.stderr, planned.code, requests.length]).toEqual([
    expect.stringMatching(message),
    expect.stringMatching(message),
    2,
    0,
  ]);
});

test('doctor says that it probed no model of a program, and names a case that cannot be graded', async () => {
  const app = (more) => suite({ providers: [provider('App', 'desk', { command: script('') })], ...more });
  const files = {
    'a.yaml': app(),
    'b.yaml': app({ defaultTest: { assert: [assertion('text', {})] } }),
    'rows.jsonl': rowsOf('a'),
  };
  const user = project(files, await sandbox());
  const [first, second] = [await user.cli(['doctor', '-c', 'a.yaml']), await user.cli(['doctor', '-c', 'b.yaml'])];
  expect([first.stdout, second.code]).toEqual([expect.stringContaining('no model was probed'), 1]);
  expect(first.stdout).not.toContain('Everything');
});

test('a block prints the next command, whose pass is one of a part, and no pass to gate', async () => {
  let isBroken = true;
  const files = { 'rows.jsonl': rowsOf('a', 'b', 'c'), 'suite.yaml': suite({ metadata: {} }) };
  const { user, requests, check, gate } = await checked((request) => (isBroken ? breaksB(request) : 'yes'), files);
  const [, next] = commandsIn((await user.cli(['check', 'suite.yaml'])).stdout);
  expect(findingsOf(await check('--failed'))).toContain('block case b');
  isBroken = false;
  requests.length = 0;
  const again = await runPrinted(user, next);
  expect([again.code, [...new Set(requests.map(({ prompt }) => prompt))]]).toEqual([0, ['Q: b ?']]);
  expect(again.stdout).toMatch(/PASS: for 1 of 3 cases only.*\n +npx --no-install avalai-eval check suite.yaml\n$/s);
  expect(JSON.parse(user.read('eval-results/verdict.json'))).toMatchObject({
    verdict: 'pass',
    partial: { cases: 1, of: 3 },
  });
  for (const args of [['eval-results'], ['--all', 'eval-results'], ['eval-results', 'eval-results']])
    expect((await gate(...args)).verdict).toBe('inconclusive');
  expect((await check('--failed')).why).toMatch(/the last check in eval-results passed/);
  expect([(await check('--case', 'a', 'c')).cases.length, (await check('--case', 'bb')).why]).toEqual([
    2,
    expect.stringMatching(/no case "bb"/),
  ]);
});

test('a part is under the floor only when the whole suite must be', async () => {
  const files = { 'rows.jsonl': rowsOf(...NAMES), 'suite.yaml': suite({ metadata: {} }) };
  const { user, check } = await checked(({ prompt }) => (/Q: [ab]/.test(prompt) ? 'no' : 'yes'), files);
  expect((await user.cli(['check', 'suite.yaml', '--case', 'a'])).stdout).toMatch(
    /PASS: for 1 of 16.*But 1 case fails every trial/,
  );
  expect(findingsOf(await check('--case', 'a', 'b'))).toEqual(['block floor']);
});

describe('--only-changed', () => {
  const program = {
    'suite.yaml': desk({
      providers: [provider('App', 'desk', { command: script("await ask(input); console.log('yes')") })],
    }),
  };
  const withCode = {
    'suite.yaml': desk({ defaultTest: { assert: [{ type: 'javascript', value: 'file://check.cjs' }] } }),
    'check.cjs': 'module.exports = () => true',
  };
  const BOTH = ['hours', 'refund'];
  test.each([
    ['nothing that the suite reads', {}, { 'notes.md': 'x' }, []],
    ['one row', {}, { 'rows.jsonl': jsonl([REFUND, { ...HOURS, item: { q: 'days' } }]) }, ['hours']],
    ['the prompt', {}, { 'prompt.txt': 'Q: {{item.q}}' }, BOTH],
    [
      'a check',
      {},
      {
        'suite.yaml': desk({ defaultTest: { assert: [assertion('text', { contains: 'yes' }, { metric: 'answer' })] } }),
      },
      BOTH,
    ],
    ['the policy', {}, { 'suite.yaml': desk({ metadata: {} }) }, BOTH],
    ['a committed variable', {}, { '.env.local': 'A=1' }, BOTH],
    ['nothing, in a program', program, {}, []],
    ['any file, beside a program', program, { 'data/notes.md': 'x' }, BOTH],
    ["any file, beside a check's own code", withCode, { 'data/words.txt': 'x' }, BOTH],
  ])('with a change of %s', async (_, files, edits, ran) => {
    const repo = await repository(files);
    repo.commit(edits);
    const { verdict, cases, suites } = await repo.against('--only-changed');
    expect([verdict, cases.map(({ id }) => id).sort(), suites[0].unchanged ?? 0, repo.requests.length > 0]).toEqual([
      'pass',
      ran,
      2 - ran.length,
      ran.length > 0,
    ]);
    expect((await repo.start(['gate', 'eval-results'])).code).toBe(0);
  });

  test('a break still blocks, a removed case still counts, and an untracked file is no proof', async () => {
    const repo = await repository();
    repo.user.write('prompt.txt', RUDE);
    expect((await repo.against('--only-changed')).found).toEqual(['block case refund']);
    repo.git('restore', '.');
    repo.user.write('rows.jsonl', jsonl([HOURS]));
    expect((await repo.against('--only-changed')).verdict).not.toBe('pass');
    const app = await repository(program);
    app.user.write('new.txt', 'x');
    expect((await app.against('--only-changed')).cases).toHaveLength(2);
  });
});

describe('a gain', () => {
  const mends = (count) => (request) =>
    !isCandidate(request) && NAMES.indexOf(request.prompt[3]) < count ? 'no' : 'yes';
  const headline = (user) => user.read('eval-results/summary.md').split('\n')[0];

  test('that the first trials show is in the headline', async () => {
    const { user, check } = await checked(mends(6), { 'rows.jsonl': rowsOf(...NAMES) });
    expect((await check()).gain).toMatchObject({ status: 'confirmed', difference: 6 / 16, cases: [] });
    expect(headline(user)).toMatch(
      /PASS.*Confirmed better: the pass rate rose by 38 points \(95% interval \d+ to \d+\)/,
    );
  });

  test('that is not confirmed says so, and --expect-better buys the trials', async () => {
    const { user, check, gate } = await checked(mends(1), { 'rows.jsonl': rowsOf('a', 'b', 'c') });
    expect((await user.cli(['check', 'suite.yaml'])).stdout).toMatch(
      /1 better \(not confirmed\).*0\/1 → 3\/3 +better, not confirmed/s,
    );
    const { verdict, gain } = await check('--resume', '--expect-better');
    expect([verdict, gain, (await gate('eval-results')).gain]).toMatchObject([
      'pass',
      { status: 'confirmed', cases: ['a'] },
      gain,
    ]);
    expect(headline(user)).toContain('1 case passes more often: a');
  });

  test('that was expected and is not there exits 3, and a fall still blocks', async () => {
    const { user, check } = await checked(() => 'yes');
    expect([findingsOf(await check('--expect-better')), headline(user)]).toEqual([
      ['inconclusive gain'],
      expect.stringContaining('no worse'),
    ]);
    expect(findingsOf(await (await checked(breaksB)).check('--expect-better'))).toEqual(['block case b']);
  });
});

describe('cases that fail every time, and take the rate under the floor,', () => {
  const answer = (request) => (isCandidate(request) && /Q: [a-e]/.test(request.prompt) ? 'no' : 'yes');
  const files = { 'rows.jsonl': rowsOf(...NAMES), 'suite.yaml': suite({ metadata: {} }) };

  test('are confirmed with no sweep, and are reported once', async () => {
    const verdict = await (await checked(answer, files)).check();
    expect([findingsOf(verdict), verdict.spend.calls]).toEqual([['block case a b c d e'], 16 * 4 + 5 * (2 + 2 * 6)]);
  });

  test('do not hide the floor once they are approved', async () => {
    const { user, check, gate } = await checked(answer, files);
    const approvals = (await check()).cases
      .filter(({ change }) => change === 'worse')
      .map(({ id, caseVersion }) => ({ case_id: id, case_version: caseVersion, by: 'team', reason: 'accepted' }));
    user.write('ok.yaml', { approvals });
    expect(findingsOf(await gate('eval-results', '--approvals', 'ok.yaml'))).toEqual(['inconclusive floor']);
    expect(findingsOf(await check('--resume', '--approvals', 'ok.yaml'))).toEqual(['block floor']);
  });

  test('do not hide a floor that the other cases miss too', async () => {
    const { check } = await checked((request) => (/Q: [n-p]/.test(request.prompt) ? 'no' : answer(request)), files);
    expect(findingsOf(await check())).toEqual(['block case a b c d e', 'block floor']);
  });
});

test('a row with no id is called by its text, without its personal data, and can be chosen by that', async () => {
  const rows = jsonl([{ n: '7', q: 'Call 09120000000 now' }, { q: 'fine' }]);
  const answer = (request) => (isCandidate(request) && request.prompt.includes('Call') ? 'no' : 'yes');
  const { check } = await checked(answer, { 'rows.jsonl': rows });
  const verdict = await check();
  expect(verdict.cases[0]).toMatchObject({ id: expect.stringMatching(/^\w{16}$/), title: 'Call <PHONE_1> now' });
  expect(verdict.why).toContain('Call <PHONE_1> now');
  expect((await check('--case', 'fine')).partial).toEqual({ cases: 1, of: 2 });
});
