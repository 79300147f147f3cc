import { describe, expect, test } from 'vitest';
import { accessibilityFaults, executablePath, openPage } from './support/browser.ts';
import { jsonl, project } from './support/project.ts';
import { hours } from './support/traces.ts';

const HOSTILE = '</div></script><img src=x onerror="window.owned=1">\u001B[2J';
const log = hours(10, 60, (hour, index) => ({
  question: `${HOSTILE} سفارش`,
  team: index % 2 ? HOSTILE : 'فروش',
  ...(hour === 2 && { error: HOSTILE }),
  ...(hour >= 4 && index % 2 && index < 30 && { finish: 'length' }),
}));
const user = project({ 'log.jsonl': jsonl(log), 'good.jsonl': jsonl(hours(5, 60)) }, { linked: false });

describe.skipIf(!executablePath)('in Chromium', () => {
  test.each([
    ['en', 1200, 'light', 'ALARM: 2 problems', /cut replies for team=.* 50.0%/],
    ['fa', 390, 'dark', 'هشدار: ۲ مشکل', /نرخ پاسخ ناتمام در برشِ.*۵۰٫۰٪/],
  ])('the page in %s, %d pixels wide', async (lang, width, colorScheme, headline, first) => {
    const flags = ['--against', 'good.jsonl', '--by', 'team', '--lang', lang, '--out', lang];
    const { stdout } = await user.cli(['monitor', 'log.jsonl', ...flags]);
    expect(stdout.replaceAll('\n', '')).not.toMatch(/\p{Cc}/u);
    const page = await openPage(user.path(lang, 'monitor.html'), { viewport: { width, height: 800 }, colorScheme });
    for (const summary of await page.locator('summary').all()) await summary.click();

    const problem = page.locator('main section').first();
    expect(await page.locator('h1').textContent()).toContain(headline);
    expect(await problem.locator('h2').textContent()).toMatch(first);
    expect(await problem.locator('.dot.bad').count()).toBe(6);
    expect(await problem.locator('.example .text').first().textContent()).toContain('<img src=x');
    expect(stdout).toContain(await problem.locator('code').textContent());
    expect(await page.locator('.trends figure').count()).toBe(6);
    expect(await page.locator('details tbody tr').count()).toBe(10);
    expect(
      await page.evaluate('[window.owned, document.images.length, document.dir, document.documentElement.scrollWidth]'),
    ).toEqual([undefined, 0, lang === 'fa' ? 'rtl' : 'ltr', width]);
    expect(await accessibilityFaults(page)).toEqual([]);
  });
});
