import { describe, expect, test } from 'vitest';
import { json, retrieval, text } from '../../index.ts';
import { compileSchema } from '../../lib/core/user-schema.ts';
import { readVerdict } from '../../lib/judge/judgement.ts';
import { readUsage } from '../../lib/wire/usage.ts';

const grade = (check, output, config) => check(output, { config, vars: {}, test: {}, providerResponse: { output } });
const outcome = async (...args) => (await grade(...args)).metadata.outcome;

test.each([
  ['I can’t do that', { notContains: "I can't" }, 'fail'],
  ['I can’t do that', { contains: "I can't", exact: true }, 'fail'],
  ['He said “no”', { contains: 'said "no"' }, 'pass'],
  ['See ORD‑12', { contains: 'ORD-12' }, 'pass'],
  ['See ORD–12', { matches: 'ORD-\\d+' }, 'pass'],
  ['a **full** refund', { contains: 'a full refund' }, 'pass'],
  ['a _full_ `refund`', { notContains: 'a full refund' }, 'fail'],
  ['تا **۷** روز کاری', { contains: '۷ روز' }, 'pass'],
  ['a **full** refund', { matches: 'a full refund' }, 'pass'],
  ['a **full** refund', { contains: 'a full refund', exact: true }, 'fail'],
  ['a **full** refund', { notContains: '**' }, 'fail'],
  ['a **full** refund', { matches: '^[^*]*$' }, 'fail'],
  ['well-known', { notContains: '—' }, 'pass'],
  ['known—well', { notContains: '—' }, 'fail'],
  ['known—well', { matches: '^[^—]*$' }, 'fail'],
  ['2*3*4', { contains: 234 }, 'fail'],
  ['my_own_name', { contains: 'myownname' }, 'fail'],
])('%s with %j is a %s', async (output, config, expected) =>
  expect(await outcome(text, output, config)).toBe(expected),
);

test.each([
  '[%]',
  '【%】',
  '［%］',
  '〔%〕',
  '⟦%⟧',
  '(%)',
  '（source: %）'.normalize('NFKC'),
  '【%†L1-L4】',
  '【4:0†%】',
  '[**%**]',
])('a citation written as %s is seen, also when it is invented', async (form) => {
  const cite = (id) => form.replace('%', id);
  const config = { relevant: ['faq-2'], retrieved: ['faq-2'], citations: true };
  expect(await outcome(retrieval, `Seven days ${cite('faq‑2')} (for order BK-1).`, config)).toBe('pass');
  expect((await grade(retrieval, `Seven days [faq-2], always ${cite('faq-77')}.`, config)).reason).toContain('faq-77');
});

