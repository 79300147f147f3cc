import { readFileSync } from 'node:fs';
import { parse } from 'csv-parse/sync';
import { stringify } from 'csv-stringify/sync';
import { expect, test } from 'vitest';
import { loadDataset } from '../lib/dataset/load.ts';
import { chatBody, gateway } from './support/gateway.ts';
import { assertion, jsonl, project, provider, ROOT, readJsonl, suite } from './support/project.ts';
import { document, row } from './support/results.ts';
import { LOG } from './support/traces.ts';

/** Opens the queue as a reviewer would, and saves it with semicolons. */
function review(user, change) {
  const rows = parse(user.read('review.csv'), { bom: true, columns: true });
  user.write(
    'review.csv',
    stringify(
      rows.map((entry) => ({ ...entry, ...change(entry) })),
      { header: true, delimiter: ';', bom: true },
    ),
  );
  return rows;
}

test('a mined incident does not run until it is reviewed, and then replays against a live model', async () => {
  const call = {
    content: null,
    tool_calls: [{ id: '1', function: { name: 'find', arguments: '{"phone":"<PHONE_1>"}' } }],
  };
  const server = await gateway(({ body, prompt }) =>
    body.messages.length > 1 ? prompt : prompt.includes('PHONE') ? { body: chatBody(call) } : 'yes',
  );
  const config = suite({
    providers: [provider('Chat', 'live', { model: 'm' }), provider('Replay', 'recorded')],
    defaultTest: { assert: [assertion('text', { contains: '{{item.label}}' })] },
  });
  const files = {
    'log.jsonl': jsonl(LOG.slice(4)),
    'rows.jsonl': jsonl([{ case_id: 'old', item: { q: 'a', label: 'yes' } }]),
    'rows.schema.json': { required: ['q', 'label'] },
    'suite.yaml': config,
  };
  const user = project(files, server);
  await user.cli(['mine', 'log.jsonl', '--into', 'rows.jsonl', '--field', 'q']);
  expect(await user.evaluate()).toMatchObject({
    rows: [{}, {}],
    stderr: expect.stringContaining('1 mined or drafted row left out'),
  });

  await user.cli(['review', 'export', 'rows.jsonl', '--sample', '0']);
  review(user, () => ({ human_rating: 'fail' }));
  const refused = await user.cli(['review', 'import', 'review.csv', '--into', 'rows.jsonl']);
  expect([refused.code, refused.stderr]).toEqual([2, expect.stringContaining('review.csv:2: "label" is missing')]);
  user.write('review.csv', user.read('review.csv').replace(/(؟;);/, '$1<EMAIL_1>;'));
  await user.cli(['review', 'import', 'review.csv', '--into', 'rows.jsonl']);
  expect((await user.evaluate()).rows.slice(2).map((each) => [each.success, each.response.output])).toEqual([
    [true, '{"email":"<EMAIL_1>"}'],
    [true, 'Ask <EMAIL_1>'],
  ]);
});

const DATASETS = {
  'rows.jsonl':
    '{"q":"=1+1", "label":"x", "phone":"0912", "note":"kept"}\n{"id":"b",  "q":"سلام","label":"y","risk_level":"high"}\n',
  'rows.csv': 'Title\nid;q;label;phone;note;Risk Level\n;=1+1;x;0912;kept;\nb;سلام;y;;;high\n',
  'rows.yaml':
    '# mine\n- { q: "=1+1", label: x, phone: 0912, note: kept }\n- { id: b, q: سلام, label: y, risk_level: high }\n',
};
test.each(Object.keys(DATASETS))('a review of %s comes back without losing a field', async (name) => {
  const results = document([
    row('b', 'p', { label: 'production' }),
    row('b', 'f', { label: 'candidate', metadata: { risk_level: 'high' } }),
  ]);
  const user = project({ [name]: DATASETS[name], 'run.json': results });
  const before = await loadDataset(user.path(name));
  await user.cli(['review', 'export', name, '--results', 'run.json']);
  expect((await user.cli(['review', 'export', name])).stderr).toContain('may hold ratings');
  const queue = review(user, ({ case_id }) =>
    case_id === 'b' ? { human_rating: ' Fail', output_feedback: 'بد، خیلی' } : { 'item.label': ' z ' },
  );
  expect(queue).toMatchObject([
    { why: 'high risk, worse', baseline_output: 'yes', output: 'no' },
    { why: 'random sample', 'item.q': "'=1+1", 'item.phone': "'0912" },
  ]);

  await user.cli(['review', 'import', 'review.csv', '--into', name]);
  const after = await loadDataset(user.path(name));
  expect(after.map(({ id }) => id)).toEqual(before.map(({ id }) => id));
  expect(after.map(({ row: { earlier_reviews: _, ...rest } }) => rest)).toEqual([
    { ...before[0].row, case_id: before[0].id, item: { ...before[0].row.item, label: 'z' } },
    {
      ...before[1].row,
      human_rating: 'fail',
      labelled_by: 'human',
      output_feedback: 'بد، خیلی',
      sample: { output_text: 'no' },
    },
  ]);
  expect((await user.cli(['review', 'import', 'review.csv', '--into', name])).stdout).toContain('Updated 0 rows');
});

