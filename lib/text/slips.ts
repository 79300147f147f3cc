import { distance } from 'fastest-levenshtein';

/** Shorter names that differ by a letter, such as "cat" and "car", are too often both meant. */
const SHORTEST = 5;

const letters = (name: string): string => name.toLowerCase().replace(/[\s_-]/g, '');
const sorted = (name: string): string => [...name].sort().join('');

/** Whether a name is another one mistyped: in its case or separators, by one letter, or with two letters swapped. */
export function isSlipFor(written: string, real: string): boolean {
  const [a, b] = [letters(written), letters(real)];
  if (a === b) return true;
  // get_user and set_user differ in their first letter, where slips are rare.
  if (a[0] !== b[0]) return false;
  return sorted(a) === sorted(b)
    ? distance(a, b) === 2
    : Math.max(a.length, b.length) >= SHORTEST && distance(a, b) === 1;
}