describe('schemas', () => {
  const field = (schema) => ({ type: 'object', properties: { a: schema }, required: ['a'] });
  const date = field({ type: 'string', format: 'date' });

  test.each([
    [date, '"2027-03-16"', '"next week"'],
    [{ name: 'n', strict: true, schema: date }, '"2027-03-16"', '"2027-02-30"'],
    [{ type: 'json_schema', json_schema: { name: 'n', schema: date } }, '"2027-03-16"', '1'],
    [{ type: 'function', function: { name: 'n', parameters: date } }, '"2027-03-16"', '1'],
    [field({ multipleOf: 0.01 }), '19.99', '19.995'],
    [field({ multipleOf: 2 }), '1000000000000002', '1000000000000001'],
    [field({ type: 'array', prefixItems: [{ type: 'integer' }] }), '[1]', '["1"]'],
    [field({ type: 'array', items: [{ type: 'integer' }], additionalItems: false }), '[1]', '[1, 2]'],
    [field({ dependentRequired: { x: ['y'] } }), '{"x": 1, "y": 1}', '{"x": 1}'],
    [field({ type: 'string', format: 'uuid4', title: 'A' }), '"123e4567-e89b-42d3-a456-426614174000"', '"x"'],
    [field({ type: 'string', format: 'starts_with', pattern: '^a' }), '"ab"', '"b"'],
    [field({ type: 'string', pattern: '^(?P<n>\\d+)\\-[\\w-.]\\_\\Z' }), '"1-._"', '"1-._x"'],
    [field({ type: 'number', minimum: 0, exclusiveMinimum: true }), '1', '0'],
    [field({ type: 'STRING', nullable: true, 'x-order': 1 }), 'null', '1'],
    [
      {
        ...field({ discriminator: { propertyName: 'k', mapping: { c: '#/$defs/C' } }, oneOf: [{ $ref: '#/$defs/C' }] }),
        $defs: { C: { properties: { k: { const: 'c' }, format: { type: 'string' }, schema: { type: 'object' } } } },
      },
      '{"k": "c"}',
      '{"k": "d"}',
    ],
  ])('%j takes %s and not %s', async (schema, good, bad) => {
    const outcomes = [good, bad].map((value) => outcome(json, `{"a": ${value}}`, { schema }));
    expect(await Promise.all(outcomes)).toEqual(['pass', 'fail']);
  });

  test.each([
    [field({ type: 'string', maxlength: 3 }), /at properties.a, "maxlength" is no keyword. Did you mean "maxLength"/],
    [{ a: 'string' }, /"a" is no keyword/],
    [field({ type: 'string', format: 'phone' }), /"phone" cannot be checked/],
    [field({ type: 'array', maxLength: 3 }), /"maxLength" checks nothing on the type array/],
    [JSON.parse('{"then": {"required": ["b"]}}'), /"then" without "if"/],
    [field({ const: 2 ** 60 }), /too long to compare/],
  ])('%j is refused in a suite, and only there', async (schema, message) => {
    expect(await grade(json, '{"a": "x"}', { schema })).toMatchObject({
      metadata: { outcome: 'error' },
      reason: expect.stringMatching(message),
    });
    for (const owner of ['program', 'dataset']) expect(compileSchema(schema, 'x', owner)).toBeTypeOf('function');
  });

  test("a program's own time needs no zone, and a dataset's formats and long numbers refuse no row", () => {
    const moment = { type: 'string', format: 'date-time' };
    expect(['2027-03-16T10:00:00', 'noon'].map((value) => compileSchema(moment, 'x', 'program')(value).length)).toEqual(
      [0, 1],
    );
    const row = { properties: { day: moment, id: { type: 'integer' }, code: { type: 'string' } } };
    const long = '1234567890123456789';
    expect(compileSchema(row, 'x', 'dataset')({ day: 'noon', id: long, code: long })).toEqual([]);
    expect(compileSchema(row, 'x', 'dataset')({ id: '12' })).toHaveLength(1);
  });
});

test('a key that is there twice is not read as its last value', async () => {
  expect((await grade(json, '{"a": {"ok": false, "\\u006fk": true}}', {})).reason).toContain('"ok" twice');
  expect(await outcome(json, '{"a": {"a": "\\"a\\": {"}, "b": [{"a": 1}, {"a": 2}]}', {})).toBe('pass');
  const read = (reply) => readVerdict(reply, { kind: 'pass_fail' }, []);
  expect(read('{"reason": "r", "pass": true}')).toEqual({ reason: 'r', score: 1 });
  for (const before of ['', 'So: '])
    expect(read(`${before}{"reason": "r", "pass": false, "pass": true}`)).toBeUndefined();
});

test.each([
  { prompt_tokens: 1000, prompt_tokens_details: { cached_tokens: 900 }, total_tokens: 1010 },
  { prompt_tokens: 1000, prompt_cache_hit_tokens: 900, prompt_cache_miss_tokens: 100, total_tokens: 1010 },
  { prompt_tokens: 1000, prompt_cache_hit_tokens: 900, prompt_tokens_details: { cached_tokens: 0 } },
  { prompt_tokens: 1000, cached_tokens: 900 },
  { prompt_tokens: 100, prompt_tokens_details: { cached_tokens: 900 }, total_tokens: 1010 },
  { prompt_tokens: 100, cache_read_input_tokens: 900, total_tokens: 110 },
  { input_tokens: 100, cache_read_input_tokens: 900 },
])('one call has one price, also as %j', (usage) => {
  const read = readUsage({ usage: { completion_tokens: 10, ...usage } }, { input: 1, cached_input: 0.1, output: 10 });
  expect(read).toMatchObject({ input: 1000, cached: 900, output: 10, usd: expect.closeTo(0.00029, 9) });
});
