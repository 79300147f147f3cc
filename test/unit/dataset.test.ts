import { stringify } from 'csv-stringify/sync';
import * as fc from 'fast-check';
import { expect, test } from 'vitest';
import { inspectDataset, loadDataset } from '../../lib/dataset/load.ts';
import { cellNumber } from '../../lib/dataset/read/numbers.ts';
import { casesFrom } from '../../lib/promptfoo/plugin/cases.ts';
import { jsonl, project } from '../support/project.ts';

const user = project();
const schema = user.write('schema.json', {
  properties: { text: { type: 'string' }, label: { enum: ['Hardware', 'Other'] }, price: { type: 'number' } },
});
const load = async (name, content) => (await loadDataset(user.write(name, content), { schema })).map(({ row }) => row);

const ROWS = [
  {
    case_id: 'a',
    item: { text: 'چاپگر, "خراب"\nاست; ', label: 'Hardware', price: 1.5, phone: '0912' },
    risk_level: 'high',
    tags: ['smoke', 'fa'],
  },
  { case_id: '2', item: { text: '', label: 'Other', price: 20, phone: '007' } },
];
const TABLE = [
  ['case_id', 'text', 'label', 'price', 'phone', 'risk_level', 'tags'],
  ['a', ROWS[0].item.text, 'Hardware', '1.5', '0912', 'high', 'smoke, fa'],
  ['2', '', 'Other', '20', '007', '', ''],
];
const csv = stringify(TABLE);
const untidy = [
  [' Case ID', 'TEXT ', 'Label', 'Price', 'phone', 'Risk-Level', 'Tags'],
  ['a ', TABLE[1][1], ' hardware', '۱٫۵', '0912', 'HIGH ', 'Smoke;fa'],
  TABLE[2],
];

test.each([
  ['a.jsonl', `\uFEFF\r\n${jsonl(ROWS).replaceAll('\n', '\r\n\r\n')}`],
  ['a.jsonl', Buffer.from(`\uFEFF${jsonl(ROWS)}`, 'utf16le').swap16()],
  ['a.json', JSON.stringify(ROWS, null, '\t')],
  [
    'a.yaml',
    `# rows\n- ${JSON.stringify(ROWS[0])}\n- case_id: 2\n  text: ""\n  label: Other\n  price: 20\n  phone: 007\n`,
  ],
  ['a.CSV', csv],
  ['a.csv', Buffer.from(`\uFEFF${csv.replaceAll('\n', '\r\n')}`, 'utf16le')],
  ['a.csv', `sep=;\n${stringify(TABLE, { delimiter: ';' }).replace('1.5', '1,5')}`],
  ['a.csv', `Tickets, December,,,,,,\n,,,,,,\n${csv},,,,,,\n\n`],
  ['a.tsv', stringify(TABLE, { delimiter: '\t' })],
  ['a.csv', stringify(untidy)],
  ['a.csv', stringify(TABLE, { delimiter: ', ', quoted_match: /,/ })],
  ['a.csv', stringify(TABLE.map((cells, index) => [index ? index - 1 : '', ...cells]))],
  ['a.csv', `Owner,Support\nExported,2026-12-01\n${csv}`],
  ['a.csv', `Tickets\n${stringify([TABLE[0], TABLE[1]])}Tickets\n${stringify([untidy[0], TABLE[2]])}`],
  ['a.csv', [1, 2].map((index) => stringify([TABLE[0], TABLE[index]], { bom: true, quoted: true })).join('')],
])('%s, form %#, gives the clean rows', async (name, content) => expect(await load(name, content)).toEqual(ROWS));

