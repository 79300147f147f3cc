// What a row keeps through import after import.
import * as fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { jsonl, readJsonl } from '../support/project.ts';
import { answered, desk, SCALE } from '../support/rating.ts';

const to = (label, rating = 'fail') => ({ rating, corrections: { label } });
const visible = ({ earlier_reviews: _, ...row }) => row;
const edit = ({ into, write }, change) =>
  write('rows.jsonl', jsonl(readJsonl(into).map((row) => ({ ...row, ...change(row) }))));

describe('a decision', () => {
  const WAYS = {
    'an exported queue': async (home) =>
      home.take((await home.exported())('lead.csv', { a: { human_rating: 'fail' } })),
    'a table written by hand': (home) => home.take(home.write('lead.csv', 'case_id,human_rating\na,رد\n')),
    'an edit of the dataset': (home) => edit(home, () => ({ human_rating: 'fail' })),
  };

  test.each(Object.keys(WAYS))('by %s stands against later raters, until a new queue changes it', async (way) => {
    const home = await desk([answered('a')], { rubric: SCALE });
    const { saved, take } = home;
    await take(saved('A', { a: 5 }), saved('B', { a: 1 }));
    await WAYS[way](home);
    expect((await take(saved('A', { a: { rating: 5, comment: 'Kind' } }))).ratings).toEqual(['fail']);
    expect((await take(saved('C', { a: 1 }))).ratings).toEqual(['fail']);
    const { rows, said } = await take(saved('B', { a: 5 }), saved('C', { a: 5 }));
    expect(rows[0]).toMatchObject({ human_rating: 'fail', output_feedback: 'Kind' });
    expect(said).toMatch(/its decision \(.*: fail\) stands against B: 5, C: 5/);

    const changed = await take((await home.exported())('later.csv', { a: { human_rating: 'pass' } }));
    expect(changed.ratings).toEqual(['pass']);
    const decisions = changed.rows[0].earlier_reviews.filter(({ round }) => round !== undefined);
    expect(decisions.map(({ human_rating }) => human_rating)).toEqual(['fail', 'pass']);
  });

  test('is not undone by an older queue, and two copies of one queue are equals', async () => {
    const { exported, take } = await desk([answered('a')]);
    const first = await exported();
    const [one, two] = [
      first('one.csv', { a: { human_rating: 'pass' } }),
      first('two.csv', { a: { human_rating: 'fail' } }),
    ];
    await take(one);
    expect((await take(two)).ratings).toEqual(['needs_review']);
    await take((await exported())('lead.csv', { a: { human_rating: 'fail' } }));
    expect((await take(one, two, first('three.csv', { a: { human_rating: 'pass' } }))).ratings).toEqual(['fail']);
  });

  test('is replaced by a table written by hand, with a warning', async () => {
    const { write, take } = await desk([answered('a')]);
    await take(write('one.csv', 'case_id,human_rating\na,pass\n'));
    expect(await take(write('two.csv', 'case_id,human_rating\na,fail\n'))).toMatchObject({
      ratings: ['fail'],
      said: expect.stringContaining('two.csv:2: this replaces an earlier decision (one.csv: pass)'),
    });
  });

  test('follows its own queue when that is edited and imported again', async () => {
    const { exported, take } = await desk([answered('a')]);
    const queue = await exported();
    for (const [human_rating, label] of [
      ['fail', 'new'],
      ['pass', 'newer'],
      ['fail', 'old'],
    ]) {
      const { rows } = await take(queue('review.csv', { a: { human_rating, 'item.label': label } }));
      expect(rows[0]).toMatchObject({ human_rating, item: { label } });
    }
  });

  test('ends with its answer, and a comment on an answer that it left behind does not bring that back', async () => {
    const home = await desk([answered('a')]);
    const { saved, take } = home;
    await take(saved('A', { a: 'pass' }));
    await take((await home.exported())('lead.csv', { a: { human_rating: 'fail', output: 'Second' } }));
    const late = await take(saved('A', { a: { rating: 'pass', comment: 'Of the first' } }));
    expect(visible(late.rows[0])).toEqual(
      answered('a', { sample: { output_text: 'Second' }, human_rating: 'fail', labelled_by: 'human' }),
    );
    const third = await take(saved('B', { a: { rating: 'pass', answers: ['Third'] } }));
    expect(third.rows[0]).toMatchObject({ sample: { output_text: 'Third' }, human_rating: 'pass' });
    edit(home, () => ({ sample: { output_text: 'Typed' } }));
    const typed = await take(saved('C', { a: { rating: 'fail', answers: ['Typed'] } }));
    expect(typed.rows[0]).toMatchObject({ sample: { output_text: 'Typed' }, human_rating: 'fail' });
  });

  test('on a field stands too, even when it puts the original back', async () => {
    const home = await desk(['a', 'b'].map((id) => answered(id)));
    const { saved, take } = home;
    await take(saved('A', { a: to('x'), b: to('x') }));
    edit(home, ({ case_id, item }) => ({ item: { ...item, label: case_id === 'a' ? 'old' : 'mine' } }));
    const { rows } = await take(saved('B', { a: to('x'), b: to('y') }), saved('A', { b: 'fail' }));
    expect(rows.map(({ item }) => item.label)).toEqual(['old', 'mine']);
  });
});

