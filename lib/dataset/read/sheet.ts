import type { convertBinary } from '@borgar/xlsx-convert';
import { format, getFormatDateInfo, isDateFormat } from 'numfmt';
import { InputError } from '../../core/errors.ts';
import { type GridRow, hasContent } from './grid.ts';

export type Workbook = Awaited<ReturnType<typeof convertBinary>> & { from1904: boolean };
type Worksheet = Workbook['sheets'][number];
type Cell = Worksheet['cells'][string];

/** Rows times columns. A full sheet within the limit of size has far fewer, so only scattered cells reach it. */
const MAX_CELLS = 10_000_000;
/** Excel shows 15 digits. Those beyond are the noise of binary fractions, as in 0.30000000000000004. */
const DIGITS = 15;
/** Workbooks from old Macs count their days from 1904, not from 1900. */
const DAYS_TO_1904 = 1462;

/** Places for digits, with nothing but dashes, spaces or brackets between them, as in 0000-000-0000. */
const CODE_FORMAT = /^[+(]?0[\d#()/ -]*$/;

/** As ISO writes it, whichever way the sheet shows it. */
function dateText(serial: number, pattern: string, workbook: Workbook): string {
  const shows = getFormatDateInfo(pattern);
  if (!shows.year && !shows.month && !shows.day) return format(shows.seconds ? '[hh]:mm:ss' : '[hh]:mm', serial);
  const days = serial + (workbook.from1904 ? DAYS_TO_1904 : 0);
  return format(Number.isInteger(serial) ? 'yyyy-mm-dd' : 'yyyy-mm-dd"T"hh:mm:ss', days);
}

function cellText({ v: value, s: style }: Cell, workbook: Workbook): string {
  if (typeof value === 'boolean') return value ? 'TRUE' : 'FALSE';
  if (typeof value !== 'number') return value ?? '';
  const pattern = workbook.styles?.[style ?? 0]?.numberFormat ?? 'General';
  if (isDateFormat(pattern)) return dateText(value, pattern, workbook);
  if (!Number.isInteger(value)) return String(Number(value.toPrecision(DIGITS)));
  // A format of zeros is how a sheet keeps the first digits of a code such as 0912.
  return CODE_FORMAT.test(pattern.replace(/\[\$[^\]]*\]|[\\"]/g, '')) ? format(pattern, value) : String(value);
}

function cellProblem(address: string, { v: value, t: type, f: formula }: Cell, workbook: Workbook): string | undefined {
  if (type === 'e') return `cell ${address} holds the error ${value}. Fix its formula, or type its value`;
  // A program that writes formulas cannot work them out. It leaves no value or 0, and asks Excel to do it on opening.
  const uncomputed = workbook.calculationProperties?.fullCalcOnLoad && (value === undefined || value === 0);
  return formula !== undefined && uncomputed
    ? `cell ${address} holds a formula that was never worked out. Open the workbook and save it, or type the value`
    : undefined;
}

function cellDoubt(address: string, { v: value }: Cell): string | undefined {
  if (typeof value !== 'number' || Math.abs(value) < 10 ** DIGITS) return undefined;
  return `cell ${address} holds a number of over ${DIGITS} digits, of which a sheet keeps ${DIGITS}. If it is an id, format its column as text and type it again`;
}

function parseAddress(address: string): { column: string; line: number } {
  const [, column = '', line] = /^([A-Z]+)(\d+)/.exec(address) ?? [];
  return { column, line: Number(line) };
}

/** A cell that is merged over several rows stands in each of them. */
function fillMerged(rows: ReadonlyMap<number, GridRow>, columns: ReadonlyMap<string, number>, range: string): void {
  const [top, bottom] = range.split(':').map(parseAddress);
  const at = top && columns.get(top.column);
  if (!top || !bottom || at === undefined) return;
  const text = rows.get(top.line)?.cells[at] ?? '';
  for (let line = top.line + 1; line <= bottom.line; line++) {
    const row = rows.get(line);
    if (row) row.cells[at] = text;
  }
}

/** The sheet's rows as text, without its empty rows and columns. */
export function readRows(path: string, workbook: Workbook, sheet: Worksheet): GridRow[] {
  const cells = Object.entries(sheet.cells)
    .map(([address, cell]) => ({
      ...parseAddress(address),
      text: cellText(cell, workbook).replace(/\r\n?/g, '\n'),
      problem: cellProblem(address, cell, workbook),
      doubt: cellDoubt(address, cell),
    }))
    .filter(({ text, problem }) => text !== '' || problem);
  const letters = [...new Set(cells.map(({ column }) => column))].sort(
    (a, b) => a.length - b.length || (a < b ? -1 : 1),
  );
  const lines = [...new Set(cells.map(({ line }) => line))].sort((a, b) => a - b);
  if (letters.length * lines.length > MAX_CELLS)
    throw new InputError(
      `${path}: the sheet "${sheet.name}" is over the limit of 10 million cells. Delete stray columns.`,
    );

  const columns = new Map(letters.map((letter, at) => [letter, at]));
  const rows = new Map(lines.map((line): [number, GridRow] => [line, { line, cells: letters.map(() => '') }]));
  for (const { column, line, text, problem, doubt } of cells) {
    const row = rows.get(line);
    if (!row) continue;
    // A cell with a problem must not look empty, or its row could be passed over.
    row.cells[columns.get(column) ?? 0] = text || '=';
    row.problem ??= problem;
    if (doubt) row.doubt ??= doubt;
  }
  for (const range of sheet.merges ?? []) fillMerged(rows, columns, range);
  return [...rows.values()].filter(hasContent);
}
