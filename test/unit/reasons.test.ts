// The reasons that the pack's assertions really give, as a Persian page shows them.
import { expect, test } from 'vitest';
import * as pack from '../../index.ts';
import { judgePairs } from '../../lib/judge/pairwise.ts';
import { reason } from '../../lib/report/languages/fa/reasons.ts';

const call = (name, args, result = 'ok') => [
  {
    role: 'assistant',
    tool_calls: [{ id: name, type: 'function', function: { name, arguments: JSON.stringify(args) } }],
  },
  { role: 'tool', tool_call_id: name, content: result },
];
const messages = [
  { role: 'user', content: 'لغو' },
  ...call('refund', { city: 'تبریز', n: 2 }),
  ...call('transfer_to_billing', {}),
  ...call('cancel', { id: 1 }, '{"error":"down"}'),
  { role: 'assistant', content: 'تمام' },
];

// biome-ignore format: a table
test.each([
  ['text', { equals: 'بله', contains: 'ی', notContains: 'تمام', matches: '^ب' }],
  ['json', {}],
  ['json', { schema: { type: 'object', required: ['a'], properties: { b: { type: 'string' } } } }, '{"b":1}'],
  ['json', { fields: { b: 'تبریز' } }, '{"b":"قم"}'],
  ['budget', { maxCostUsd: 0.1, maxLatencyMs: 1 }],
  ['retrieval', { relevant: ['a'], retrieved: ['b'], minPrecision: 1, citations: true }],
  ['safety', { refusal: 'required', canaries: ['تمام'], personalData: 'forbidden' }, 'تمام 09121234567'],
  ['trajectory', { calls: [{ name: 'refund', arguments: { city: 'قم', n: 2 } }, 'book'], extraCalls: 'forbid', forbidden: ['cancel'] }],
  ['trajectory', { calls: ['cancel', 'refund'], order: 'ordered', maxSteps: 1, recovers: true, cites: true }],
  ['trajectory', { carries: { tool: 'cancel', argument: 'id', from: 'user' }, handoffs: { required: 'sales', forbidden: 'billing' } }],
])('%s %j', async (name, config, output = 'تمام') => {
  const result = await { ...pack }[name](output, { config, vars: {}, providerResponse: { output, cost: 1, latencyMs: 9, metadata: { messages } } });
  const failed = (result.componentResults ?? [result]).filter(({ pass }) => !pass).map((each) => each.reason);
  expect(failed.length).toBeGreaterThan(0);
  for (const english of failed) expect(reason(english)).not.toMatch(/[a-z]{2} [a-z]{2}|xpected|\bgot\b/);
});

test("a model's words, and a reason that is not the pack's, stay as they are", () => {
  expect(reason('Expected "a", got "I expected it, and got none"')).toContain('"I expected it, and got none"');
  expect(reason('Expected output to contain "x"')).toBe('\u2066Expected output to contain "x"\u2069');
});

test.each([
  ['too_many_errors', 'eeeeeeeettt'],
  ['too_few', 'bbbt'],
  ['candidate', 'bbbbbbbt'],
  ['neither', `${'t'.repeat(40)}ab`],
])('pairwise concludes %s', async (preference, verdicts) => {
  const pairs = [...verdicts].map((input) => ({ id: '', column: '', material: { input, answers: ['a', 'b'] } }));
  const judge = async ({ input, answers }) => ({
    winner: { e: undefined, t: 'tie', a: answers[0], b: answers[1] }[input],
    calls: 1,
  });
  expect((await judgePairs(pairs, judge, 1)).preference).toBe(preference);
});
