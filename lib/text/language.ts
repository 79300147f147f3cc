export type TextLanguage = 'english' | 'persian' | 'arabic' | 'none';

function count(text: string, letters: RegExp): number {
  return text.match(letters)?.length ?? 0;
}

/** By its letters alone. Any Arabic-script letter outweighs Latin ones, which are often just product names. */
export function detectLanguage(text: string): TextLanguage {
  if (!/[\u0621-\u064A\u066E-\u06D3]/.test(text)) return /[A-Za-z]/.test(text) ? 'english' : 'none';
  // Letters that only Persian has weigh 3, and sure signs of Arabic 2. Arabic yeh, kaf and hamza weigh 1, because
  // Persian is often typed with them.
  const persian = 3 * count(text, /[پچژگیک\u200C]/g);
  return persian >= 2 * count(text, /[ةإى]|(?<!\p{L})ال/gu) + count(text, /[يكأ]/g) ? 'persian' : 'arabic';
}

export function isMixed(text: string): boolean {
  return /[A-Za-z]{2}/.test(text) && /[\u0621-\u064A]/.test(text);
}

/** By which script has more words. The first letter, which a browser goes by, is often that of a product's name. */
export function detectDirection(text: string): 'ltr' | 'rtl' {
  const rightToLeft = count(text, /[\p{Script=Arabic}\p{Script=Hebrew}]+/gu);
  return rightToLeft > 0 && rightToLeft >= count(text, /\p{Script=Latin}+/gu) ? 'rtl' : 'ltr';
}
