import { cpSync, existsSync, readdirSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { accessibilityFaults, BROWSERS, openPage } from './support/browser.ts';
import { checked, isCandidate } from './support/check.ts';
import { chatBody, sandbox } from './support/gateway.ts';
import { dayOf, historyFolder, storedRun, TWELVE_RUNS } from './support/history.ts';
import { jsonl, project, ROOT, suite } from './support/project.ts';
import { document, row, run } from './support/results.ts';

const statesOf = ({ cases }) =>
  Object.fromEntries(cases.map(({ id, state, since }) => [id, [state, since].join(' ').trim()]));
const dated = (day, { results, ...rest }) => ({ ...rest, results: { ...results, timestamp: dayOf(day) } });

test('a history folder gives each state, what changed, and the slide', async () => {
  const home = project(historyFolder(TWELVE_RUNS));
  const json = (await home.cli(['history', 'history', '--json'])).json();
  expect(statesOf(json)).toEqual({
    steady: 'steady',
    broken: 'broken 8',
    fixed: 'fixed 6',
    'پیگیری سفارش': 'flaky',
    '<img src=x onerror=alert(1)>': 'failing',
    edited: 'failing',
    outage: 'steady',
    removed: 'steady',
  });
  expect(json.runs[0]).toMatchObject({ startedAt: dayOf(0), commit: '1'.padEnd(40, 'a'), passRate: 0.75 });
  expect(json.cases.find(({ id }) => id === 'outage')).toMatchObject({ endsInErrors: true });
  expect(json.trends[0].earlierVersions).toMatchObject([{ id: 'edited', state: 'steady', lastRun: 8 }]);
  expect(json.trends[0].points[11]).toMatchObject({ errors: 3, costUsd: 0.002, p95LatencyMs: 910 });
  expect(JSON.parse(home.read('eval-results/history/history.json'))).toEqual(json);

  const { code, stdout } = await home.cli(['history', 'history']);
  expect(code).toBe(0);
  expect(stdout).toMatch(/broken +✓{8}✗{4} +24\/36 +broke at run 9/);
  expect(stdout).toContain(
    '1 case broke at run 9 (2026-03-29, commit 3aaaaaaaaa): broken. What changed there: prompt.',
  );
  expect(stdout).toContain('A slow slide: the score of "tone" fell by about 0.09');
  expect(stdout).toMatch(/served model changed at run 5.*gpt-5.5-march in place of gpt-5.5-january/);
  expect(stdout).toContain("gave only errors, so today's result is unknown: outage.");
});

test('real checks read the same from their folders and from their history', async () => {
  let later = false;
  const { user, check } = await checked((request) => ({
    body: chatBody(later && isCandidate(request) && request.prompt.includes(' b ') ? 'no' : 'yes', {
      model: later ? 'march' : 'january',
    }),
  }));
  const prompted = (raw) => user.write('suite.yaml', suite({ prompts: [{ label: 'main', raw }] }));
  prompted('Q: {{item.q}} ?');
  await check('--history', 'history', '--out', 'checks/old');
  later = true;
  prompted('Question: {{item.q}} ?');
  await check('--history', 'history', '--out', 'checks/new');

  for (const paths of [['history'], ['checks/new', 'checks/old'], ['checks', 'history']]) {
    const json = (await user.cli(['history', ...paths, '--json'])).json();
    expect([json.runs.map(({ passRate }) => passRate), statesOf(json)]).toEqual([
      [1, 0.5],
      { a: 'steady', b: 'broken 1' },
    ]);
    expect(json.trends[0].marks.map(({ kind, model }) => model ?? kind).sort()).toEqual(['new', 'old', 'prompt']);
  }
  const production = await user.cli(['history', 'history', '--candidate', 'production', '--json']);
  expect(statesOf(production.json())).toEqual({ a: 'steady', b: 'steady' });
});

test("personal data in a test's variables stays out of the history, and its case keeps one line", async () => {
  const tests = ['a', 'call 09123456780', 'call 09123456781'].map((q) => ({ vars: { q } }));
  const { user, check, requests } = await checked(() => 'yes', { 'suite.yaml': suite({ prompts: ['{{q}}'], tests }) });
  await check('--history', 'history', '--out', 'first');
  const { verdict, cases } = await check('--history', 'history');
  expect([verdict, cases.map(({ change }) => change), requests.length]).toEqual(['pass', Array(3).fill('same'), 22]);
  const files = readdirSync(user.path('history')).map((name) => `history/${name}`);
  expect(files.map(user.read).join()).not.toContain('0912');
  // Results have the whole id, as the history files of earlier releases do.
  const json = (await user.cli(['history', 'first', files[1], '--json'])).json();
  const hidden = expect.stringMatching(/^q=call <PHONE> #\w{8}$/);
  expect([json.runs.length, json.cases.map(({ id }) => id).sort()]).toEqual([2, ['q=a', hidden, hidden]]);
});

test('plain Promptfoo results are ordered by their dates, and each model has its own line', async () => {
  const both = (letter) => document([row('a', 'p', { label: 'big' }), row('a', letter, { label: 'small' })]);
  const home = project({ 'z.json': dated(0, both('p')), 'y.json': dated(1, both('p')), 'x.json': dated(2, both('f')) });
  const { runs, cases } = (await home.cli(['history', 'x.json', 'y.json', 'z.json', '--json'])).json();
  expect(runs.map(({ sources }) => sources[0])).toEqual(['z.json', 'y.json', 'x.json']);
  expect(cases).toMatchObject([
    { column: 'big', state: 'steady', confirmed: false },
    { column: 'small', state: 'broken', since: 2, confirmed: false },
  ]);
});

test('many models get one line each in the terminal', async () => {
  const wide = (letter) => document([...'wxyz'].map((label) => row('a', label === 'z' ? letter : 'p', { label })));
  const home = project({ '1.json': dated(0, wide('p')), '2.json': dated(1, wide('f')) });
  expect((await home.cli(['history', '.'])).stdout).toMatch(/^ +z +2 +100.0% +0.0% +1 broken$/m);
});

test('results with no date and files that are no run are said, and the rest is read', async () => {
  const home = project({
    'runs/1.jsonl': jsonl([row('a', 'p')]),
    'runs/2.json': run({ a: 'p' }),
    'runs/cut.json': JSON.stringify(run({ a: 'ff' })).slice(0, 500),
  });
  const { runs, notes } = (await home.cli(['history', 'runs', '--json'])).json();
  expect([runs.length, notes.join('\n')]).toEqual([
    2,
    expect.stringMatching(/No date is recorded in 2.*Left out: .*cut/s),
  ]);
});

test('a check of format 1 and a new check of its suite are one line', async () => {
  const home = project({}, await sandbox());
  cpSync(join(ROOT, 'test/stored/v1'), home.path(), { recursive: true });
  await home.cli(['check', '-c', 'suite.yaml', '--repeat', '1', '--history', 'history', '--out', 'now']);
  for (const now of ['history', 'now']) {
    const { runs, cases, trends } = (await home.cli(['history', 'check', now, '--json'])).json();
    expect([runs.length, trends.length, trends[0].marks]).toEqual([2, 1, []]);
    expect(cases).toMatchObject(Array(2).fill({ firstRun: 0, lastRun: 1 }));
  }
});

test('bad input is named, and writes nothing', async () => {
  const good = storedRun(0, { a: 'p' });
  const home = project({
    ...historyFolder([good], 'good'),
    ...historyFolder([{ ...good, version: 2 }], 'later'),
    'cut/2026-03-21T08-00-00-000Z-0.json': '{"version":1,',
    'empty/notes.txt': '',
  });
  for (const [args, message] of [
    [['godo'], /godo: no such file. Did you mean "good"/],
    [['empty'], /There is no run in empty/],
    [['cut'], /There is no run in cut.*000Z-0.json is not valid JSON/s],
    [['later'], /from a later release/],
    [['good', '--candidate', 'prodution'], /Did you mean "production"/],
  ])
    expect(await home.cli(['history', ...args])).toMatchObject({ code: 2, stderr: expect.stringMatching(message) });
  expect([existsSync(home.path('eval-results')), readdirSync(home.path('cut')).length]).toEqual([false, 1]);
});

describe.for(BROWSERS)('the page in $browser', ({ browser, installed }) => {
  const opened = async (lang, width) => {
    const home = project(historyFolder(TWELVE_RUNS));
    await home.cli(['history', 'history', '--lang', lang, '--out', 'page']);
    return openPage(home.path('page/history.html'), { browser, viewport: { width, height: 800 } });
  };

  test.skipIf(!installed)('plots each measure, and draws each case where it failed', async () => {
    const page = await opened('en', 1100);
    expect(await page.locator('figcaption').allTextContents()).toEqual([
      'pass rate',
      'answer',
      'tone',
      'tone score',
      'cost of a trial',
      'p50 latency (ms)',
      'p95 latency (ms)',
    ]);
    const plot = page.locator('.plot').first();
    expect(await plot.locator('.upright').allTextContents()).toEqual(['5', '9']);
    expect((await plot.locator('polygon').boundingBox()).height).toBeGreaterThan(50);
    const broken = page.locator('.grid tbody tr', { hasText: 'broke at run 9' });
    const failed = await broken
      .locator('.fail')
      .evaluate((path) => [...Array(12).keys()].filter((x) => path.isPointInFill(new DOMPoint(x + 0.5, 0.5))));
    expect(failed).toEqual([8, 9, 10, 11]);
    for (const summary of await page.locator('summary').all()) await summary.click();
    const text = await page.locator('main').innerText();
    expect(text).toMatch(
      /<img src=x.*always failing, not confirmed, edited at run 10.*last seen in run 5.*an earlier version/s,
    );
    expect([await page.locator('img').count(), await accessibilityFaults(page)]).toEqual([0, []]);
  });

  test.skipIf(!installed)('is Persian, and fits a phone', async () => {
    const page = await opened('fa', 390);
    for (const summary of await page.locator('summary').all()) await summary.click();
    expect(await page.locator('body').innerText()).toMatch(
      /تاریخچهٔ ۱۲ اجرا.*۹ فروردین ۱۴۰۵.*۵۴۰ تومان.*در اجرای ۹ \(۹ فروردین ۱۴۰۵.*\) خراب شد/s,
    );
    expect(await page.evaluate('[document.dir, document.documentElement.scrollWidth <= innerWidth]')).toEqual([
      'rtl',
      true,
    ]);
    expect(await accessibilityFaults(page)).toEqual([]);
  });
});
