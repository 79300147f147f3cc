import { CsvError, type Info, type Options, parse } from 'csv-parse/sync';
import { InputError } from '../core/errors.ts';
import { MAX_LINE, readText } from '../core/files.ts';
import { nameIn } from './conform.ts';

export interface TableRow {
  line: number;
  cells: string[];
}

export interface Table {
  delimiter: string;
  /** Rows above the header, such as a title. */
  preamble: TableRow[];
  header: string[];
  rows: TableRow[];
}

const HEAD_ROWS = 20;

function parseRows(text: string, delimiter: string, more: Options = {}): TableRow[] {
  const options = {
    delimiter,
    info: true,
    relax_column_count: true,
    relax_quotes: true,
    max_record_size: MAX_LINE,
    ...more,
  };
  const records = parse(text, options) as unknown as { record: string[]; info: Info }[];
  const rows = records.map(({ record }, index) => ({ line: (records[index - 1]?.info.lines ?? 0) + 1, cells: record }));
  return rows.filter((row) => filled(row) > 0);
}

function filled(row: TableRow | undefined): number {
  return row?.cells.filter((cell) => cell.trim() !== '').length ?? 0;
}

interface Layout {
  delimiter: string;
  headerIndex: number;
  /** Cell text is kept as it is, unless the header shows that each separator has a space after it. */
  ltrim: boolean;
  score: number;
}

/** The header is the first row that names known columns, or else the first that is as wide as a title is not. */
function layoutWith(text: string, delimiter: string, known: readonly string[]): Layout {
  const rows = parseRows(text, delimiter, { to: HEAD_ROWS, skip_records_with_error: true });
  const named = rows.map((row) => row.cells.filter((cell) => nameIn(known, cell)).length);
  const wide = rows.findIndex((row) => filled(row) > 1);
  const naming = named.findIndex((count, index) => count > 1 || (count === 1 && (wide < 0 || index === wide)));
  const headerIndex = naming >= 0 ? naming : Math.max(0, wide);
  const width = rows[headerIndex]?.cells.length ?? 0;
  const regular = width > 1 ? rows.filter((row) => row.cells.length === width).length : 0;
  const later = rows[headerIndex]?.cells.slice(1) ?? [];
  const ltrim = delimiter !== '\t' && later.length > 0 && later.every((cell) => cell.startsWith(' '));
  return { delimiter, headerIndex, ltrim, score: (named[headerIndex] ?? 0) * 1e6 + regular * 1e3 + width };
}

/** A CSV or TSV file as spreadsheets save it. `known` are column names to expect. */
export async function readTable(path: string, known: readonly string[]): Promise<Table> {
  const text = (await readText(path)).replace(/\r\n?/g, '\n').replace(/^sep=.\n/i, '\n');
  try {
    const delimiters = /\.tsv$/i.test(path) ? ['\t', ',', ';'] : [',', ';', '\t'];
    const layouts = delimiters.map((delimiter) => layoutWith(text, delimiter, known));
    const { delimiter, headerIndex, ltrim } = layouts.reduce((best, layout) =>
      layout.score > best.score ? layout : best,
    );
    const rows = parseRows(text, delimiter, { ltrim });
    const header = rows[headerIndex]?.cells.map((cell) => cell.trim()) ?? [];
    const names = header.map((name) => nameIn(known, name) ?? name);
    const twice = names.find((name, index) => name && names.indexOf(name) !== index);
    if (twice)
      throw new InputError(`${path}:${rows[headerIndex]?.line}: the column "${twice}" is there twice. Rename one.`);
    return { delimiter, preamble: rows.slice(0, headerIndex), header: names, rows: rows.slice(headerIndex + 1) };
  } catch (error) {
    if (!(error instanceof CsvError)) throw error;
    throw new InputError(`${path}: ${error.message}. Close the quote, and write a quote inside a cell twice.`);
  }
}
