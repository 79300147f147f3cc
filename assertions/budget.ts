import { InputError } from '../lib/core/errors.ts';
import { asNumber } from '../lib/core/json.ts';
import { AMOUNT } from '../lib/core/validate.ts';
import { type Grade, worstOutcome } from '../lib/model/check.ts';
import { type Assertion, defineAssertion } from '../lib/promptfoo/plugin/assertion.ts';

const OptionsSchema = {
  type: 'object',
  additionalProperties: false,
  properties: {
    maxCostUsd: AMOUNT,
    maxCostToman: AMOUNT,
    maxLatencyMs: AMOUNT,
    maxFirstTokenMs: AMOUNT,
    maxTokens: AMOUNT,
  },
} as const;

/** Holds one trial to limits on cost, time and tokens. What is unknown is an error: it never passes. */
export const budget: Assertion = defineAssertion('budget', OptionsSchema, ({ response, metadata }, limits) => {
  const measures = [
    { limit: limits.maxCostUsd, value: response.cost, name: 'cost', unit: 'USD', mend: 'give the provider "prices"' },
    {
      limit: limits.maxCostToman,
      value: metadata.cost_toman,
      name: 'cost',
      unit: 'toman',
      mend: 'give the provider "prices" with an exchange_rate',
    },
    {
      limit: limits.maxLatencyMs,
      value: response.latencyMs,
      name: 'latency',
      unit: 'ms',
      mend: 'the provider must return latencyMs',
    },
    {
      limit: limits.maxFirstTokenMs,
      value: metadata.first_token_ms,
      name: 'time to first token',
      unit: 'ms',
      mend: 'set "stream: true"',
    },
    {
      limit: limits.maxTokens,
      value: response.tokenUsage?.total,
      name: 'usage',
      unit: 'tokens',
      mend: 'the provider must return its usage',
    },
  ];
  const grades = measures.flatMap(({ limit, value, name, unit, mend }): Grade[] => {
    if (limit === undefined) return [];
    const amount = asNumber(value);
    if (amount === undefined) return [{ outcome: 'error', reason: `The ${name} in ${unit} is unknown; ${mend}` }];
    const shown = Number(amount.toPrecision(10));
    return [
      {
        outcome: shown <= limit ? 'pass' : 'fail',
        reason: `Expected ${name} of at most ${limit} ${unit}, got ${shown}`,
      },
    ];
  });
  if (grades.length === 0)
    throw new InputError(`"budget" needs one of ${Object.keys(OptionsSchema.properties).join(', ')}.`);
  const outcome = worstOutcome(grades);
  const reason = grades
    .filter((grade) => grade.outcome === outcome)
    .map((grade) => grade.reason)
    .join('; ');
  return { outcome, reason: response.cached ? `${reason} (cached: the original call's figures)` : reason };
});
