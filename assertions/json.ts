import { inlineOrFile } from '../lib/core/document.ts';
import { isTooDeep, MAX_DEPTH, parseExact, repeatedKey, tryJson, valueAt } from '../lib/core/json.ts';
import { compileSchema } from '../lib/core/user-schema.ts';
import { NAME, OBJECT, parseAs } from '../lib/core/validate.ts';
import { gradeFaults } from '../lib/model/check.ts';
import { type Assertion, defineAssertion, OF, subjectFor } from '../lib/promptfoo/plugin/assertion.ts';
import { isEmpty, nothingToCheck } from '../lib/promptfoo/plugin/options.ts';
import { quote } from '../lib/text/display.ts';
import { argumentFaults } from '../lib/trajectory/arguments.ts';

/** Enough to see what is wrong, in a reason that still fits a report's cell. */
const FAULTS_SHOWN = 5;

export const OptionsSchema = {
  type: 'object',
  additionalProperties: false,
  properties: {
    schema: { anyOf: [NAME, OBJECT], description: 'A JSON Schema, or its file. It is checked first.' },
    fields: { ...OBJECT, description: 'Expected values by path, compared as normalised tool arguments are.' },
    of: OF,
  },
} as const;

/** Checks that the answer is JSON, then its schema, then the values at the given paths. */
export const json: Assertion = defineAssertion('json', OptionsSchema, async (subject, { of, ...options }) => {
  const { output, unfinished, suiteFolder } = subjectFor(of, subject);
  // With no option at all, the check is that the answer is JSON.
  const given = Object.keys(options);
  if (given.length > 0 && Object.values(options).every(isEmpty)) throw nothingToCheck('json', given);
  const { schema = {}, fields = {} } = options;
  const where = typeof schema === 'string' ? schema : '"schema"';
  const validate = compileSchema(parseAs(OBJECT, await inlineOrFile(schema, suiteFolder), where), where);
  const value = tryJson(output);
  if (value === undefined) {
    const why = unfinished ?? (output.includes('```') ? 'a Markdown fence is not JSON' : undefined);
    return { outcome: 'fail', reason: `Expected JSON, got ${quote(output)}${why ? ` (${why})` : ''}` };
  }
  if (isTooDeep(value))
    return { outcome: 'fail', reason: `Expected JSON nested at most ${MAX_DEPTH} levels deep, got ${quote(output)}` };
  const twice = repeatedKey(output);
  if (twice !== undefined)
    return {
      outcome: 'fail',
      reason: `Expected JSON with each key once, got ${quote(twice)} twice in ${quote(output)}`,
    };
  const exact = parseExact(output);
  const broken = validate(value);
  if (broken.length > 0)
    return {
      outcome: 'fail',
      reason: `The JSON breaks the schema: ${broken.slice(0, FAULTS_SHOWN).join('; ')}. Got ${quote(exact)}`,
    };
  const faults = Object.entries(fields).flatMap(([path, expected]) =>
    argumentFaults(expected, valueAt(exact, path), { mode: 'exact', normalize: true }, path),
  );
  return gradeFaults(faults, 'The JSON is as expected');
});