test.each([
  ['a.csv', Buffer.from([...Buffer.from('text\n'), 0xd3, 0xe1, 0xc7, 0xe3, 10]), /legacy code page/],
  ['a.csv', 'text,price\nx,"1,234"\n', /a.csv:2: .*must be number/],
  ['a.csv', 'text,label\n"two\nlines",Other\nx,y,Other\n', /a.csv:4: a cell has no column name/],
  ['a.csv', 'text,Text\na,b\n', /there twice/],
  ['a.csv', 'text,label\n"open,Other\n', /Close the quote/],
  ['a.json', '[\n{"text": "a"},\n{"text": 5}\n]', /a.json:3: /],
  ['a.yaml', '- text: a\n- text: b\n  label: Nope\n', /a.yaml:2: .*Hardware, Other/],
  [
    'a.yaml',
    `- a: &a [x, x]\n${Array.from({ length: 40 }, (_, n) => `  k${n}: &k${n} [*${n ? `k${n - 1}` : 'a'}, *${n ? `k${n - 1}` : 'a'}]\n`).join('')}`,
    /aliases/,
  ],
  ['a.jsonl', `{"text":${'['.repeat(9000)}${']'.repeat(9000)}}`, /limit of 64 levels/],
  ['a.jsonl', '\n', /no rows/],
  ['a.xls', '', /Save it as/],
  ['a.csv', 'text,price\nx,"1,234"\n', /1 fault.*\n.*1,234 could be 1234 or 1.234/],
  ['a.csv', 'text,label\na,Other\n"open,Other\nb,Other\n', /a.csv:3: .*never closed/],
  ['a.csv', 'q,team\n"my screen,a\nhello,b\nit is 27",c\nbye,d\n', /a.csv:2: .*runs on to line 4.*Close the quote/],
  ['a.csv', 'q;team\nx;"a\ny;b\nاینچ ۲۷";c\n', /a.csv:2: .*runs on to line 4/],
  ['a.csv', 'q,team\n"my screen,a\nhello,b\na 27" one,c\n', /a.csv:2: .*runs on to line 4.*middle of a cell/],
  ['a.csv', 'q,team\n"my screen,a\n"hello, you",b\n', /a.csv:2: .*runs on to line 3/],
  ['a.csv', ',q,team\nfirst,hello,a\n', /a.csv:2: .*"first". Name its column on line 1/],
  ['a.csv', 'q,team\nhello, you,a\nbye, now,b\n', /a.csv:2: .*Put quotes/],
  ['a.csv', 'q,team\nhello,a\nteam,q\nb,bye\n', /a.csv:3: .*another order/],
  ['a.jsonl', JSON.stringify(ROWS), /^\S.*a.jsonl:1: this is one JSON array.*\.json\.$/],
  ['a.jsonl', JSON.stringify(ROWS, null, 2), /^\S.*a.jsonl:1: this is one JSON array.*\.json\.$/],
  ['a.jsonl', JSON.stringify(ROWS[0], null, 2), /^\S.*a.jsonl:1: .*spread over several lines/],
  ['a.jsonl', '{"text":"a"},\n{"text":"b"}\n', /a.jsonl:1: .*Take the comma off/],
  ['a.json', jsonl(ROWS), /Rename it to end in .jsonl/],
  ['a.jsonl', '{"item":{"text":"a"},"threshold":90}', /"threshold" must be <= 1/],
])('%s, fault %#, names its cause', (name, content, message) => expect(load(name, content)).rejects.toThrow(message));

test('any text survives any separator', async () => {
  const text = fc.string({ unit: fc.constantFrom(...'ab ,;\t"\n\u200Cی۰0='), maxLength: 12 });
  await fc.assert(
    fc.asyncProperty(
      fc.array(text, { minLength: 1, maxLength: 5 }),
      fc.constantFrom(',', ';', '\t'),
      async (texts, delimiter) => {
        const rows = await load(
          'p.csv',
          stringify([['id', 'text'], ...texts.map((each, index) => [index, each])], { delimiter }),
        );
        expect(rows.map(({ item }) => item.text)).toEqual(texts);
      },
    ),
    { numRuns: 60 },
  );
});

const inspect = (name, content, options = {}) => inspectDataset(user.write(name, content), options);
const HELLO = [{ q: 'سلام', label: 'a' }];

test.each([
  [',q,label\n0,سلام,a\n1,,\n', HELLO, []],
  ['"","q","label"\n"1","سلام","a"\n', HELLO, []],
  [',متن‌ها\n0,سلام\n1,بدرود\n', [{ متن‌ها: 'سلام' }, { متن‌ها: 'بدرود' }], []],
  ['q,label\nسلام,a\nq,label\n', HELLO, []],
  ['Report,Q3\nq,label,team\nسلام,a,b\n', [{ ...HELLO[0], team: 'b' }], []],
  ['Support tickets,December\nq,label\nسلام,a\n', HELLO, [1]],
  ['گزارش,۱۴۰۵/۰۹/۱۰\nشرح,گروه\nسلام,a\n', [{ شرح: 'سلام', گروه: 'a' }], [1]],
  [
    'said,act\nwhy,question\nso,answer\n',
    [
      { said: 'why', act: 'question' },
      { said: 'so', act: 'answer' },
    ],
    [],
  ],
  ['```csv\nq,label\nسلام,a\n```\n', HELLO, []],
  ['n,q,price\na,b,5\nجمع کل,,5\n', [{ n: 'a', q: 'b', price: '5' }], [3]],
  ['q,label\ntotal,5\n', [{ q: 'total', label: '5' }], []],
  ['my_text,team\na\nb\n', ['a', 'b'].map((my_text) => ({ my_text, team: '' })), []],
  ['q,label\nsource,owner\n', [{ q: 'source', label: 'owner' }], []],
  ['q\nhello, you\nbye\n', [{ q: 'hello, you' }, { q: 'bye' }], []],
  [
    'q,label\n"Hi, Ali\nmy order is 27",a\n27" wide,b\n',
    [
      { q: 'Hi, Ali\nmy order is 27', label: 'a' },
      { q: '27" wide', label: 'b' },
    ],
    [],
  ],
  ['q,label\n"x,a\ny",b\n', [{ q: 'x,a\ny', label: 'b' }], [2]],
])('with no schema, %j is read right, and warns where it had to guess', async (content, items, warned) => {
  const { cases, problems, warnings } = await inspect('b.csv', content);
  expect([cases.map(({ row }) => row.item), problems, warnings.map(({ line }) => line)]).toEqual([items, [], warned]);
});

