// Falls that no row's pass shows, through the real commands.
import { readdirSync } from 'node:fs';
import { expect, test } from 'vitest';
import { checked, findingsOf, isCandidate, rowsOf } from './support/check.ts';
import { chatBody } from './support/gateway.ts';
import { assertion, jsonl, provider, suite } from './support/project.ts';

const policy = (gate) => ({ gate: { minPassRate: 0, ...gate } });
const SCORE = { type: 'javascript', value: 'Number(output)', metric: 'quality' };

test('a score that falls while it passes blocks, with its size, unless the policy lets it', async () => {
  const { check, gate, user } = await checked(
    // The answers differ in their zeros, because copies of one answer get no interval.
    (request, index) =>
      (isCandidate(request) && request.prompt.includes('b') ? '0.55' : '0.95') + '0'.repeat(index % 3),
    {
      'suite.yaml': suite({
        defaultTest: {
          assert: [SCORE, { type: 'javascript', value: 'output.length + Number(output)', metric: 'size' }],
        },
      }),
      'lax.yaml': 'ignoreScores: quality\n',
    },
  );
  const verdict = await check();
  expect(findingsOf(verdict)).toEqual(['block case quality b']);
  const [{ rate, interval }] = verdict.findings[0].falls;
  expect([rate.toFixed(2), interval[0] > 0, interval[1] >= rate]).toEqual(['0.40', true, true]);
  expect([verdict.why, verdict.said]).toEqual([
    expect.stringMatching(/score of "quality": b \(fell by 0.40/),
    expect.stringContaining('"size" goes outside 0 to 1'),
  ]);
  expect(user.read('eval-results/summary.md')).toContain('mean score of quality');
  expect((await gate('eval-results', '--policy', 'lax.yaml')).verdict).toBe('pass');
});

test("a scale judge's grade is a score, and an advisory judge's fall is only shown", async () => {
  const anchors = { 1: 'rude', 2: 'cold', 3: 'plain', 4: 'kind', 5: 'warm' };
  const judged = (authority) =>
    suite({ defaultTest: { assert: [assertion('judge', { rubric: 'rubric.yaml', authority }, { metric: 'tone' })] } });
  const { check, verdictOf } = await checked(
    (request) =>
      request.body.model === 'judge'
        ? JSON.stringify({ reason: 'r', score: request.prompt.includes('curt') ? 3 : 5 })
        : isCandidate(request)
          ? 'curt'
          : 'lovely',
    {
      'suite.yaml': judged('blocking'),
      'advisory.yaml': judged('advisory'),
      'rubric.yaml': { kind: 'scale', criteria: 'Tone', anchors, passMark: 3, model: 'judge' },
    },
  );
  const verdict = await check();
  expect([verdict.findings[0], verdict.columns[0].candidate.metrics.tone]).toMatchObject([
    { effect: 'block', metric: 'tone' },
    { rate: 1, score: 0.5 },
  ]);
  expect(await verdictOf(['check', 'advisory.yaml'])).toMatchObject({
    verdict: 'inconclusive',
    said: expect.stringMatching(/"tone" gave lower scores in 2 cases: a, b.*1.00 to 0.50/),
  });
});

test('a metric that breaks on a row which already fails blocks, in plain results too', async () => {
  const assert = [
    { type: 'equals', value: 'never', metric: 'answer' },
    { type: 'not-contains', value: 'SECRET', metric: 'leak' },
  ];
  const { check, gate, user } = await checked((request) => (isCandidate(request) ? 'SECRET' : 'no'), {
    'suite.yaml': suite({ defaultTest: { assert } }),
    'rows.jsonl': jsonl([{ case_id: 'a', q: 'a', risk_level: 'high' }]),
  });
  await user.evaluate('suite.yaml', ['--no-cache', '--repeat', '10']);
  expect([findingsOf(await check()), findingsOf(await gate('run.json'))]).toEqual(Array(2).fill(['block case leak a']));
});

test('replies that are cut off block, though they hold the expected word', async () => {
  const { check, user } = await checked(
    (request) => ({ body: chatBody('yes', {}, isCandidate(request) ? 'length' : 'stop') }),
    {
      'suite.yaml': suite({ defaultTest: { assert: [{ type: 'contains', value: 'yes' }] } }),
    },
  );
  const verdict = await check();
  expect([verdict.verdict, verdict.findings[0].metric]).toEqual(['block', 'finished']);
  for (const name of ['summary.md', 'report.html', 'junit.xml'])
    expect(user.read(`eval-results/${name}`)).toContain('cut off');
});

test('one language cannot fall behind another that rises', async () => {
  const rows = Array.from({ length: 24 }, (_, index) => ({
    case_id: `c${index}`,
    q: `${index % 2 ? 'سلام، حال شما چطور است' : 'Hello there'} ${index}`,
  }));
  const asked = new Map();
  const { check } = await checked(
    (request) => {
      const key = request.body.model + request.prompt;
      asked.set(key, (asked.get(key) ?? Number(/\d+/.exec(request.prompt)[0]) >> 1) + 1);
      const weak = isCandidate(request) === request.prompt.includes('سلام');
      return weak && asked.get(key) % 4 === 0 ? 'no' : 'yes';
    },
    { 'suite.yaml': suite({ metadata: policy({ slices: 'language' }) }), 'rows.jsonl': jsonl(rows) },
  );
  const { findings, columns } = await check();
  expect(findings).toContainEqual(expect.objectContaining({ rule: 'slice', effect: 'block', slice: 'language=fa' }));
  expect(columns[0].candidate.slices).toMatchObject({ 'language=fa': { rate: 0.75 }, 'language=en': { rate: 1 } });
});

test('--repeat is that many trials a side', async () => {
  const { check } = await checked(() => 'yes');
  expect((await check('--repeat', '5')).cases).toMatchObject(
    Array(2).fill({ baseline: { trials: 5 }, candidate: { trials: 5 } }),
  );
});

test('history saves baseline calls while the baseline is the same, holds no answers, and never blocks by itself', async () => {
  let [broken, served] = [false, 'served'];
  const { check, gate, user, requests } = await checked(
    ({ prompt }) => ({ body: chatBody(broken && prompt.includes('d') ? 'SECRET ANSWER' : 'yes', { model: served }) }),
    { 'rows.jsonl': rowsOf(...'abcd') },
  );
  const run = async () => {
    const verdict = await check('--history', 'history');
    return { ...verdict, old: requests.splice(0).filter(({ body }) => body.model === 'old').length };
  };
  expect((await run()).old).toBe(4);
  const [first] = readdirSync(user.path('history'));
  const stored = user.read(`history/${first}`);
  const saving = await run();
  expect([saving.old, saving.columns[0].baseline.passRate.rate, (await gate('eval-results')).stdout]).toEqual([
    1,
    1,
    saving.stdout,
  ]);
  broken = true;
  expect((await run()).verdict).toBe('pass');
  served = 'served-2';
  expect((await run()).said).not.toContain('history');
  const [production, candidate] = suite().providers;
  user.write(
    'suite.yaml',
    suite({ providers: [provider('Chat', 'production', { ...production.config, temperature: 1 }), candidate] }),
  );
  expect((await run()).said).not.toContain('history');
  const files = readdirSync(user.path('history')).map((name) => user.read(`history/${name}`));
  expect([files.length, files[0], files.join().includes('SECRET')]).toEqual([5, stored, false]);
  expect(JSON.parse(stored)).toMatchObject({ version: 1, spend: { calls: 16 } });
});
