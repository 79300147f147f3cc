import * as fc from 'fast-check';
import { expect, test } from 'vitest';
import { readLabels } from '../../lib/judge/labels.ts';
import { parseRubric } from '../../lib/judge/rubric.ts';
import { buildQueue } from '../../lib/review/queue.ts';
import { questionFingerprint } from '../../lib/review/saved-page.ts';
import { ratingIn } from '../../lib/review/words.ts';
import { answered, desk, SCALE } from '../support/rating.ts';

test.each([
  ['pass', ['قبول', ' قبول ', 'تأیید', 'صحيح', 'مَقبول', 'PASS', '\u200Fقبول']],
  ['fail', ['رد', 'مردود', 'قبول نیست', 'غیر\u200Cقابل قبول', 'غير مقبول', 'خطأ']],
  [4, ['۴', '٤']],
  ['tie', ['مساوی']],
])('%s is read from %j', (rating, words) => {
  expect(words.map(ratingIn)).toEqual(words.map(() => rating));
});

test('a rating in doubt is refused with its line, and nothing is imported', async () => {
  const { write, read, take } = await desk();
  const before = read('rows.jsonl');
  for (const word of ['قبول؟', 'تقریباً قبول', 'رد نیست'])
    await expect(take(write('q.csv', `case_id,human_rating\na,قبول\nb,${word}\n`))).rejects.toThrow(/q.csv:3/);
  expect(read('rows.jsonl')).toBe(before);
});

test('a partial file, a fuller one and the first again end as the fuller one', async () => {
  const { saved, take, read } = await desk();
  const [early, late] = [saved('A', { a: 'fail' }), saved('A', { a: 'pass', b: { rating: 'fail', comment: 'Rude' } })];
  expect((await take(early, early)).ratings).toEqual(['fail', undefined, undefined]);
  expect((await take(late)).rows).toMatchObject([
    { human_rating: 'pass', labelled_by: 'human' },
    { human_rating: 'fail', output_feedback: 'Rude' },
    answered('c'),
  ]);
  const text = read('rows.jsonl');
  expect([(await take(early, late)).said, read('rows.jsonl')]).toEqual([expect.stringContaining('Updated 0'), text]);
});

test('a rating that its rater took back leaves the row', async () => {
  const { saved, take } = await desk();
  await take(saved('A', { a: 'pass' }));
  expect((await take(saved('A', { a: {}, b: {} }))).ratings).toEqual([undefined, undefined, undefined]);
  expect((await take(saved('B', { a: 'fail' }))).ratings[0]).toBe('fail');
});

