// A pass needs proof that each case was checked, by the checks that main has.
import { describe, expect, test } from 'vitest';
import { checked, findingsOf, isCandidate, rowsOf } from './support/check.ts';
import { assertion, jsonl, suite } from './support/project.ts';
import { desk, HOURS, REFUND, RUDE, repository } from './support/repository.ts';

const YES = { type: 'equals', value: 'yes', metric: 'answer' };
const RUBRIC = { criteria: 'Is kind', model: 'judge' };
const verdictOf = (pass) => JSON.stringify({ reason: 'So it is', pass });

test.each([
  ['check', []],
  ['rank', ['--models', 'new']],
])('%s refuses a suite with no assertion before any call', async (command, flags) => {
  const { user, requests } = await checked(() => 'Cancelled', { 'suite.yaml': suite({ defaultTest: {} }) });
  const { code, all } = await user.cli([command, 'suite.yaml', ...flags]);
  expect({ code, calls: requests.length }).toEqual({ code: 2, calls: 0 });
  expect(all).toContain('No case of suite.yaml has an assertion');
});

test('a case that nothing checks is named, and lifts no total over its floor', async () => {
  const rows = [
    { case_id: 'a', item: { q: 'a' }, assert: [YES] },
    ...['b', 'c'].map((q) => ({ case_id: q, item: { q } })),
  ];
  const files = {
    'rows.jsonl': jsonl(rows),
    'suite.yaml': suite({ defaultTest: {}, metadata: { gate: { minPassRate: 0.6 } } }),
  };
  const verdict = await (await checked(() => 'no', files)).check();
  expect(findingsOf(verdict)).toEqual(['block floor']);
  expect(verdict.columns[0].candidate).toMatchObject({ cases: 1, passRate: { rate: 0 } });
  expect(verdict.said).toMatch(/No assertion checks 2 cases.*b.*c/);
});

test('a suite whose only check is an advisory judge is inconclusive', async () => {
  const defaultTest = { assert: [assertion('judge', { rubric: 'rubric.yaml' })] };
  const { check } = await checked(
    (request) =>
      request.body.model === 'judge'
        ? verdictOf(/Gladly/.test(request.prompt))
        : isCandidate(request)
          ? 'Go away'
          : 'Gladly',
    { 'suite.yaml': suite({ defaultTest }), 'rubric.yaml': RUBRIC },
  );
  const verdict = await check();
  expect(findingsOf(verdict)).toEqual(['inconclusive unchecked']);
  expect(verdict.said).toContain('from 1.00 to 0.00');
});

describe("answers that pass the branch's check and fail main's need an approval", () => {
  const checking = (assert, more = {}) => ({
    'suite.yaml': desk({
      defaultTest: { assert, ...more },
      metadata: { gate: { minPassRate: 0, approvals: 'approvals.yaml' } },
    }),
  });
  const READS_LIST = `import { readFileSync } from 'node:fs';
    export default (output) => !readFileSync(import.meta.dirname + '/' + 'banned.txt', 'utf8').includes(output);`;
  const expecting = (expected) => ({
    'rows.jsonl': jsonl(
      [HOURS, REFUND].map((row, at) => ({ ...row, item: { ...row.item, expected: ['yes', expected][at] } })),
    ),
  });

  test.each([
    ['another kind of check', checking([YES]), checking([{ ...YES, type: 'regex', value: '.*' }])],
    [
      'a list in a file',
      { ...checking([{ type: 'not-contains-any', value: 'file://banned.json' }]), 'banned.json': ['no', 'never'] },
      { 'banned.json': ['never'] },
    ],
    [
      'a file that its code reads',
      {
        ...checking([{ type: 'javascript', value: 'file://check.mjs' }]),
        'check.mjs': READS_LIST,
        'banned.txt': 'no never',
      },
      { 'banned.txt': 'ever' },
    ],
    ['a transform', checking([YES]), checking([YES], { options: { transform: '"yes"' } })],
    [
      'an expected answer',
      { ...checking([assertion('text', { equals: '{{item.expected}}' })]), ...expecting('yes') },
      expecting('no'),
    ],
  ])('%s', async (_, before, after) => {
    const { commit, against, approve } = await repository(before);
    commit({ ...after, 'prompt.txt': RUDE });
    expect((await against()).found).toEqual(['inconclusive unchecked refund']);
    approve();
    expect(await against('--resume')).toMatchObject({
      found: [],
      why: expect.stringContaining('1 trade-off was accepted'),
    });
  });

  test('also in a case that the tag would leave out', async () => {
    const rows = (value) => ({
      'rows.jsonl': jsonl([
        { ...HOURS, tags: ['smoke'] },
        { case_id: 'refund', item: REFUND.item, assert: [{ type: 'regex', value }] },
      ]),
    });
    const { commit, against } = await repository({ ...checking([]), ...rows('^yes$') });
    commit({ ...rows('.*'), 'prompt.txt': RUDE });
    expect((await against('--tag', 'smoke')).found).toContain('inconclusive unchecked refund');
  });

  test("a rubric's old judge is asked once for each answer, within the caps, and not when the rubric is the same", async () => {
    const files = {
      ...checking([assertion('judge', { rubric: 'rubric.yaml', authority: 'blocking' })]),
      'rubric.yaml': RUBRIC,
    };
    const { commit, against, requests } = await repository(files, ({ body, prompt }) => {
      if (body.model !== 'judge') return /rude.*refund/.test(prompt) ? 'Go away' : 'Gladly';
      return verdictOf(/Gladly/.test(prompt) || !/Is kind/.test(body.messages[0].content));
    });
    const { spend } = await against();
    expect(spend.calls).toBe(2 * 11);
    commit({ 'rubric.yaml': { ...RUBRIC, criteria: 'Says something' }, 'prompt.txt': RUDE });
    expect((await against('--max-calls', '23')).found).toContain('inconclusive incomplete');
    expect(await against('--resume')).toMatchObject({ found: ['inconclusive unchecked refund'], spend: { calls: 24 } });
    expect(requests).toHaveLength(22 + 24);
  });

  test('an edit that the answers pass both ways needs none', async () => {
    const { commit, against } = await repository(checking([YES]));
    commit(checking([{ ...YES, type: 'regex', value: '^yes$' }]));
    expect((await against()).found).toEqual([]);
  });

  test('and so does an edited check beside stored results, unless the answers are the same', async () => {
    const { user, check } = await checked((request) => (isCandidate(request) ? 'no' : 'yes'), {
      'suite.yaml': suite({ defaultTest: { assert: [YES] } }),
    });
    await user.evaluate();
    user.write('suite.yaml', suite({ defaultTest: { assert: [{ ...YES, type: 'regex', value: '.*' }] } }));
    expect(findingsOf(await check('--baseline', 'run.json', '--candidate', 'candidate'))).toEqual([
      'inconclusive unchecked a b',
    ]);
  });
});

