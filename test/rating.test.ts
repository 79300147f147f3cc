import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { accessibilityFaults, executablePath, openPage } from './support/browser.ts';
import { checked, isCandidate } from './support/check.ts';
import { sandbox } from './support/gateway.ts';
import { jsonl, project, ROOT, readJsonl } from './support/project.ts';
import { document, row } from './support/results.ts';

const HOSTILE = '</template></script><img src=x onerror="document.title=1">';
const ROWS = [
  {
    case_id: 'a',
    item: { input: 'سفارشم کجاست؟', photo: 'receipt.png', reference_answer: 'فردا می‌رسد.' },
    sample: {
      messages: [
        { role: 'user', content: 'سفارشم کجاست؟' },
        {
          role: 'assistant',
          tool_calls: [{ id: '1', type: 'function', function: { name: 'track', arguments: '{"id":7}' } }],
        },
        { role: 'tool', tool_call_id: '1', content: 'in transit' },
        { role: 'assistant', content: 'در راه است.' },
      ],
    },
    ...{ grader_score: 0.123456, grader_reason: 'The judge disliked it' },
  },
  { case_id: 'b', item: { input: 'Hello' }, sample: { output_text: HOSTILE } },
  { case_id: 'c', item: { input: 'Bye' }, sample: { output_text: 'Goodbye' } },
];
const RUBRIC = {
  kind: 'scale',
  criteria: 'پاسخ مؤدبانه است.',
  anchors: { 1: 'بی‌ادبانه', 2: 'سرد', 3: 'معمولی', 4: 'خوب', 5: 'عالی' },
  passMark: 4,
};

async function made(...flags) {
  const picture = readFileSync(join(ROOT, 'datasets/receipts/plain.png'));
  const home = project({ 'rows.jsonl': jsonl(ROWS), 'rubric.yaml': RUBRIC, 'receipt.png': picture }, await sandbox());
  const { code, all } = await home.cli(['review', 'page', 'rows.jsonl', '-o', 'rate.html', ...flags]);
  expect(code, all).toBe(0);
  return home;
}

async function save(page, path) {
  const [download] = await Promise.all([page.waitForEvent('download'), page.click('#save')]);
  await download.saveAs(path);
}

async function begin(page, name) {
  await page.fill('#name', name);
  await page.keyboard.press('Enter');
}

const take = (home, ...files) => home.cli(['review', 'import', ...files, '--into', 'rows.jsonl']);
const ratingsIn = (home) => readJsonl(home.path('rows.jsonl')).map(({ human_rating }) => human_rating);

