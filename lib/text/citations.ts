import { foldWords } from './fold.ts';

/** The folded ids that a text cites, as `[id]`, `[id, id]` or a Markdown link's address. Words in brackets are not ids. */
export function citationsIn(text: string): string[] {
  const cited = [...text.matchAll(/\[([^[\]\n]{1,200})\](?:\(([^\s()]+)\))?/g)].flatMap(
    ([, inside = '', link]) => link ?? inside.split(/[,;،؛]/),
  );
  return [
    ...new Set(
      cited
        .map((id) => id.trim().replace(/^(\^|source: ?)/i, ''))
        .filter((id) => /^\S+$/.test(id))
        .map(foldWords),
    ),
  ];
}
