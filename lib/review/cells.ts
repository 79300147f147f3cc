import { asText } from '../core/json.ts';
import { CONTROLS, closeIsolates, ISOLATES } from '../text/display.ts';

/** Excel holds 32,767 characters in a cell, and cuts the rest without a word. */
const MAX_CELL = 32_000;

export const TOO_LONG = '(too long for a cell: see the dataset)';
/** Stands for an empty answer, which must be rated too. On import, a blank cell means "no answer was shown". */
export const NO_TEXT = '(an empty answer)';

/** A character by its number, as in ⟦U+001B⟧. Unlike a backslash escape, it cannot be taken for part of JSON or code. */
const SPELLED = /⟦U\+([\dA-F]{4})⟧/g;

function spell(char: string): string {
  return `⟦U+${char.charCodeAt(0).toString(16).toUpperCase().padStart(4, '0')}⟧`;
}

/** Without control characters or an open isolate. It can be undone, so a rating stays tied to the exact answer. */
function spelledOut(text: string): string {
  const visible = text
    .replace(/⟦(?=U\+)/g, spell)
    .replaceAll('\r\n', '\n')
    .replace(CONTROLS, spell);
  return closeIsolates(visible) === visible ? visible : visible.replace(ISOLATES, spell);
}

/** What a spreadsheet would run as a formula, or rewrite as a number, a date or a truth value. */
function needsGuard(text: string): boolean {
  if (/^'*\s*[=+\-@＝＋－＠]|^'*[\t\r\n]/.test(text)) return true;
  // A whole number of up to ten digits comes back from a spreadsheet as it went in.
  return /^'*(\d[\d.,:/eE%-]*|true|false)$/i.test(text) && !/^([1-9]\d{0,9}|0)$/.test(text);
}

export function toCell(value: unknown): string {
  const text = spelledOut(asText(value));
  if (text.length > MAX_CELL) return TOO_LONG;
  return needsGuard(text) ? `'${text}` : text;
}

export function fromCell(cell: string): string {
  const text = cell.startsWith("'") && needsGuard(cell.slice(1)) ? cell.slice(1) : cell;
  return text.replace(SPELLED, (_, hex: string) => String.fromCharCode(Number.parseInt(hex, 16)));
}
