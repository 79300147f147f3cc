import { isValidJalaaliDate, toGregorian } from 'jalaali-js';
import { fold, foldWords } from '../text/fold.ts';

/** The twelve months in each language. A comma separates spellings of one month. */
const MONTH_NAMES = [
  'فروردین اردیبهشت خرداد تیر مرداد شهریور مهر آبان آذر دی بهمن اسفند',
  'farvardin ordibehesht khordad tir mordad shahrivar mehr aban azar dey bahman esfand',
  'january february march april may june july august september october november december',
  'jan feb mar apr may jun jul aug sep,sept oct nov dec',
  'يناير فبراير مارس أبريل,ابريل,إبريل مايو يونيو يوليو أغسطس,اغسطس سبتمبر أكتوبر,اكتوبر نوفمبر ديسمبر',
  'ژانویه فوریه مارس آوریل مه ژوئن ژوئیه اوت سپتامبر اکتبر نوامبر دسامبر',
];
const MONTHS = new Map(
  MONTH_NAMES.flatMap((year) =>
    year.split(' ').flatMap((names, index) => names.split(',').map((name) => [fold(name), index + 1] as const)),
  ),
);

/** Jalali 1200 is 1821. An earlier year is more likely some other number. */
const FIRST_YEAR = 1200;
/** Jalali 1600 is two centuries ahead and Gregorian 1600 is four behind, so real dates fall on their own side of it. */
const FIRST_GREGORIAN_YEAR = 1600;

function gregorianDate(year: number, month: number, day: number): string | undefined {
  const date = new Date(Date.UTC(year, month - 1, day));
  return date.getUTCMonth() === month - 1 ? date.toISOString().slice(0, 10) : undefined;
}

function isoDate(year: number, month: number | undefined, day: number): string | undefined {
  if (!month || month > 12 || year < FIRST_YEAR) return undefined;
  if (year >= FIRST_GREGORIAN_YEAR) return gregorianDate(year, month, day);
  if (!isValidJalaaliDate(year, month, day)) return undefined;
  const { gy, gm, gd } = toGregorian(year, month, day);
  return gregorianDate(gy, gm, gd);
}

/** With the year last, a date in digits is read only when its day is over 12 and so cannot be the month. */
const FORMS = [
  /(?<!\d)(?<year>\d{4})[-/.](?<month>\d{1,2})[-/.](?<day>\d{1,2})(?!\d)/gu,
  /(?<!\d)(?<day>\d{1,2})(?:st|nd|rd|th|ام)?(?: of)?[ -]?(?<month>\p{L}{2,12}?)(?: ?ماه)?,?[ -]?(?<year>\d{4})(?!\d)/gu,
  /(?<![\d/.-])(?<day>1[3-9]|[23]\d)[-/.](?<month>\d{1,2})[-/.](?<year>\d{4})(?!\d)/gu,
  /(?<![\d/.-])(?<month>\d{1,2})[-/.](?<day>1[3-9]|[23]\d)[-/.](?<year>\d{4})(?!\d)/gu,
  /(?<!\p{L})(?<month>[a-z]{3,9})\.? (?<day>\d{1,2})(?:st|nd|rd|th)?,? (?<year>\d{4})(?!\d)/gu,
];

/**
 * Folded text with each Jalali or Gregorian date as Gregorian YYYY-MM-DD. A year below 1600 is Jalali.
 * 01/02/2027 is left alone: it names two different days.
 */
export function withIsoDates(text: string): string {
  let result = foldWords(text);
  if (!/\d{4}/.test(result)) return result;
  for (const form of FORMS) {
    result = result.replace(form, (written, ...rest) => {
      const { year, month, day } = rest.at(-1) as Record<'year' | 'month' | 'day', string>;
      return isoDate(Number(year), Number(month) || MONTHS.get(month), Number(day)) ?? written;
    });
  }
  return result;
}
