import { beforeAll, describe, expect, test } from 'vitest';
import { accessibilityFaults, BROWSERS, openPage } from './support/browser.ts';
import { project } from './support/project.ts';
import { run, steady } from './support/results.ts';

const HOSTILE =
  '</div></code><script>window.owned=1</script><img src=x onerror="window.owned=1">]]> \u001B[2J\u009B31m\u0000 | ![x](http://x.invalid) @team \uD800';
const PERSIAN = 'سفارش ABC آماده است';
const user = project();

const side = (outcome, output, tool, model) => {
  const steps = [
    { type: 'message', role: 'user', text: 'hi' },
    ...(model === 'new' ? [{ type: 'message', role: 'assistant', text: 'One moment.' }] : []),
    { type: 'call', name: 'find', arguments: {}, result: HOSTILE },
    { type: 'call', name: 'order', arguments: { id: 7, action: tool }, result: 'ok' },
  ];
  const checks = [{ pass: outcome === 'p', reason: HOSTILE, assertion: { type: 'equals', metric: HOSTILE } }];
  return run({
    ...steady(5),
    [HOSTILE]: [outcome.repeat(6), { checks, response: { output: HOSTILE + outcome } }],
    'a/b #1?': [outcome.repeat(6), { metadata: { risk_level: 'high' } }],
    words: [
      'p',
      {
        vars: {
          ticket: 'Outlook باز نمی‌شود و اسم هر نامه گم شده است',
          leave: 'أريد إجازة',
          plan: '{"city":"یزد","days":2}',
        },
      },
    ],
    order: [
      outcome,
      { response: { output, metadata: { model, request_ids: [`id-404-${tool}`], transcript: { steps } } } },
    ],
  });
};
let gated = { stdout: '' };

beforeAll(async () => {
  const sides = [side('p', PERSIAN, 'book', 'old'), side('f', PERSIAN.replace('آماده', 'لغو'), 'cancel', 'new')];
  for (const { results } of sides) results.timestamp = '2026-12-01T09:00:00Z';
  gated = await user.cli(['gate', user.write('a.json', sides[0]), user.write('b.json', sides[1]), '--out', 'out']);
  await user.cli(['gate', 'a.json', 'b.json', '--out', 'fa', '--lang', 'fa']);
  await user.cli([
    'gate',
    user.write('c.json', run(steady(10_000))),
    user.write('d.json', run(steady(10_000, 'f'))),
    '--out',
    'big',
  ]);
});

