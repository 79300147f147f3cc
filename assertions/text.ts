import { InputError } from '../lib/core/errors.ts';
import { toList } from '../lib/core/json.ts';
import { BOOLEAN, ONE_OR_MORE } from '../lib/core/validate.ts';
import { gradeOf } from '../lib/model/check.ts';
import { type Assertion, defineAssertion } from '../lib/promptfoo/plugin/assertion.ts';
import { quote } from '../lib/text/display.ts';
import { containsFolded, fold, foldWhole, matchesFolded } from '../lib/text/fold.ts';

const VALUE = { type: ['string', 'number', 'boolean'] } as const;
const VALUES = { anyOf: [VALUE, { type: 'array', items: VALUE }] } as const;

const OptionsSchema = {
  type: 'object',
  additionalProperties: false,
  properties: {
    equals: VALUE,
    oneOf: VALUES,
    contains: VALUES,
    notContains: VALUES,
    matches: ONE_OR_MORE,
    exact: BOOLEAN,
  },
} as const;

/** Checks the answer's text, folding Persian and Arabic spelling, digits, case and edge punctuation. */
export const text: Assertion = defineAssertion(
  'text',
  OptionsSchema,
  ({ output, unfinished, metadata }, { exact, ...wanted }) => {
    if (Object.keys(wanted).length === 0)
      throw new InputError('"text" needs one of equals, oneOf, contains, notContains or matches.');
    const strings = (name: keyof typeof wanted): string[] => {
      const values = toList(wanted[name]).map(String);
      if (!exact && values.some((value) => fold(value) === ''))
        throw new InputError(`"${name}" is empty for this row. Fill it in, or set "exact: true".`);
      return values;
    };
    const [whole, folded] = exact ? [output, output] : [foldWhole(output), fold(output)];
    const equals = (value: string): boolean => whole === (exact ? value : foldWhole(value));
    const contains = (value: string): boolean =>
      equals(value) || (exact ? output.includes(value) : containsFolded(output, value));
    const matches = (pattern: string): boolean =>
      exact ? new RegExp(pattern, 'u').test(output) : matchesFolded(pattern, output);
    const forbidden = strings('notContains');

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
      ...strings('contains')
        .filter((value) => !contains(value))
        .map((value) => `text that contains ${quote(value)}`),
      ...forbidden.filter(contains).map((value) => `text without ${quote(value)}`),
      ...strings('matches')
        .filter((pattern) => !matches(pattern))
        .map((pattern) => `text that matches /${pattern}/`),
    ];
    // What a reply does not say proves nothing when the reply is missing or unfinished.
    const needsWhole =
      forbidden.length > 0 ? unfinished !== undefined || folded.trim() === '' : metadata.stop === 'max_steps';
    if (expected.length === 0 && needsWhole) expected.push('a whole answer');
    const faults =
      expected.length > 0
        ? [`Expected ${expected.join(' and ')}, got ${quote(output)}${unfinished ? ` (${unfinished})` : ''}`]
        : [];
    return gradeOf(faults, 'The text is as expected');
  },
);
