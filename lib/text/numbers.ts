// The one reader of numbers in text. docs/assertions.md lists the spellings.
import { InputError } from '../core/errors.ts';
import { asciiDigits } from './fold.ts';

export interface WrittenNumber {
  written: string;
  /** In ASCII, as in -1250.50. It is text, so a long number keeps its digits and a code its leading zeros. */
  value: string;
  /** Where it starts in the text. */
  at: number;
}

/** Some spellings have two readings, such as 1.250. The plain one is the one that its language and unit suggest. */
export type Reading = 'plain' | 'other';

const D = '[\\d٠-٩۰-۹]';
const MARKS = '[\\u200E\\u200F\\u061C\\u202A-\\u202E\\u2066-\\u2069]{0,3}';
/** A dash is a sign unless it follows something that it can join or be taken from, as in 5-7 and ORD-7. */
const SIGN = `(?<![\\p{L}\\p{N}\\p{M}\\p{Pe}\\p{Pf}\\p{Pd}\\u200C%٪°.]${MARKS})(?:[\\p{Pd}−]|(?<!${D} )− )${MARKS}`;
const SEPARATOR = "[.٫,٬،/'’\\u00A0\\u202F\\u2009]|\\{,\\}|\\\\,";
const SPACED = `(?<!${D} |\\+)${D}{1,3}(?: ${D}{3}){1,8}(?! ?${D})`;
const POWER = `\\^\\{[-−]?${D}{1,3}\\}|\\^[-−]?${D}{1,3}(?!${D})`;
const TIMES_TEN = `[eE][-+−]?\\d{1,2}(?![\\w-])| ?(?:[×x*]|\\\\times) ?(?:10|۱۰|١٠)(?:${POWER})`;
const NUMBER = new RegExp(
  `(${SIGN})?((?:${SPACED}|${D}+|(?<![\\p{L}\\p{N}\\p{Pe}.])[.٫]${D}+)(?:(?:${SEPARATOR})${D}+)*)(?:(${TIMES_TEN})|(${POWER}))?`,
  'gu',
);
const SIGN_BEFORE_CURRENCY = new RegExp(`(${SIGN})(\\p{Sc}[ \\u00A0]?)(?=${D})`, 'gu');
/** Right-to-left text is often typed with the sign last, so that it shows on the left. */
const SIGN_AFTER = new RegExp(
  `(?<![\\p{L}\\p{N}\\p{Pd}.٫/])(${D}+(?:[.٫/]${D}+)?)[-−](?= ?(?:درج[هة]|درصد|[%٪°]))`,
  'gu',
);