describe('what a rater takes back', () => {
  const before = {
    case_id: 'a',
    item: { input: 'Q', label: 12 },
    sample: { output_text: 'A' },
    output_feedback: 'Slow',
  };

  test.each([
    ['rows.jsonl', jsonl([before])],
    ['rows.json', JSON.stringify([before])],
    ['rows.yaml', `- ${JSON.stringify(before)}\n`],
    ['rows.csv', 'case_id,input,label,output_text,output_feedback\na,Q,12,A,Slow\n'],
  ])('leaves %s as it was', async (name, text) => {
    const { saved, take } = await desk(text, { name });
    const [original] = (await take(saved('B', {}))).rows;
    const said = await take(saved('A', { a: { ...to('none of them'), comment: 'Wrong' } }));
    expect(said.rows[0]).toMatchObject({ item: { label: 'none of them' }, output_feedback: 'Wrong' });
    expect(visible((await take(saved('A', { a: {} }))).rows[0])).toEqual(original);
  });

  test("removes a field that the row lacked, and brings back the row's own answer with its grade", async () => {
    const row = { case_id: 'a', item: { input: 'Q' }, sample: { output_text: 'A', note: 1 }, grader_score: 0.2 };
    const { saved, take } = await desk([row]);
    const rated = await take(
      saved('A', { a: { rating: 'pass', answers: ['B'], corrections: { reference_answer: 'B' } } }),
    );
    expect(rated.rows[0]).not.toHaveProperty('grader_score');
    expect(visible((await take(saved('A', { a: { answers: ['B'] } }))).rows[0])).toEqual(row);
  });

  test('does not come back through a queue that showed it', async () => {
    const { saved, take, exported } = await desk([answered('a')]);
    await take(saved('A', { a: { rating: 'pass', comment: 'Oops' } }));
    const queue = await exported();
    await take(saved('A', { a: 'pass' }));
    expect((await take(queue('lead.csv', { a: { human_rating: 'fail' } }))).rows[0]).not.toHaveProperty(
      'output_feedback',
    );
  });

  test('is not a correction that a newer page shows as the expected answer', async () => {
    const { saved, take, newPage } = await desk([answered('a')]);
    await take(saved('A', { a: to('x') }));
    await newPage();
    expect((await take(saved('A', { a: 'pass' }))).rows[0].item.label).toBe('x');
    expect((await take(saved('B', { a: to('y') }))).rows[0].item.label).toBe('y');
    expect((await take(saved('B', { a: 'pass' }))).rows[0].item.label).toBe('x');
  });
});

test('corrections that conflict leave the original, though they come apart', async () => {
  const { saved, take } = await desk([answered('a')]);
  await take(saved('A', { a: to('x') }));
  expect(await take(saved('B', { a: to('y') }))).toMatchObject({
    rows: [{ item: { label: 'old' } }],
    said: expect.stringContaining('in different ways'),
  });
  expect((await take(saved('B', { a: to('x') }))).rows[0].item.label).toBe('x');
});

test("a model's feedback leaves the row with its rating, and stays in the history", async () => {
  const byModel = { human_rating: 'pass', labelled_by: 'model', output_feedback: 'Polite and right' };
  const { saved, take, exported } = await desk(['a', 'b'].map((id) => answered(id, byModel)));
  const { rows } = await take(
    saved('A', { a: 'fail' }),
    (await exported())('lead.csv', { b: { human_rating: 'fail' } }),
  );
  expect(rows.map(visible)).toEqual(
    ['a', 'b'].map((id) => answered(id, { human_rating: 'fail', labelled_by: 'human' })),
  );
  expect(rows.map(({ earlier_reviews }) => earlier_reviews[0])).toMatchObject([byModel, byModel]);
  expect(visible((await take(saved('A', { a: {} }))).rows[0])).toEqual(answered('a', byModel));
});

