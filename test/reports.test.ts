import { existsSync } from 'node:fs';
import { delimiter, join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { chromium } from 'playwright-core';
import { afterAll, beforeAll, describe, expect, test } from 'vitest';
import { project } from './support/project.ts';
import { run, steady } from './support/results.ts';

const HOSTILE =
  '</div></code><script>window.owned=1</script><img src=x onerror="window.owned=1">]]> \u001B[2J\u009B31m\u0000 | ![x](http://x.invalid) @team \uD800';
const PERSIAN = 'سفارش ABC آماده است';
const user = project();
const names = ['chromium', 'chromium-browser', 'google-chrome'];
const executablePath =
  process.env.CHROMIUM ??
  process.env.PATH.split(delimiter)
    .flatMap((folder) => names.map((name) => join(folder, name)))
    .find(existsSync);

const side = (outcome, output, tool, model) => {
  const steps = [
    { type: 'message', role: 'user', text: 'hi' },
    { type: 'call', name: 'find', arguments: {}, result: HOSTILE },
    { type: 'call', name: tool, arguments: {}, result: 'ok' },
  ];
  const checks = [{ pass: outcome === 'p', reason: HOSTILE, assertion: { type: 'equals', metric: HOSTILE } }];
  return run({
    ...steady(5),
    [HOSTILE]: [outcome.repeat(6), { checks, response: { output: HOSTILE + outcome } }],
    order: [outcome, { response: { output, metadata: { model, request_ids: [`id-${tool}`], transcript: { steps } } } }],
  });
};
let gated = { stdout: '' };

beforeAll(async () => {
  const sides = [side('p', PERSIAN, 'book', 'old'), side('f', PERSIAN.replace('آماده', 'لغو'), 'cancel', 'new')];
  gated = await user.cli(['gate', user.write('a.json', sides[0]), user.write('b.json', sides[1]), '--out', 'out']);
  await user.cli([
    'gate',
    user.write('c.json', run(steady(5000))),
    user.write('d.json', run(steady(5000, 'f'))),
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

describe.skipIf(!executablePath)('in Chromium', () => {
  let browser = null;
  beforeAll(async () => {
    browser = await chromium.launch({
      executablePath,
      args: ['--disable-quic', '--host-resolver-rules=MAP * ~NOTFOUND'],
    });
  });
  afterAll(() => browser.close());

  async function open(folder, options = {}) {
    const page = await browser.newPage({ offline: true, ...options });
    const requests = [];
    page.on('request', (request) => requests.push(request.url()));
    await page.goto(pathToFileURL(user.path(folder, 'report.html')).href);
    return { page, requests };
  }

  test('the page opens on the verdict, runs no injected code and asks for nothing', async () => {
    const { page, requests } = await open('out');
    expect(await page.textContent('h1')).toContain('BLOCK');
    expect([
      await page.evaluate('window.owned'),
      await page.locator('img').count(),
      await page.locator('script').count(),
      requests.length,
    ]).toEqual([undefined, 0, 1, 1]);
    expect(await page.textContent('.case summary')).toContain('<script>window.owned=1</script>');
    expect(await page.textContent('.changes')).toContain('model: old → new');
  });

  test('a case shows its differences, its timeline and its request ids, with Persian in reading order', async () => {
    const { page } = await open('out');
    await page.fill('#search', 'سفارش abc');
    const entry = page.locator('.case:visible');
    expect(await entry.locator('mark').allTextContents()).toEqual(['آماده', 'لغو']);
    expect(await entry.locator('.first strong').allTextContents()).toEqual(['book', 'cancel']);
    expect(await entry.textContent()).toContain('id-cancel');
    const [first, latin] = await entry.locator('.baseline > .text').evaluate((element) =>
      [0, 6].map((at) => {
        const range = document.createRange();
        range.setStart(element.firstChild, at);
        range.setEnd(element.firstChild, at + 1);
        return range.getBoundingClientRect().x;
      }),
    );
    expect(first).toBeGreaterThan(latin);
  });

  test('it fits a phone, and follows the dark setting', async () => {
    const colours = [];
    for (const colorScheme of ['light', 'dark']) {
      const { page } = await open('out', { colorScheme, viewport: { width: 360, height: 700 } });
      expect(await page.evaluate('document.documentElement.scrollWidth')).toBe(360);
      colours.push(await page.evaluate('getComputedStyle(document.body).backgroundColor'));
    }
    expect(colours[0]).not.toBe(colours[1]);
  });

  test('5,000 cases can be filtered and searched', async () => {
    const { page } = await open('big');
    await page.fill('#search', 'ok-۴۹۹۹');
    expect(await page.textContent('#count')).toBe('1 shown');
    await page.selectOption('#filter', 'risky');
    expect(await page.textContent('#count')).toBe('0 shown');
  });

  test('the JUnit file is well-formed, with one test a case', async () => {
    const { page } = await open('out');
    const counts = await page.evaluate((xml) => {
      const parsed = new DOMParser().parseFromString(xml, 'text/xml');
      return ['parsererror', 'testcase', 'failure', 'error'].map((name) => parsed.querySelectorAll(name).length);
    }, user.read('out/junit.xml'));
    expect(counts).toEqual([0, 7, 1, 1]);
  });
});
