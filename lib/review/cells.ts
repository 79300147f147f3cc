import { asText } from '../core/json.ts';

/** Excel holds 32,767 characters in a cell, and cuts the rest without a word. */
const MAX_CELL = 32_000;

export const TOO_LONG = '(too long for a cell: see the dataset)';
/** A blank cell would say nothing, and an empty answer is one to rate. */
export const NO_TEXT = '(an empty answer)';

/** What a spreadsheet would run as a formula, or rewrite as a number, a date or a truth value. */
function needsGuard(text: string): boolean {
  if (/^'*\s*[=+\-@＝＋－＠]|^'*[\t\r\n]/.test(text)) return true;
  return /^'*(\d[\d.,:/eE%-]*|true|false)$/i.test(text) && !/^([1-9]\d{0,9}|0)$/.test(text);
}

export function toCell(value: unknown): string {
  const text = asText(value);
  if (text.length > MAX_CELL) return TOO_LONG;
  return needsGuard(text) ? `'${text}` : text;
}

export function fromCell(cell: string): string {
  return cell.startsWith("'") && needsGuard(cell.slice(1)) ? cell.slice(1) : cell;
}
