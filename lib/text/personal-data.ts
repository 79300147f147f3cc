import { ValidationErrorsIBAN, validateIBAN } from 'ibantools';
import { calculationsIn, type Span } from './calculations.ts';
import { asciiDigits } from './fold.ts';

export type PersonalKind = 'KEY' | 'EMAIL' | 'IBAN' | 'CARD' | 'PHONE' | 'NATIONAL_CODE';

export interface PersonalMatch extends Span {
  kind: PersonalKind;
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
  // Every second digit from the right is doubled, and a result of two digits counts as their sum.
  const weighted = [...digits].reverse().map((digit, index) => Number(digit) * (1 + (index % 2)));
  return weighted.reduce((total, value) => total + (value > 9 ? value - 9 : value), 0) % 10 === 0;
}

/** A country's own check of the account number is left out: an IBAN that fails only that still names its owner. */
function passesIban(iban: string): boolean {
  return validateIBAN(iban).errorCodes.every((code) => code === ValidationErrorsIBAN.WrongAccountBankBranchChecksum);
}

function passesNationalCode(digits: string): boolean {
  const remainder =
    [...digits.slice(0, 9)].reduce((total, digit, index) => total + Number(digit) * (10 - index), 0) % 11;
  return new Set(digits).size > 1 && Number(digits[9]) === (remainder < 2 ? remainder : 11 - remainder);
}

export const STAND_IN = /<(KEY|EMAIL|IBAN|CARD|PHONE|NATIONAL_CODE)_\d+>/;

/** The spaces and invisible marks that people and keyboards put between groups of digits. */
const SPACE = '[ \\u00A0\\u202F\\u200C\\u200E\\u200F]';
const GAP = `${SPACE}{0,2}(?:[-–._]${SPACE}?)?`;
const digits = (count: string): string => `(?:${GAP}\\d){${count}}`;
/** Matches only outside a longer number or word. It may follow an escape such as %2B or \n, which ends in a letter. */
const standing = (source: string, flags = 'g'): RegExp =>
  new RegExp(`(?<![A-Za-z\\d](?<!%[\\dA-F]{2}|\\\\[nt])|\\d\\.)(?:${source})(?![A-Za-z\\d])`, flags);
/** Its last group often looks like a phone number, so a UUID is hidden before numbers are looked for. */
const UUID = /[\da-f]{8}(?:-[\da-f]{4}){3}-[\da-f]{12}/gi;
/** A mobile number with no leading zero looks like any other number, so it needs one of these before it. */
const PHONE_WORD = '(?:[Pp]hone|[Mm]obile|[Tt]el|شماره.?(?:ام|من)|تماس|موبایل|تلفن|همراه|هاتف|جوال)\\D{0,12}';
/** Norway's, the shortest that any country has. */
const MIN_IBAN_LENGTH = 15;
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
    read: (text) => (/^git@|\.(png|jpe?g|webp|gif|svg)$/i.test(text) ? undefined : text.toLowerCase()),
  },
  { kind: 'IBAN', pattern: standing(`[Ii][Rr]${digits('24')}`), read: checked(passesIban) },
  {
    kind: 'IBAN',
    pattern: standing('[A-Z]{2}\\d\\d(?: ?[A-Z\\d]{4}){2,7}(?: ?[A-Z\\d]{1,3})?', 'gi'),
    read: checked(passesIban),
  },
  { kind: 'IBAN', pattern: standing(`\\d${digits('23')}`), read: checked(passesIban, 'IR') },
  { kind: 'CARD', pattern: standing(`[2-9]\\d{3}(?:${GAP}\\d{4}){3}|3[47]${digits('13')}`), read: checked(passesLuhn) },
  {
    kind: 'PHONE',
    pattern: standing(
      `(?:\\+98|0098)${GAP}\\(?0?[1-9]\\d{1,2}\\)?${digits('7,8')}|98${GAP}9${digits('9')}|\\(?09\\d\\d\\)?${digits('7')}|\\(?0[1-8]\\d\\)?${digits('8')}|(?=9)(?<=${PHONE_WORD})9${digits('9')}`,
    ),
    read: (text) => `98${compact(text).slice(-10)}`,
  },
  {
    kind: 'PHONE',
    pattern: standing(`\\+[1-9]\\d{0,2}${GAP}\\(?\\d{1,4}\\)?${digits('6,10')}|00[1-9]\\d{9,13}`),
    // A short or very round number after a plus is an amount, and one with a single point is a coordinate.
    read: (text) =>
      compact(text).length < 10 || /0{6}$/.test(compact(text)) || /^\+\d+\.\d+$/.test(text)
        ? undefined
        : compact(text).replace(/^00/, ''),
  },
  { kind: 'NATIONAL_CODE', pattern: standing('\\d{3}[- ]?\\d{3} ?\\d{3}[- ]?\\d'), read: checked(passesNationalCode) },
  // Mobile numbers of the Gulf, and North American ones, as they are dialled at home. The middle of a longer row of
  // numbers, as in 7000-500-250-1100-3000, is neither.
  {
    kind: 'PHONE',
    pattern: standing(
      '(?!(?<=\\d\\d[-+*×])[\\d-]{12}[-+*×]\\d)(?:05\\d[- ]?\\d{3}[- ]?\\d{4}|(?:\\([2-9]\\d\\d\\) ?|[2-9]\\d\\d-)\\d{3}-\\d{4})',
    ),
    read: compact,
  },
];

/** Personal data and secrets in any of the three digit scripts, in the order in which they stand. */
export function findPersonalData(text: string): PersonalMatch[] {
  if (/^data:[\w/+.-]+;base64,/.test(text)) return [];
  const blank = (written: string): string => '#'.repeat(written.length);
  const blankSpan = ({ start, end }: Span): string => '#'.repeat(end - start);
  let rest = asciiDigits(text);
  const matches: PersonalMatch[] = [];
  for (const { kind, pattern, read } of PATTERNS) {
    const found: PersonalMatch[] = [];
    for (let match = pattern.exec(rest); match; match = pattern.exec(rest)) {
      let written = match[0];
      // An IBAN's length varies, so the match may have taken in the words after it.
      while (
        kind === 'IBAN' &&
        /^[a-z]/i.test(written) &&
        read(written) === undefined &&
        written.lastIndexOf(' ') > MIN_IBAN_LENGTH
      )
        written = written.slice(0, written.lastIndexOf(' '));
      const value = read(written);
      // In "2024 4111 1111 1111 1111" the first four groups fail the check, so the search goes on from inside them.
      if (value !== undefined || kind === 'CARD')
        pattern.lastIndex = match.index + (value === undefined ? 1 : written.length);
      if (value !== undefined) found.push({ kind, start: match.index, end: match.index + written.length, value });
    }
    rest = replaced(rest, found, blankSpan);
    // The patterns after this one are all numbers.
    if (kind === 'EMAIL') rest = replaced(rest, calculationsIn(rest), blankSpan).replace(UUID, blank);
    for (const match of found) matches.push(match);
  }
  return matches.sort((a, b) => a.start - b.start);
}

/** The text with something else in place of each match. The matches are in order. */
export function replaced<Match extends Span>(
  text: string,
  matches: readonly Match[],
  standIn: (match: Match) => string,
): string {
  let [result, done] = ['', 0];
  for (const match of matches) {
    result += text.slice(done, match.start) + standIn(match);
    done = match.end;
  }
  return result + text.slice(done);
}
