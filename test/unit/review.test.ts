import { stringify } from 'csv-stringify/sync';
import * as fc from 'fast-check';
import { expect, test } from 'vitest';
import { rewriteDataset } from '../../lib/dataset/edit/rewrite.ts';
import { loadDataset } from '../../lib/dataset/load.ts';
import { fromCell, toCell } from '../../lib/review/cells.ts';
import { importRatings } from '../../lib/review/import.ts';
import { project } from '../support/project.ts';

const user = project();

/** Imports a queue into a dataset, and gives the dataset's new text. */
async function imported(name, dataset, queue, idField?) {
  const path = user.write(name, dataset);
  await importRatings([user.write('queue.csv', stringify(queue))], { into: path, idField });
  return user.read(name);
}

async function rewritten(name, dataset, edit) {
  await rewriteDataset(user.write(name, dataset), [edit], []);
  return user.read(name);
}

test('no cell starts a formula or holds a control character, and every cell comes back as it was', async () => {
  const text = fc.string({ unit: fc.constantFrom(..."=+-@' \t01a\0\x1b\x85\r\u202E\u2067\u2069", '⟦U+0041⟧') });
  await fc.assert(
    fc.property(text, (each) => {
      expect(toCell(each)).not.toMatch(/^\s*[=+\-@]|^\t|(?!\t)[\p{Cc}\u202E]|\u2067[^\u2069]*$/u);
      expect(fromCell(toCell(each))).toBe(each);
    }),
    { numRuns: 300 },
  );
});

const YAML = `# Cases for the desk

- case_id: 1.10 # from the manual
  item:
    # what they asked
    q: |
      two
      lines
    phone: 0912
    label: old # not sure
  tags: [ smoke ]

# The second part
- { case_id: b, q: 'سلام', note: }

# The end
`;

test('YAML keeps its comments, and its numbers as they were typed', async () => {
  const edit = { index: 0, item: { label: '1.50' }, fields: { human_rating: 'pass', labelled_by: 'human' } };
  const expected = YAML.replace('label: old', "label: '1.50'").replace(
    'smoke ]\n',
    'smoke ]\n  human_rating: pass\n  labelled_by: human\n',
  );
  expect(await rewritten('rows.yaml', YAML, edit)).toBe(expected);
  expect(await rewritten('rows.yaml', YAML.replaceAll('\n', '\r\n'), edit)).toBe(expected.replaceAll('\n', '\r\n'));
});

test.each(['a', 'b', 'c'])('a change to row %s reaches no row that shares its values through an alias', async (id) => {
  const rows =
    '- id: a\n  item: &shared\n    label: &word old # why\n- id: b\n  item: *shared # same\n- id: c\n  label: *word\n';
  const text = await imported('rows.yaml', rows, [
    ['case_id', 'item.label'],
    [id, 'new'],
  ]);
  const labels = (await loadDataset(user.path('rows.yaml'))).map(({ row }) => row.item.label);
  expect(labels).toEqual(['a', 'b', 'c'].map((each) => (each === id ? 'new' : 'old')));
  expect(text.match(/#.*/g)).toEqual(['# why', '# same']);
});

test('any answer survives being written into YAML of either style', async () => {
  const text = fc.string({
    unit: fc.constantFrom(...'aس01.:#-,{}[]\'"\\ \n\t|>&*!~\x1b'),
    minLength: 1,
    maxLength: 12,
  });
  await fc.assert(
    fc.asyncProperty(text, fc.nat(1), async (answer, index) => {
      const path = user.write('any.yaml', YAML);
      await rewriteDataset(path, [{ index, fields: { sample: { output_text: answer } }, item: { label: answer } }], []);
      const { row } = (await loadDataset(path))[index];
      expect([row.sample.output_text, row.item.label]).toEqual([answer, answer]);
      expect(user.read('any.yaml')).toMatch(
        /desk[\s\S]*manual[\s\S]*asked[\s\S]*not sure[\s\S]*second part[\s\S]*The end/,
      );
    }),
    { numRuns: 15 },
  );
});

test('a table keeps its title, row numbers, empty rows and repeated header', async () => {
  const table = 'Desk\n,ID,Label\n0,a,x\n\n,ID,Label\n1,b,y\n';
  expect(
    await rewritten('rows.csv', table, { index: 1, item: { Label: 'z' }, fields: { output_feedback: 'why' } }),
  ).toBe('\uFEFFDesk\n,ID,Label,output_feedback\n0,a,x,\n\n,ID,Label,output_feedback\n1,b,z,why\n');
});

test('a corrected number may have separators, unless it has two readings', async () => {
  const correct = (price) =>
    imported('rows.jsonl', '{"id":"a","price":1}', [
      ['case_id', 'item.price'],
      ['a', price],
    ]);
  expect(JSON.parse(await correct('1,250.5')).price).toBe(1250.5);
  await expect(correct('1,250')).rejects.toThrow(/queue.csv:2: .*could be 1250 or 1.250/);
  await expect(correct('$1250')).rejects.toThrow(/must be number/);
  await expect(correct('#NAME?')).rejects.toThrow(/spreadsheet's error/);
});

test('a correction never moves an id', async () => {
  const rows = 'id,n,q\ndoc,x,first\ndoc,y,second\n';
  await expect(
    imported(
      'rows.csv',
      rows,
      [
        ['case_id', 'item.n'],
        ['x', 'z'],
      ],
      'n',
    ),
  ).rejects.toThrow(/"n" is the id/);
  const ids = async () => (await loadDataset(user.path('rows.csv'), { idField: 'none' })).map(({ id }) => id);
  const before = await ids();
  await imported(
    'rows.csv',
    rows,
    [
      ['case_id', 'item.q'],
      [before[0], 'new'],
    ],
    'none',
  );
  expect(await ids()).toEqual(before);
});
