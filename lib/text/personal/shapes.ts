// Values that are known by their form alone. The patterns are for the plain view of a text.
import { passesIban, passesLuhn, passesNationalCode } from './check-digits.ts';
import type { PersonalKind, PersonalValue, Rule } from './kinds.ts';

/** What people and keyboards put between groups of digits. */
const SPACE = '[ \\u200C]';
const GAP = `${SPACE}{0,3}(?:[-._]${SPACE}{0,2})?`;
/** These also part dates and lists, so they count only in a number that starts in a telling way. */
export const WIDE_GAP = `${SPACE}{0,3}(?:[-._/\\\\,،٫٬*]${SPACE}{0,2})?`;
const CARD_GAP = `(?:${WIDE_GAP}|\\r?\\n)`;
/** The first four digits of the cards of Iran's banks. */
const IRANIAN_BANK = '(?:50[2-8]|58[159]|60[36]|610|62[1278]|63[69])\\d';
const IS_IRANIAN = new RegExp(`^${IRANIAN_BANK}`);

export const digits = (count: string, gap = GAP): string => `(?:${gap}\\d){${count}}`;
export const compact = (text: string): string => text.replace(/[^A-Za-z\d]/g, '').toUpperCase();
/** Matches only outside a longer number or word. It may follow a URL's escape, which can end in a letter. */
const standing = (source: string, flags = 'g'): RegExp =>
  new RegExp(`(?<![A-Za-z\\d](?<!%[\\dA-F]{2})|\\d\\.)(?:${source})(?![A-Za-z\\d])`, flags);
const checked =
  (kind: PersonalKind, passes: (value: string) => boolean, prefix = '') =>
  (text: string): PersonalValue | undefined =>
    passes(prefix + compact(text)) ? { kind, value: prefix + compact(text) } : undefined;
/** In a right-to-left line, people type the last group first so that the number shows in order. */
const turned = (text: string): string => text.split(/\D+/).reverse().join('');

export function iranianPhone(text: string): PersonalValue {
  return { kind: 'PHONE', value: `98${compact(text).slice(-10)}` };
}

function foreignPhone(text: string): PersonalValue | undefined {
  const number = compact(text);
  // A short or very round number after a plus is an amount, and one with a single point is a coordinate.
  const isOther = number.length < 10 || /0{6}$/.test(number) || /^\+\d+\.\d+$/.test(text);
  return isOther ? undefined : { kind: 'PHONE', value: number.replace(/^00/, '') };
}

/** Four round numbers in a row are a list of prices. */
function cardInGroups(text: string): PersonalValue | undefined {
  return /^(\d{3}0){4}$/.test(compact(text)) ? undefined : checked('CARD', passesLuhn)(text);
}

