import { asNumber } from '../../core/json.ts';
import { asciiDigits } from '../../text/fold.ts';

/** Thousands in groups of three, then a fraction whose mark is not the one between the groups. */
const GROUPED = /^([-+]?[1-9]\d{0,2})([,.' ])(\d{3}(?:\2\d{3})*)(?:(?!\2)[.,](\d+))?$/;
/** 1,234 is over a thousand in English, and a little over one in much of Europe. */
const EITHER_WAY = /^[-+]?[1-9]\d{0,2},\d{3}$/;

/** In ASCII, without the marks of direction that a Persian or Arabic spreadsheet puts around a sign. */
function plain(text: string): string {
  return asciiDigits(text)
    .replace(/[\u200E\u200F\u061C٬]/g, '')
    .trim()
    .replace('٫', '.')
    .replace('−', '-')
    .replaceAll('،', ',')
    .replaceAll('’', "'")
    .replace(/\s/g, ' ');
}

/** The number in a cell, as any locale writes it. Undefined when it is none, or could be either of two. */
export function cellNumber(text: string, whole: boolean): number | undefined {
  const written = plain(text);
  if (EITHER_WAY.test(written) && !whole) return undefined;
  const simple = asNumber(written);
  if (simple !== undefined) return simple;
  const [, first, , groups, fraction = '0'] = GROUPED.exec(written) ?? [];
  if (groups !== undefined) return Number(`${first}${groups.replace(/\D/g, '')}.${fraction}`);
  return /^[-+]?\d+,\d+$/.test(written) ? Number(written.replace(',', '.')) : undefined;
}

/** What to say of a cell that `cellNumber` left alone because it has two readings. */
export function twoReadings(value: unknown): string | undefined {
  const written = typeof value === 'string' ? plain(value) : '';
  if (!EITHER_WAY.test(written)) return undefined;
  return `${written} could be ${written.replace(',', '')} or ${written.replace(',', '.')}. Write the one that you mean`;
}
