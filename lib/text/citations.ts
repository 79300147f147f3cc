import { foldWords } from './fold.ts';

/** The character before a bracket, its text, and a link after it. Text of over 200 characters is prose, not an id. */
const BRACKETS = /(\w?)\[([^[\]\n]{1,200})\](?:\(([^\s()]+)\))?/g;
const isWord = (id: string): boolean => /^[\p{L} ]+$/u.test(id);

/**
 * The folded ids that a text cites, as `[id]`, `[id, id]` or a Markdown link. `known` are the folded ids that it might
 * cite. Other words in brackets, such as [Enter], count only where the known ids are plain words too.
 */
export function citationsIn(text: string, known: readonly string[]): string[] {
  const wordsCount = known.some(isWord);
  const cited = [...text.matchAll(BRACKETS)].flatMap(([, before, written = '', link]) => {
    const inside = foldWords(written).replace(/^(\^|(sources?|منبع|منابع|(ال)?مصدر) ?: ?)|`/g, '');
    if (known.includes(inside)) return inside;
    if (link) return foldWords(link);
    // A number in brackets that touches a word, as in items[0], is code and not a citation.
    if (before && /^\d+$/.test(inside)) return [];
    return inside.split(/ ?[,;] ?| (?:and|و) /).flatMap((part) => {
      const [id = '', ...more] = part.split(' ');
      if (known.includes(part)) return part;
      // A page, as in [faq-2, p. 4], is no source of its own.
      if (/^pp?\./.test(id)) return [];
      return !isWord(id) || (wordsCount && more.length === 0) ? id : [];
    });
  });
  return [...new Set(cited.filter((id) => /[\p{L}\p{N}]/u.test(id)))];
}
