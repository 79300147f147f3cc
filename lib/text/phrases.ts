// Whether an answer is, or holds, what a check expects. A number is found whole, and by its value.
import { closedUp, foldLetters, foldWhole, foldWords, withLevelDigits, withoutEmphasis } from './fold.ts';
import { type Reading, respellNumbers, type WrittenNumber, withoutIdleZeros, withPlainNumbers } from './numbers.ts';

const EITHER: readonly Reading[] = ['plain', 'other'];

/** Text is also found by its spelling. A number has only its value. */
export type Phrase = string | number;

type Form = (number: WrittenNumber) => string;
const asWritten: Form = ({ written }) => written;
const asValue: Form = ({ value }) => value;

/** Each number between two characters that no text holds, so that a search cannot stop inside it. */
function fenced(text: string, form: Form, readings: readonly Reading[]): string[] {
  return [...new Set(readings.map((reading) => respellNumbers(text, (n) => `\uFDD0${form(n)}\uFDD1`, reading)))];
}

/** An answer's 12.50 holds 12.5. The phrase keeps its zeros, because whoever asks for 3.10 does not mean 3.1. */
function fencedAnswer(text: string, form: Form, readings: readonly Reading[]): string[] {
  const trimmed = fenced(text, (number) => withoutIdleZeros(form(number)), readings);
  return [...new Set([...fenced(text, form, readings), ...trimmed])];
}

function holdsFolded(text: string, phrase: string): boolean {
  // Whoever looks for a dash or a quotation mark alone means that very one.
  const folded = /[\p{L}\p{N}]/u.test(phrase) ? foldWords : foldLetters;
  const [{ letters, gaps }, wanted] = [closedUp(folded(text)), closedUp(folded(phrase))];
  const inside = Array.from({ length: wanted.letters.length - 1 }, (_, index) => index + 1);
  for (
    let at = letters.indexOf(wanted.letters);
    at >= 0 && at < letters.length;
    at = letters.indexOf(wanted.letters, at + 1)
  ) {
    // Closing the gaps must not make a word out of the end of one and the start of the next, as بد from کتاب در.
    const startsWord = gaps.has(at) || !/\p{L}/u.test(letters.charAt(at - 1));
    if (startsWord || inside.every((offset) => !gaps.has(at + offset) || wanted.gaps.has(offset))) return true;
  }
  return false;
}

const anyPair = (texts: string[], phrases: string[], holds: (text: string, phrase: string) => boolean): boolean =>
  texts.some((text) => phrases.some((phrase) => holds(text, phrase)));

function holdsUnder(readings: readonly Reading[], answer: string, wanted: Phrase, exact: boolean): boolean {
  if (exact)
    return anyPair(fencedAnswer(answer, asWritten, readings), fenced(String(wanted), asWritten, EITHER), (a, b) =>
      a.includes(b),
    );
  const phrase = withLevelDigits(String(wanted));
  const texts = new Set([withoutEmphasis(answer), ...(/[*_`]/.test(phrase) ? [answer] : [])].map(withLevelDigits));
  return [...texts].some((text) =>
    /\p{Nd}/u.test(phrase)
      ? anyPair(fencedAnswer(text, asValue, readings), fenced(phrase, asValue, ['plain']), holdsFolded) ||
        (typeof wanted === 'string' &&
          anyPair(fenced(text, asWritten, readings), fenced(phrase, asWritten, EITHER), holdsFolded))
      : holdsFolded(text, phrase),
  );
}

/** Whether the text surely holds the phrase: a number in it has that value under its plain reading, or that spelling. */
export function holdsPhrase(text: string, phrase: Phrase, exact = false): boolean {
  return holdsUnder(['plain'], text, phrase, exact);
}

/** Whether the text holds the phrase under any reading. */
export function mayHoldPhrase(text: string, wanted: Phrase, exact = false): boolean {
  if (holdsUnder(EITHER, text, wanted, exact)) return true;
  const phrase = String(wanted);
  // The start of a key or a phone number, as sk-12 or 0912, is there whatever digits follow it.
  const isCode = /[a-z][-_#]?\d|(?<![\d.,/])0\d/.test(foldWords(phrase));
  return (
    isCode && (exact ? text.includes(phrase) : [text, withoutEmphasis(text)].some((each) => holdsFolded(each, phrase)))
  );
}

/** Text to compare whole, with each number as its value. */
export function foldValues(text: string): string {
  return foldWhole(withPlainNumbers(withLevelDigits(withoutEmphasis(text))));
}

/** Whether the answer is the expected text, by its spelling or by the values of its numbers. */
export function isSameAnswer(answer: string, expected: string): boolean {
  const [ours, theirs] = [foldValues(answer), foldValues(expected)];
  return ours === theirs || (/^\d/.test(theirs) && ours === `+${theirs}`) || foldWhole(answer) === foldWhole(expected);
}
