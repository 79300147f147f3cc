// Ways in which a check could say "pass" without the evidence for it.
import { expect, test, vi } from 'vitest';
import { checked, findingsOf, isCandidate, rowsOf } from './support/check.ts';
import { assertion, jsonl, provider, suite } from './support/project.ts';

const remembers = (request) => {
  const said = JSON.stringify(request.body.messages);
  if (!said.includes('Which city')) return 'Noted: Yazd';
  return said.includes('Yazd') && !isCandidate(request) ? 'Yazd' : 'I do not know';
};
const TWO_TURNS = [
  { vars: { q: 'I live in Yazd' } },
  { vars: { q: 'Which city?' }, assert: [{ type: 'equals', value: 'Yazd' }] },
];

test.each([
  ['_conversation', '{% for turn in _conversation %}{{turn.input}} {% endfor %}{{q}}', {}],
  ['storeOutputAs', '{{earlier}} {{q}}', { options: { storeOutputAs: 'earlier' } }],
])('tests that depend on others through %s are drawn together', async (_, prompt, first) => {
  const tests = [{ ...TWO_TURNS[0], ...first }, { vars: { q: 'Hello' } }, TWO_TURNS[1]];
  const { check } = await checked(remembers, { 'suite.yaml': suite({ prompts: [prompt], defaultTest: {}, tests }) });
  const verdict = await check();
  expect(findingsOf(verdict)).toEqual(['block case q=Which city?']);
  expect(verdict.cases[0].baseline.passes).toBe(verdict.cases[0].baseline.trials);
});

test('a conversation that the provider keeps for an id is drawn whole', async () => {
  const app = `const seen = new Map();
    export default class { constructor({ config }) { this.config = config; } id() { return 'app'; }
      async callApi(prompt) {
        const output = prompt.includes('Which') ? (this.config.remembers && seen.get(this)) || 'unknown' : 'ok';
        seen.set(this, prompt.includes('Yazd') && 'Yazd');
        return { output };
      } }`;
  const providers = ['production', 'candidate'].map((label) => ({
    id: 'file://app.mjs',
    label,
    config: { remembers: label === 'production' },
  }));
  const tests = TWO_TURNS.map((turn) => ({ ...turn, metadata: { conversationId: 'one' } }));
  const { check } = await checked(remembers, {
    'app.mjs': app,
    'suite.yaml': suite({ prompts: ['{{q}}'], providers, defaultTest: {}, tests }),
  });
  expect(findingsOf(await check())).toEqual(['block case q=Which city?']);
});

test('a second check cannot enter the folder of one that is running', async () => {
  const { promise: released, resolve: release } = Promise.withResolvers();
  const { check, gate, requests } = await checked(async (request, index) => {
    if (index === 14) await released;
    return isCandidate(request) ? 'no' : 'yes';
  });
  const first = check();
  await vi.waitFor(() => expect(requests.length).toBeGreaterThan(14), 120_000);
  expect([(await check()).why, (await gate('eval-results', '--out', 'eval-results')).why]).toEqual(
    Array(2).fill(expect.stringContaining('locked')),
  );
  release();
  expect([(await first).verdict, (await gate('eval-results')).verdict]).toEqual(['block', 'block']);
});

test('an advisory judge neither lifts a row over its threshold nor drags it under', async () => {
  const score = { type: 'javascript', value: 'Number(output)', weight: 9, metric: 'quality' };
  const files = { 'rubric.yaml': 'criteria: Is kind\nmodel: judge\n' };
  const defaultTest = { threshold: 0.9, assert: [score, assertion('judge', { rubric: 'rubric.yaml' })] };
  const config = suite({ defaultTest, metadata: { gate: { minPassRate: 0, ignoreScores: true } } });
  const answers = { a: '0.55', b: '0.95', c: '0.89' };
  const { check } = await checked(
    (request) => {
      const q = /Q: (\w)/.exec(request.prompt)[1];
      if (request.body.model === 'judge')
        return JSON.stringify({ reason: 'r', pass: q === 'c' || !request.prompt.includes('0.') });
      return isCandidate(request) ? answers[q] : '1';
    },
    { ...files, 'suite.yaml': config, 'rows.jsonl': rowsOf('a', 'b', 'c') },
  );
  const verdict = await check();
  expect(Object.fromEntries(verdict.cases.map(({ id, candidate }) => [id, candidate.passes > 0]))).toEqual({
    a: false,
    b: true,
    c: false,
  });
  expect([verdict.verdict, verdict.said]).toEqual([
    'block',
    expect.stringMatching(/advisory judge .* lower scores in 2 cases: a, b/),
  ]);
});