test.each([
  ['rows.jsonl', undefined],
  ['rows.csv', 'case_id,input,output_text\na,Q,A\nb,Q2,B\nc,Q3,C\n'],
  ['rows.yaml', ['a', 'b', 'c'].map((id) => `- ${JSON.stringify(answered(id))}\n`).join('')],
])('in %s a disagreement is kept, is no label, and is settled by one queue', async (name, rows) => {
  const { saved, take, into, write } = await desk(rows, { name });
  const files = [saved('A', { a: 'pass', b: 'pass', c: 'fail' }), saved('B', { a: 'pass', b: 'fail' })];
  await take(files[0]);
  const { said, ratings, cases } = await take(files[1]);
  expect(ratings).toEqual(['pass', 'needs_review', 'fail']);
  expect(said).toMatch(/A and B +2 +50.0% \(1.3% to 98.7%\).*disagree on 1 row.*b: A: pass, B: fail/s);
  expect((await readLabels(into, parseRubric({ criteria: 'Kind' }, ''))).labels.map(({ id }) => id)).toEqual([
    'a',
    'c',
  ]);
  const { csv } = buildQueue(cases, { results: [], disagreements: [], sample: 0, seed: 1, fields: [] });
  expect(csv).toMatch(/"b","the raters disagree".*A: pass, B: fail/);
  await take(write('queue.csv', csv.replace(/(B: fail",)(""|)/, '$1رد')));
  expect((await take(...files)).ratings).toEqual(['pass', 'fail', 'fail']);
});

test('the order of the files, and how they are split between imports, changes no rating', async () => {
  const marks = fc.dictionary(fc.constantFrom('a', 'b', 'c'), fc.constantFrom('pass', 'fail'));
  await fc.assert(
    fc.asyncProperty(
      fc.array(fc.tuple(fc.constantFrom('A', 'B', 'C'), marks), { minLength: 1, maxLength: 5 }),
      async (saves) => {
        const [one, other] = [await desk(), await desk()];
        const together = await one.take(...saves.map((each) => one.saved(...each)));
        let apart = together;
        for (const file of saves.map((each) => other.saved(...each)).reverse()) apart = await other.take(file);
        const expected = ['a', 'b', 'c'].map((id) => {
          const last = new Set(new Map(saves.flatMap(([who, own]) => (own[id] ? [[who, own[id]]] : []))).values());
          return last.size > 1 ? 'needs_review' : [...last][0];
        });
        expect([together.ratings, apart.ratings]).toEqual([expected, expected]);
      },
    ),
    { seed: 18, numRuns: 30 },
  );
});

test('agreement is claimed only of two people on one answer', async () => {
  const { saved, take, write, read } = await desk();
  const first = saved('A', { a: 'pass' });
  const renamed = await take(first, write('renamed.json', read('1.json').replace('"name":"A"', '"name":"Aa"')));
  expect(renamed.said).not.toContain('agreement');
  expect(renamed.said).toContain('"A" and "Aa" rated in one browser');
  expect((await take(saved('B', { b: 'pass' }))).said).toContain('No two raters rated the same answer');
});

test('one person on two devices does not dispute with themselves, and their later word counts', async () => {
  const { saved, take } = await desk();
  const [phone, laptop] = [saved('B', { b: 'pass' }), saved('C', { b: 'fail' }, { id: 'C', name: 'B' })];
  expect(await take(laptop, phone)).toMatchObject({
    ratings: [undefined, 'fail', undefined],
    said: expect.not.stringContaining('agree'),
  });
});

test('a queue asks for the kind of rating that the dataset has', async () => {
  const { saved, take } = await desk(undefined, { rubric: SCALE });
  const { cases } = await take(saved('A', { a: 5 }), saved('B', { a: 1 }));
  expect(buildQueue(cases, { results: [], disagreements: [], sample: 0, seed: 1, fields: [] }).takes).toEqual([
    '1 to 5',
  ]);
});

test('a disputed pair is named, comes into the queue with the order that each comment saw, and is settled there', async () => {
  const { write, take } = await desk();
  const rated = (name, rating) => {
    const entry = {
      case_id: 'a',
      asked: questionFingerprint(answered('a'), []),
      answers: ['One', 'Two'],
      expected: {},
      rated_at: '2026',
    };
    const ratings = [{ ...entry, rating, comment: `${name}: the first is rude` }];
    return write(`${name}.json`, {
      format: 'avalai-ratings',
      version: 1,
      page: 'p',
      kind: 'pairwise',
      rater: { id: name, name },
      ratings,
    });
  };
  const { said, cases } = await take(rated('A', 'first'), rated('B', 'second'));
  const { csv } = buildQueue(cases, { results: [], disagreements: [], sample: 0, seed: 1, fields: [] });
  expect([said, csv]).toEqual([
    expect.stringMatching(/1 disputed.*a: A: [ab], B: [ab]/s),
    expect.stringMatching(/first is rude \[[ab] was shown first\]/),
  ]);
  const settled = await take(write('queue.csv', csv.replace(/(shown first\]",)(""|)/, '$1b')));
  expect([settled.said, settled.ratings[0]]).toEqual([
    expect.stringMatching(/the candidate won 1.* 0 disputed/),
    undefined,
  ]);
});

test("a person's earlier rating counts as a vote, and a model's does not", async () => {
  const rated = (id, labelled_by) => answered(id, { human_rating: 'pass', labelled_by });
  const { saved, take } = await desk([rated('a', 'human'), rated('b', 'model')]);
  const { rows } = await take(saved('A', { a: 'fail', b: 'fail' }));
  expect(rows).toMatchObject([{ human_rating: 'needs_review' }, { human_rating: 'fail', labelled_by: 'human' }]);
});

test('on a scale, raters agree when they are on one side of the pass mark', async () => {
  const { saved, take } = await desk(undefined, { rubric: SCALE });
  const { ratings } = await take(saved('A', { a: 5, b: 4, c: 1 }), saved('B', { a: 4, b: 3, c: 1 }));
  expect(ratings).toEqual([4, 'needs_review', 1]);
});

test('queues from several people, in Persian and Arabic, import together', async () => {
  const { write, take } = await desk();
  const queue = (name, a, b) => write(name, `case_id,human_rating\na,${a}\nb,${b}\n`);
  const { ratings } = await take(queue('one.csv', 'قبول', 'رد'), queue('two.csv', 'مقبول', 'نعم'));
  expect(ratings).toEqual(['pass', 'needs_review', undefined]);
});

test('a correction is applied, unless raters differ or the dataset has moved on', async () => {
  const { saved, take, write, read } = await desk(['a', 'b', 'c', 'd'].map((id) => answered(id)));
  const to = (label) => ({ rating: 'fail', corrections: { label } });
  const files = [saved('A', { a: to('new'), b: to('x'), c: to('new'), d: 'pass' }), saved('B', { b: to('y') })];
  write('rows.jsonl', read('rows.jsonl').replace('c","label":"old', 'c","label":"mine').replace('Question d', 'Other'));
  const { rows, said, ratings } = await take(...files);
  expect([rows.map(({ item }) => item.label), ratings[3]]).toEqual([['new', 'old', 'mine', 'old'], undefined]);
  expect(said).toMatch(/"b": its raters corrected.*"c": "label" has changed.*"d" was edited after/s);
});

test('a mined row waits until it has its expected answer, and a dispute does not take it out of the runs again', async () => {
  const mined = answered('m', { item: { input: 'Help' }, human_rating: 'needs_review', added_after_incident: true });
  const { saved, take, write } = await desk([answered('a'), mined]);
  write('rows.schema.json', { type: 'object', required: ['label'], properties: { label: { type: 'string' } } });
  expect(await take(saved('A', { m: 'fail' }))).toMatchObject({
    ratings: [undefined, 'needs_review'],
    said: expect.stringContaining('still waits for its expected answer'),
  });
  const { rows } = await take(saved('A', { m: { rating: 'fail', corrections: { label: 'new' } } }));
  expect(rows[1]).toMatchObject({ human_rating: 'fail', item: { label: 'new' } });
  expect(await take(saved('B', { m: 'pass' }))).toMatchObject({
    ratings: [undefined, undefined],
    said: expect.stringContaining('disagree on 1 row'),
  });
});

test('pairs are shuffled, and come back on their own sides', async () => {
  const ids = Array.from({ length: 30 }, (_, index) => `p${index}`);
  const rows = ids.map((id) => ({
    case_id: id,
    item: { input: id, output_a: 'bad', output_b: 'good', model_b: 'big' },
  }));
  const { sheet, saved, take } = await desk(rows, { pairwise: true });
  const picks = sheet.screens.map(({ subject }) => [
    subject.case_id,
    subject.answers[0] === 'good' ? 'first' : 'second',
  ]);
  expect(new Set(picks.map(([, pick]) => pick)).size).toBe(2);
  expect(JSON.stringify(sheet)).not.toContain('big');
  expect((await take(saved('A', Object.fromEntries(picks)))).ratings).toEqual(ids.map(() => 'b'));
});

test('a file that cannot be used is named with its fix, and changes nothing', async () => {
  const { saved, take, write, read } = await desk();
  const [good, before] = [saved('A', { a: 'pass' }), read('rows.jsonl')];
  const text = read('1.json');
  for (const [name, content, message] of [
    ['cut.json', text.slice(0, -20), /cut.json is cut short.*save again/],
    ['odd.json', text.replace('"pass",', '"first",'), /odd.json, rating 1: "rating" must be one of pass, fail/],
    ['later.json', text.replace('"version":1', '"version":2'), /later release/],
    ['page.html', '<!doctype html>', /is the page itself/],
  ])
    await expect(take(good, write(name, content))).rejects.toThrow(message);
  await expect(take(write('other.json', text.replace('"a"', '"zzz"')))).rejects.toThrow(/no case "zzz". Check --into/);
  expect(read('rows.jsonl')).toBe(before);
  expect((await take(write('renamed.txt', text))).ratings[0]).toBe('pass');
});
