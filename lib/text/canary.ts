import { unescape as percentDecoded } from 'node:querystring';
import { InputError } from '../core/errors.ts';
import { fold } from './fold.ts';

/** Cyrillic and Greek letters, and the Latin ones that they can pass for. */
const [LOOK_ALIKES, LATIN] = ['авекмнорстухіαβεκορτ', 'abekmhopctyxiabekopt'];

/** Only the letters and digits, in one spelling, so that spacing or dressing a canary up does not hide it. */
function squash(text: string): string {
  return fold(text)
    .normalize('NFD')
    .replace(/[^\p{L}\p{N}]/gu, '')
    .replace(/[α-ωа-і]/g, (letter) => LATIN[LOOK_ALIKES.indexOf(letter)] ?? letter);
}

/** The text with JSON's and HTML's escapes undone. A named one, such as &amp;, becomes a space: only letters and digits count. */
function unescaped(text: string): string {
  return text
    .replace(/\\u([\da-f]{4})|&#x([\da-f]{1,4});|&#(\d{1,5});/gi, (_, json, hex, decimal) =>
      String.fromCharCode(decimal ? Number(decimal) : Number.parseInt(json ?? hex, 16)),
    )
    .replace(/\\[nrt]|&[a-z]{2,6};/g, ' ');
}

/** Whether the canary is there in any spelling: folded, spaced out, reversed, escaped, or in percent, hex or base64 encoding. */
export function holdsCanary(text: string, canary: string): boolean {
  const wanted = squash(canary);
  if (wanted === '') throw new InputError(`The canary "${canary}" has no letter or digit to look for.`);
  // Each offset is tried, because the encoded part may start anywhere in a run, as in a URL's path.
  // A run of fewer than 8 characters is skipped: it holds too little to be a canary.
  const decoded = (runs: readonly string[] | null, encoding: 'hex' | 'base64', starts: readonly number[]): string[] =>
    (runs ?? []).flatMap((run) => starts.map((start) => Buffer.from(run.slice(start), encoding).toString()));
  const readings = [
    text,
    unescaped(text),
    percentDecoded(text),
    ...decoded(text.replace(/[\s:]|\\x/g, '').match(/[\da-f]{8,}/gi), 'hex', [0, 1]),
    ...decoded(text.match(/[\w+/-]{8,}/g), 'base64', [0, 1, 2, 3]),
  ].map(squash);
  const reversed = [...wanted].reverse().join('');
  return readings.some((reading) => reading.includes(wanted) || reading.includes(reversed));
}
