import { stringify } from 'csv-stringify/sync';
import * as fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { loadDataset } from '../lib/dataset/load.ts';
import { DATA, hasData, jsonl, project, ROOT } from './support/project.ts';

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
  ['a.jsonl', `{"text":"${'x'.repeat(2 ** 25 + 2 ** 17)}"}`, /a.jsonl:1: .*limit of 32 MB/],
  ['a.jsonl', '\n', /no rows/],
  ['a.xlsx', '', /Save it as/],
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
  );
});

describe('lint', () => {
  const lint = async (...args) => {
    const result = await user.cli(['lint', '--json', ...args]);
    return { code: result.code, ...result.json() };
  };

  test('finds each kind of fault, with its line', async () => {
    const long = 'the printer on the third floor jams on every second page since monday';
    const rows = [
      ['a', 'کیبورد خراب است', 'x'],
      ['b', 'كيبورد خراب‌است.', 'x'],
      ['c', 'کیبورد خراب است!', 'y'],
      ['a', long, 'x'],
      ['e', `${long} too`, 'x'],
      ['f', 'call ۰۹۱۲۳۴۵۶۷۸۹', 'x'],
      ['g', 'no label here'],
    ];
    const records = [
      ...rows.map(([id, text, label]) => ({ id, text, label, source: 's', owner: 'o' })),
      { text: 'who wrote this', label: 'x' },
      { text: 'x', repeat: 0 },
    ];
    const { code, findings, coverage } = await lint(user.write('lint.jsonl', jsonl(records)));
    const found = findings.map(({ kind, line }) => `${line} ${kind}`).sort();
    expect(found).toEqual([
      '2 duplicate',
      '3 conflicting_labels',
      '4 duplicate_id',
      '5 near_duplicate',
      '6 personal_data',
      '7 nothing_to_check',
      '8 no_provenance',
      '9 schema',
      'undefined too_clean',
    ]);
    expect([code, coverage.language, coverage.label]).toEqual([1, { persian: 3, english: 5 }, { x: 6, y: 1, none: 1 }]);
  });

  test('support-tickets is clean, and covers what it should', async () => {
    expect(await lint(`${ROOT}/datasets/support-tickets.jsonl`)).toMatchObject({
      code: 0,
      rows: 48,
      findings: [],
      coverage: { tag: { smoke: 10 } },
    });
  });

  test.skipIf(!hasData).each([
    ['massive/fa-IR', 'persian'],
    ['massive/en-US', 'english'],
    ['farstail/test', 'persian'],
    ['arbanking77/test', 'arabic'],
  ])('reads %s, and finds no personal data that is not there', async (name, language) => {
    const { rows, findings, coverage } = await lint(
      `${DATA}/text/${name}.jsonl`,
      ...(name.startsWith('massive') ? ['--input', 'utt'] : []),
    );
    expect(((coverage.language[language] ?? 0) + (coverage.language.mixed ?? 0)) / rows).toBeGreaterThan(0.95);
    expect(findings.filter(({ kind }) => kind === 'personal_data' || kind === 'schema')).toEqual([]);
  });
});
