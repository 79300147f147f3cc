import { bisectLeft } from 'd3-array';
import type { TextRange } from '../calculations.ts';
import { asciiDigits } from '../fold.ts';

/** JSON's escapes, also when it was encoded twice, a URL's escaped punctuation, and runs of invisible marks. */
const DISGUISED = /\\{1,4}(?:u[\da-fA-F]{4}|[nrt"])|%(?:2[026BF]|3[AD]|40)|\p{Cf}{2,}/gu;
const ESCAPES: Partial<Record<string, string>> = { n: '\n', r: '\r', t: '\t', '"': '"' };

function undisguised(written: string): string {
  if (written.startsWith('%')) return decodeURIComponent(written);
  if (!written.startsWith('\\')) return '\u200C';
  return ESCAPES[written.replaceAll('\\', '')] ?? String.fromCharCode(Number.parseInt(written.slice(-4), 16));
}

/** One spelling for digits, dashes, spaces, invisible marks, yeh and kaf. The length does not change. */
function respelled(text: string): string {
  return asciiDigits(text)
    .replace(/[\uFF01-\uFF5E]/g, (wide) => wide.normalize('NFKC'))
    .replace(/[\u2010-\u2015\u2212\u0640]/g, '-')
    .replace(/[\t\u00A0\u2000-\u200A\u202F]/g, ' ')
    .replace(/[\u00AD\u061C\u200B-\u200F\u202A-\u202E\u2060-\u2069\uFEFF]/g, '\u200C')
    .replace(/[يى]/g, 'ی')
    .replace(/ك/g, 'ک');
}

/** The text as it reads, and a way to find a part of that in the text as it is written. */
export function plainView(text: string): { plain: string; locate(span: TextRange): TextRange } {
  const places: number[] = [];
  const dropped = [0];
  const decoded = text.replace(DISGUISED, (written: string, at: number) => {
    const before = dropped.at(-1) ?? 0;
    places.push(at - before);
    dropped.push(before + written.length - 1);
    return undisguised(written);
  });
  const written = (at: number): number => at + (dropped[bisectLeft(places, at)] ?? 0);
  return { plain: respelled(decoded), locate: ({ start, end }) => ({ start: written(start), end: written(end) }) };
}