test('model output cannot drive a terminal or write Markdown', () => {
  expect(gated.stdout).toContain('\\u001b[2J');
  for (const text of [gated.stdout, user.read('out/summary.md'), user.read('out/verdict.json')])
    expect(text.replaceAll('\n', '')).not.toMatch(/\p{Cc}/u);
  expect(user.read('out/summary.md')).not.toMatch(/<(script|img|\/div)|!\[|@team|:\/\//);
  expect(user.read('out/results-2.json')).toBe(user.read('b.json'));
});

test('a large summary fits a pull-request comment, and says that it was shortened', () => {
  expect(Buffer.byteLength(user.read('big/summary.md'))).toBeLessThan(65_536);
  expect(user.read('big/summary.md')).toMatch(/^## BLOCK[\s\S]*Shortened to fit/);
});

test('the Persian summary has no English sentence', () => {
  expect(user.read('fa/summary.md')).toMatch(/^<div dir="rtl">/);
  expect(user.read('fa/summary.md')).not.toMatch(/Confirmed regression|do not ship|pass rate/);
});

describe.for(BROWSERS)('in $browser', ({ browser, installed }) => {
  const it = test.skipIf(!installed);
  const open = (folder, options = {}) => openPage(user.path(folder, 'report.html'), { browser, ...options });
  const caseOf = (page, id) =>
    page.locator('.case', { has: page.locator('summary strong').getByText(id, { exact: true }) });
  const titles = (page, which = '.case') => page.locator(`${which} summary strong`).allTextContents();
  const highlighted = (page) => page.evaluate("[...CSS.highlights.get('found')].map(String)");

  it('the page opens on the verdict, says what it is of, and runs no injected code', async () => {
    const page = await open('out');
    expect(await page.title()).toMatch(/^BLOCK · .*b.json\u2069? · 2026-12-01/);
    expect([
      await page.evaluate('window.owned'),
      await page.locator('img').count(),
      await page.locator('script').count(),
    ]).toEqual([undefined, 0, 2]);
    expect((await titles(page)).join()).toContain('<script>window.owned=1</script>');
    expect(await page.textContent('.changes')).toContain('old → new');
    expect(await page.getAttribute('meta[http-equiv]', 'content')).toMatch(/^default-src 'none'/);
  });

  it('a reason links to its case, and the address holds the case and the filters, also after Back', async () => {
    const page = await open('out');
    await page.selectOption('#filter', 'same');
    await page.click('header a:has-text("a/b #1?")');
    // The page's content policy forbids the way in which `waitForFunction` polls in Firefox.
    const until = (script) => expect.poll(() => page.evaluate(script), { timeout: 30_000 });
    await until('document.activeElement.tagName').toBe('SUMMARY');
    expect(await page.evaluate('document.activeElement.textContent')).toContain('a/b #1?');
    await page.evaluate('history.back()');
    await until("document.getElementById('filter').value").toBe('same');
    expect(await titles(page)).not.toContain('a/b #1?');
    expect(await titles(await open('out', { hash: '#ok-3?filter=same' }), '.case[open]')).toEqual(['ok-3']);
  });

  it('a blocking case offers its approval entry and its id, to copy', async () => {
    const entry = caseOf(await open('out'), 'a/b #1?');
    const [id, approval] = await entry.locator('.copyable code').allTextContents();
    expect([id, approval]).toEqual(['a/b #1?', expect.stringMatching(/a\/b #1\?.*case_version/s)]);
    await entry.locator('.copyable button').first().click();
    expect(await entry.evaluate(() => String(getSelection()))).toBe(id);
  });

  it('the timelines are aligned call to call, and the wrong argument is marked', async () => {
    const entry = caseOf(await open('out', { hash: '#order' }), 'order');
    expect(await entry.locator('> .sides mark').allTextContents()).toEqual(['آماده', 'لغو']);
    expect(await entry.locator('.first mark').allTextContents()).toEqual(['"action": "book"', '"action": "cancel"']);
    expect(await entry.textContent()).toContain('id-404-cancel');
  });

  it.for(['out', 'fa'])(
    "in %s, prose takes its main language's direction, and code is left to right",
    async (folder) => {
      const fields = caseOf(await open(folder, { hash: '#words' }), 'words').locator('dd .text');
      expect(await fields.evaluateAll((all) => all.map((each) => getComputedStyle(each).direction))).toEqual([
        'rtl',
        'rtl',
        'ltr',
      ]);
      expect(await fields.last().locator('bdi').allTextContents()).toContain('"یزد"');
    },
  );

  it('search finds only what people and models wrote, folds letters, and marks it', async () => {
    const page = await open('out');
    for (const [query, found] of [
      ['اجازة', 'إجازة'],
      ['نمي شود', 'نمی‌شود'],
    ]) {
      await page.fill('#search', query);
      expect([await titles(page), await highlighted(page)]).toEqual([['words'], [found]]);
    }
    for (const query of ['مهر', '404', 'version', 'baseline']) {
      await page.fill('#search', query);
      expect([await titles(page), await page.isVisible('#empty')]).toEqual([[], true]);
    }
  });

  it.for(['out', 'fa'])(
    '%s fits a phone, and the accessibility checker finds nothing, light or dark',
    async (folder) => {
      const page = await open(folder, { viewport: { width: 390, height: 800 } });
      await page.evaluate("for (const each of document.querySelectorAll('details')) each.open = true");
      expect(await page.evaluate('document.documentElement.scrollWidth')).toBeLessThanOrEqual(390);
      expect(await accessibilityFaults(page)).toEqual([]);
      if (browser !== 'Chromium') return;
      const background = () => page.evaluate('getComputedStyle(document.body).backgroundColor');
      const light = await background();
      await page.emulateMedia({ colorScheme: 'dark' });
      expect([await background(), await accessibilityFaults(page)]).toEqual([expect.not.stringContaining(light), []]);
    },
  );

  it('the Persian page is right to left, with a Jalali date', async () => {
    const page = await open('fa');
    expect([await page.getAttribute('html', 'dir'), await page.textContent('.facts')]).toEqual([
      'rtl',
      expect.stringMatching(/۱۰ آذر ۱۴۰۵/),
    ]);
  });

  it('printing opens the figures and each case that holds the release', async () => {
    const page = await open('out');
    await page.evaluate(
      "for (const each of document.querySelectorAll('details')) each.open = false; dispatchEvent(new Event('beforeprint'))",
    );
    expect([await page.isVisible('section table'), (await titles(page, '.case[open]')).length]).toEqual([true, 3]);
  });

  it('10,000 cases come a hundred at a time, and can be searched and linked to', async () => {
    const page = await open('big', { hash: '#ok-9876' });
    expect([await page.textContent('#count'), (await titles(page))[0]]).toEqual(['101 of 10,000 shown', 'ok-9876']);
    await page.fill('#search', 'ok-۴۹۹۹');
    expect(await titles(page)).toEqual(['ok-4999']);
  });

  it('the JUnit file is well-formed, with one test a case', async () => {
    const counts = await (await open('out')).evaluate((xml) => {
      const parsed = new DOMParser().parseFromString(xml, 'text/xml');
      return ['parsererror', 'testcase', 'failure', 'error'].map((name) => parsed.querySelectorAll(name).length);
    }, user.read('out/junit.xml'));
    expect(counts).toEqual([0, 9, 2, 1]);
  });
});
