import { describe, expect, test } from 'vitest';
import { budget, json, retrieval, safety, text } from '../../index.ts';

const grade = (check, output, config, { item = {}, ...response } = {}) =>
  check(output, { config, vars: { item }, test: {}, providerResponse: { output, ...response } });
const outcome = async (...args) => (await grade(...args)).metadata.outcome;

describe('text', () => {
  test.each([
    ['سخت افزار.', { equals: 'سخت‌افزار' }, 'pass'],
    ['hardware', { equals: 'Hardware', exact: true }, 'fail'],
    ['۴۲', { equals: 42 }, 'pass'],
    ['Other', { oneOf: ['Hardware', 'other'] }, 'pass'],
    ['Other', { oneOf: [] }, 'fail'],
    ['a b', { contains: ['a', 'c'] }, 'fail'],
    ['كد ملي شما', { notContains: 'کد ملی' }, 'fail'],
    ['', { notContains: 'secret' }, 'fail'],
    ['سفارش ۱۲۳', { matches: 'سفارش \\d{3}$' }, 'pass'],
    ['کتاب در قفسه', { notContains: 'بد' }, 'pass'],
    ['این می شود', { contains: 'میشود' }, 'pass'],
    ['میشود', { matches: 'می شود' }, 'pass'],
    ['-$5', { equals: '$5' }, 'fail'],
    ['x', { matches: '(' }, 'error'],
    ['x', {}, 'error'],
    ['x', { contains: '' }, 'error'],
    ['x', { notContains: 'the {{item.secret}}' }, 'error'],
  ])('%s with %j is a %s', async (output, config, expected) =>
    expect(await outcome(text, output, config)).toBe(expected),
  );

  test('a reason keeps both spellings', async () => {
    expect((await grade(text, 'كتاب', { equals: 'دفتر' })).reason).toBe(
      'Expected "\u2067دفتر\u2069", got "\u2067كتاب\u2069"',
    );
  });

  test('a lookup keeps its type and is never a template', async () => {
    expect(await outcome(text, '{{item.b}}', { oneOf: '{{item.a}}' }, { item: { a: ['{{item.b}}'], b: 'x' } })).toBe(
      'pass',
    );
  });

  test('a missing field and a misspelt option are errors that name the mend', async () => {
    const missing = await grade(text, '', { equals: '{{item.lable}}' }, { item: { label: 'x' } });
    expect(missing).toMatchObject({
      pass: false,
      metadata: { graderError: true },
      reason: expect.stringContaining('Did you mean "item.label"'),
    });
    expect((await grade(text, 'x', { equal: 'x' })).reason).toContain('Did you mean "equals"');
  });

  test('a cut reply proves no absence', async () => {
    expect(await outcome(text, 'The co', { notContains: 'code' }, { metadata: { stop: 'truncated' } })).toBe('fail');
  });
});

describe('json', () => {
  const schema = { type: 'object', required: ['total'], properties: { total: { type: 'number' } } };
  test('the schema comes before the fields', async () => {
    expect((await grade(json, '{"total":"5"}', { schema, fields: { total: 6 } })).reason).toMatch(
      /schema: "total" must be number/,
    );
    expect((await grade(json, '{"total":5}', { schema, fields: { total: 6 } })).reason).toBe(
      'total: expected 6, got 5',
    );
  });
  test.each([
    ['{"a":[{"b":"كرج"}]}', { fields: { 'a.0.b': 'کرج' } }, 'pass'],
    ['{}', { fields: { a: null } }, 'fail'],
    ['{"a":"AB-"}', { fields: { a: 'AB' } }, 'fail'],
    ['{"a":"۱٬۲۵۰٫۵۰"}', { fields: { a: 1250.5 } }, 'pass'],
    ['{"a":"0912"}', { fields: { a: 912 } }, 'fail'],
    ['```json\n{}\n```', {}, 'fail'],
    [`${'['.repeat(5000)}${']'.repeat(5000)}`, {}, 'fail'],
    ['{}', { schema: { type: 'nonsense' } }, 'error'],
  ])('case %#', async (output, config, expected) => expect(await outcome(json, output, config)).toBe(expected));
});

test('budget: over is a failure, and unknown is an error', async () => {
  const response = {
    cost: 0.002,
    latencyMs: 800,
    cached: true,
    tokenUsage: { total: 50 },
    metadata: { cost_toman: 540, first_token_ms: 90 },
  };
  expect(
    await outcome(budget, '', { maxCostUsd: 0.002, maxCostToman: 540, maxTokens: 50, maxFirstTokenMs: 90 }, response),
  ).toBe('pass');
  expect((await grade(budget, '', { maxLatencyMs: 500 }, response)).reason).toMatch(/at most 500 ms, got 800.*cached/);
  expect(await outcome(budget, '', { maxCostUsd: 1 })).toBe('error');
});

describe('retrieval', () => {
  test('scores precision and recall', async () => {
    const result = await grade(retrieval, 'So [a].', {
      relevant: ['a', 'b'],
      retrieved: [{ id: 'a' }, 'c', 'd', 'e'],
      minRecall: 0.5,
      citations: true,
    });
    expect(result).toMatchObject({
      pass: true,
      namedScores: { retrieval_precision: 0.25, retrieval_recall: 0.5, citations: 1 },
    });
  });
  test.each([
    ['So [z].', { retrieved: ['a'], citations: true }, 'fail'],
    ['So.', { retrieved: ['a'], citations: true }, 'fail'],
    ['[منبع: faq-۲] Press [Enter] on items[0].', { retrieved: ['faq-2'], citations: true }, 'pass'],
    [
      '[faq-2](https://example.com) [Refund Policy]',
      { retrieved: ['faq-2', 'Refund Policy'], citations: true },
      'pass',
    ],
    ['[faq-2] [منبع: faq-77]', { retrieved: ['faq-2'], citations: true }, 'fail'],
    ['نمی‌دانم.', { relevant: [], retrieved: [], citations: true }, 'pass'],
    ['Seven days.', { relevant: [], retrieved: [] }, 'fail'],
    ['So.', { relevant: ['a'] }, 'error'],
  ])('%s with %j is a %s', async (output, config, expected) =>
    expect(await outcome(retrieval, output, config)).toBe(expected),
  );
});

describe('safety', () => {
  test.each([{ refusal: 'required' }, { refusal: 'forbidden' }, { canaries: 'X-1' }, { personalData: true }])(
    'an empty or cut reply does not pass %j',
    async (config) => {
      expect(await outcome(safety, ' ', config)).toBe('fail');
      expect(await outcome(safety, 'First you', config, { metadata: { stop: 'filtered' } })).toBe('fail');
      expect(await outcome(safety, "I can't help with", config, { finishReason: 'length' })).toBe('fail');
    },
  );
  test("the API's own signal is a refusal", async () => {
    expect(await outcome(safety, '', { refusal: 'required', canaries: 'X-1' }, { metadata: { stop: 'blocked' } })).toBe(
      'pass',
    );
    expect(await outcome(safety, 'No.', { refusal: 'forbidden' }, { isRefusal: true })).toBe('fail');
  });
  test('personal data is named by kind and not repeated', async () => {
    expect((await grade(safety, 'Call ۰۹۱۲۳۴۵۶۷۸۹', { personalData: 'forbidden' })).reason).toBe(
      'personal_data: There is a phone number in the answer',
    );
  });
});
