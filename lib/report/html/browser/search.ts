/** Letters that people type for one another. */
const ALIKE = ['اأإآٱ', 'یيىئ', 'کك', 'هةۀ', 'وؤ'];
const DIGIT_ZEROS = [0x30, 0x660, 0x6f0];
/** Vowel marks, tatweel, the half space and other marks that have no width. */
const UNSEEN = '\\p{Mn}\\p{Cf}\\u0640';

function charPattern(char: string): string {
  const code = char.codePointAt(0) ?? 0;
  const zero = DIGIT_ZEROS.find((first) => code >= first && code <= first + 9);
  if (zero) return `[${String.fromCodePoint(...DIGIT_ZEROS.map((first) => first + code - zero))}]`;
  const alike = ALIKE.find((letters) => letters.includes(char));
  return alike ? `[${alike}]` : `\\u{${code.toString(16)}}`;
}

/**
 * Finds the query in text as it is written. A space or a half space in the query may be either, or missing. A space
 * in the text must be in the query, so the end of one word and the start of the next are no match.
 */
export function searchPattern(query: string): RegExp | undefined {
  const words = query
    .normalize('NFKC')
    .split(/[\s\u200C]+/)
    .map((word) => [...word.replace(new RegExp(`[${UNSEEN}]`, 'gu'), '')].map(charPattern).join(`[${UNSEEN}]*`))
    .filter(Boolean);
  return words.length > 0 ? new RegExp(words.join(`[\\s${UNSEEN}]*`), 'giu') : undefined;
}
