export interface TextRange {
  start: number;
  end: number;
}

/** A term has no leading zero and at most nine digits, so a whole phone number or national code is never one. */
const TERM = String.raw`(?:0|[1-9]\d{0,8})(?:\.\d{1,9})?`;
const OPERATOR = ' ?[-+*/×÷] ?';
/** The number of terms is bounded to keep the search linear. */
const EQUATION = new RegExp(
  String.raw`(?<![\d.+]|\d${OPERATOR})(${TERM}(?:${OPERATOR}${TERM}){1,40}) ?= ?\$?(-?\d+(?:\.\d+)?)`,
  'g',
);
/** A card has four groups, and a phone number with its country code no more. */
const MAX_GROUPS = 4;

/** Dashes alone may be a number's own, so then there must be too many groups for one, or the subtraction must be right. */
function isCalculation(chain: string, result: string): boolean {
  const [first = 0, ...others] = chain.split('-').map(Number);
  if (/[+*/×÷]/.test(chain) || others.length >= MAX_GROUPS) return true;
  return others.reduce((rest, term) => rest - term, first) === Number(result);
}

/** Sums such as `7000-500-250-1100-3000=2150`, parts of which look like phone or card numbers. Digits must be ASCII. */
export function calculationsIn(text: string): TextRange[] {
  if (!text.includes('=')) return [];
  return [...text.matchAll(EQUATION)]
    .filter(([, chain = '', result = '']) => isCalculation(chain, result))
    .map(({ index, 1: chain = '' }) => ({ start: index, end: index + chain.length }));
}