test("the viewer's thumbs become ratings", async () => {
  const checks = [{ pass: false, comment: 'curt', assertion: { type: 'human' } }];
  const user = project({ 'rows.jsonl': DATASETS['rows.jsonl'], 'run.json': document([row('b', 'p', { checks })]) });
  await user.cli(['review', 'import', 'run.json', '--into', 'rows.jsonl']);
  expect(readJsonl(user.path('rows.jsonl'))[1]).toMatchObject({
    human_rating: 'fail',
    output_feedback: 'curt',
    sample: { output_text: 'yes' },
  });
  expect(user.read('rows.jsonl').split('\n')[0]).toBe(DATASETS['rows.jsonl'].split('\n')[0]);
});

test('the rating of an empty answer is not given to the old one, and a long id keeps its digits', async () => {
  const old = '{"id":"b","order":12345678901234567891,"sample":{"output_text":"good"},"output_feedback":"Perfect"}\n';
  const results = document([
    row('b', 'p', { label: 'production' }),
    row('b', 'f', { label: 'candidate', response: { output: '' } }),
  ]);
  const user = project({ 'rows.jsonl': old, 'run.json': results });
  await user.cli(['review', 'export', 'rows.jsonl', '--results', 'run.json']);
  review(user, () => ({ human_rating: 'fail' }));
  await user.cli(['review', 'import', 'review.csv', '--into', 'rows.jsonl']);
  expect(readJsonl(user.path('rows.jsonl'))).toMatchObject([
    {
      order: '12345678901234567891',
      sample: { output_text: '' },
      human_rating: 'fail',
      earlier_reviews: [{ sample: { output_text: 'good' }, output_feedback: 'Perfect' }, { rater: 'review.csv' }],
    },
  ]);
  expect(readJsonl(user.path('rows.jsonl'))[0]).not.toHaveProperty('output_feedback');
});

test('ratings come from a workbook, and a workbook is never written to', async () => {
  const book = (name) => readFileSync(`${ROOT}/test/workbooks/${name}`);
  const user = project({
    'review.xlsx': book('review.xlsx'),
    'rows.xlsx': book('tickets.xlsx'),
    'rows.jsonl': '{"id":7,"price":1}\n',
  });
  await user.cli(['review', 'import', 'review.xlsx', '--into', 'rows.jsonl']);
  expect(readJsonl(user.path('rows.jsonl'))).toMatchObject([
    { id: 7, price: 1250.5, human_rating: 'fail', output_feedback: 'بد، خیلی', labelled_by: 'human' },
  ]);

  expect((await user.cli(['review', 'export', 'rows.xlsx'])).stdout).toMatch(/Wrote 2 rows[\s\S]*--into rows.csv/);
  const refused = await user.cli(['review', 'import', 'review.csv', '--into', 'rows.xlsx']);
  expect([refused.code, refused.stderr, readFileSync(user.path('rows.xlsx'))]).toEqual([
    2,
    expect.stringContaining('"CSV UTF-8" to rows.csv'),
    book('tickets.xlsx'),
  ]);
  expect((await user.cli(['review', 'export', 'rows.jsonl', '--out', 'new.xlsx'])).stderr).toContain('a .csv name');
});

test('a queue holds no control character, and the rating is still of the exact answer', async () => {
  const output = '\x1b[31mno\0 \u2067باز';
  const results = document([
    row('b', 'p', { label: 'production' }),
    row('b', 'f', { label: 'candidate', response: { output } }),
  ]);
  const user = project({ 'rows.jsonl': jsonl([{ id: 'doc', n: 'b', q: 'bell\x07' }]), 'run.json': results });
  await user.cli(['review', 'export', 'rows.jsonl', '--results', 'run.json', '--id-field', 'n']);
  expect(user.read('review.csv')).not.toMatch(/(?![\r\n])[\p{Cc}\u2067]/u);
  review(user, () => ({ human_rating: 'fail' }));
  await user.cli(['review', 'import', 'review.csv', '--into', 'rows.jsonl', '--id-field', 'n']);
  expect(readJsonl(user.path('rows.jsonl'))).toMatchObject([
    { id: 'doc', q: 'bell\x07', sample: { output_text: output } },
  ]);
});
