// The fields of a row that make it a conversation.
import type { Static } from 'typebox';
import { asArray, asObject, asString } from '../core/json.ts';
import { COUNT, NAME, STRING } from '../core/validate.ts';

/** Each turn is two paid calls or more, so a larger number is far more likely a slip than a plan. */
const MAX_TURNS = 100;

export const AssertionsSchema = {
  type: 'array',
  items: { type: 'object', required: ['type'], properties: { type: NAME }, additionalProperties: true },
} as const;

export const FollowUpsSchema = {
  description: 'The user\'s later turns. A first entry with no "user" checks the answer to the prompt.',
  type: 'array',
  items: {
    anyOf: [
      STRING,
      { type: 'object', additionalProperties: false, properties: { user: STRING, assert: AssertionsSchema } },
    ],
  },
} as const;

export const SimulatedUserSchema = {
  description:
    'A model writes the later turns, until its `goal` is met or `max_turns`. It may have a `persona` and a `model`.',
  type: 'object',
  additionalProperties: false,
  required: ['goal', 'max_turns'],
  properties: {
    goal: NAME,
    persona: NAME,
    model: NAME,
    max_turns: { ...COUNT, maximum: MAX_TURNS, description: "The most turns of the user's, with the first." },
  },
} as const;

export type SimulatedUser = Static<typeof SimulatedUserSchema>;

/** What the user says in a row's `follow_ups`, without the checks. */
export function followUpTexts(followUps: unknown): string[] {
  return asArray(followUps).flatMap((entry) => asString(entry) ?? asString(asObject(entry).user) ?? []);
}
