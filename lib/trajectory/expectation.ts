import type { Static } from 'typebox';
import { type JsonObject, toList } from '../core/json.ts';
import { BOOLEAN, NAME, OBJECT, ONE_OR_MORE, STRINGS } from '../core/validate.ts';
import type { CallStep, NumberedCall } from '../model/transcript.ts';
import { quote } from '../text/display.ts';

const LIMIT = { type: 'integer', minimum: 0 } as const;
const CALL = {
  anyOf: [
    NAME,
    { type: 'object', additionalProperties: false, required: ['name'], properties: { name: NAME, arguments: OBJECT } },
  ],
} as const;
const CARRY = {
  type: 'object',
  additionalProperties: false,
  required: ['tool', 'argument'],
  properties: { tool: NAME, argument: NAME, from: NAME, field: NAME, value: {} },
} as const;

export const ExpectationSchema = {
  type: 'object',
  additionalProperties: false,
  properties: {
    calls: { anyOf: [CALL, { type: 'array', items: CALL }] },
    order: { enum: ['any', 'ordered', 'contiguous'] },
    extraCalls: { enum: ['allow', 'forbid'] },
    arguments: { enum: ['exact', 'subset', 'ignore'] },
    normalize: BOOLEAN,
    only: ONE_OR_MORE,
    ignoreFailed: { anyOf: [BOOLEAN, NAME] },
    forbidden: ONE_OR_MORE,
    maxSteps: LIMIT,
    maxRepeats: LIMIT,
    recovers: { anyOf: [BOOLEAN, NAME] },
    fallbacks: { type: 'object', additionalProperties: ONE_OR_MORE },
    carries: { anyOf: [CARRY, { type: 'array', items: CARRY }] },
    handoffs: {
      type: 'object',
      additionalProperties: false,
      properties: {
        required: ONE_OR_MORE,
        forbidden: { anyOf: [BOOLEAN, ONE_OR_MORE] },
        returnsTo: NAME,
        tools: ONE_OR_MORE,
      },
    },
    cites: { anyOf: [BOOLEAN, NAME, STRINGS] },
  },
} as const;

export type Expectation = Static<typeof ExpectationSchema>;
export type Carry = Static<typeof CARRY>;
export type HandoffRules = NonNullable<Expectation['handoffs']>;

export interface ExpectedCall {
  name: string;
  arguments?: JsonObject;
}

export function wantedCalls({ calls }: Expectation): ExpectedCall[] {
  return toList(calls).map((entry) => (typeof entry === 'string' ? { name: entry } : entry));
}

/** Whether `only` lets a tool be considered. An empty `only` narrows nothing, or every call would pass unseen. */
export function isConsidered(name: string, { only }: Expectation): boolean {
  const names = toList(only);
  return names.length === 0 || names.includes(name);
}

export function describeCall(call: NumberedCall): string {
  return `step ${call.step}, ${call.name}(${quote(call.arguments)})`;
}

/** A call failed when the tool said so, or when its result matches the `ignoreFailed` pattern. */
export function failedUnder({ ignoreFailed }: Expectation): (call: CallStep) => boolean {
  const pattern = typeof ignoreFailed === 'string' ? new RegExp(ignoreFailed, 'u') : undefined;
  return (call) => call.failed === true || (pattern?.test(call.result ?? '') ?? false);
}
