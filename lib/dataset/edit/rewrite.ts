import { stringify } from 'csv-stringify/sync';
import { InputError } from '../../core/errors.ts';
import { companionPath, readText } from '../../core/files.ts';
import { asObject, asText } from '../../core/json.ts';
import { writeAtomic } from '../../core/write.ts';
import { datasetFormat, workbookPath } from '../read/format.ts';
import { parseList } from '../read/list.ts';
import { readRecords, tableRecord } from '../read/records.ts';
import { readTable } from '../read/table.ts';
import { changesTo, edited, type RowEdit } from './edit.ts';

interface Source {
  path: string;
  text: string;
  newline: string;
  edits: ReadonlyMap<number, RowEdit>;
  columns: readonly string[];
}

/** Where to save a workbook's sheet so that it can be written to. The schema beside it keeps its name. */
export function csvPathFor(workbook: string): string {
  return companionPath(workbookPath(workbook)?.file ?? workbook, 'csv');
}

/** Writing a workbook anew would lose its formats, formulas and other sheets. */
export function refuseWorkbook(path: string): void {
  if (!workbookPath(path)) return;
  throw new InputError(
    `${path} is a workbook, and writing to it would lose its formats and formulas, so nothing was imported. ` +
      `Save the sheet as "CSV UTF-8" to ${csvPathFor(path)}, and name that file in --into and in the suite. ` +
      'Or type the ratings into the workbook, in a column named human_rating.',
  );
}

async function jsonLines({ path, text, newline, edits }: Source): Promise<string> {
  const lines = text.split(/\r?\n/);
  for (const [index, entry] of (await readRecords(path, [])).records.entries())
    if (edits.has(index) && 'record' in entry)
      lines[entry.line - 1] = JSON.stringify(edited(entry.record, edits.get(index)));
  return lines.join(newline);
}

async function json({ path, text, newline, edits }: Source): Promise<string> {
  const records = parseList(path, text).map(({ value }, index) => edited(asObject(value), edits.get(index)));
  return `${JSON.stringify(records, null, 2)}\n`.replaceAll('\n', newline);
}

async function yaml({ path, text, newline, edits }: Source): Promise<string> {
  // Only this command needs the library that keeps comments.
  const { editedYaml } = await import('./rewrite-yaml.ts');
  return editedYaml(path, text.replace(/\r\n?/g, '\n'), edits).replaceAll('\n', newline);
}

/** Changes cells in place, so that titles, empty rows, row numbers and the spelling of the header all stay. */
async function csv({ path, text, newline, edits, columns }: Source): Promise<string> {
  const table = await readTable(path, columns);
  if (!table) return text;
  const { rows, records, headers, delimiter } = table;
  const names = [...table.names];
  for (const [index, row] of records.entries()) {
    const edit = edits.get(index);
    if (!edit) continue;
    const record = tableRecord(table.names, row);
    for (const { key, value } of changesTo(record, edit)) {
      if (!names.includes(key)) names.push(key);
      row.cells[names.indexOf(key)] = asText(value);
    }
  }
  const added = names.slice(table.names.length);
  for (const header of headers) header.cells = [...table.names.map((_, at) => header.cells[at] ?? ''), ...added];
  for (const row of records) row.cells = names.map((_, at) => row.cells[at] ?? '');
  const cells = rows.map((row) => row.cells);
  return stringify(cells, { bom: true, delimiter, record_delimiter: newline, quoted_match: /\n/ });
}

const WRITERS = { jsonl: jsonLines, json, yaml, table: csv };

/** Applies edits to a dataset in its own format, as UTF-8. */
export async function rewriteDataset(
  path: string,
  edits: readonly RowEdit[],
  columns: readonly string[],
): Promise<void> {
  refuseWorkbook(path);
  const text = await readText(path);
  const newline = text.includes('\r\n') ? '\r\n' : '\n';
  const byIndex = new Map(edits.map((edit) => [edit.index, edit]));
  await writeAtomic(path, await WRITERS[datasetFormat(path)]({ path, text, newline, edits: byIndex, columns }));
}
