import { asciiDigits, foldWords } from '../../text/fold.ts';
import { nameIn } from './conform.ts';
import { filledCells, type GridRow, hasContent, isBlank } from './grid.ts';

/** A header is looked for in this many rows, which is more than any title takes. */
export const HEAD_ROWS = 20;
/** A longer cell is a sentence, not a column's name. */
export const MAX_NAME_LENGTH = 40;

/** What people call their columns. It tells a header from a title when no schema names the columns. */
const USUAL_NAMES = new Set(
  foldWords(
    `q question query input prompt text message sentence utterance ticket context
    label answer expected output response reply reference target category intent class notes
    سوال سؤال پرسش متن پیام ورودی پاسخ جواب خروجی برچسب دسته شناسه السؤال النص الرسالة الجواب الإجابة التصنيف الفئة`,
  ).split(' '),
);
/** A full date is common in a title, and is hardly ever a column's name. */
const DATE = /\b(\d{4}[-/.]\d\d?[-/.]\d\d?|\d\d?[-/.]\d\d?[-/.]\d{4})\b/;

export interface Header {
  row: GridRow;
  /** How many of its cells are names that the caller expects, and how many are those or usual ones. */
  named: number;
  familiar: number;
  /** A row above it that could have been the header too. */
  rival?: GridRow;
}

interface Candidate extends Header {
  /** Whether most of the rows under it have a name above each of their cells. */
  fits: boolean;
  wide: boolean;
  afterGap: boolean;
}

/** How many columns at the left have no name and only number the rows, as pandas and R write them. */
export function indexColumns(header: GridRow, below: readonly GridRow[]): number {
  const unnamed = header.cells.findIndex((cell) => !isBlank(cell));
  const numbered = below.every(({ cells }) => cells.slice(0, unnamed).every((cell) => /^\s*\d*\s*$/.test(cell)));
  return numbered ? unnamed : 0;
}

function isUsual(cell: string): boolean {
  if (cell.length > MAX_NAME_LENGTH || /[,;\t]/.test(cell)) return false;
  return foldWords(cell)
    .split(/[_.]/)
    .some((word) => USUAL_NAMES.has(word));
}

function candidateAt(rows: readonly GridRow[], at: number, row: GridRow, known: readonly string[]): Candidate {
  const below = rows.slice(at + 1);
  const indexed = indexColumns(row, below);
  const cells = filledCells(row);
  const spills = ({ cells: under }: GridRow): boolean =>
    under.some((cell, column) => column >= indexed && !isBlank(cell) && isBlank(row.cells[column]));
  return {
    row,
    named: cells.filter((cell) => nameIn(known, cell)).length,
    familiar: cells.filter((cell) => nameIn(known, cell) || isUsual(cell)).length,
    fits: below.filter(spills).length <= below.length / 2,
    wide: cells.length > 1 || (indexed > 0 && !isBlank(below[0]?.cells[0])),
    afterGap: row.line > (rows[at - 1]?.line ?? 0) + 1,
  };
}

function couldBeNames(row: GridRow): boolean {
  const cells = filledCells(row).map((cell) => cell.trim());
  const isName = (cell: string): boolean =>
    cell.length <= MAX_NAME_LENGTH && /\p{L}/u.test(cell) && !/[.!?؟]$/.test(cell);
  return cells.every(isName) && new Set(cells).size === cells.length;
}

function hasDate(row: GridRow): boolean {
  return row.cells.some((cell) => DATE.test(asciiDigits(cell)));
}

/** Whether `first` is a title of several cells, and `later` the header. The less `first` fits, the less proof it takes. */
function isTitleAbove(first: Candidate, later: Candidate, adjacent: boolean): boolean {
  if (!later.wide || !later.fits || !couldBeNames(later.row)) return false;
  const hasYearOrCaption = first.row.cells.some((cell) => /\b\d{4}\b|:\s*$/.test(asciiDigits(cell)));
  if (!first.fits)
    return (
      later.familiar > first.familiar || (later.familiar === first.familiar && (later.afterGap || hasYearOrCaption))
    );
  if (first.familiar > 0 || !(adjacent || later.afterGap)) return false;
  return later.familiar > 1 || (later.familiar === 1 && hasYearOrCaption) || hasDate(first.row);
}

/** The row that names the columns, under any title. Undefined when every row is empty. */
export function findHeader(all: readonly GridRow[], known: readonly string[]): Header | undefined {
  const rows = all.filter(hasContent).slice(0, HEAD_ROWS);
  const candidates = rows.map((row, at) => candidateAt(rows, at, row, known));
  const first = candidates.find(({ wide }) => wide);
  if (!first) return candidates.find(({ named }) => named > 0) ?? candidates[0];
  if (first.named > 1 || (first.fits && (first.named > 0 || first.familiar > 1))) return first;

  const later = candidates.slice(candidates.indexOf(first) + 1);
  const certain = later.find(({ named }) => named > 1);
  // The last row has no cases under it, so it is no header.
  const likely = later.slice(0, -1).find((candidate, at) => isTitleAbove(first, candidate, at === 0));
  if (certain || !likely) return certain ?? first;
  return first.fits ? { ...likely, rival: first.row } : likely;
}
