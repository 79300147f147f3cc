// What a person needs from a report in order to act on it.
import { describe, expect, test } from 'vitest';
import { parse } from 'yaml';
import { executablePath, openPage } from './support/browser.ts';
import { checked, isCandidate, rowsOf } from './support/check.ts';
import { suite } from './support/project.ts';
import { RUDE, repository } from './support/repository.ts';

const breaksFirst = (request) => (isCandidate(request) && !/Q: b/.test(request.prompt) ? 'no' : 'yes');

test('a copied approval takes any reason, is read once it is named, and is not offered where it lifts nothing', async () => {
  const { user, check } = await checked(breaksFirst);
  const { stdout } = await user.cli(['check', 'suite.yaml']);
  const copied = /^ {2}approvals:\n.*/m
    .exec(stdout)[0]
    .replace('<why>', 'Cheaper, and: meant')
    .replace('<who>', 'support');
  expect(parse(copied).approvals).toMatchObject([{ case_id: 'a', reason: 'Cheaper, and: meant' }]);
  user.write('approvals.yaml', copied);
  expect(await check()).toMatchObject({
    verdict: 'block',
    said: expect.stringContaining('approvals.yaml was not read'),
  });
  expect((await check('--approvals', 'approvals.yaml')).verdict).toBe('pass');
  user.write('suite.yaml', suite({ metadata: { gate: { minPassRate: 0, neverFail: 'answer' } } }));
  expect((await user.cli(['check', 'suite.yaml'])).stdout).not.toContain('case_version');
});

test('a report names the model and uncommitted work, and history names the release and its files', async () => {
  const repo = await repository();
  const check = () => repo.start(['check', 'suite.yaml', '--against', 'main', '--history', 'eval-results/runs']);
  await check();
  expect(repo.user.read('eval-results/report.html')).not.toMatch(/commit \w+, with uncommitted changes/);
  repo.user.write('prompt.txt', RUDE);
  await repo.start(['check', 'suite.yaml', '--against', 'main']);
  expect(repo.user.read('eval-results/report.html')).toMatch(/<bdi>old<\/bdi>.*commit \w+, with uncommitted changes/);
  repo.commit({});
  repo.git('tag', 'v1.1.0');
  await check();
  expect((await repo.start(['history', 'eval-results/runs'])).stdout).toMatch(
    /broke at run 2 \(v1.1.0, 20\d\d-.*What changed there: .*prompt.txt/,
  );
});

/** The left edge of the first place in the element where each text stands. */
const edges = (locator, texts) =>
  locator.evaluate((element, wanted) => {
    const walker = document.createTreeWalker(element, NodeFilter.SHOW_TEXT);
    const nodes = [];
    while (walker.nextNode()) nodes.push(walker.currentNode);
    return wanted.map((text) => {
      const node = nodes.find(({ data }) => data.includes(text));
      const range = new Range();
      range.setStart(node, node.data.indexOf(text));
      range.setEnd(node, node.data.indexOf(text) + text.length);
      return range.getBoundingClientRect().left;
    });
  }, texts);
const ascending = (values) => values.toSorted((a, b) => a - b);

describe.skipIf(!executablePath)('on screen', () => {
  test('figures and JSON keep their order beside Persian, and a long answer shows where it differs', async () => {
    const long = 'word '.repeat(1200);
    const json = {
      type: 'javascript',
      value: 'package:promptfoo-avalai:json',
      config: { fields: { to: { city: 'قم', n: 71 } } },
    };
    const answer = (request) =>
      JSON.stringify({
        to: isCandidate(request) ? ['تبریز', 82, 'یزد', 93] : { city: 'قم', n: 71 },
        note: long + request.body.model,
      });
    const { user, check } = await checked(answer, {
      'rows.jsonl': rowsOf('لغو'),
      'suite.yaml': suite({ defaultTest: { assert: [json] } }),
    });
    await check();
    const page = await openPage(user.path('eval-results/report.html'), { viewport: { width: 2400, height: 900 } });
    for (const [selector, texts] of [
      ['header li', ['لغو', '9/9', '0/9']],
      ['.case summary', ['لغو', '9/9', '0/9']],
      ['.fault', ['تبریز', '82', 'یزد', '93']],
    ]) {
      const found = await edges(page.locator(selector).first(), texts);
      expect(found, selector).toEqual(ascending(found));
    }
    expect(user.read('eval-results/summary.md')).toMatch(/\u2067لغو\u2069<\/code> 9\/9 → 0\/9/);
    await page.locator('.candidate summary').first().click();
    expect(await page.locator('.candidate').first().innerText()).toContain('word new');
  });

  test('focus, an unknown case, and a copy with no clipboard', async () => {
    const { user, check } = await checked(breaksFirst);
    await check();
    const page = await openPage(user.path('eval-results/report.html'), { hash: '#gone?search=zzz' });
    const faults = [];
    page.on('pageerror', (error) => faults.push(error));
    expect(await page.innerText('#unknown')).toContain('not in this report');
    await page.getByText('Show all cases').click();
    expect([await page.evaluate(() => document.activeElement.id), await page.isVisible('#unknown')]).toEqual([
      'search',
      false,
    ]);
    await page.evaluate(() => Object.defineProperty(navigator, 'clipboard', {}));
    await page.locator('.case .copyable button').first().click();
    expect([await page.evaluate(() => String(getSelection())), faults]).toEqual(['a', []]);
  });
});