describe.skipIf(!executablePath)('the rating page', () => {
  test('an old tab asks again who is rating once another person has begun, and typing clears the buttons away', async () => {
    const old = await openPage((await made()).path('rate.html'), { viewport: { width: 360, height: 400 } });
    await begin(old, 'A');
    await old.locator('[data-comment]').focus();
    expect(await old.locator('.controls').evaluate((element) => getComputedStyle(element).position)).toBe('static');
    await old.locator('[data-grade]').first().click();
    const [other] = await Promise.all([old.waitForEvent('popup'), old.evaluate(() => void window.open(location.href))]);
    await begin(other, 'B');
    await expect.poll(() => old.isVisible('#door')).toBe(true);
    expect(await old.isVisible('#undo')).toBe(false);
  });

  test('in Persian on a phone: rate, close, go on, save, import and calibrate', async () => {
    const home = await made('--rubric', 'rubric.yaml', '--lang', 'fa');
    expect(home.read('rate.html')).not.toMatch(/0\.123456|disliked/);
    const page = await openPage(home.path('rate.html'), { viewport: { width: 390, height: 800 } });
    expect(await accessibilityFaults(page)).toEqual([]);
    await begin(page, 'علی رضایی');
    expect(await page.innerText('main')).toMatch(
      /مورد ۱ از ۳.*سفارشم.*track.*in transit.*در راه است.*مؤدبانه.*۵ عالی/s,
    );
    expect(await page.locator('#screen img').evaluate((image) => image.naturalWidth)).toBeGreaterThan(0);
    expect(await page.evaluate('[document.dir, document.documentElement.scrollWidth <= innerWidth]')).toEqual([
      'rtl',
      true,
    ]);
    expect(await accessibilityFaults(page)).toEqual([]);

    await page.getByLabel('reference_answer').fill('امروز می‌رسد.');
    await page.getByLabel('توضیح').pressSequentially('روز 2');
    await page.getByRole('button', { name: '۳', exact: true }).dblclick();
    expect(await page.innerText('main')).toContain(HOSTILE);
    const address = page.url();
    await page.goto('about:blank');
    await page.goto(address);
    expect(await page.innerText('main')).not.toContain('مورد ۲');
    // The same name, from an Arabic keyboard.
    await begin(page, 'علي‌رضايي ');
    expect(await page.innerText('main')).toMatch(/مورد ۲ از ۳.*۱ از ۳ ارزیابی شد.*هنوز در فایل/s);
    await save(page, home.path('early.json'));
    // The key marked 1, as a Persian keyboard sends it.
    await page.dispatchEvent('body', 'keydown', { key: '۱', code: 'Digit1' });
    await page.keyboard.press('5');
    expect(await page.innerText('#status')).toContain('همه ارزیابی شد');
    await save(page, home.path('late.json'));

    expect((await take(home, 'late.json', 'early.json', 'late.json')).stdout).toContain('Updated 3 rows');
    expect(readJsonl(home.path('rows.jsonl'))).toMatchObject([
      { human_rating: 3, output_feedback: 'روز 2', item: { reference_answer: 'امروز می‌رسد.', photo: 'receipt.png' } },
      { human_rating: 1, labelled_by: 'human', sample: { output_text: HOSTILE } },
      { human_rating: 5 },
    ]);
    expect((await home.cli(['calibrate', 'rows.jsonl', '--rubric', 'rubric.yaml', '--json'])).json().n).toBe(3);
  });

  test('undoes, and keeps two people on one browser apart', async () => {
    const home = await made();
    const page = await openPage(home.path('rate.html'));
    const press = async (keys) => {
      for (const key of keys.split(' ')) await page.keyboard.press(key);
    };
    await begin(page, 'A');
    await press('1 2 z');
    expect(await page.innerText('main')).toMatch(/Case 2 of 3.*1 of 3 rated/s);
    await press('1 ArrowLeft');
    expect([await page.innerText('[aria-pressed=true]'), await accessibilityFaults(page)]).toEqual(['Pass 1', []]);
    await page.reload();
    await page.locator('#name').blur();
    await press('2');
    await begin(page, ' ');
    expect(await page.isVisible('#desk')).toBe(false);
    expect(await page.isVisible('#another')).toBe(false);
    await begin(page, 'B');
    expect(await page.innerText('#progress')).toBe('0 of 3 rated');
    await press('1 2 2');
    await save(page, home.path('b.json'));
    await page.click('#another');
    await page.getByRole('button', { name: 'A 2 of 3 rated' }).click();
    await save(page, home.path('a.json'));
    expect((await take(home, 'a.json', 'b.json')).stdout).toMatch(/A and B +2 +50.0%.*b: A: pass, B: fail/s);
    expect(ratingsIn(home)).toEqual(['pass', 'needs_review', 'fail']);
  });

  test('offers the work that a browser holds with no name', async () => {
    const home = await made();
    const page = await openPage(home.path('rate.html'));
    await page.evaluate(() => {
      const { page } = JSON.parse(globalThis.document.getElementById('data').textContent);
      const marks = { 0: { rating: 'fail', rated_at: '2026-12-26T20:55:53.277Z' } };
      localStorage['avalai-raters'] = JSON.stringify([
        { id: '1-1', name: '<b>B' },
        { id: '2-2', name: '' },
        { id: '3-3', name: '' },
      ]);
      localStorage[`avalai-ratings ${page} 2-2`] = JSON.stringify({ marks, place: 1, unsaved: true });
    });
    await page.reload();
    expect(await page.locator('#names button').allInnerTexts()).toEqual([
      '<b>B 0 of 3 rated',
      'Work with no name 1 of 3 rated',
    ]);
    await page.getByText('Work with no name').click();
    await save(page, home.path('a.json'));
    expect(JSON.parse(home.read('a.json'))).toMatchObject({
      rater: { id: '2-2' },
      ratings: [{ case_id: 'a', rating: 'fail' }],
    });
  });

  test('says so when the browser keeps nothing, and still saves', async () => {
    const home = await made();
    const page = await openPage(home.path('rate.html'));
    expect(await page.isVisible('#trouble')).toBe(false);
    await begin(page, 'A');
    await page.evaluate('Storage.prototype.setItem = () => { throw new Error("full") }; 0');
    await page.keyboard.press('1');
    await page.keyboard.press('2');
    expect(await page.innerText('#trouble')).toContain('does not keep your work');
    await save(page, home.path('a.json'));
    await take(home, 'a.json');
    expect(ratingsIn(home)).toEqual(['pass', 'fail', undefined]);
  });

  test("hides the sides of a check's pairs, and the import maps them back", async () => {
    const ids = [...'abcdefgh'];
    const { user, check } = await checked((request) => (isCandidate(request) ? 'yes' : 'no'), {
      'rows.jsonl': jsonl(ids.map((q) => ({ case_id: q, item: { q } }))),
      'pairs.yaml': { kind: 'pairwise', criteria: 'Agrees', input: 'q' },
    });
    await check();
    await user.cli(['review', 'page', 'rows.jsonl', '--results', 'eval-results', '--pairwise']);
    expect(user.read('review.html')).not.toMatch(/candidate|production/);
    const page = await openPage(user.path('review.html'));
    await begin(page, 'A');
    expect(await accessibilityFaults(page)).toEqual([]);
    const places = [];
    for (const _ of ids) {
      places.push((await page.locator('.answers .text').allTextContents()).indexOf('yes'));
      await page.keyboard.press(String(places.at(-1) + 1));
    }
    expect(new Set(places)).toEqual(new Set([0, 1]));
    await save(page, user.path('a.json'));
    expect((await take(user, 'a.json')).stdout).toContain('the candidate won 8, the baseline 0');
    const home = project(
      { 'rows.jsonl': user.read('rows.jsonl'), 'pairs.yaml': user.read('pairs.yaml') },
      await sandbox(),
    );
    expect((await home.cli(['calibrate', 'rows.jsonl', '--rubric', 'pairs.yaml', '--json'])).json().n).toBe(8);
  });
});