test('a number comes back from any locale, or is refused, and is never misread', async () => {
  const locale = fc.constantFrom('en-US', 'de-DE', 'fr-FR', 'de-CH', 'fa-IR', 'ar-EG');
  await fc.assert(
    fc.property(fc.integer({ min: -1e11, max: 1e11 }), locale, (cents, name) => {
      const text = (cents / 100).toLocaleString(name, { minimumFractionDigits: 2 });
      expect(cellNumber(text, false)).toBe(cents / 100);
    }),
  );
  const cells = ['1,250.5', '1,250,000', '0,125', '1,250', '1,25,0', '12,34.5', '1.250,5,0', '۱/۵'];
  expect(cells.map((text) => cellNumber(text, false))).toEqual([1250.5, 1_250_000, 0.125, ...Array(5).fill(undefined)]);
  expect(cellNumber('1,250', true)).toBe(1250);
});

const testsOf = (name, content, config = {}) => {
  user.write(name, content);
  return casesFrom(user.path())({ file: name, ...config });
};
const idsOf = (tests) => tests.map(({ metadata }) => [metadata.case_id, metadata.former_case_id]);

test('a YAML id is what was typed, and names the id that stored results have', async () => {
  const ids = ['1.10', '1e3', '2.0', '7', '007', '3.1', '3.10'];
  const tests = await testsOf('c.yaml', ids.map((id) => `- {case_id: ${id}, q: 1.50, tags: [2.10]}\n`).join(''));
  const former = ['1.1', '1000', '2'];
  expect(idsOf(tests)).toEqual(ids.map((id, index) => [id, former[index]]));
  expect(tests[0]).toMatchObject({ vars: { item: { q: 1.5 } }, metadata: { tags: ['2.10'] } });
  expect((await load('c.yaml', '- text: 1.10\n'))[0].item).toEqual({ text: '1.10' });
});

test('an id column that repeats is refused with a way out, and each way works', async () => {
  const table = 'id,n,q\ndoc-1,x,first\ndoc-1,y,second\n';
  await expect(testsOf('d.csv', table)).rejects.toThrow(/d.csv:3: duplicate case "doc-1".*"none".*idField/);
  const named = await testsOf('d.csv', table, { idField: 'n' });
  expect([idsOf(named), named[0].vars.item]).toEqual([
    [
      ['x', undefined],
      ['y', undefined],
    ],
    { id: 'doc-1', n: 'x', q: 'first' },
  ]);
  expect(new Set(idsOf(await testsOf('d.csv', table, { idField: 'none' })).map(([id]) => id)).size).toBe(2);
  await expect(testsOf('d.csv', table, { idField: 'idd' })).rejects.toThrow(/d.csv:2: .*"idd".*Choose from: id, n, q/);
  expect(idsOf(await testsOf('d.csv', 'id,n\nold,new\n', { idField: 'n' }))).toEqual([['new', 'old']]);
});

// The hashes are those that release 0.1.0 gives these rows.
test("a row's threshold goes onto its test, and stored ids and versions still pair", async () => {
  const [flat, blank] = await testsOf('e.csv', 'q,Threshold\na,0.9\nb,\n');
  expect([flat.threshold, 'threshold' in blank]).toEqual([0.9, false]);
  expect(flat.metadata).toMatchObject({ case_id: 'b12dacec1710ddc6', case_version: '79b6b94819577f37' });
  const [nested] = await testsOf('e.jsonl', '{"item":{"q":"a"},"threshold":0.9}');
  expect([nested.threshold, nested.metadata.former_case_version]).toEqual([0.9, '8a6756709476fc0e']);
  expect(nested.metadata.case_version).not.toBe(nested.metadata.former_case_version);

  user.write('own.json', { properties: { threshold: { type: 'number' } } });
  user.write('closed.json', { properties: { q: {} }, additionalProperties: false });
  const [own] = await testsOf('e.csv', 'threshold\n0.9\n', { schema: 'own.json' });
  const [closed] = await testsOf('e.csv', 'q,threshold\na,0.9\n', { schema: 'closed.json' });
  expect([own.threshold, own.vars.item, closed.threshold]).toEqual([undefined, { threshold: 0.9 }, 0.9]);
});

test.each([
  [{ q: 'a', assertions: [] }, /"assertions".*Did you mean "assert"/],
  [{ q: 'a', asserts: [] }, /Did you mean "assert"/],
  [{ item: {}, assertions: [] }, /Did you mean "assert"/],
  [{ q: 'a', Risk: 'High' }, /Did you mean "risk_level"/],
  [{ item: {}, treshold: 0.5 }, /Did you mean "threshold"/],
  [{ item: { risk_level: 'high' } }, /move it beside "item"/],
  [{ q: 'a', '<<': { risk_level: 'high' } }, /merges nothing/],
  [{ q: 'a', threshold: 90 }, /not a number from 0 to 1/],
  [{ q: 'a', risk: 'flood', asset: 'house' }, /^$/],
])('%j loads, with the warning %s', async (record, message) => {
  const { problems, warnings } = await inspect('f.jsonl', jsonl([record]));
  expect([problems, warnings.map((warning) => warning.message).join()]).toEqual([[], expect.stringMatching(message)]);
});
