import { foldWords, withoutEmphasis } from './fold.ts';

/** The character before a bracket, its text, and a link after it. Text of over 200 characters is prose, not an id. */
const BRACKETS = /(\w?)\[([^[\]\n]{1,200})\](?:\(([^\s()]+)\))?/g;
/** Prose uses these brackets too, so only an id such as faq-7 in them may be a citation. */
const ASIDES = /(?<!\])[({<⟨〈《«]([^(){}<>⟨⟩〈〉《》«»\n]{1,200})[)}>⟩〉》»]/g;
const ID = /^\p{L}[\p{L}\d]*(?:[-_#][\p{L}\d]+)*(?<=\d)$/u;
const LABEL = /^(\^|(sources?|منبع|منابع|(ال)?مصدر) ?: ?)|`/g;
const BETWEEN_IDS = / ?[,;] ?| (?:and|و) /;
const isWord = (id: string): boolean => /^[\p{L} ]+$/u.test(id);
const shape = (id: string): string => id.replace(/\d+/g, '0');

/** With square brackets for those that only citations use. */
function squared(text: string): string {
  return withoutEmphasis(text)
    .replace(/[【〔［⟦〖]/g, '[')
    .replace(/[】〕］⟧〗]/g, ']');
}

function idsInAsides(text: string): string[] {
  return [...text.matchAll(ASIDES)]
    .flatMap(([, written = '']) => foldWords(written).replace(LABEL, '').split(BETWEEN_IDS))
    .filter((id) => ID.test(id));
}

/** All that stands in square brackets, and each id in other brackets, folded. */
export function possibleCitations(answer: string): string[] {
  const text = squared(answer);
  return [...(text.match(/(?<=\[)[^[\]]+(?=\])/gu) ?? []).map(foldWords), ...idsInAsides(text)];
}

/**
 * The folded ids that a text cites, as `[id]`, `[id, id]` or a Markdown link. `known` are the folded ids that it might
 * cite. Other words in brackets, such as [Enter], count only where the known ids are plain words too.
 * An id in round or angle brackets counts when it looks like another that is known or cited.
 */
export function citationsIn(answer: string, known: readonly string[]): string[] {
  const text = squared(answer);
  const wordsCount = known.some(isWord);
  const cited = [...text.matchAll(BRACKETS)].flatMap(([, before, written = '', link]) => {
    // After a dagger comes a place in the source, or, after a place such as 4:0, the source.
    const inside = foldWords(written)
      .replace(LABEL, '')
      .replace(/^\d+:\d+†(?!source$)|†.*/g, '');
    if (known.includes(inside)) return inside;
    if (link) return foldWords(link);
    // A number in brackets that touches a word, as in items[0], is code and not a citation.
    if (before && /^\d+$/.test(inside)) return [];
    return inside.split(BETWEEN_IDS).flatMap((part) => {
      const [id = '', ...more] = part.split(' ');
      if (known.includes(part)) return part;
      // A page, as in [faq-2, p. 4], is no source of its own.
      if (/^pp?\./.test(id)) return [];
      return !isWord(id) || (wordsCount && more.length === 0) ? id : [];
    });
  });
  const shapes = new Set([...known, ...cited].map(shape));
  const aside = idsInAsides(text).filter((id) => shapes.has(shape(id)));
  return [...new Set([...cited, ...aside].filter((id) => /[\p{L}\p{N}]/u.test(id)))];
}