test('a run of one model is exported and paged, and one of several says which flag to give', async () => {
  const home = project({
    'rows.jsonl': jsonl(['a', 'b'].map((q) => ({ case_id: q, q }))),
    'one.json': document([row('a', 'p', { label: 'production' }), row('b', 'f', { label: 'production' })]),
    'two.json': document([row('a', 'p', { label: 'big' }), row('a', 'f', { label: 'small' })]),
  });
  const review = (line) => home.cli(['review', ...line.split(' ')]);
  expect((await review('export rows.jsonl --results one.json')).code).toBe(0);
  expect(home.read('review.csv')).toMatch(/"b","random sample","b",.*"no"/);
  expect((await review('page rows.jsonl --results one.json')).stdout).toContain('Wrote 2 cases');
  expect((await review('page rows.jsonl --results two.json --candidate small')).stdout).toMatch(/Left out 1 row.*: b/);
  for (const [line, message] of [
    ['page rows.jsonl --results two.json', /several columns: big, small. Name the one to rate with --candidate/],
    ['page rows.jsonl --results one.json --pairwise', /nothing to rate. Pairs come from/],
    ['page rows.jsonl -o rows.jsonl', /Give -o an .html name/],
    ['page rows.jsonl --label qq', /No row has the field "qq"/],
  ])
    expect(await review(line)).toMatchObject({ code: 2, stderr: expect.stringMatching(message) });
});

test('an answer to another question under the same id is not put up for rating', async () => {
  const asked = (id, item, output) => row(id, 'p', { vars: { item }, response: { output } });
  const home = project({
    'rows.jsonl': jsonl(['a', 'b', 'c'].map((id) => ({ case_id: id, item: { q: [id], label: 'new' } }))),
    'run.json': document([
      asked('a', { q: ['a'], label: 'old' }, 'Its own answer'),
      asked('b', { q: ['before an edit'] }, 'Stale answer'),
      asked('c', { ticket: 'of another suite' }, 'Stale answer'),
    ]),
  });
  const { stdout } = await home.cli(['review', 'page', 'rows.jsonl', '--results', 'run.json']);
  expect(stdout).toContain('Left out 2 rows whose input is not the one in the run: b, c.');
  expect(new Set(home.read('review.html').match(/(Its own|Stale) answer/g))).toEqual(new Set(['Its own answer']));
});
