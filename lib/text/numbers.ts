// Where a number begins and ends in running text.

const DIGIT = '[\\d\\u0660-\\u0669\\u06F0-\\u06F9]';
const POINT = '[.٫]';
const SEPARATOR = '[,٬]';
const pattern = (source: string): RegExp => new RegExp(source, 'u');

/** A hyphen before a digit is a minus sign where it opens a word. In 5-7 it is not. */
const OPENS_A_WORD = '(?:^|[\\s(:="«*])';
const HYPHEN_AS_MINUS = new RegExp(`(?<=${OPENS_A_WORD})-(?=${DIGIT})`, 'gu');
const STARTS_WITH_DIGIT = pattern(`^${DIGIT}`);
const ENDS_WITH_DIGIT = pattern(`${DIGIT}$`);
const STARTS_WITH_GROUP = pattern(`^${DIGIT}{3}(?!${DIGIT})`);
const ENDS_WITH_FRACTION = pattern(`${DIGIT}${POINT}${DIGIT}+$`);
const NUMBER_BEFORE = pattern(`(${DIGIT}${POINT}?|−|${OPENS_A_WORD}-)$`);
const GROUP_BEFORE = pattern(`${DIGIT}${SEPARATOR}$`);
const NUMBER_AFTER = pattern(`^(${POINT}?${DIGIT}|${SEPARATOR}${DIGIT}{3}(?!${DIGIT}))`);
const ZEROS = pattern(`^[0٠۰]+(?!${POINT}?${DIGIT})`);
const POINT_AND_ZEROS = pattern(`^${POINT}[0٠۰]+(?!${POINT}?${DIGIT})`);
/** More than any run of zeros that ends a written number. */
const LOOK_AHEAD = 32;

/** Folded text with no thousands separators. */
export function withoutSeparators(text: string): string {
  return text.replace(/(?<![\d,.])\d{1,3}(,\d{3})+(?!,?\d)/g, (number) => number.replaceAll(',', ''));
}

/** The text with a true minus sign, which stays a sign when the spaces around it are taken out. */
export function withMinusSigns(text: string): string {
  return text.replace(HYPHEN_AS_MINUS, '−');
}

/** Whether the phrase, found at this place, is cut out of a longer number: 7 in 17, 7.5, 7,000 or -7, but not in 7.0. */
export function cutsNumber(text: string, phrase: string, at: number): boolean {
  const before = text.slice(Math.max(0, at - 2), at);
  const joinsBefore = NUMBER_BEFORE.test(before) || (GROUP_BEFORE.test(before) && STARTS_WITH_GROUP.test(phrase));
  if (STARTS_WITH_DIGIT.test(phrase) && joinsBefore) return true;
  const after = text.slice(at + phrase.length, at + phrase.length + LOOK_AHEAD);
  const sameValue = (ENDS_WITH_FRACTION.test(phrase) ? ZEROS : POINT_AND_ZEROS).test(after);
  return ENDS_WITH_DIGIT.test(phrase) && NUMBER_AFTER.test(after) && !sameValue;
}

/** Whether folded text has digits that are no amount: they follow a Latin letter, as in sk-12, or open with a zero. */
export function holdsCode(text: string): boolean {
  return /[a-z][-_#]?\d|(?<![\d.,])0\d/.test(text);
}
