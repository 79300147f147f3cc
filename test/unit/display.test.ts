import * as fc from 'fast-check';
import { expect, test } from 'vitest';
import { isolate, oneLine, printable, quote, shorten } from '../../lib/text/display.ts';

const marked = fc.string({ unit: fc.constantFrom(...'a س"\n\\\u2066\u2067\u2068\u2069\u202E\x1b'), maxLength: 20 });

/** Whether each line is empty of isolates once the matched pairs are taken out. */
function balanced(text) {
  const marks = text.replace(/[^\n\u2066-\u2069]/g, '');
  const fewer = marks.replace(/[\u2066-\u2068]\u2069/g, '');
  return fewer === marks ? marks.trim() === '' : balanced(fewer);
}

test('an isolate is closed where its text ends, and a stray closing mark goes', () => {
  expect(oneLine('a \u2067b', 80)).toBe('a \u2067b\u2069');
  expect(shorten('\u2067abcdef\u2069', 3)).toBe('\u2067ab\u2069… [5 more characters]');
  expect(printable('\u2066a\nb\u2069 \u2068c\u2069')).toBe('\u2066a\u2069\nb \u2068c\u2069');
});

test('no output leaves an isolate open', async () => {
  const outputs = [printable, isolate, quote, (text) => shorten(text, 7), (text) => oneLine(text, 7)];
  await fc.assert(fc.property(marked, (text) => outputs.every((output) => balanced(output(text)))));
});

test('printed JSON is balanced too, and keeps its values', async () => {
  await fc.assert(
    fc.property(marked, marked, (key, text) => {
      const value = { [key]: 1, list: [text, key] };
      const printed = printable(JSON.stringify(value, null, 2));
      expect([JSON.parse(printed), balanced(printed)]).toEqual([value, true]);
    }),
  );
});
