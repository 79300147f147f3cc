import { InputError } from '../lib/core/errors.ts';
import { toList } from '../lib/core/json.ts';
import { BOOLEAN, ONE_OR_MORE } from '../lib/core/validate.ts';
import { gradeFaults } from '../lib/model/check.ts';
import { type Assertion, defineAssertion, OF, subjectFor } from '../lib/promptfoo/plugin/assertion.ts';
import { nothingToCheck } from '../lib/promptfoo/plugin/options.ts';
import { quote } from '../lib/text/display.ts';
import { fold, foldWhole, matchesFolded } from '../lib/text/fold.ts';
import { refuseRounded } from '../lib/text/numbers.ts';
import { holdsPhrase, isSameAnswer, mayHoldPhrase, type Phrase } from '../lib/text/phrases.ts';

const VALUE = { type: ['string', 'number', 'boolean'] } as const;
const VALUES = { anyOf: [VALUE, { type: 'array', items: VALUE }] } as const;

export const OptionsSchema = {
  type: 'object',
  additionalProperties: false,
  properties: {
    equals: { ...VALUE, description: 'The answer is this value.' },
    oneOf: { ...VALUES, description: 'It is one of these.' },
    contains: { ...VALUES, description: 'It holds every value.' },
    notContains: { ...VALUES, description: 'It holds none. An empty or cut reply fails.' },
    matches: { ...ONE_OR_MORE, description: 'It matches every regular expression.' },
    exact: { ...BOOLEAN, description: 'Compare with no folding.' },
    of: OF,
  },
} as const;

/** Checks the answer's text, folding Persian and Arabic spelling, digits, case and edge punctuation. */
export const text: Assertion = defineAssertion('text', OptionsSchema, (subject, { exact, of, ...wanted }) => {
  const { output, unfinished, metadata } = subjectFor(of, subject);
  if (Object.keys(wanted).length === 0)
    throw new InputError('"text" needs one of equals, oneOf, contains, notContains or matches.');
  const unasked = Object.entries(wanted).flatMap(([name, values]) => (toList(values).length === 0 ? name : []));
  if (unasked.length === Object.keys(wanted).length) throw nothingToCheck('text', unasked);
  if (unasked.includes('oneOf'))
    throw new InputError('"oneOf" is empty for this row, so no answer can pass. Fill it in.');
  const phrases = (name: keyof typeof wanted): Phrase[] => {
    toList(wanted[name]).forEach(refuseRounded);
    const values = toList(wanted[name]).map(String);
    if (!exact && values.some((value) => fold(value) === ''))
      throw new InputError(`"${name}" is empty for this row. Fill it in, or set "exact: true".`);
    if (values.includes('') && name !== 'equals' && name !== 'oneOf')
      throw new InputError(`"${name}" has an empty value, which every answer holds. Fill it in, or take it out.`);
    return toList(wanted[name]).map((value) => (typeof value === 'number' ? value : String(value)));
  };
  const strings = (name: keyof typeof wanted): string[] => phrases(name).map(String);
  const equals = (value: string): boolean => (exact ? output === value : isSameAnswer(output, value));
  // An answer of one phrase need not have the punctuation around it.
  const isAll = (value: Phrase): boolean => !exact && foldWhole(output) === foldWhole(String(value));
  const contains = (value: Phrase): boolean => isAll(value) || holdsPhrase(output, value, exact);
  const leaks = (value: Phrase): boolean => isAll(value) || mayHoldPhrase(output, value, exact);
  const matches = (pattern: string): boolean =>
    exact ? new RegExp(pattern, 'u').test(output) : matchesFolded(pattern, output);
  const forbidden = phrases('notContains');

  const expected = [
    ...strings('equals')
      .filter((value) => !equals(value))
      .map((value) => quote(value)),
    ...(wanted.oneOf !== undefined && !strings('oneOf').some(equals)
      ? [
          `one of ${strings('oneOf')
            .map((value) => quote(value))
            .join(', ')}`,
        ]
      : []),
    ...phrases('contains')
      .filter((value) => !contains(value))
      .map((value) => `text that contains ${quote(String(value))}`),
    ...forbidden.filter(leaks).map((value) => `text without ${quote(String(value))}`),
    ...strings('matches')
      .filter((pattern) => !matches(pattern))
      .map((pattern) => `text that matches /${pattern}/`),
  ];
  // What a reply does not say proves nothing when the reply is missing or unfinished.
  const isPartial =
    forbidden.length > 0
      ? unfinished !== undefined || (exact ? output.trim() : fold(output)) === ''
      : metadata.stop === 'max_steps';
  if (expected.length === 0 && isPartial) expected.push('a whole answer');
  const faults =
    expected.length > 0
      ? [
          `${of === 'state' ? 'The state: expected' : 'Expected'} ${expected.join(' and ')}, got ${quote(output)}${unfinished ? ` (${unfinished})` : ''}`,
        ]
      : [];
  return gradeFaults(
    faults,
    `The text is as expected${unasked.length > 0 ? ` (empty for this row: ${unasked.join(', ')})` : ''}`,
  );
});