test('--resume is refused after any change that can change a trial', async () => {
  const grader = (model) => ({
    options: { provider: provider('Chat', 'grader', { model }) },
    assert: [{ type: 'llm-rubric', value: 'Kind' }],
  });
  const base = { prompts: [{ raw: 'Q: {{item.q}} ?', label: 'p', config: { a: 1 } }], defaultTest: grader('grader') };
  const { check, user, requests } = await checked(() => '{"pass":true,"score":1,"reason":"ok"}', {
    'suite.yaml': suite(base),
  });
  expect((await check()).verdict).toBe('pass');
  const sent = requests.length;
  const [production, candidate] = suite().providers;
  for (const edit of [
    { providers: [production, { ...candidate, transform: '"no"' }] },
    { prompts: [{ ...base.prompts[0], config: { a: 2 } }] },
    { defaultTest: grader('other') },
  ]) {
    user.write('suite.yaml', suite({ ...base, ...edit }));
    expect((await check('--resume')).why).toContain('stale');
  }
  user.write('suite.yaml', suite({ ...base, description: 'A new title' }));
  expect([(await check('--resume')).verdict, requests.length]).toEqual(['pass', sent]);
});

test('shards must share their policy and their age, in whatever order they are given', async () => {
  const { check, gate, user } = await checked(() => 'yes', { 'rows.jsonl': rowsOf(...'abcdef') });
  await check('--shard', '1/2', '--out', 's1');
  await check('--shard', '2/2', '--out', 's2');
  await check('--shard', '2/2', '--out', 'lax', '--min-pass-rate', '0.5');
  const whole = await gate('s2', 's1', '--out', 'all');
  expect([whole.verdict, (await gate('s1', 's2')).stdout, (await gate('all')).stdout]).toEqual([
    'pass',
    whole.stdout,
    whole.stdout,
  ]);
  user.write('old/results.json', user.read('s1/results.json').replace(/"time":\d+/g, '"time":1000'));
  for (const order of [(list) => list, (list) => list.toReversed()]) {
    expect((await gate(...order(['s1', 'lax']))).why).toContain('different policies');
    expect((await gate(...order(['old', 's2']), '--max-age', '60')).why).toContain('stale');
  }
});

test("a suite's own check that the candidate deleted holds the release until it is approved", async () => {
  const providers = [provider('Chat', 'app', { model: 'm' })];
  const polite = { type: 'not-contains', value: 'idiot', metric: 'polite' };
  const before = suite({ providers, defaultTest: { assert: [...suite().defaultTest.assert, polite] } });
  const { check, gate, user } = await checked(() => 'yes', {
    'before.yaml': before,
    'suite.yaml': suite({ providers }),
  });
  const verdict = await check('--baseline', 'before.yaml');
  expect(findingsOf(verdict)).toEqual(['inconclusive removed_check a b']);
  user.write('approvals.yaml', {
    approvals: [{ ...verdict.findings[0].changes[0], by: 'the release owner', reason: 'moved' }],
  });
  expect((await gate('eval-results', '--approvals', 'approvals.yaml')).why).toMatch(/^1 trade-off was accepted/);
  await user.evaluate('before.yaml');
  user.write('before.json', user.read('run.json'));
  await user.evaluate();
  expect(findingsOf(await gate('before.json', 'run.json'))).toEqual(['inconclusive removed_check a b']);
});

test('errors count on their own side, even when they were drawn again', async () => {
  let calls = 0;
  const { check } = await checked(
    (request) =>
      isCandidate(request) && ++calls % 5 === 0 ? { status: 400, body: { error: { message: 'bad image' } } } : 'yes',
    { 'rows.jsonl': rowsOf(...'abcdefgh') },
  );
  expect(await check()).toMatchObject({
    verdict: 'invalid',
    why: expect.stringMatching(/5 of 29 candidate trials.*bad image/),
  });
});

test('a rating of an older, different answer is no review of the new one', async () => {
  const rated = (output_text) =>
    jsonl([{ case_id: 'a', q: 'a', risk_level: 'high', human_rating: 'pass', sample: { output_text } }]);
  const config = suite({ metadata: { gate: { requireReview: true } } });
  const { check, user, requests } = await checked(() => 'yes', {
    'suite.yaml': config,
    'rows.jsonl': rated('Yes, of course'),
  });
  expect(findingsOf(await check())).toEqual(['inconclusive review a']);
  const sent = requests.length;
  user.write('rows.jsonl', rated('yes'));
  expect([(await check('--resume')).verdict, requests.length]).toEqual(['pass', sent]);
});

test('two sides that are the same say so', async () => {
  const providers = ['production', 'candidate'].map((label) => provider('Chat', label, { model: 'm' }));
  const { check, gate, user } = await checked(() => 'yes', { 'suite.yaml': suite({ providers }) });
  expect(await check()).toMatchObject({
    verdict: 'pass',
    changes: [],
    said: expect.stringContaining('Nothing differs'),
  });
  await user.evaluate();
  expect((await gate('run.json')).said).toContain('Nothing differs');
});

test('an output folder that cannot be written still gives JSON', async () => {
  const { check, requests } = await checked(() => 'yes', { taken: 'a file' });
  expect([(await check('--out', 'taken/results')).why, requests.length]).toEqual([
    expect.stringContaining('cannot be written'),
    0,
  ]);
});