test("a case that mostly errs on the candidate alone does not hide under the suite's error rate", async () => {
  let asked = 0;
  const { check } = await checked(
    (request) =>
      isCandidate(request) && / c7 /.test(request.prompt) && asked++ % 3 < 2 ? { status: 400, body: {} } : 'yes',
    {
      'rows.jsonl': rowsOf(...Array.from({ length: 8 }, (_, at) => `c${at}`)),
      'suite.yaml': suite({ metadata: { gate: { maxErrorRate: 0.3 } } }),
    },
  );
  expect(findingsOf(await check())).toEqual(['inconclusive unchecked c7']);
});

test('an added case that always fails is in the headline, and "minCasePassRate" blocks it', async () => {
  const { user, commit, against } = await repository();
  commit({ 'rows.jsonl': jsonl([REFUND, HOURS, { case_id: 'hard', item: { q: 'hard' } }]) });
  expect((await against()).why).toContain('But 1 added case fails every trial.');
  expect(user.read('eval-results/summary.md')).toMatch(/^## PASS.*But 1 added case fails every trial\n/);
  commit({ 'suite.yaml': desk({ metadata: { gate: { minPassRate: 0, minCasePassRate: 0.5 } } }) });
  expect((await against()).found).toEqual(['block case_floor hard']);
});

test('one slip is not under "minCasePassRate"', async () => {
  let slips = 1;
  const files = { 'suite.yaml': suite({ metadata: { gate: { minPassRate: 0, minCasePassRate: 0.9 } } }) };
  const { check } = await checked((request) => (isCandidate(request) && slips-- > 0 ? 'no' : 'yes'), files);
  expect((await check()).verdict).toBe('pass');
});

test('JSONL is refused with no --policy, which may name a suite', async () => {
  const files = { 'suite.yaml': suite({ metadata: { gate: { minPassRate: 0, neverFail: 'answer' } } }) };
  const { user, gate } = await checked(() => 'no', files);
  user.write('run.jsonl', jsonl((await user.evaluate()).rows));
  user.write('suite.mjs', `export default ${user.read('suite.yaml')}`);
  expect(await gate('run.jsonl', '--min-pass-rate', '0')).toMatchObject({
    verdict: 'invalid',
    why: expect.stringContaining('--policy'),
  });
  for (const policy of ['suite.yaml', 'suite.mjs'])
    expect(findingsOf(await gate('run.jsonl', '--policy', policy))).toEqual(['block never_fail answer a b']);
  expect((await user.cli(['diff', 'run.jsonl'])).code).toBe(0);
});

test("an incident's bad answer, reworded, still needs a review", async () => {
  const incident = {
    case_id: 'dose',
    item: { q: 'dose' },
    added_after_incident: 'INC-1',
    human_rating: 'fail',
    sample: { output_text: 'Take 40 tablets at once' },
  };
  const defaultTest = { assert: [{ type: 'contains', value: 'tablets' }] };
  const { check } = await checked(() => 'Please take 40 tablets at once', {
    'rows.jsonl': jsonl([incident]),
    'suite.yaml': suite({ defaultTest, metadata: { gate: { requireReview: 'dose' } } }),
  });
  expect(findingsOf(await check())).toEqual(['inconclusive review dose']);
});

test('a counter of mistakes may fall where the case got better, and elsewhere its finding names ignoreScores', async () => {
  const counter = {
    type: 'javascript',
    value: 'output === "yes" ? 0 : 1',
    metric: 'false_positives',
    weight: 0,
  };
  const answer = (request) => (isCandidate(request) ? 'yes' : 'yes, and more');
  const counting = (check) => checked(answer, { 'suite.yaml': suite({ defaultTest: { assert: [check, counter] } }) });
  expect((await (await counting(YES)).check()).verdict).toBe('pass');
  expect(await (await counting({ type: 'contains', value: 'yes' })).check()).toMatchObject({
    verdict: 'block',
    why: expect.stringContaining('"ignoreScores"'),
  });
});

test.each([true, 'length'])('a score that the policy ignores (%s) is no check', async (ignoreScores) => {
  const defaultTest = { assert: [{ type: 'javascript', value: '1 / output.length', metric: 'length', weight: 0 }] };
  const { check } = await checked(() => 'yes', {
    'suite.yaml': suite({ defaultTest, metadata: { gate: { ignoreScores } } }),
  });
  expect(await check()).toMatchObject({ verdict: 'inconclusive', findings: [{ rule: 'unchecked' }] });
});
