// Cuts a prompt into the pieces that a person edits: sentences, list items, blocks and headings.

export const LIST_MARK = '(?:[-*•–+]|\\(?[\\d۰-۹٠-٩]{1,3}[.)-]|\\(?\\p{L}\\))[ \\t]+';
const LIST_ITEM = new RegExp(`^[ \\t]*${LIST_MARK}`, 'u');
const FENCE = /^\s*(```|~~~)/;
const HEADING = /^\s*(#{1,6}\s.*|<\/?[\w-]+[^<>]*>|[-=*_]{3,}|\*\*[^*.!?؟]+\*\*:?|[^.!?؟]{1,60}:)\s*$/;
const EXAMPLE = /^\s*(?:\*\*)?(?:example|مثال|نمونه)(?: ?[\d۰-۹]+)?(?:\*\*)?:/i;
const EXAMPLE_TAG = /^\s*<example(?:\s[^<>]*)?>/i;
/** The question of an example, which its answer follows on the next line. */
const ASKS = /^\s*(?:Q|User|Customer|Input|کاربر|مشتری|پرسش|سؤال|ورودی|المستخدم):/i;
const ANSWERS = /^\s*(?:A|Assistant|Agent|Output|دستیار|پاسخ|خروجی|المساعد):/i;
/** A shorter line that has no full stop was ended on purpose, and not by wrapping. */
const WRAPPED = /^.{55,}[^\s.!?؟۔:]\s*$/;
const ABBREVIATION = /\b(?:e\.g|i\.e|vs|Mr|Mrs|Ms|Dr|No)\.\s*$/;
const SENTENCES = new Intl.Segmenter('en', { granularity: 'sentence' });

export interface TextPiece {
  /** Without the mark of a list item, so that a renumbered item is the same piece. */
  text: string;
  start: number;
  end: number;
  /** Its indent and mark, when it opens a line. */
  opening?: string;
  isHeading: boolean;
}

/** The number of the last line of the block that starts on this one, and whether it holds sentences. */
function findBlock(lines: readonly string[], first: number): { last: number; isProse: boolean } {
  const line = lines[first] ?? '';
  const until = (isLast: (text: string, next: string) => boolean, from = first): number => {
    for (let at = from; at < lines.length; at++) if (isLast(lines[at] ?? '', lines[at + 1] ?? '')) return at;
    return lines.length - 1;
  };
  const whole = (last: number): { last: number; isProse: boolean } => ({ last, isProse: false });
  const opensBlock = (text: string): boolean => [LIST_ITEM, FENCE, HEADING, EXAMPLE].some((each) => each.test(text));
  if (FENCE.test(line)) return whole(until((text) => FENCE.test(text), first + 1));
  if (EXAMPLE_TAG.test(line)) return whole(until((text) => /<\/example>/i.test(text)));
  if (EXAMPLE.test(line) && FENCE.test(lines[first + 1] ?? ''))
    return whole(until((text) => FENCE.test(text), first + 2));
  if (EXAMPLE.test(line)) return whole(until((_, next) => next.trim() === '' || EXAMPLE.test(next) || /^#/.test(next)));
  if (ASKS.test(line) && ANSWERS.test(lines[first + 1] ?? '')) return whole(first + 1);
  if (LIST_ITEM.test(line)) return whole(until((_, next) => !/^[ \t]+\S/.test(next) || opensBlock(next)));
  if (HEADING.test(line)) return whole(first);
  return {
    last: until(
      (text, next) =>
        !WRAPPED.test(text) ||
        next.trim() === '' ||
        opensBlock(next) ||
        /^\s*\p{Lu}\p{Ll}+ \p{Ll}.*[.!?]\s*$/u.test(next),
    ),
    isProse: true,
  };
}

function sentenceEnds(prose: string): number[] {
  const ends = [...SENTENCES.segment(prose.replace(/[\r\n]/g, ' '))].map(
    ({ index, segment }) => index + segment.length,
  );
  return ends.filter(
    (end) =>
      end === prose.length ||
      (/\s/.test(prose.charAt(end - 1)) && !ABBREVIATION.test(prose.slice(Math.max(0, end - 10), end))),
  );
}

export function splitPieces(text: string): TextPiece[] {
  const lines = text.split(/(?<=\n)/);
  const pieces: TextPiece[] = [];
  for (let [first, offset] = [0, 0]; first < lines.length; ) {
    const { last, isProse } = findBlock(lines, first);
    const block = lines.slice(first, last + 1).join('');
    const opening = (LIST_ITEM.exec(block) ?? /^[ \t]*/.exec(block))?.[0] ?? '';
    const isHeading = last === first && !LIST_ITEM.test(block) && HEADING.test(block);
    let start = opening.length;
    for (const end of isProse ? sentenceEnds(block) : [block.length]) {
      const own = block.slice(start, end).trimEnd();
      const place = { start: offset + start, end: offset + start + own.length };
      if (own) pieces.push({ text: own, ...place, opening: start === opening.length ? opening : undefined, isHeading });
      start = Math.max(start, end);
    }
    [first, offset] = [last + 1, offset + block.length];
  }
  return pieces;
}
