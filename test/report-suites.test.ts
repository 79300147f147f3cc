// The report of the shipped suites, through a real check on the sandbox.
import { randomBytes } from 'node:crypto';
import { readFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { executablePath, openPage } from './support/browser.ts';
import { checked } from './support/check.ts';
import { sandbox } from './support/gateway.ts';
import { jsonl, project, ROOT, suite } from './support/project.ts';

const inBrowser = test.skipIf(!executablePath);
const PNG = readFileSync(`${ROOT}/datasets/receipts/plain.png`);

async function reportOf(...suites) {
  const user = project({}, await sandbox());
  await user.cli(['init', ...suites]);
  await user.cli(['check', ...suites.map((name) => `configs/${name}.yaml`), '--out', 'out']);
  return (hash) => openPage(user.path('out/report.html'), { hash });
}

inBrowser('one page shows receipts, wrong arguments and the failures of an advisory judge', async () => {
  const open = await reportOf('receipts', 'booking-agent', 'support-replies');
  const page = await open('#faded');
  expect(await page.locator('header tbody th').allTextContents()).toEqual([
    'receipts',
    'booking-agent',
    'support-replies',
  ]);
  const receipt = page.locator('.case', { has: page.locator('summary:focus') });
  await expect.poll(() => receipt.locator('img').evaluate((image) => image.naturalWidth)).toBeGreaterThan(0);
  expect(await receipt.locator('.candidate mark').allTextContents()).toEqual([expect.stringMatching(/^"total": \d+$/)]);

  const agent = (await open('#book-fails?search=book-fails')).locator('.case');
  expect(new Set(await agent.locator('.code').evaluateAll((all) => all.map((each) => each.dir)))).toEqual(
    new Set(['ltr']),
  );
  const judged = await open('#?filter=advisoryFailed');
  expect(await judged.locator('.case .status').allTextContents()).toEqual(
    Array(2).fill(expect.stringContaining('failed an advisory judge')),
  );
});

inBrowser(
  'a failing case keeps its photo when passing cases have used up the room, and one too large is said',
  async () => {
    // A PNG may be followed by other bytes, which makes it as large as a photo.
    const photo = (megabytes) => Buffer.concat([PNG, randomBytes(megabytes * 1e6)]);
    const sizes = { fine1: 2.5, fine2: 2.5, broken: 2.5 };
    const { check, user } = await checked(
      ({ body, prompt }) => (body.model === 'new' && prompt.includes('broken') ? 'no' : 'yes'),
      {
        ...Object.fromEntries(Object.entries(sizes).map(([name, size]) => [`${name}.png`, photo(size)])),
        'rows.jsonl': jsonl(Object.keys(sizes).map((q) => ({ case_id: q, q, image: `${q}.png` }))),
        'suite.yaml': suite({ tests: { path: 'file://cases.ts', config: { file: 'rows.jsonl', images: 'image' } } }),
      },
    );
    await check('--out', 'out', '--strict', '--repeat', '1');
    const page = await openPage(user.path('out/report.html'));
    await expect
      .poll(() =>
        page
          .locator('.case')
          .first()
          .locator('img')
          .evaluate((image) => image.naturalWidth),
      )
      .toBeGreaterThan(0);
    expect([await page.locator('img').count(), await page.getByText('An image is not shown here').count()]).toEqual([
      2, 1,
    ]);
  },
);
