import { seeded } from './tools.mjs';

/** Gives a function that writes a sentence of so many made-up Persian words. */
export function sentences(seed) {
  const random = seeded(seed);
  const pick = (from) => from[Math.floor(random() * from.length)];
  const word = () => Array.from({ length: 5 }, () => pick('ابپتجچدرزسشفکگلمنوهی')).join('');
  const words = Array.from({ length: 3000 }, word);
  return (length) => Array.from({ length }, () => pick(words)).join(' ');
}
