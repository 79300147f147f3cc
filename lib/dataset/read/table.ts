import { InputError } from '../../core/errors.ts';
import { quote } from '../../text/display.ts';
import { loosely, nameIn } from './conform.ts';
import { readCsv } from './csv.ts';
import { workbookPath } from './format.ts';
import { filledCells, type Grid, type GridRow, hasContent, isBlank } from './grid.ts';
import { findHeader, indexColumns, MAX_NAME_LENGTH } from './header.ts';
import { cellNumber } from './numbers.ts';

export interface Table extends Grid {
  /** A name for each column, spelled as the caller expects it. It is empty for a column that has none. */
  names: string[];
  /** The rows that hold a record. They and `headers` are members of `rows`. */
  records: GridRow[];
  /** The header, and each place further down where it is repeated. */
  headers: GridRow[];
}

/** A table that was copied from a chat has this on a line above it and on one below it. */
const FENCE = '```';
const TOTAL = /^((grand )?totals?|sum|جمع( کل)?|مجموع|المجموع|الإجمالي):?$/i;

async function readGrid(path: string, known: readonly string[]): Promise<Grid> {
  const workbook = workbookPath(path);
  if (!workbook) return readCsv(path, known);
  // The workbook reader takes a tenth of a second to load, so it is loaded only for a workbook.
  const { readWorkbook } = await import('./workbook.ts');
  return readWorkbook(workbook.file, workbook.sheet, known);
}

/**
 * A row's cells, to compare with the header's. Where files were joined end to end, a byte-order mark may stand before
 * a quoted name and keep its quotes on.
 */
function spelling(row: GridRow): string[] {
  return filledCells(row)
    .map((cell) => cell.replace(/^\uFEFF"(.*)"$/, '$1'))
    .map((cell) => (cell.length > MAX_NAME_LENGTH ? cell : loosely(cell)));
}

/** Sorts the rows under the header: joined files and printed pages repeat the header, and the title with it. */
function sorted(path: string, rows: readonly GridRow[], header: GridRow): Pick<Table, 'records' | 'headers'> {
  const names = spelling(header);
  const titles = rows.filter((row) => row.line < header.line).map((row) => spelling(row).join('\n'));
  const fenced = titles.some((title) => title.startsWith(FENCE));
  const [records, headers]: [GridRow[], GridRow[]] = [[], [header]];
  for (const row of rows.filter(({ line }) => line > header.line)) {
    const cells = spelling(row);
    if (fenced && cells.join() === FENCE) continue;
    if (cells.length !== names.length || !names.every((name) => cells.includes(name))) {
      if (!titles.includes(cells.join('\n'))) records.push(row);
    } else if (names.every((name, at) => cells[at] === name)) headers.push(row);
    else
      throw new InputError(
        `${path}:${row.line}: the header of line ${header.line} is here again, with its columns in another order. Put the columns of both parts in one order.`,
      );
  }
  return { records, headers };
}

/** A spreadsheet's row of totals: the word, a sum or several, and nothing under the columns of text. */
function isTotals({ cells }: GridRow, names: readonly string[]): boolean {
  const [word = '', ...sums] = cells.filter((cell) => !isBlank(cell));
  const hasGap = names.some((name, column) => name && isBlank(cells[column]));
  return (
    TOTAL.test(word.trim()) && hasGap && sums.length > 0 && sums.every((sum) => cellNumber(sum, true) !== undefined)
  );
}

/** The fix for a cell that has no name above it. */
function unnamedFix(column: number, header: GridRow, { delimiter }: Grid): string {
  if (delimiter === undefined || column < header.cells.length)
    return `Name its column on line ${header.line}, or delete that line if it is a title`;
  return `Put quotes around text that holds the separator, or delete line ${header.line} if it is a title`;
}

/** A CSV file, a TSV file or a sheet of a workbook. `known` are column names to expect. Undefined when it is empty. */
export async function readTable(path: string, known: readonly string[]): Promise<Table | undefined> {
  const grid = await readGrid(path, known);
  const found = findHeader(grid.rows, known);
  if (!found) return undefined;
  const { row: header, rival } = found;
  if (header.problem) throw new InputError(`${path}:${header.line}: ${header.problem}.`);
  const names = header.cells.map((cell) => nameIn(known, cell) ?? cell.trim());
  const twice = names.find((name, index) => name && names.indexOf(name) !== index);
  if (twice) throw new InputError(`${path}:${header.line}: the column "${twice}" is there twice. Rename one.`);

  const { records, headers } = sorted(path, grid.rows.filter(hasContent), header);
  const doubts = [...grid.doubts];
  const last = records.at(-1);
  if (last && isTotals(last, names)) {
    records.pop();
    doubts.push({
      line: last.line,
      message: 'this row was left out as a row of totals. Delete it if so, or else fill in its cells',
    });
  }
  const indexed = indexColumns(header, records);
  for (const row of records) {
    const stray = row.cells.findIndex((cell, column) => column >= indexed && !names[column] && !isBlank(cell));
    if (stray >= 0)
      row.problem ??= `a cell has no column name above it: ${quote(row.cells[stray], 40)}. ${unnamedFix(stray, header, grid)}`;
  }
  if (rival)
    doubts.unshift({
      line: rival.line,
      message: `this line was read as a title, and line ${header.line} as the header. Delete it if so, or else name the columns in a schema`,
    });
  const filled = records.filter(({ cells }) => !cells.slice(indexed).every(isBlank));
  return { ...grid, names, headers, records: filled, doubts };
}
