import type { Static } from 'typebox';
import { AMOUNT, BOOLEAN, COUNT, NAME, OBJECT, STRING } from '../core/validate.ts';

export const CONNECTION_OPTIONS = {
  apiBaseUrl: STRING,
  apiKeyEnvar: NAME,
  timeoutMs: COUNT,
  maxAttempts: COUNT,
  prices: {
    description: 'US dollars per million tokens on the default tier, and toman per dollar',
    type: 'object',
    additionalProperties: false,
    required: ['input'],
    properties: {
      input: AMOUNT,
      cached_input: AMOUNT,
      cache_creation_input: AMOUNT,
      output: AMOUNT,
      exchange_rate: AMOUNT,
    },
  },
} as const;

export const TOOLS_OPTION = { anyOf: [NAME, { type: 'array', items: OBJECT }] } as const;

export const ModelOptionsSchema = {
  type: 'object',
  additionalProperties: false,
  properties: {
    model: STRING,
    instructions: STRING,
    temperature: { type: ['number', 'null'], minimum: 0, maximum: 2 },
    max_output_tokens: COUNT,
    reasoning_effort: NAME,
    service_tier: { enum: ['default', 'flex', 'priority'] },
    response_format: { anyOf: [NAME, OBJECT] },
    tools: TOOLS_OPTION,
    tool_choice: { anyOf: [NAME, OBJECT] },
    stream: BOOLEAN,
    keepThinking: BOOLEAN,
    passthrough: OBJECT,
    ...CONNECTION_OPTIONS,
    toolHandlers: NAME,
    maxSteps: COUNT,
    state: { enum: ['replay', 'previous_response_id'] },
    labels: OBJECT,
  },
} as const;

export type ModelOptions = Static<typeof ModelOptionsSchema>;
export type ConnectionOptions = Pick<ModelOptions, keyof typeof CONNECTION_OPTIONS>;
export type Prices = NonNullable<ModelOptions['prices']>;
export type Environment = Record<string, string | undefined>;
