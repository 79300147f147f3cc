import { readFileSync } from 'node:fs';
import { stringify } from 'csv-stringify/sync';
import { zipSync } from 'fflate';
import { describe, expect, test } from 'vitest';
import { gateway } from './support/gateway.ts';
import { DATA, hasData, jsonl, project, provider, ROOT, readJsonl, suite } from './support/project.ts';

const user = project();

test('Promptfoo runs a workbook and a threshold, and shows a warning once', async () => {
  const half = [
    { type: 'equals', value: 'yes' },
    { type: 'equals', value: 'no' },
  ];
  const source = (file) => ({ path: 'file://cases.ts', config: { file } });
  const files = {
    'tickets.xlsx': readFileSync(`${ROOT}/test/workbooks/tickets.xlsx`),
    'rows.jsonl': jsonl(
      [0.5, 0.9].map((threshold) => ({ id: threshold, text: 'a', threshold, assert: half, risk: 'high' })),
    ),
    'suite.yaml': suite({
      prompts: ['Q: {{item.text}}'],
      providers: [provider('Chat', 'live', { model: 'm' })],
      defaultTest: {},
      tests: [source('tickets.xlsx'), source('rows.jsonl')],
    }),
  };
  const { rows, stderr } = await project(files, await gateway(() => 'yes')).evaluate();
  expect(rows.map(({ testCase, success }) => `${testCase.metadata.case_id} ${success}`)).toEqual([
    'a true',
    '2 true',
    '0.5 true',
    '0.9 false',
  ]);
  expect(stderr.match(/rows.jsonl:1: warning: in 2 rows, "risk"/g)).toHaveLength(1);
});

test('calibrate reads labels from a table whose ids are in a column of its own', async () => {
  const rows = ['pass', 'fail', 'pass', 'fail'].map((rating, index) => [
    index,
    `n${index}`,
    rating,
    Number(index !== 1),
  ]);
  user.write('labels.csv', stringify([['', 'name', 'human_rating', 'grader_score'], ...rows]));
  const { code, stderr } = await user.cli(['calibrate', 'labels.csv', '--id-field', 'name', '--out', '.']);
  expect(code, stderr).toBe(0);
  expect(readJsonl(user.path('labels.disagreements.jsonl'))).toMatchObject([{ case_id: 'n3' }]);
});

test.each([
  ['long.jsonl', () => `{"text":"${'x'.repeat(2 ** 25 + 2 ** 17)}"}`],
  ['long.csv', () => `text,label\n"${'x'.repeat(2 ** 25 + 2 ** 17)}",a`],
  ['bomb.xlsx', () => zipSync({ 'xl/sharedStrings.xml': new Uint8Array(2 ** 25 + 1) }, { level: 1 })],
])('%s is over the limit of size', async (name, content) => {
  user.write(name, content());
  expect(await user.cli(['lint', name])).toMatchObject({
    code: 2,
    stderr: expect.stringMatching(/^\S+ .*limit of 32 MB.*\n$/),
  });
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

  test('warns of near misses and guesses, and prints valid JSON whatever marks the text holds', async () => {
    const table = 'Report,2026-12-01,draft\nq,label,risk\n7000-500-250-1100-3000=2150,\u2067open,high\n';
    const { code, findings, coverage } = await lint(user.write('doubts.csv', table));
    expect(findings.slice(0, 2)).toMatchObject([
      { kind: 'layout', line: 1 },
      { kind: 'near_miss', line: 3 },
    ]);
    expect([code, coverage.label]).toEqual([0, { '\u2067open': 1 }]);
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