test("a person who typed over another's name does not replace their votes", async () => {
  const { saved, take } = await desk([answered('a')]);
  await take(saved('A', { a: 'pass' }, { id: 'one', name: 'علی' }));
  expect((await take(saved('A', { a: 'fail' }, { id: 'one', name: 'علي' }))).ratings).toEqual(['fail']);
  expect((await take(saved('B', { a: 'pass' }, { id: 'one', name: 'سارا' }))).ratings).toEqual(['needs_review']);
});

describe('for any files', () => {
  const ROWS = [
    answered('a'),
    answered('b', { human_rating: 'pass', labelled_by: 'model', output_feedback: 'By a model', grader_score: 1 }),
    answered('c', { human_rating: 'fail', labelled_by: 'human', output_feedback: 'By a person' }),
    answered('d', { human_rating: 'needs_review', added_after_incident: true, output_feedback: 'A complaint' }),
  ];
  const DATASETS = {
    'rows.jsonl': jsonl(ROWS),
    'rows.yaml': ROWS.map((row) => `- ${JSON.stringify(row)}\n`).join(''),
    'rows.csv':
      'case_id,input,label,output_text,human_rating,labelled_by\na,Q,old,A,,\nb,Q,old,B,pass,model\nc,Q,old,C,fail,human\nd,Q,old,D,,\n',
  };
  const some = (fields) =>
    fc.dictionary(fc.constantFrom(...'abcd'), fc.record(fields, { requiredKeys: [], noNullPrototype: true }));
  const [rating, text] = [fc.constantFrom('pass', 'fail'), fc.constantFrom('x', 'ی')];
  const page = fc.record({
    who: fc.constantFrom('A', 'B', 'C'),
    marks: some({
      rating,
      comment: text,
      corrections: fc.record({ label: text }),
      answers: fc.constantFrom(['Y'], ['Z']),
    }),
  });
  const queue = fc.record({ cells: some({ human_rating: rating, output_feedback: text, 'item.label': text }) });

  /** The rows after the files were imported in these groups, each a list of places in `files`. */
  async function imported(name, files, groups) {
    const home = await desk(DATASETS[name], { name });
    const filled = await home.exported();
    const paths = files.map(({ who, marks, cells }, at) =>
      cells ? filled(`queue-${at}.csv`, cells) : home.saved(who, marks),
    );
    let rows = [];
    for (const group of groups) ({ rows } = await home.take(...group.map((at) => paths[at])));
    return rows;
  }

  const property = (file, holds) =>
    fc.assert(
      fc.asyncProperty(
        fc.constantFrom(...Object.keys(DATASETS)),
        fc.array(fc.tuple(file, fc.nat(3)), { minLength: 2, maxLength: 7, size: 'max' }),
        (name, drawn) =>
          holds(
            name,
            drawn.map(([each]) => each),
            drawn.map(([, number]) => number),
          ),
      ),
      { seed: 22, numRuns: Number(process.env.RUNS ?? 30) },
    );

  test('the dataset does not depend on how they are grouped into imports, or on a repeat of them all', () =>
    property(fc.oneof(page, page, queue), async (name, files, numbers) => {
      const all = [...files.keys()];
      const groups = Object.values(Object.groupBy(all, (at) => numbers.slice(0, at).filter((each) => each < 2).length));
      expect(await imported(name, files, [...groups, all])).toEqual(await imported(name, files, [all]));
    }));

  test("what a row says does not depend on the order of the page's files", () =>
    property(page, async (name, files, numbers) => {
      const all = [...files.keys()];
      const shuffled = all.toSorted((a, b) => numbers[a] - numbers[b] || b - a).map((at) => [at]);
      // A table keeps an emptied column, and an answer that came back is in `sample`.
      const said = (rows) =>
        rows.map(({ item, sample, ...rest }) => ({
          ...visible(rest),
          item,
          answer: sample?.output_text ?? item.output_text,
        }));
      expect(said(await imported(name, files, shuffled))).toEqual(said(await imported(name, files, [all])));
    }));
});
