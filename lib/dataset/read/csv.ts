import { CsvError, type Options, parse } from 'csv-parse/sync';
import { InputError } from '../../core/errors.ts';
import { MAX_LINE, readText } from '../../core/files.ts';
import { type Grid, type GridRow, hasContent, type ReadWarning } from './grid.ts';
import { findHeader, HEAD_ROWS } from './header.ts';
import { CLOSE_THE_QUOTE, type Dialect, runawayQuote } from './quotes.ts';

/** Room for a title and a header, even when a spreadsheet has left empty rows among them. */
const SAMPLE_ROWS = 5 * HEAD_ROWS;
const TOO_LONG = 'the row is over the limit of 32 MB';

function parseRows(path: string, text: string, options: Options): GridRow[] {
  const rows: GridRow[] = [];
  let line = 1;
  try {
    parse(text, {
      relax_column_count: true,
      relax_quotes: true,
      max_record_size: MAX_LINE,
      on_record: (cells: string[], { lines }) => {
        rows.push({ line, cells });
        line = lines + 1;
        return null;
      },
      ...options,
    });
  } catch (error) {
    if (!(error instanceof CsvError)) throw error;
    const tooLong = error.code === 'CSV_MAX_RECORD_SIZE';
    const fault = tooLong ? TOO_LONG : 'a quote opens a cell here and is never closed';
    throw new InputError(`${path}:${line}: ${fault}. ${CLOSE_THE_QUOTE}.`);
  }
  return rows;
}

/** How well the file reads with one separator. Of two `merit` lists, the first figure that differs decides. */
function tried(path: string, text: string, delimiter: string, known: readonly string[]): Dialect & { merit: number[] } {
  const sample = parseRows(path, text, { delimiter, to: SAMPLE_ROWS, skip_records_with_error: true });
  const rows = sample.filter(hasContent).slice(0, HEAD_ROWS);
  const { row, named = 0, familiar = 0 } = findHeader(rows, known) ?? {};
  const width = row?.cells.length ?? 0;
  // One familiar name above text with a comma here and there is one column. If every row under it has the comma, the
  // name is a title, and those rows, which number one less than all, must win.
  const lone = familiar > 0 ? rows.length - 1.5 : 0;
  const regular = width > 1 ? rows.filter(({ cells }) => cells.length === width).length : lone;
  const spaced = delimiter !== '\t' && width > 1 && row?.cells.slice(1).every((cell) => cell.startsWith(' ')) === true;
  return { delimiter, spaced, width, merit: [named, Number(familiar > 1), regular, width] };
}

function byMerit(a: { merit: number[] }, b: { merit: number[] }): number {
  return b.merit.map((figure, at) => figure - (a.merit[at] ?? 0)).find((lead) => lead !== 0) ?? 0;
}

function quoteDoubts(path: string, text: string, rows: readonly GridRow[], dialect: Dialect): ReadWarning[] {
  const long = rows.filter(({ cells }) => cells.some((cell) => cell.includes('\n')));
  const lines = long.length > 0 ? text.split('\n') : [];
  return long.flatMap((row) => {
    const { line, cells } = row;
    const found = runawayQuote(row, lines.slice(line - 1, line - 1 + cells.join('').split('\n').length), dialect);
    if (found?.certain) throw new InputError(`${path}:${line}: ${found.message}.`);
    return found ? [{ line, message: found.message }] : [];
  });
}

/** A CSV or TSV file as spreadsheets save it. `known` are column names to expect. */
export async function readCsv(path: string, known: readonly string[]): Promise<Grid> {
  // Excel reads a first line such as "sep=;" as a setting. It is left as an empty line, so that the others keep their numbers.
  const text = (await readText(path)).replace(/\r\n?/g, '\n').replace(/^sep=.\n/i, '\n');
  // The parser would take seconds to reach the limit, and would do so for each separator.
  const tooLong = text.length > MAX_LINE ? text.split('\n').findIndex((line) => line.length > MAX_LINE) : -1;
  if (tooLong >= 0)
    throw new InputError(`${path}:${tooLong + 1}: ${TOO_LONG}. Shorten it, and name a picture by its path.`);
  const [first, ...others] = /\.tsv$/i.test(path) ? (['\t', ',', ';'] as const) : ([',', ';', '\t'] as const);
  const dialect = others
    .map((delimiter) => tried(path, text, delimiter, known))
    .reduce((best, next) => (byMerit(next, best) < 0 ? next : best), tried(path, text, first, known));
  const rows = parseRows(path, text, { delimiter: dialect.delimiter, ltrim: dialect.spaced });
  return { rows, delimiter: dialect.delimiter, doubts: quoteDoubts(path, text, rows, dialect) };
}
