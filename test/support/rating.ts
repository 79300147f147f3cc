import { parse } from 'csv-parse/sync';
import { stringify } from 'csv-stringify/sync';
import { loadDataset } from '../../lib/dataset/load.ts';
import { parseRubric } from '../../lib/judge/rubric.ts';
import { openDataset } from '../../lib/review/dataset.ts';
import { importRatings } from '../../lib/review/import.ts';
import { buildQueue } from '../../lib/review/queue.ts';
import { buildSheet } from '../../lib/review/sheet.ts';
import { jsonl, project } from './project.ts';

export const answered = (id, more = {}) => ({
  case_id: id,
  item: { input: `Question ${id}`, label: 'old' },
  sample: { output_text: `Answer ${id}` },
  ...more,
});
export const SCALE = parseRubric(
  { kind: 'scale', criteria: 'Kind', anchors: { 1: 'a', 2: 'b', 3: 'c', 4: 'd', 5: 'e' }, passMark: 4 },
  'rubric',
);

/** A dataset with a page made of it. `saved` writes what the page would save for these marks. */
export async function desk(rows = ['a', 'b', 'c'].map((id) => answered(id)), { name = 'rows.jsonl', ...options } = {}) {
  const home = project({ [name]: typeof rows === 'string' ? rows : jsonl(rows) }, { linked: false });
  const into = home.path(name);
  const makeSheet = async () =>
    buildSheet(await openDataset(into, {}), { disagreements: [], seed: 1, ...options }).sheet;
  let sheet = await makeSheet();
  const newPage = async () => {
    sheet = await makeSheet();
  };
  let files = 0;
  const saved = (who, marks, rater = { id: who, name: who }) => {
    const rated_at = new Date(++files * 1000).toISOString();
    const ratings = sheet.screens.flatMap(({ subject }) => {
      const mark = marks[subject.case_id];
      return mark ? { ...subject, ...(typeof mark === 'object' ? mark : { rating: mark }), rated_at } : [];
    });
    const { page, kind, passMark: pass_mark } = sheet;
    return home.write(`${files}.json`, { format: 'avalai-ratings', version: 1, page, kind, pass_mark, rater, ratings });
  };
  const take = async (...paths) => {
    const { lines, warnings } = await importRatings(paths, { into });
    const cases = await loadDataset(into);
    const rows = cases.map(({ row }) => row);
    return { said: [...lines, ...warnings].join('\n'), cases, rows, ratings: rows.map((row) => row.human_rating) };
  };
  /** Exports the queue now, and returns a function that saves it with some cells of each case filled in. */
  const exported = async () => {
    const { cases, fields } = await openDataset(into, {});
    const { csv } = buildQueue(cases, { results: [], disagreements: [], sample: 99, seed: 1, fields });
    const records = parse(csv, { bom: true, columns: true });
    return (file, cells) =>
      home.write(
        file,
        stringify(
          records.map((record) => ({ ...record, ...cells[record.case_id] })),
          { header: true },
        ),
      );
  };
  return { ...home, into, sheet, saved, take, newPage, exported };
}
