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
    calls: {
      anyOf: [CALL, { type: 'array', items: CALL }],
      description: 'Names, or `{name, arguments}`. One that is listed twice must be made twice.',
    },
    order: {
      enum: ['any', 'ordered', 'contiguous'],
      default: 'any',
      description: 'Calls of one message have no order.',
    },
    extraCalls: { enum: ['allow', 'forbid'], default: 'allow', description: 'Calls that are not in `calls`.' },
    arguments: { enum: ['exact', 'subset', 'ignore'], default: 'exact', description: 'How arguments are compared.' },
    normalize: { ...BOOLEAN, description: 'Spelling, numbers and dates (Jalali too) may be written in another way.' },
    only: { ...ONE_OR_MORE, description: 'The tools to consider.' },
    ignoreFailed: {
      anyOf: [BOOLEAN, NAME],
      description: 'Leave out failed calls: `true`, or a pattern that marks a failed result.',
    },
    forbidden: { ...ONE_OR_MORE, description: 'Tools that must not even be tried.' },
    maxSteps: { ...LIMIT, description: 'The most tool calls.' },
    maxRepeats: { ...LIMIT, description: 'The most identical calls.' },
    recovers: {
      anyOf: [BOOLEAN, NAME],
      description:
        'After an error or an empty result, a later call succeeds or the agent says so: `true`, or a pattern.',
    },
    fallbacks: {
      type: 'object',
      additionalProperties: ONE_OR_MORE,
      description: 'Other tools whose success counts too: `{book_flight: [book_train]}`.',
    },
    carries: {
      anyOf: [CARRY, { type: 'array', items: CARRY }],
      description:
        '`{tool, argument}` uses a value given earlier. Narrow it with `from` (`user` or a tool), `field` or `value`.',
    },
    handoffs: {
      type: 'object',
      additionalProperties: false,
      properties: {
        required: ONE_OR_MORE,
        forbidden: { anyOf: [BOOLEAN, ONE_OR_MORE] },
        returnsTo: NAME,
        tools: ONE_OR_MORE,
      },
      description:
        '`required`, `forbidden`, `returnsTo`, and the `tools` that hand off, if not `transfer_to_X` and the like.',
    },
    cites: {
      anyOf: [BOOLEAN, NAME, STRINGS],
      description: 'Sources to cite, or `true` for any. Each `[id]` must come from a tool.',
    },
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
