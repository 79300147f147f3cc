import type { ProviderResponse } from 'promptfoo';
import { InputError } from '../lib/core/errors.ts';
import { asNumber } from '../lib/core/json.ts';
import { AMOUNT } from '../lib/core/validate.ts';
import { type CallRecord, readCallRecord, UNRECORDED, USE_THE_RECORDER } from '../lib/model/call-record.ts';
import { type Grade, worstOutcome } from '../lib/model/check.ts';
import { type Assertion, defineAssertion } from '../lib/promptfoo/plugin/assertion.ts';
import { sumKnown } from '../lib/stats/summary.ts';

const LIMIT = { ...AMOUNT, description: 'The limit for one trial. An unknown figure is an error.' } as const;
export const OptionsSchema = {
  type: 'object',
  additionalProperties: false,
  properties: {
    maxCostUsd: LIMIT,
    maxCostToman: LIMIT,
    maxLatencyMs: LIMIT,
    maxFirstTokenMs: { ...LIMIT, description: 'The same, for a provider with `stream: true`.' },
    maxTokens: LIMIT,
  },
} as const;

/** Promptfoo writes 0 for every count that it was not given, so the pack's own record comes first, and 0 is unknown. */
function countTokens(response: ProviderResponse, record: CallRecord): number | undefined {
  const isOwnRecord = record.cost_source !== undefined;
  return (
    (isOwnRecord ? sumKnown([record.input_tokens, record.output_tokens]) : response.tokenUsage?.total) || undefined
  );
}

/** Advice on an unknown figure. Only the pack's own providers have the option that `advice` names. */
function adviceFor({ route, unrecorded }: CallRecord, advice: string): string {
  if (unrecorded) return `. ${UNRECORDED}. ${USE_THE_RECORDER}`;
  if (route !== undefined || !advice.includes('"')) return `; ${advice}`;
  return '; the provider does not return it. Run your own program with the App provider, which records it';
}

/** Holds one trial to limits on cost, time and tokens. What is unknown is an error: it never passes. */
export const budget: Assertion = defineAssertion('budget', OptionsSchema, ({ response, metadata }, limits) => {
  const record = readCallRecord(metadata);
  const measures = [
    { limit: limits.maxCostUsd, value: response.cost, name: 'cost', unit: 'USD', fix: 'give the provider "prices"' },
    {
      limit: limits.maxCostToman,
      value: record.cost_toman,
      name: 'cost',
      unit: 'toman',
      fix: 'give the provider "prices" with an exchange_rate',
    },
    {
      limit: limits.maxLatencyMs,
      value: response.latencyMs,
      name: 'latency',
      unit: 'ms',
      fix: 'the provider must return latencyMs',
    },
    {
      limit: limits.maxFirstTokenMs,
      value: record.first_token_ms,
      name: 'time to first token',
      unit: 'ms',
      fix: 'set "stream: true"',
    },
    {
      limit: limits.maxTokens,
      value: countTokens(response, record),
      name: 'usage',
      unit: 'tokens',
      fix: 'the provider must return its usage',
    },
  ];
  const grades = measures.flatMap(({ limit, value, name, unit, fix }): Grade[] => {
    if (limit === undefined) return [];
    const amount = asNumber(value);
    if (amount === undefined)
      return [{ outcome: 'error', reason: `The ${name} in ${unit} is unknown${adviceFor(record, fix)}` }];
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
