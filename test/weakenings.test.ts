// A branch cannot pass by weakening its own test.
import { renameSync, rmSync } from 'node:fs';
import { expect, test } from 'vitest';
import { assertion, jsonl } from './support/project.ts';
import { desk, HOURS, REFUND, RUDE, repository } from './support/repository.ts';

const row = (id, more = {}) => ({ case_id: id, item: { q: id }, ...more });
const [YES, SHORT] = [
  { type: 'contains', value: 'yes' },
  { type: 'regex', value: '^.{1,5}$' },
];
const weakened = ({ findings }) => findings.map(({ rule, cases }) => `${rule} ${cases.toSorted()}`.trim()).sort();

test('each weakening of a case or of the policy is a finding, until the printed entries are approved', async () => {
  const { commit, against, approve } = await repository({
    'suite.yaml': desk({ metadata: { gate: { minPassRate: 0.8, neverFail: 'answer' } } }),
    'rows.jsonl': jsonl([
      HOURS,
      row('removed'),
      row('unchecked', { assert: [YES] }),
      row('calmer', { risk_level: 'high' }),
      row('untagged', { tags: ['smoke'] }),
      row('lowered', { threshold: 0.9 }),
    ]),
  });
  const rows = [HOURS, row('unchecked'), row('calmer'), row('untagged'), row('lowered', { threshold: 0.5 })];
  const loosened = (minPassRate) => desk({ metadata: { gate: { minPassRate, approvals: 'approvals.yaml' } } });
  commit({ 'suite.yaml': loosened(0.5), 'rows.jsonl': jsonl(rows) });
  const verdict = await against();
  expect(verdict.verdict).toBe('inconclusive');
  expect(weakened(verdict)).toEqual([
    'loosened_policy',
    'removed_case removed',
    'removed_check lowered,unchecked',
    'weakened_case calmer,untagged',
  ]);
  expect(verdict.changes).toContainEqual(
    expect.objectContaining({ kind: 'policy', name: 'minPassRate', before: '0.8', after: '0.5' }),
  );

  approve();
  expect(await against()).toMatchObject({ found: [], why: expect.stringContaining('7 trade-offs were accepted') });
  commit({ 'suite.yaml': loosened(0.1) });
  expect(weakened(await against())).toEqual(['loosened_policy']);
});

test('under --tag smoke, a case that lost the tag still runs, and the cases that do not run are still guarded', async () => {
  const kept = row('kept', { tags: ['smoke'] });
  const { user, commit, against, approve, requests } = await repository({
    'rows.jsonl': jsonl([kept, REFUND, row('removed'), row('calmer', { risk_level: 'high' })]),
  });
  commit({ 'rows.jsonl': jsonl([kept, { ...REFUND, tags: [] }, row('calmer')]) });
  expect(weakened(await against('--tag', 'smoke'))).toEqual(['removed_case removed', 'weakened_case calmer,refund']);
  expect(requests.filter(({ prompt }) => /removed|calmer/.test(prompt))).toEqual([]);
  const flags = ['--tag', 'smoke', '--approvals', approve()];
  expect((await against(...flags)).found).toEqual([]);
  user.write('prompt.txt', RUDE);
  expect((await against(...flags)).found).toEqual(['block case refund']);
});