export const WORD_SHAPES: Rule[] = [
  {
    pattern:
      /\b(?:(?:aa|sk)-[\w-]{16,}|[sr]k_(?:live|test)_\w{16,}|gh[pousr]_\w{20,}|github_pat_\w{20,}|glpat-[\w-]{20,}|hf_[A-Za-z\d]{30,}|AKIA[A-Z\d]{16}|AIza[\w-]{30,}|xox[abp]-[\w-]{10,}|eyJ[\w-]{8,2000}\.[\w-]{8,}(?:\.[\w-]+)?)|(?<=Bearer )[\w.~+/=-]{16,}|(?<=PRIVATE KEY-----\s{1,2})[\w+/=\s]{16,}/g,
    read: (value) => ({ kind: 'KEY', value }),
  },
  {
    pattern: /:\/\/[\w.%+-]{0,64}:(?<value>[^\s@/\0"{}]{1,128})(?=@)/g,
    read: (value) => ({ kind: 'PASSWORD', value }),
  },
  {
    pattern: /(?<![\w.%+-])[\w.%+-]{1,64}@(?:[A-Za-z\d-]{1,63}\.){1,5}[A-Za-z]{2,24}/g,
    read: (text) =>
      /^git@|\.(png|jpe?g|webp|gif|svg)$/i.test(text) ? undefined : { kind: 'EMAIL', value: text.toLowerCase() },
  },
];

/** In order of precedence. */
export const NUMBER_SHAPES: Rule[] = [
  { pattern: standing(`[Ii][Rr]:?${digits('24', WIDE_GAP)}`), read: checked('IBAN', passesIban) },
  {
    pattern: standing('[A-Z]{2}\\d\\d(?: ?[A-Z\\d]{4}){2,7}(?: ?[A-Z\\d]{1,3})?', 'gi'),
    read: checked('IBAN', passesIban),
  },
  { pattern: standing(`\\d${digits('23')}`), read: checked('IBAN', passesIban, 'IR'), byChance: true },
  {
    pattern: standing(`[2-9]\\d{3}(?:${GAP}\\d{4}){3}|3[47]${digits('13')}`),
    read: checked('CARD', passesLuhn),
    byChance: true,
  },
  {
    pattern: standing(`(?:${IRANIAN_BANK}|4\\d{3}|5[1-5]\\d\\d)(?:${CARD_GAP}\\d{4}){3}`),
    read: cardInGroups,
    byChance: true,
  },
  {
    pattern: standing(`[56]${digits('15')}`),
    read: (text) => (IS_IRANIAN.test(compact(text)) ? cardInGroups(text) : undefined),
    byChance: true,
  },
  {
    pattern: standing(`(?:\\d{4}(?!\\d)${CARD_GAP}){3}${IRANIAN_BANK}`),
    read: (text) => cardInGroups(turned(text)),
  },
  {
    pattern: standing(
      `(?:\\(\\+?98\\)|\\+ ?98|0098)${WIDE_GAP}(?:\\(0\\) ?)?\\(?0?[1-9]\\d{1,2}\\)?${digits('7,8')}|98${GAP}9${digits('9')}|\\(?0${GAP}9\\d\\d\\)?${digits('7')}|09\\d\\d${digits('7', WIDE_GAP)}`,
    ),
    read: iranianPhone,
  },
  { pattern: standing(`\\(?0[1-8]\\d\\)?/?${digits('8')}`), read: iranianPhone, byChance: true },
  {
    pattern: standing('(?:\\d{4}|\\d\\d[- ]\\d\\d)[- ]\\d{3}[- ]09\\d\\d|\\d{7}[- ]09\\d\\d|[2-9]\\d{7} ?- ?0[1-8]\\d'),
    read: (text) => iranianPhone(turned(text)),
  },
  {
    pattern: standing(`\\+[1-9]\\d{0,2}${GAP}\\(?\\d{1,4}\\)?${digits('6,10')}|00[1-9]\\d{9,13}`),
    read: foreignPhone,
    byChance: true,
  },
  // Groups in the middle of a longer row of them, as in the order 112-3456789-1234567, are no code.
  {
    pattern: standing(
      '\\d{10}|(?<!\\d[-/])(?:\\d{3}(?: ?- ?| )?\\d{3} ?\\d{3}(?: ?- ?| )?\\d|\\d{3}[/._]\\d{6}[/._]\\d)(?![-/]\\d)',
    ),
    read: checked('NATIONAL_CODE', passesNationalCode),
    byChance: true,
  },
  {
    pattern: standing('(?<!\\d-)\\d-\\d{6}-\\d{3}(?!-\\d)'),
    read: (text) => checked('NATIONAL_CODE', passesNationalCode)(turned(text)),
  },
  {
    pattern: standing('(?<!\\d[- ])9[0-39]\\d \\d{3} (?:\\d{4}|\\d\\d \\d\\d)(?![- ]\\d)'),
    read: (text) => ({ ...iranianPhone(text), doubtful: true }),
  },
  // Mobile numbers of the Gulf, and North American ones, as they are dialled at home. The middle of a longer row of
  // numbers, as in 7000-500-250-1100-3000, is neither.
  {
    pattern: standing(
      '(?!(?<=\\d\\d[-+*×])[\\d-]{12}[-+*×]\\d)(?:05\\d[- ]?\\d{3}[- ]?\\d{4}|(?:\\([2-9]\\d\\d\\) ?|[2-9]\\d\\d-)\\d{3}-\\d{4})',
    ),
    read: (text) => ({ kind: 'PHONE', value: compact(text) }),
    byChance: true,
  },
];
