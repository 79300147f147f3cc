import { isObject, isTooDeep, tryJson } from '../core/json.ts';
import { asciiDigits } from './fold.ts';

export type PersonalKind = 'KEY' | 'EMAIL' | 'IBAN' | 'CARD' | 'PHONE' | 'NATIONAL_CODE';

export interface PersonalMatch {
  kind: PersonalKind;
  start: number;
  end: number;
  /** The same for every way of writing one value. */
  value: string;
}

export const PERSONAL_NAMES: Record<PersonalKind, string> = {
  KEY: 'an API key',
  EMAIL: 'an e-mail address',
  IBAN: 'an IBAN',
  CARD: 'a bank card number',
  PHONE: 'a phone number',
  NATIONAL_CODE: 'a national code',
};

function passesLuhn(digits: string): boolean {
  return (
    [...digits]
      .reverse()
      .reduce(
        (total, digit, index) => total + (index % 2 === 0 ? Number(digit) : Number('0246813579'[Number(digit)])),
        0,
      ) %
      10 ===
    0
  );
}

function passesIban(iban: string): boolean {
  return BigInt([...(iban.slice(4) + iban.slice(0, 4))].map((char) => Number.parseInt(char, 36)).join('')) % 97n === 1n;
}

function passesNationalCode(digits: string): boolean {
  const remainder =
    [...digits.slice(0, 9)].reduce((total, digit, index) => total + Number(digit) * (10 - index), 0) % 11;
  return new Set(digits).size > 1 && Number(digits[9]) === (remainder < 2 ? remainder : 11 - remainder);
}

const GAP = '[ \\-.\\u00A0\\u200C\\u200E\\u200F]?';
const digits = (count: string): string => `(?:${GAP}\\d){${count}}`;
/** Not inside a longer number, a word or an id such as a UUID. */
const standing = (source: string): RegExp =>
  new RegExp(`(?<![A-Za-z\\d]|[\\da-f]{4}-|\\d\\.)(?:${source})(?![A-Za-z\\d]|-[\\da-f]{4})`, 'g');
const compact = (text: string): string => text.replace(/[^A-Za-z\d]/g, '').toUpperCase();
const checked =
  (passes: (value: string) => boolean, prefix = '') =>
  (text: string): string | undefined =>
    passes(prefix + compact(text)) ? prefix + compact(text) : undefined;

/** In order of precedence. `read` gives the value, or undefined when its check digits are wrong. */
const PATTERNS: { kind: PersonalKind; pattern: RegExp; read: (text: string) => string | undefined }[] = [
  {
    kind: 'KEY',
    pattern:
      /\b(?:(?:aa|sk)-[\w-]{16,}|gh[pousr]_\w{20,}|github_pat_\w{20,}|AKIA[A-Z\d]{16}|AIza[\w-]{30,}|xox[abp]-[\w-]{10,}|eyJ[\w-]{8,2000}\.[\w-]{8,}\.[\w-]{8,})|(?<=Bearer )[\w.~+/=-]{16,}/g,
    read: (text) => text,
  },
  {
    kind: 'EMAIL',
    pattern: /(?<![\w.%+-])[\w.%+-]{1,64}@(?:[A-Za-z\d-]{1,63}\.){1,5}[A-Za-z]{2,24}/g,
    read: (text) => text.toLowerCase(),
  },
  { kind: 'IBAN', pattern: standing(`[Ii][Rr]${digits('24')}`), read: checked(passesIban) },
  {
    kind: 'IBAN',
    pattern: standing('[A-Z]{2}\\d\\d(?: ?[A-Z\\d]{4}){2,7}(?: ?\\d{1,3}|[A-Z\\d]{1,3})?'),
    read: checked(passesIban),
  },
  { kind: 'IBAN', pattern: standing(`\\d${digits('23')}`), read: checked(passesIban, 'IR') },
  { kind: 'CARD', pattern: standing(`[2-9]\\d{3}(?:${GAP}\\d{4}){3}|3[47]${digits('13')}`), read: checked(passesLuhn) },
  {
    kind: 'PHONE',
    pattern: standing(
      `(?:\\+98|0098)${GAP}\\(?0?[1-9]\\d{1,2}\\)?${digits('7,8')}|98${GAP}9${digits('9')}|\\(?09\\d\\d\\)?${digits('7')}|\\(?0[1-8]\\d\\)?${digits('8')}`,
    ),
    read: (text) => `98${compact(text).slice(-10)}`,
  },
  {
    kind: 'PHONE',
    pattern: standing(`\\+[1-9]\\d{0,2}${GAP}\\(?\\d{1,4}\\)?${digits('6,10')}|00[1-9]\\d{9,13}`),
    read: (text) => compact(text).replace(/^00/, ''),
  },
  { kind: 'NATIONAL_CODE', pattern: standing('\\d{3}[- ]?\\d{6}[- ]?\\d'), read: checked(passesNationalCode) },
];

/** Personal data and secrets in any of the three digit scripts, in the order in which they stand. */
export function findPersonalData(text: string): PersonalMatch[] {
  if (/^data:[\w/+.-]+;base64,/.test(text)) return [];
  let rest = asciiDigits(text);
  const matches: PersonalMatch[] = [];
  for (const { kind, pattern, read } of PATTERNS) {
    rest = rest.replace(pattern, (written: string, start: number) => {
      const value = read(written);
      if (value === undefined) return written;
      matches.push({ kind, start, end: start + written.length, value });
      return '#'.repeat(written.length);
    });
  }
  return matches.sort((a, b) => a.start - b.start);
}

/** A copy with `<PHONE_1>` and the like in place of personal data. One value gets one stand-in throughout. */
export function scrub<T>(root: T): T {
  const seen = new Map<PersonalKind, string[]>();
  const standIn = ({ kind, value }: PersonalMatch): string => {
    const values = seen.get(kind) ?? [];
    if (!values.includes(value)) seen.set(kind, [...values, value]);
    return `<${kind}_${(seen.get(kind)?.indexOf(value) ?? 0) + 1}>`;
  };
  const scrubText = (text: string): string => {
    let [result, done] = ['', 0];
    for (const match of findPersonalData(text)) {
      result += text.slice(done, match.start) + standIn(match);
      done = match.end;
    }
    return result + text.slice(done);
  };
  const visit = (value: unknown): unknown => {
    if (Array.isArray(value)) return value.map(visit);
    if (isObject(value))
      return Object.fromEntries(Object.entries(value).map(([key, entry]) => [scrubText(key), visit(entry)]));
    if (typeof value === 'number') return findPersonalData(String(value)).length > 0 ? scrubText(String(value)) : value;
    if (typeof value !== 'string') return value;
    // Tool arguments and results are JSON in a string, where an escape can hide a digit and must stay valid.
    const inner = /^\s*[[{]/.test(value) ? tryJson(value) : undefined;
    if (inner === undefined || isTooDeep(inner)) return scrubText(value);
    const scrubbed = JSON.stringify(visit(inner));
    return scrubbed === JSON.stringify(inner) ? scrubText(value) : scrubbed;
  };
  return visit(root) as T;
}