/** These have no fractions in daily use. */
const WHOLE_CURRENCY = /^[*_ \u00A0]*(?:توم[ا]?ن|ر[یي]ال|﷼|tomans?\b|rials?\b|IR[RT]\b)/i;
/** A fraction or a date does not come before these. */
const MEASURE = /^[*_ \u00A0]*(?:[%٪]|درصد|درجه|هزار|م[یي]ل[یي]|[کك][یي]لو|متر|گرم|ل[یي]تر|دلار|[یي]ورو)/;
const YEAR = /^(?:1[349]|20)\d\d$/;
/** Where a run of digits is no one number, it is cut at the first of these that it holds. */
const CUTS = [/(\s)/, /(،)/, /(['’])/, /(\/)/, /(\{,\}|\\,|[,٬])/];

interface Surroundings {
  before: string;
  after: string;
}

/** Each reading of a run of digits and separators, the plain one first. `undefined` stands for several numbers. */
function readRun(written: string, { before, after }: Surroundings): (string | undefined)[] {
  const run = asciiDigits(written).replace(/\{,\}/g, ',').replace(/\\,/g, '\u00A0');
  const [groups, marks] = [run.split(/\D/), run.match(/\D/g) ?? []];
  const [first = '', last = '', mark, lastMark = ''] = [groups[0], groups.at(-1), marks[0], marks.at(-1)];
  if (mark === undefined) return [run];
  const isEastern = /[٠-٩۰-۹]/.test(written);
  const isPersian = isEastern || /^[*_ ]*[٪\u0621-\u06D3]/.test(after);
  const inThousands = (count: number): boolean =>
    marks.slice(0, count - 1).every((each) => each === mark) &&
    /^[1-9]\d{0,2}(?:,\d{3})+$|^[1-9]\d?(?:,\d\d){1,3},\d{3}(?=$)/.test(groups.slice(0, count).join()) &&
    (mark === ',' || groups[1]?.length === 3);
  const whole = groups.join('');
  const decimal = `${groups.slice(0, -1).join('') || '0'}.${last}`;
  const inList = before.endsWith('[') && after.startsWith(']');
  // The Gulf's rials have three decimals, which Arabic writes after its own point.
  const inWholeCurrency = WHOLE_CURRENCY.test(after) && !/[٠-٩]٫/.test(written);

  if (inThousands(groups.length)) {
    if (inWholeCurrency || / 0/.test(run)) return [whole];
    if (mark === ',') return inList ? [undefined, whole] : [whole];
    if (mark === ' ') return first.length < 3 || before + after === '' ? [whole, undefined] : [undefined, whole];
    if (mark === '/' && !isPersian) return [undefined, whole];
    if (marks.length > 1 || !'.٫/'.includes(mark)) return [whole];
    if (mark === '٫' && !last.endsWith('00')) return [decimal];
    // Nobody writes idle zeros in Persian digits, but a round sum has them.
    return isEastern && mark !== '٫' && last.endsWith('0') ? [whole, decimal] : [decimal, whole];
  }
  if (marks.length > 1) {
    const hasFraction = lastMark !== mark && ('.٫,'.includes(lastMark) || (lastMark === '/' && isPersian));
    return [hasFraction && inThousands(groups.length - 1) ? decimal : undefined];
  }
  if (mark === '.' || mark === '٫') return [decimal];
  if (mark !== ',' && mark !== '/') return [undefined];
  if (MEASURE.test(after) && (mark === ',' || isPersian)) return [decimal];
  const isDate = YEAR.test(last) || (mark === '/' && YEAR.test(first) && Number(last) <= 12) || /^0\d/.test(first);
  const isSeveral = (isDate && first !== '0') || (mark === '/' ? !isPersian : inList);
  return isSeveral ? [undefined, decimal] : [decimal, undefined];
}

/** The value times ten to the power. Moving the point in the text rounds nothing. */
function shifted(value: string, power: number): string {
  const [whole = '', fraction = ''] = value.split('.');
  const point = whole.length + power;
  const digits = ('0'.repeat(Math.max(0, 1 - point)) + whole + fraction).padEnd(point, '0');
  const cut = Math.max(point, 1);
  return withoutIdleZeros(`${digits.slice(0, cut).replace(/^0+(?=\d)/, '')}.${digits.slice(cut) || '0'}`);
}

/** Without the zeros that end a fraction. */
export function withoutIdleZeros(number: string): string {
  return /^[^.٫]*[.٫][^.٫]+$/.test(number) ? number.replace(/[.٫]?(?<![0٠۰])[0٠۰]+$|[.٫][0٠۰]+$/, '') : number;
}

type Spell = (number: WrittenNumber) => string;

function spellRun(run: string, at: number, around: Surroundings, reading: Reading, spell: Spell): string {
  const readings = readRun(run, around);
  const value = reading === 'plain' ? readings[0] : readings.at(-1);
  const cut = value === undefined ? CUTS.find((each) => each.test(run)) : undefined;
  // What is left has only points, as a version or an address has.
  if (!cut) return spell({ written: run, value: value ?? asciiDigits(run), at });
  let next = at;
  return run
    .split(cut)
    .map((piece, index) => {
      next += piece.length;
      return index % 2 === 1 ? piece : spellRun(piece, next - piece.length, around, reading, spell);
    })
    .join('');
}

/** More than the longest unit that decides a reading. */
const LOOK_AROUND = 16;

/** The text with each number as `spell` writes it. Each part of a date, a time or a list is a number of its own. */
export function respellNumbers(text: string, spell: Spell, reading: Reading = 'plain'): string {
  const signed = text.replace(SIGN_BEFORE_CURRENCY, '$2$1').replace(SIGN_AFTER, '−$1');
  return signed.replace(NUMBER, (all, sign = '', run: string, timesTen = '', power = '', at: number) => {
    const end = at + all.length;
    const around = { before: signed.charAt(at - 1), after: signed.slice(end, end + LOOK_AROUND) };
    const exponent = Number(/[-−]?\d+(?=\}?$)/.exec(asciiDigits(timesTen || power))?.[0].replace('−', '-'));
    const [start, stop] = [at + sign.length, at + sign.length + run.length];
    const spellPart: Spell = ({ written, value, at: from }) => {
      const [opening, closing] = [from === start ? sign : '', from + written.length === stop ? timesTen + power : ''];
      // In an id such as a3e5 or 120e4, the letter is no exponent.
      const isScientific = closing && timesTen && !/\w/.test(around.before) && /^\d$|^\d+\.\d+$/.test(value);
      const size = isScientific ? shifted(value, exponent) : value + (closing && power ? `^${exponent}` : closing);
      return spell({ written: opening + written + closing, value: (opening && '-') + size, at: from - opening.length });
    };
    return spellRun(run, start, around, reading, spellPart);
  });
}

/** One spelling for each value. A number after a Latin word keeps its last zeros, because Python 3.10 is not 3.1. */
export function withPlainNumbers(text: string): string {
  return respellNumbers(text, ({ value, at }) =>
    /[A-Za-z] ?$/.test(text.slice(Math.max(0, at - 2), at)) ? value : withoutIdleZeros(value),
  );
}

/** Refuses a whole number that lost its last digits when the suite was read. */
export function refuseRounded(value: unknown): void {
  if (
    typeof value === 'number' &&
    Number.isInteger(value) &&
    !Number.isSafeInteger(value) &&
    value !== Number(value.toPrecision(15))
  )
    throw new InputError(`The number ${value} is too long to be read exactly, and was rounded. Write it in quotes.`);
}
