/** Tatweel, the soft hyphen, bidi marks and zero-width characters other than ZWNJ. */
const INVISIBLE = /[\u0640\u00AD\u061C\u200B\u200E\u200F\u202A-\u202E\u2060\u2066-\u2069\uFEFF]|\u200D/g;
// Vowel and Quranic marks. Madda and hamza (U+0653 to U+0655) are left: they make other letters.
const DIACRITICS =
  /[\u0610-\u061A]|[\u064B-\u0652]|[\u0656-\u065F]|\u0670|[\u06D6-\u06DC]|[\u06DF-\u06E4]|[\u06E7\u06E8]|[\u06EA-\u06ED]/g;
const ARABIC_LETTER = '[\\u0621-\\u064A\\u066E-\\u06D3\\u06D5]';
const GAP_IN_ARABIC_SCRIPT = new RegExp(`(?<=${ARABIC_LETTER}) | (?=${ARABIC_LETTER})`, 'g');
const GAP_BETWEEN_LETTERS = new RegExp(`(?<=${ARABIC_LETTER}) (?=${ARABIC_LETTER})`, 'g');
const HALF_SPACE = new RegExp(`(?<=${ARABIC_LETTER})\\u200C|\\u200C(?=${ARABIC_LETTER})`, 'g');
/** A longer term would make too large a regular expression, and cannot be inside another word by chance. */
const LONGEST_TERM = 1000;
const EDGE = /[\p{P}\s`]/u;
/** As in 5%, C#, A- and A*. */
const MEANINGFUL_END = /(?:[%#]|[a-z\d]-|\b[a-z]\*)$/;
const VARIANTS: Record<string, string> = {
  ي: 'ی',
  ى: 'ی',
  ك: 'ک',
  '٫': '.',
  '٬': ',',
  '،': ',',
  '؛': ';',
  '؟': '?',
  '٪': '%',
};

const CURLED = /[‘’‚‛ʼ“”„‟«»−]|(?!-)\p{Pd}/gu;
/** The limit keeps a text of many lone marks quick to read. */
const EMPHASIS =
  /(?<![\p{N}*])(\*{1,3})(?![\s*])([^\n]{1,500}?)(?<![\s*])\1|(?<![\p{L}\p{N}_])(_{1,3})(?![\s_])([^\n]{1,500}?)(?<![\s_])\3(?![\p{L}\p{N}_])|`([^`\n]{1,500})`/gu;

/** Persian and Arabic-Indic digits as ASCII. The length of the text does not change. */
export function asciiDigits(text: string): string {
  // Both scripts have their zero at a multiple of 16.
  return text.replace(/[\u0660-\u0669\u06F0-\u06F9]/g, (digit) => String(digit.charCodeAt(0) % 16));
}

/** Without Markdown's marks for bold, italic and code. Struck text keeps its marks, because they change its meaning. */
export function withoutEmphasis(text: string): string {
  return text.replace(EMPHASIS, '$2$4$5').replace(EMPHASIS, '$2$4$5');
}

/** With plain digits for raised, lowered and wide ones, but so that 10² does not become 102, nor 1½ 11/2. */
export function withLevelDigits(text: string): string {
  return text
    .replace(/(?<=\p{Nd})⁻?[⁰¹²³⁴-⁹]+/gu, (raised) => `^${raised.normalize('NFKC')}`)
    .replace(/(?<=\p{Nd})(?=\p{No})/gu, ' ')
    .replace(/[\p{No}０-９]/gu, (digit) => digit.normalize('NFKC'));
}

/** As `foldWords`, but quotes and dashes keep their shapes. */
export function foldLetters(text: string): string {
  const plain = withLevelDigits(text)
    // An isolated presentation form of a mark would decompose into a space and the mark.
    .replace(/[\uFE70-\uFE7F\uFC5E-\uFC63]/g, '')
    .normalize('NFKC')
    .replace(INVISIBLE, '')
    .replace(DIACRITICS, '')
    .toLowerCase()
    .normalize('NFC')
    .replace(/\u06CC\u0654/g, 'ئ')
    .replace(/[\u0647\u06D5]\u0654|\u06C0/g, 'ه')
    .replace(/[يىك٫٬،؛؟٪]/g, (char) => VARIANTS[char] ?? char);
  return asciiDigits(plain).replace(HALF_SPACE, ' ').replaceAll('\u200C', '').replace(/\s+/g, ' ').trim();
}

/** One spelling for the ways a word is typed, with straight quotes, one dash, and single spaces, also for ZWNJ. */
export function foldWords(text: string): string {
  return foldLetters(text).replace(CURLED, (mark) => (/[‘’‚‛ʼ]/.test(mark) ? "'" : /[“”„‟«»]/.test(mark) ? '"' : '-'));
}

/** Text to search in. ZWNJ is typed as itself, a space or nothing, so gaps beside Arabic-script letters go. */
export function fold(text: string): string {
  return foldWords(text).replace(GAP_IN_ARABIC_SCRIPT, '');
}

/** Folded words with the gaps that `fold` takes out taken out, and the places where they were. */
export function closedUp(words: string): { letters: string; gaps: Set<number> } {
  const pieces = words.split(GAP_IN_ARABIC_SCRIPT);
  const gaps = new Set<number>();
  let length = 0;
  for (const piece of pieces) {
    length += piece.length;
    gaps.add(length);
  }
  return { letters: pieces.join(''), gaps };
}

/** Text to compare whole: folded, less the punctuation at its edges. A number keeps its sign and its point, and a grade its mark. */
export function foldWhole(text: string): string {
  const folded = fold(withoutEmphasis(text));
  let start = 0;
  let end = folded.length;
  while (start < end && EDGE.test(folded.charAt(start)) && !/^(%|-?\p{Sc}?\.?)\d/u.test(folded.slice(start, start + 4)))
    start++;
  while (
    end > start &&
    EDGE.test(folded.charAt(end - 1)) &&
    !MEANINGFUL_END.test(folded.slice(Math.max(0, end - 3), end))
  )
    end--;
  return start < end ? folded.slice(start, end) : folded;
}

/** Tests the text as written, with ASCII digits, and folded, against a pattern in either spelling. */
export function matchesFolded(pattern: string, text: string): boolean {
  const respelled = asciiDigits(pattern)
    .replace(DIACRITICS, '')
    .replace(/[يىك]/g, (char) => VARIANTS[char] ?? char);
  const expressions = [pattern, respelled.replace(GAP_BETWEEN_LETTERS, '\u200C').replaceAll('\u200C', ' ?')].map(
    (source) => new RegExp(source, 'iu'),
  );
  // A pattern that speaks of a mark, as ^[^—]*$ does, must see that mark.
  const spellings = [
    text,
    foldLetters(text),
    ...(pattern.search(CURLED) >= 0 || /\\u|\\p\{P/i.test(pattern) ? [] : [foldWords(text)]),
    ...(pattern.search(CURLED) >= 0 || /\\u|\\p\{P|\\\*|`|\[\^[^\]]*[*_]/i.test(pattern)
      ? []
      : [foldWords(withoutEmphasis(text)), foldWhole(text)]),
  ];
  return expressions.some((expression) => spellings.some((spelling) => expression.test(spelling)));
}

/**
 * Whether the term is there as a whole: `doc-1` is not found in `doc-12` or `doc-1-old`, nor 50 in 12.50. A number may
 * touch a Persian word. Both must be folded by `foldWords`.
 */
export function hasTerm(text: string, term: string): boolean {
  if (term === '' || term.length > LONGEST_TERM) return term !== '' && text.includes(term);
  const neighbours = (char: string): string => (/[a-z\d]/.test(char) ? 'a-z\\d' : '\\p{L}');
  const compound = /[-_]/.test(term);
  const spelled = term
    .replace(GAP_IN_ARABIC_SCRIPT, '')
    .replace(/[\\^$.*+?()[\]{}|]/g, '\\$&')
    .replace(new RegExp(`(?<=.)(?=${ARABIC_LETTER})|(?<=${ARABIC_LETTER})(?=.)`, 'g'), ' ?');
  const before = `[${neighbours(term.charAt(0))}]${/^\d/.test(term) ? '|\\d\\.' : ''}${compound ? '|[a-z\\d][-_]' : ''}`;
  const after = `[${neighbours(term.slice(-1))}]${/\d$/.test(term) ? '|\\.\\d' : ''}${compound ? '|[-_][a-z\\d]' : ''}`;
  return new RegExp(`(?<!${before})${spelled}(?!${after})`, 'u').test(text);
}

/** Whether two texts differ only as a spreadsheet makes them differ: in line ends, and in space at the edges. */
export function sameText(a: string, b: string): boolean {
  const [first, second] = [a, b].map((text) => text.replace(/\r\n?/g, '\n').trim());
  return first === second;
}
