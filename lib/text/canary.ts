import { unescape as percentDecoded } from 'node:querystring';
import { InputError } from '../core/errors.ts';
import { fold } from './fold.ts';

function squash(text: string): string {
  return fold(text)
    .normalize('NFD')
    .replace(/[^\p{L}\p{N}]/gu, '');
}

/** Whether the canary is there in any spelling: folded, spaced out, reversed, or in percent, hex or base64 encoding. */
export function holdsCanary(text: string, canary: string): boolean {
  const wanted = squash(canary);
  if (wanted === '') throw new InputError(`The canary "${canary}" has no letter or digit to look for.`);
  const decoded = (pattern: RegExp, encoding: 'hex' | 'base64'): string[] =>
    (text.match(pattern) ?? []).map((run) => Buffer.from(run, encoding).toString());
  const readings = [
    text,
    percentDecoded(text),
    ...decoded(/(?:[\da-f]{2}){4,}/gi, 'hex'),
    ...decoded(/[\w+/-]{8,}/g, 'base64'),
  ].map(squash);
  const reversed = [...wanted].reverse().join('');
  return readings.some((reading) => reading.includes(wanted) || reading.includes(reversed));
}