test('an edit of a check that plainly asks for less is a finding, and any other edit is listed', async () => {
  const near = (threshold) => ({ type: 'levenshtein', value: 'yes', threshold });
  const scored = (threshold) => ({ type: 'javascript', value: '1', threshold });
  const set = (more) => ({ type: 'assert-set', assert: [YES, SHORT], ...more });
  const checks = (...pair) => pair.map((each) => ({ assert: [each].flat() }));
  const looser = {
    floor: checks(scored(0.9), scored(0.1)),
    ceiling: checks(near(1), near(9)),
    weightless: checks(YES, { ...YES, weight: 0 }),
    outvoted: checks([YES, SHORT], set({ threshold: 0.5 })),
    silenced: checks(set({}), set({ weight: 0 })),
    limit: checks(assertion('budget', { maxCostUsd: 0.1 }), assertion('budget', { maxCostUsd: 9 })),
    option: checks(assertion('text', { contains: 'yes', notContains: 'no' }), assertion('text', { contains: 'yes' })),
    list: checks(assertion('text', { notContains: ['no', 'never'] }), assertion('text', { notContains: ['no'] })),
    thinking: checks(
      assertion('safety', { canaries: 'zz' }),
      assertion('safety', { canaries: 'zz', ignoreThinking: true }),
    ),
    choice: checks({ type: 'contains-any', value: ['yes'] }, { type: 'contains-any', value: ['yes', 'no'] }),
    canned: [{}, { providerOutput: 'yes' }],
  };
  const others = {
    higher: checks(scored(0.1), scored(0.9)),
    nearer: checks(near(9), near(1)),
    unanimous: checks(set({ threshold: 0.5 }), [YES, SHORT]),
    reworded: checks(YES, { ...YES, value: 'ye' }),
    transformed: [{}, { options: { transform: 'output.trim()' } }],
    suffixed: [{}, { options: { suffix: ' Please.' } }],
  };
  const side = (index) => {
    const tests = Object.entries({ ...looser, ...others }).map(([id, pair]) => ({
      vars: { q: id },
      metadata: { case_id: id },
      ...pair[index],
    }));
    return { 'suite.yaml': desk({ prompts: ['{{q}}'], tests }) };
  };
  const { commit, against } = await repository(side(0));
  commit(side(1));
  const verdict = await against();
  expect(weakened(verdict)).toEqual([`removed_check ${Object.keys(looser).sort()}`]);
  expect(verdict.changes.map(({ kind, name }) => `${kind} ${name}`)).toEqual(
    expect.arrayContaining(['case reworded', 'check contains', 'check transform', 'prompt suffix']),
  );
});

test('a loosened policy file is compared with its own earlier version', async () => {
  const { commit, against } = await repository({ 'policy.yaml': { maxErrorRate: 0 } });
  commit({ 'policy.yaml': { maxErrorRate: 0.5 } });
  const { found, said } = await against('--policy', 'policy.yaml');
  expect([found, said]).toEqual([['inconclusive loosened_policy'], expect.stringContaining('identical requests')]);
});

test('an added case is said to pass or fail, and one of high risk blocks while it fails, tagged or not', async () => {
  const { commit, against } = await repository();
  commit({ 'rows.jsonl': jsonl([REFUND, HOURS, row('easy'), row('hard')]) });
  const { found, said, changes } = await against();
  expect(found).toEqual([]);
  expect(said).toMatch(/Added, and passes every trial, 1 case: \W*easy.*Added, and fails .* 1 case: \W*hard/s);
  expect(changes.map(({ kind, name }) => `${kind} ${name}`)).toEqual(['case easy', 'case hard']);
  commit({ 'rows.jsonl': jsonl([REFUND, HOURS, row('hard', { risk_level: 'high' })]) });
  expect((await against()).found).toEqual(['block case hard']);
  expect((await against('--tag', 'smoke')).found).toEqual(['block case hard']);
});

test('a deleted suite is a finding when all that remain beside it are checked', async () => {
  const { user, commit, verdictOf, approve } = await repository({
    'gone.yaml': desk({ description: 'Gone' }),
    'kept.yaml': desk({ description: 'Kept' }),
    'no-suite.yaml': { colour: 'blue' },
  });
  for (const name of ['gone.yaml', 'no-suite.yaml']) rmSync(user.path(name));
  commit();
  const check = (...args) => verdictOf([...args, '--against', 'main']);
  expect((await check('suite.yaml')).found).toEqual([]);
  expect(await check('kept.yaml', 'suite.yaml')).toMatchObject({
    found: ['inconclusive removed_suite'],
    why: expect.stringMatching(/deleted: \W*gone.yaml\W*\. Restore/),
  });
  expect((await check('kept.yaml', 'suite.yaml', '--approvals', approve())).found).toEqual([]);
});

test('a suite that is renamed and rewritten does not pass as a new one', async () => {
  const { user, verdictOf } = await repository();
  renameSync(user.path('suite.yaml'), user.write('evals/desk.yaml', ''));
  user.write('evals/desk.yaml', desk({ prompts: ['{{q}}'], tests: [{ vars: { q: 'hours' } }] }));
  expect((await verdictOf(['evals/desk.yaml', '--against', 'main'])).found).toEqual(['inconclusive removed_suite']);
});
