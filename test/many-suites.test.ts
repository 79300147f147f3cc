import { expect, test } from 'vitest';
import { checked, findingsOf, isCandidate } from './support/check.ts';
import { suite } from './support/project.ts';

const twoSuites = () =>
  checked((request) => (isCandidate(request) && request.prompt === 'Bad: b ?' ? 'no' : 'yes'), {
    'good.yaml': suite(),
    'bad.yaml': suite({ prompts: ['Bad: {{item.q}} ?'] }),
  });
const outline = ({ suites }) => suites.map(({ name, verdict }) => `${name} ${verdict}`);

test('one verdict, one report and one set of caps, with a line for each suite', async () => {
  const { verdictOf, gate, user, requests } = await twoSuites();
  const capped = await verdictOf(['check', 'good.yaml', 'bad.yaml', '--max-calls', '11']);
  expect([outline(capped), capped.spend.calls, requests.length]).toEqual([['good pass', 'bad inconclusive'], 11, 11]);
  const verdict = await verdictOf(['check', '-c', 'good.yaml', '-c', 'bad.yaml', '--resume']);
  expect([outline(verdict), verdict.spend.calls]).toEqual([['good pass', 'bad block'], requests.length]);
  expect([verdict.findings, verdict.cases[0]]).toMatchObject([
    [{ suite: 'bad', cases: ['b'] }],
    { id: 'b', suite: 'bad' },
  ]);
  expect((await gate('eval-results')).stdout).toBe(verdict.stdout);
  expect(user.read('eval-results/summary.md')).toMatch(/\| good \| pass .*\n\| bad \| block/);
  expect(user.read('eval-results/junit.xml')).toMatch(/classname="bad \/ candidate" name="b"><failure/);
  expect((await user.cli(['gate', 'eval-results'])).stdout).toMatch(/good +pass.*\n +bad +block/);
});

test("a suite that cannot load makes the run invalid, and hides no other's findings", async () => {
  const { verdictOf, gate } = await twoSuites();
  const verdict = await verdictOf(['check', '-c', 'missing.yaml', '-c', 'bad.yaml']);
  expect([verdict.verdict, findingsOf(verdict)]).toEqual(['invalid', ['invalid input', 'block case b']]);
  expect((await gate('eval-results')).stdout).toBe(verdict.stdout);
});

test("checks of two suites are never each other's baseline, and --all judges both", async () => {
  const { verdictOf, gate } = await twoSuites();
  for (const name of ['good', 'bad']) await verdictOf(['check', `${name}.yaml`, '--out', name]);
  expect(await gate('bad', 'good')).toMatchObject({ verdict: 'invalid', why: expect.stringContaining('--all') });
  const both = await gate('--all', 'good', 'bad', '--out', 'both');
  expect([both.verdict, outline(both)]).toEqual(['block', ['bad block', 'good pass']]);
  expect([(await gate('--all', 'bad', 'good')).stdout, (await gate('both')).stdout]).toEqual([
    both.stdout,
    both.stdout,
  ]);
});
