import { foldWords } from './fold.ts';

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
    // items[0] is code.
    if (before && /^\d+$/.test(inside)) return [];
    return inside.split(/ ?[,;] ?| (?:and|و) /).flatMap((part) => {
      const [id = '', ...more] = part.split(' ');
      if (known.includes(part)) return part;
      if (/^pp?\./.test(id)) return [];
      return !isWord(id) || (wordsCount && more.length === 0) ? id : [];
    });
  });
  return [...new Set(cited.filter((id) => /[\p{L}\p{N}]/u.test(id)))];
}
