import { readFileSync } from 'node:fs';
import * as fc from 'fast-check';
import { strToU8, zipSync } from 'fflate';
import { expect, test } from 'vitest';
import { InputError } from '../../lib/core/errors.ts';
import { inspectDataset, loadDataset } from '../../lib/dataset/load.ts';
import { project, ROOT } from '../support/project.ts';

// Written by XlsxWriter, openpyxl and LibreOffice: see make.py there.
const book = (name) => `${ROOT}/test/workbooks/${name}`;
const user = project();
const tickets = readFileSync(book('tickets.xlsx'));

test('the sheet with the table is found, and its rows keep their numbers', async () => {
  const schema = user.write('schema.json', { properties: { price: { type: 'number' } } });
  expect(await loadDataset(book('tickets.xlsx'), { schema })).toMatchObject([
    {
      id: 'a',
      line: 4,
      row: { item: { text: 'چاپگر, "خراب"\nاست; ', price: 1.5, phone: '0912' }, tags: ['smoke', 'fa'] },
    },
    { id: '2', line: 6, row: { item: { text: '', price: 20, phone: '007' } } },
  ]);
  expect(await loadDataset(book('tickets.xlsx#Old cases'))).toMatchObject([{ row: { item: { text: 'old' } } }]);
});

test('dates, truth values, formulas and merged cells read as they look', async () => {
  const [first, second] = (await loadDataset(book('kinds.xlsx#Kinds'))).map(({ row }) => row.item);
  expect(first).toEqual({
    q: 'a',
    label: 'both',
    day: '2026-03-01',
    moment: '2026-03-01T10:30:00',
    time: '09:05:00',
    sure: 'TRUE',
    sum: '0.3',
    nothing: '',
  });
  expect(second).toMatchObject({ q: 'b', label: 'both', day: '' });
});

test.each([
  ['kinds.xlsx', /several sheets: "Kinds", "Broken".*kinds.xlsx#Kinds/],
  ['kinds.xlsx#kinds', /no sheet "kinds". Did you mean "Kinds"/],
  ['kinds.xlsx#Broken', /:2: cell B2 holds the error #N\/A[\s\S]*:1048576: .*"far away"/],
  ['uncomputed.xlsx#Kinds', /:2: cell G2 holds a formula that was never worked out/],
  ['absent.xlsx', /no such file. Check the path/],
  ['tickets.csv', /no such file. Did you mean "tickets.xlsx"/],
])('%s is refused with its cause', (name, message) => expect(loadDataset(book(name))).rejects.toThrow(message));

test.each([
  ['an empty file', ''],
  ['a CSV file', 'q,label\na,b\n'],
  ['a file that is cut short', tickets.subarray(0, 3000)],
  ['another zip file', zipSync({ 'a.txt': strToU8('a') })],
])('%s is no workbook', (_, content) =>
  expect(loadDataset(user.write('a.xlsx', content))).rejects.toThrow(/a.xlsx .*save it as "Excel Workbook"/),
);

test('a damaged workbook never ends in a stack trace', async () => {
  await fc.assert(
    fc.asyncProperty(fc.nat(tickets.length - 1), fc.nat(255), async (at, byte) => {
      const outcome = await inspectDataset(user.write('damaged.xlsx', tickets.with(at, byte)), {}).catch(
        (error) => error,
      );
      expect(outcome instanceof InputError || Array.isArray(outcome.cases), outcome.stack).toBe(true);
    }),
    { numRuns: 8 },
  );
});
