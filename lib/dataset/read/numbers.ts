import { asciiDigits } from '../../text/fold.ts';
import { withPlainNumbers } from '../../text/numbers.ts';

/** 1,234 is over a thousand in English, and a little over one in much of Europe. */
const EITHER_WAY = /^[-+−]?[1-9]\d{0,2}[,،]\d{3}$/;

/** Without the marks of direction that a Persian or Arabic spreadsheet puts around a sign. */
function bare(text: string): string {
  return text.replace(/[\u200E\u200F\u061C]/g, '').trim();
}

/**
 * The number in a cell, as any locale writes it. Undefined when it is none, or could be either of two. A whole number
 * too long for a double is its digits.
 */
export function cellNumber(text: string, whole: boolean): number | string | undefined {
  // In a table, Persian's ۱/۵ is as likely a fraction or a date as one and a half.
  if ((twoReadings(text) && !whole) || /^[^/]*\/[^/]*$/.test(text)) return undefined;
  const value = withPlainNumbers(bare(text).replace(/^\+/, '').replaceAll('،', ','));
  if (!/^-?\d+(\.\d+)?$/.test(value)) return undefined;
  return value.includes('.') || Number.isSafeInteger(Number(value)) ? Number(value) : value;
}

/** What to say of a cell that `cellNumber` left alone because it has two readings. */
export function twoReadings(value: unknown): string | undefined {
  const written = typeof value === 'string' ? asciiDigits(bare(value)) : '';
  if (!EITHER_WAY.test(written)) return undefined;
  return `${written} could be ${written.replace(/[,،]/, '')} or ${written.replace(/[,،]/, '.')}. Write the one that you mean`;
}
