import type { GridRow } from './grid.ts';

/** How a CSV file separates its cells. */
export interface Dialect {
  delimiter: string;
  /** Whether each separator has a space after it. */
  spaced: boolean;
  width: number;
}

export const CLOSE_THE_QUOTE = 'Close the quote, and write a quote inside a cell twice';

/** Whether a line, its quotes aside, has a cell for each column. A comma with a space after it is taken for prose. */
function isWholeRow(line: string, { delimiter, spaced, width }: Dialect): boolean {
  const cells = line.replaceAll('"', '').split(spaced ? delimiter : new RegExp(`${delimiter}(?! )`));
  return cells.length === width && cells.filter((cell) => cell.trim() !== '').length >= Math.min(2, width);
}

/**
 * A quote that nobody closed runs on to the next one in the file, and turns the rows between them into one cell. The
 * result can be valid CSV, so it is known by its look: every line of the cell would be a whole row without the quotes.
 * `lines` are the lines of the file that the row takes.
 */
export function runawayQuote(
  { line, cells }: GridRow,
  lines: readonly string[],
  dialect: Dialect,
): { certain: boolean; message: string } | undefined {
  const last = line + lines.length - 1;
  const joins = `a quote opens a cell here that runs on to line ${last}`;
  const long = cells.filter((cell) => cell.includes('\n'));
  const written = lines.join('\n');
  if (long.some((cell) => !written.includes(`"${cell.replaceAll('"', '""')}"`)))
    return { certain: true, message: `${joins}, where a quote stands in the middle of a cell. ${CLOSE_THE_QUOTE}` };

  // A doubled quote shows that the writer knew the rules.
  if (long.some((cell) => cell.includes('"'))) return undefined;
  if (!lines.every((each) => each.trim() === '' || isWholeRow(each, dialect))) return undefined;
  const endsInInches = long.some((cell) => /\p{Nd}$/u.test(cell));
  // In a table of one column any line is a whole row, so that alone says nothing.
  if (dialect.width === 1 && !endsInInches) return undefined;
  const certain = endsInInches && dialect.width > 1;
  const otherwise = certain ? '. If it is one cell, put a space before its last quote' : '';
  return { certain, message: `${joins}, though each of those lines looks like a row. ${CLOSE_THE_QUOTE}${otherwise}` };
}
