import { asText } from '../core/json.ts';

const RIGHT_TO_LEFT = /[\u0590-\u08FF\uFB1D-\uFDFF\uFE70-\uFEFC]/;
const CONTROLS = /(?![\n\t])[\p{Cc}\u202A-\u202E\uFFFE\uFFFF]/gu;

/** Keeps Persian and Arabic in reading order inside a left-to-right line. For reasons and descriptions only. */
export function isolate(text: string): string {
  return RIGHT_TO_LEFT.test(text) ? `\u2067${text.replace(/[\u2066-\u2069]/g, '')}\u2069` : text;
}

export function shorten(text: string, length: number): string {
  if (text.length <= length) return text;
  return `${text.slice(0, length).toWellFormed()}… [${text.length - length} more characters]`;
}

/** Control characters and bidi overrides as visible escapes, so that text cannot drive a terminal or break XML. */
export function printable(text: string): string {
  return text
    .toWellFormed()
    .replaceAll('\r\n', '\n')
    .replace(CONTROLS, (char) => `\\u${char.charCodeAt(0).toString(16).padStart(4, '0')}`);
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

export function someOf(names: readonly string[], most = 8): string {
  const shown = names.slice(0, most).join(', ');
  return names.length > most ? `${shown} and ${names.length - most} more` : shown;
}
