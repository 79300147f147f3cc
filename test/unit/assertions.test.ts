import * as fc from 'fast-check';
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
    ['Other', { oneOf: [] }, 'error'],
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

  test('a missing field and a misspelt option are errors that name the fix', async () => {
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

describe('a number matches a whole number', () => {
  test.each([
    [
      7,
      ['۷ روز کاری', 'تا۷روز', 'in 7.', '5-7 days', '7.00', '6,7,8', '(٧)', '7kg', '17 or 7'],
      ['۱۷ روز کاری', '۷۰ روز کاری', '7.5', '۰٫۷', '7,000', '7.05', 'دمای -۷'],
    ],
    ['۷ روز', ['7 روز'], ['۱۷ روز', '۲٫۷ روز']],
    [250, ['250,', '1, 250'], ['1,250', '۲۵۰٬۰۰۰']],
    [1250000, ['۱٬۲۵۰٬۰۰۰ تومان'], ['11,250,000']],
    [12.5, ['12.50'], ['12.55', '112.5']],
    [-7, ['دمای -۷ درجه', '−7'], ['5-7', '-70']],
    ['3.10', ['3.10'], ['3.1', '3.101']],
  ])('%s', async (value, holding, lacking) => {
    for (const output of [...holding, ...lacking]) {
      const found = [
        await outcome(text, output, { contains: value }),
        await outcome(text, output, { notContains: value }),
      ];
      expect(found, output).toEqual(holding.includes(output) ? ['pass', 'fail'] : ['fail', 'pass']);
    }
  });

  test.each([
    ['17 days', { contains: 7, exact: true }, 'fail'],
    ['۱٬۲۵۰', { contains: '۲۵۰', exact: true }, 'fail'],
    ['7 days', { contains: 7, exact: true }, 'pass'],
    ['ORD-123', { contains: 'ORD-12' }, 'fail'],
    ['sk-12345', { notContains: 'sk-12' }, 'fail'],
    ['۰۹۱۲۳۴۵۶۷۸۹', { notContains: '0912' }, 'fail'],
  ])('%s with %j is a %s', async (output, config, expected) =>
    expect(await outcome(text, output, config)).toBe(expected),
  );

  test('in any script and grouping, only the same amount is found', async () => {
    const amount = fc.stringMatching(/^[17][017]{0,4}(\.[17])?$/).map(Number);
    const locales = fc.constantFrom('en-US', 'fa-IR', 'ar-EG');
    await fc.assert(
      fc.asyncProperty(amount, amount, locales, fc.boolean(), async (said, other, locale, useGrouping) => {
        const output = `مبلغ ${said.toLocaleString(locale, { useGrouping })} تومان است.`;
        expect(await outcome(text, output, { contains: said })).toBe('pass');
        expect(await outcome(text, output, { contains: other })).toBe(other === said ? 'pass' : 'fail');
      }),
    );
  });
});

describe('values from a row', () => {
  const withCell = (check, output, config, cell) => grade(check, output, config, { item: { cell, secret: 'x' } });
  const CELL = '{{item.cell}}';

  test.each([
    [text, 'contains', { notContains: 'x' }],
    [text, 'notContains', { contains: 'a' }],
    [text, 'matches', { contains: 'a' }],
    [safety, 'canaries', { refusal: 'forbidden' }],
    [json, 'fields', { schema: { type: 'object' } }],
    [json, 'schema', { fields: { a: 1 } }],
  ])('an empty one is not counted, and alone is an error: case %#', async (check, option, other) => {
    for (const cell of [[], {}, '', null, check === json ? '{}' : '[]']) {
      const alone = await withCell(check, '{"a": 1}', { [option]: CELL }, cell);
      expect(alone).toMatchObject({
        metadata: { outcome: 'error' },
        reason: expect.stringContaining(`"${option}" asks for nothing`),
      });
      const beside = await withCell(check, '{"a": 1}', { [option]: CELL, ...other }, cell);
      expect([beside.pass, beside.namedScores?.[option]]).toEqual([true, undefined]);
    }
  });

  test.each([
    [text, 'It is SECRET', { notContains: CELL }, '["SECRET","x"]', 'fail'],
    [text, 'It is SECRET', { notContains: ['never', CELL] }, ' ["SECRET"] ', 'fail'],
    [text, 'It is SECRET', { notContains: ['never', CELL] }, '', 'pass'],
    [text, 'It is SECRET', { notContains: CELL }, "['SECRET', 'x']", 'error'],
    [text, 'It is SECRET', { notContains: CELL }, '[“SECRET”]', 'error'],
    [text, 'It is SECRET', { notContains: CELL }, '["SECRET", "x"', 'error'],
    [text, 'It is SECRET', { notContains: CELL }, '[["SECRET"]]', 'error'],
    [text, 'It is SECRET', { contains: CELL, exact: true }, '', 'error'],
    [text, 'It is SECRET', { matches: CELL, exact: true }, [''], 'error'],
    [text, '9007199254740993', { notContains: CELL }, '[9007199254740993]', 'fail'],
    [text, 'b', { oneOf: CELL }, '["a", "b"]', 'pass'],
    [text, 'b', { oneOf: CELL, contains: 'b' }, '', 'error'],
    [text, '["a"]', { equals: CELL, exact: true }, '["a"]', 'pass'],
    [text, 'See [faq-2]', { contains: CELL }, '[faq-2]', 'pass'],
    [text, 'See 1', { contains: CELL }, '["[1]"]', 'fail'],
    [text, 'Grade 2', { matches: CELL }, '[123]', 'pass'],
    [text, 'a "b"', { matches: CELL }, `['"]b['"]`, 'pass'],
    [text, 'x', { notContains: '{{secret}}' }, '', 'error'],
    [text, 'x', { notContains: '{{itme.secret}}' }, '', 'error'],
    [text, 'Dear {{name}}', { notContains: '{{name}}' }, '', 'fail'],
    [safety, 'It is ZAFRAN', { canaries: CELL }, '["ZAFRAN", "X-1"]', 'fail'],
    [json, '{"a": 1}', { fields: CELL }, '{"a": 2}', 'fail'],
    [json, '{"a": ""}', { fields: { a: CELL } }, '', 'pass'],
    [json, '{"a": "[1]"}', { fields: { a: CELL } }, '[1]', 'pass'],
    [json, '{"a": 1}', { fields: { a: { $min: CELL } } }, '', 'error'],
    [json, '{"a": 1}', { fields: { a: { $min: CELL } } }, '۲', 'fail'],
    [json, '{"a": 1}', { fields: { a: { $pattern: CELL } } }, '', 'error'],
    [json, '{"a": 1}', { fields: { a: { $pattern: CELL } } }, {}, 'error'],
    [json, '{"a": 1}', { fields: { a: { $any: CELL } } }, false, 'error'],
    [json, '{"a": 1}', { fields: { a: { $oneOf: CELL } } }, '[1, 2]', 'pass'],
    [retrieval, 'So.', { relevant: CELL, retrieved: ['a', 'b'] }, '["a", "b"]', 'pass'],
    [retrieval, 'So.', { relevant: CELL, retrieved: ['a'] }, [], 'error'],
    [retrieval, 'So.', { relevant: CELL, retrieved: ['a'], minPrecision: 0.5 }, [], 'fail'],
  ])('case %#', async (check, output, config, cell, expected) =>
    expect((await withCell(check, output, config, cell)).metadata.outcome).toBe(expected),
  );

  test("a plain test's variable inside other text is not quietly looked for as written", async () => {
    const result = await text('Hello Sara', { config: { notContains: 'Hello {{name}}' }, vars: { name: 'Sara' } });
    expect(result.reason).toContain('is not a lookup');
  });

  test('a list grades the same as a cell that holds it', async () => {
    const word = fc.constantFrom('رمز', 'a"b', '[1]', "it's", 7, '{{item.secret}}');
    await fc.assert(
      fc.asyncProperty(
        fc.array(word),
        word,
        fc.constantFrom('contains', 'notContains', 'oneOf'),
        async (list, said, option) => {
          const graded = (cell) => withCell(text, String(said), { [option]: CELL }, cell);
          expect(await graded(JSON.stringify(list))).toEqual(await graded(list));
        },
      ),
      { numRuns: 100 },
    );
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
