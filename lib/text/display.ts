import { asText, isObject, tryJson } from '../core/json.ts';
import { findPersonalData } from './personal/find.ts';

const RIGHT_TO_LEFT = /[\u0590-\u08FF\uFB1D-\uFDFF\uFE70-\uFEFC]/;
/** What can drive a terminal, reorder a line or break XML. With the `u` flag, a surrogate matches only when alone. */
export const CONTROLS = /(?![\n\t])[\p{Cc}\p{Cs}\u202A-\u202E\uFFFE\uFFFF]/gu;
/** The three marks that open a bidi isolate, and the one that closes it. */
export const ISOLATES = /[\u2066-\u2069]/g;
const CLOSE_ISOLATE = '\u2069';
const OPENS_JSON = /^\s*(\{\s*"|\[\s*["{[])/;
const JSON_STRING = /"((?:[^"\\\r\n]|\\.)*)"?/g;

function closedLine(line: string): string {
  let open = 0;
  const kept = line.replace(ISOLATES, (mark) => {
    if (mark === CLOSE_ISOLATE && open === 0) return '';
    open += mark === CLOSE_ISOLATE ? -1 : 1;
    return mark;
  });
  return kept + CLOSE_ISOLATE.repeat(open);
}

/**
 * Closes each isolate on the line that opened it, and drops a closing mark that has nothing to close. Either would
 * change the direction of whatever is printed after the text.
 */
export function closeIsolates(text: string): string {
  return text.search(ISOLATES) < 0 ? text : text.replace(/[^\r\n]+/g, closedLine);
}

/** Keeps Persian and Arabic in reading order inside a left-to-right line. For reasons and descriptions only. */
export function isolate(text: string): string {
  if (!RIGHT_TO_LEFT.test(text)) return closeIsolates(text);
  const plain = text.replace(ISOLATES, '');
  if (!OPENS_JSON.test(plain)) return plain.replace(/[^\r\n]+/g, `\u2067$&${CLOSE_ISOLATE}`);
  // JSON runs left to right, and each of its strings in its own direction.
  const strings = plain.replace(JSON_STRING, (whole, inner) =>
    RIGHT_TO_LEFT.test(inner) ? whole.replace(inner, () => `\u2067${inner}${CLOSE_ISOLATE}`) : whole,
  );
  return strings.replace(/[^\r\n]+/g, `\u2066$&${CLOSE_ISOLATE}`);
}

/** More than a personal value and its label take. */
const AROUND_A_CUT = 150;

/** Where to cut a text to this length. It is never inside personal data, half of which could not be recognised. */
function cutPlace(text: string, length: number): number {
  const from = Math.max(0, length - AROUND_A_CUT);
  const near = findPersonalData(text.slice(from, length + AROUND_A_CUT));
  const split = near.find(({ start, end }) => from + start < length && from + end > length);
  return split ? from + split.start : length;
}

export function shorten(text: string, length: number): string {
  if (text.length <= length) return closeIsolates(text);
  const kept = cutPlace(text, length);
  return `${closeIsolates(text.slice(0, kept).toWellFormed())}… [${text.length - kept} more characters]`;
}

/** So much is shown before the place where two texts part. */
const BEFORE_A_DIFFERENCE = 60;

/** As `shorten`, but what is kept holds the place where the text first differs from `other`. */
export function shortenAtDifference(text: string, other: string, length: number): string {
  let same = 0;
  while (same < text.length && text[same] === other[same]) same++;
  if (text.length <= length || text === other || same < length - BEFORE_A_DIFFERENCE) return shorten(text, length);
  return `… ${shorten(text.slice(cutPlace(text, same - BEFORE_A_DIFFERENCE)).toWellFormed(), length)}`;
}

function escaped(char: string): string {
  return `\\u${char.charCodeAt(0).toString(16).padStart(4, '0')}`;
}

/** Text that is safe in a terminal, XML or HTML: control characters become visible escapes, and isolates are closed. */
export function printable(text: string): string {
  const visible = text.toWellFormed().replaceAll('\r\n', '\n').replace(CONTROLS, escaped);
  const closed = closeIsolates(visible);
  // An added mark would break a JSON document. Escapes are as harmless, and parse back to the same value.
  return closed !== visible && isObject(tryJson(visible)) ? visible.replace(ISOLATES, escaped) : closed;
}

export function oneLine(text: string, length: number): string {
  return printable(shorten(text.replace(/\s+/g, ' ').trim(), length));
}

/** A value as it appears in a failure reason. */
export function quote(value: unknown, length = 160): string {
  const text = isolate(oneLine(asText(value), length));
  return typeof value === 'string' ? `"${text}"` : text || 'nothing';
}

export function plural(count: number, noun: string): string {
  return `${count} ${noun}${count === 1 ? '' : 's'}`;
}

export function percent(share: number | undefined): string {
  return share === undefined ? 'n/a' : `${(share * 100).toFixed(1)}%`;
}

export function dollars(amount: number | undefined): string {
  if (amount === undefined) return 'unknown';
  return `$${amount.toFixed(amount > 0 && amount < 0.01 ? 6 : 4)}`;
}

export function toman(amount: number | undefined): string {
  return amount === undefined ? 'unknown' : `${Math.round(amount).toLocaleString('en-US')} toman`;
}

export function milliseconds(amount: number | undefined): string {
  return amount === undefined ? 'unknown' : `${Math.round(amount)} ms`;
}

/** A command that can be pasted into a POSIX shell. */
export function shellWords(words: readonly string[]): string {
  return words.map((word) => (/^[\w./:@+-]+$/.test(word) ? word : `'${word.replaceAll("'", "'\\''")}'`)).join(' ');
}

export function listSome(names: readonly string[], most = 8): string {
  const shown = names.slice(0, most).join(', ');
  return names.length > most ? `${shown} and ${names.length - most} more` : shown;
}

/** Only these kinds of picture are shown. An SVG could hold a script. */
export function isPicture(text: string): boolean {
  return /^data:image\/(png|jpeg|webp|gif);base64,[\w+/=]+$/.test(text);
}
