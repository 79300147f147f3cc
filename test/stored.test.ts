// Files that a released version wrote, or that users wrote for it. Every later release must open them whole.
import { cpSync, readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { sandbox } from './support/gateway.ts';
import { project, ROOT, readJsonl } from './support/project.ts';

function stored(gateway?, version = 'v1') {
  const home = project({}, gateway);
  cpSync(join(ROOT, 'test/stored', version), home.path(), { recursive: true });
  return home;
}

/** Each field of a JSON value, as its path and its type. */
function fields(value, path = '') {
  if (typeof value !== 'object' || value === null) return value === null ? [] : [`${path}: ${typeof value}`];
  return Object.entries(value).flatMap(([key, entry]) =>
    fields(entry, Array.isArray(value) ? `${path}[]` : `${path}.${key}`),
  );
}

const expectFields = (now, then) =>
  expect(fields(now)).toEqual(expect.arrayContaining([...new Set(fields(JSON.parse(then)))]));

test('results give the verdict that was stored with them', async () => {
  const home = stored();
  const { verdict, cases } = JSON.parse(home.read('check/verdict.json'));
  const now = (await home.cli(['gate', 'check', '--json'])).json();
  expect(now).toMatchObject({ verdict, cases: cases.map(({ failing: _, ...fixed }) => fixed) });
  expectFields(now, home.read('check/verdict.json'));
});

test('a policy and its approvals still apply', async () => {
  expect(await stored().cli(['gate', 'check', '--policy', 'policy.yaml'])).toMatchObject({
    code: 0,
    stdout: expect.stringContaining('accepted by support team'),
  });
});

test('a journal is not resumed, and its check stays as it was', async () => {
  const gateway = await sandbox();
  const home = stored(gateway);
  const before = home.read('check/results.json');
  const { code, all } = await home.cli(['check', '-c', 'suite.yaml', '--repeat', '1', '--out', 'check', '--resume']);
  expect(all).toContain('is from an earlier release, and cannot be resumed');
  expect({ code, calls: gateway.requests.length }).toEqual({ code: 2, calls: 0 });
  expect(home.read('check/results.json')).toBe(before);
});

test('cases keep their ids and versions, and the calibration is not stale', async () => {
  const home = stored(await sandbox());
  const { rows, all } = await home.evaluate();
  const identities = rows.map(({ testCase }) => `${testCase.metadata.case_id} ${testCase.metadata.case_version}`);
  const { cases } = JSON.parse(home.read('check/verdict.json'));
  expect(new Set(identities)).toEqual(new Set(cases.map(({ id, caseVersion }) => `${id} ${caseVersion}`)));
  expect(all).toContain('because it was calibrated on model labels');
});

test('a mined record is known again, and a review queue imports', async () => {
  const home = stored();
  const mined = (await home.cli(['mine', 'log.jsonl', '--into', 'rows.jsonl', '--json'])).json();
  expect(mined).toMatchObject({ selected: 1, added: 0 });
  expectFields(mined, home.read('printed/mine.json'));
  home.write('review.csv', home.read('review.csv').replace(/,(,"\w{16}"\r\n)/, 'fail,wrong team$1'));
  expect((await home.cli(['review', 'import', 'review.csv', '--into', 'rows.jsonl'])).stdout).toContain(
    'Updated 1 row',
  );
  expect(readJsonl(home.path('rows.jsonl'))[0]).toMatchObject({
    human_rating: 'fail',
    output_feedback: 'wrong team',
    tags: ['smoke'],
  });
});

test('disagreements are labels', async () => {
  expect((await stored().cli(['calibrate', 'rubric.disagreements.jsonl', '--json'])).json()).toMatchObject({
    n: 1,
    accuracy: 0,
  });
});

test.each([
  ['lint', 'rows.jsonl'],
  ['calibrate', 'labels.jsonl --rubric rubric.yaml'],
  ['pairwise', 'check --rubric pairwise.yaml'],
  ['doctor', '-c suite.yaml'],
  ['cost', 'check --wait 60'],
])('%s --json keeps its fields', async (command, args) => {
  const home = stored(await sandbox());
  // A sandbox bills only its own requests.
  if (command === 'cost') await home.cli(['check', '-c', 'suite.yaml', '--repeat', '1', '--out', 'check']);
  expectFields((await home.cli([command, ...args.split(' '), '--json'])).json(), home.read(`printed/${command}.json`));
});

test("a provider's metadata keeps its fields", async () => {
  const home = stored(await sandbox());
  const responses = (rows) =>
    rows.map(({ response, gradingResult }) => [
      response.metadata,
      gradingResult.componentResults.map(({ metadata }) => metadata),
    ]);
  const then = JSON.parse(home.read('check/results.json')).results.results;
  expectFields(responses((await home.evaluate()).rows), JSON.stringify(responses(then)));
});

test('format 2: the history keeps its fields, and a saved rating page imports', async () => {
  const home = stored(undefined, 'v2');
  const then = home.read('printed/history.json');
  const now = (await home.cli(['history', 'history', 'later-history', '--json'])).json();
  expect(now.cases).toMatchObject(JSON.parse(then).cases);
  expectFields(now, then);
  await home.cli(['review', 'import', 'ratings.json', 'ratings-pairwise.json', '--into', 'rated.jsonl']);
  const rows = readJsonl(home.path('rated.jsonl'));
  expect(rows[0].earlier_reviews.shift()).toEqual({ original_item: { correct_label: 'Other' } });
  expect(rows).toMatchObject(readJsonl(home.path('rated.after.jsonl')));
});

test('format 2: a rated dataset takes its files again unchanged, and a correction in it can be taken back', async () => {
  const home = stored(undefined, 'v2');
  const before = home.read('rated.after.jsonl');
  const take = (...files) => home.cli(['review', 'import', ...files, '--into', 'rated.after.jsonl']);
  await take('ratings.json', 'ratings-pairwise.json');
  expect(home.read('rated.after.jsonl')).toBe(before);
  const file = JSON.parse(home.read('ratings.json'));
  const ratings = file.ratings.map(({ corrections: _, comment: __, ...rest }) => ({
    ...rest,
    rated_at: '2027-01-01T00:00:00.000Z',
  }));
  await take(home.write('later.json', { ...file, ratings }));
  const [mouse, screen] = readJsonl(home.path('rated.after.jsonl'));
  expect(mouse).toMatchObject({ item: { correct_label: 'Other' }, human_rating: 'pass' });
  expect(screen.human_rating).toBe('fail');
  expect(screen).not.toHaveProperty('output_feedback');
});

test('format 3: a decision stands in a stored dataset, and a stored queue changes it', async () => {
  const home = stored(undefined, 'v3');
  const file = JSON.parse(readFileSync(join(ROOT, 'test/stored/v2/ratings.json'), 'utf8'));
  const ratings = file.ratings.map(({ corrections: _, ...rest }) => ({
    ...rest,
    rated_at: '2027-01-01T00:00:00.000Z',
  }));
  await home.cli(['review', 'import', home.write('later.json', { ...file, ratings }), '--into', 'decided.jsonl']);
  expect(readJsonl(home.path('decided.jsonl'))[0]).toMatchObject({
    item: { correct_label: 'Other' },
    human_rating: 'fail',
  });
  await home.cli(['review', 'import', 'second.csv', '--into', 'decided.jsonl']);
  expect(readJsonl(home.path('decided.jsonl'))[0]).toMatchObject({
    item: { correct_label: 'Other' },
    human_rating: 'pass',
  });
});

test('format 2: results keep their verdict, a change stays approved, and the journal resumes', async () => {
  const gateway = await sandbox();
  const home = stored(gateway, 'v2');
  const { verdict, cases, findings, spend } = JSON.parse(home.read('check/verdict.json'));
  const now = (await home.cli(['gate', 'check', '--json'])).json();
  expect(now).toMatchObject({ verdict, cases, spend, findings: findings.map(({ message: _, ...fixed }) => fixed) });
  expectFields(now, home.read('check/verdict.json'));
  // The stored run is given today's date, because older ones are not read.
  const today = new Date().toISOString();
  const [name] = readdirSync(home.path('history'));
  home.write(`history/${today.slice(0, 10)}${name.slice(10)}`, {
    ...JSON.parse(home.read(`history/${name}`)),
    startedAt: today,
  });
  const check = (...flags) =>
    home.cli(['check', 'suite.yaml', '--baseline', 'before.yaml', '--approvals', 'approvals.yaml', ...flags]);
  expect([(await check('--out', 'check', '--resume')).code, gateway.requests.length]).toEqual([0, 0]);
  expect((await check('--history', 'history')).stdout).toContain('1 baseline trial came from the history');
});

test('format 3: results keep their verdict and their edits, and the journal resumes to an approval', async () => {
  const gateway = await sandbox();
  const home = stored(gateway, 'v3');
  const { verdict, cases, changes, findings } = JSON.parse(home.read('check/verdict.json'));
  const now = (await home.cli(['gate', 'check', '--json'])).json();
  expect(now).toMatchObject({ verdict, cases, changes, findings: findings.map(({ message: _, ...fixed }) => fixed) });
  expectFields(now, home.read('check/verdict.json'));
  const approval = { change: 'check label', change_version: '687078c96b69819b', by: 'support team', reason: 'Meant' };
  const flags = ['--approvals', home.write('approvals.yaml', { approvals: [approval] }), '--out', 'check', '--resume'];
  const { code, all } = await home.cli(['check', 'suite.yaml', '--baseline', 'before.yaml', ...flags]);
  expect([code, gateway.requests.length], all).toEqual([0, 0]);
  expect((await home.cli(['history', 'history', '--json'])).json().cases).toHaveLength(2);
});
