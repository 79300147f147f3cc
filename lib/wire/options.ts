import type { Static } from 'typebox';
import { AMOUNT, BOOLEAN, COUNT, NAME, OBJECT, STRING, STRINGS } from '../core/validate.ts';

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

/** YAML reads `8` or `true` in a list as a number or a boolean, and a program gets it as text all the same. */
const WORD = { type: ['string', 'number', 'boolean'] } as const;
export const WORDS = { type: 'array', minItems: 1, items: WORD } as const;
export const VARIABLES = { type: 'object', additionalProperties: WORD } as const;

export const STATE_OPTIONS = { fixture: NAME, inspect: WORDS, beforeTrial: WORDS, afterTrial: WORDS } as const;

const MCP_SERVER = {
  type: 'object',
  additionalProperties: false,
  properties: {
    name: NAME,
    command: NAME,
    args: { type: 'array', items: WORD },
    path: NAME,
    env: VARIABLES,
    url: NAME,
    headers: { type: 'object', additionalProperties: STRING },
    auth: {
      type: 'object',
      required: ['type'],
      properties: { type: { enum: ['bearer', 'basic', 'api_key'] } },
      additionalProperties: STRING,
    },
  },
} as const;

/** Spelt as in Promptfoo. */
const MCP_OPTION = {
  type: 'object',
  additionalProperties: false,
  properties: {
    enabled: BOOLEAN,
    server: MCP_SERVER,
    servers: { type: 'array', items: MCP_SERVER },
    tools: STRINGS,
    exclude_tools: STRINGS,
    timeout: COUNT,
    resetTimeoutOnProgress: BOOLEAN,
    maxTotalTimeout: COUNT,
    pingOnConnect: BOOLEAN,
    debug: BOOLEAN,
    verbose: BOOLEAN,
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
    mcp: MCP_OPTION,
    ...STATE_OPTIONS,
    maxSteps: COUNT,
    state: { enum: ['replay', 'previous_response_id'] },
    labels: OBJECT,
  },
} as const;

export type ModelOptions = Static<typeof ModelOptionsSchema>;
export type ConnectionOptions = Pick<ModelOptions, keyof typeof CONNECTION_OPTIONS>;
export type Prices = NonNullable<ModelOptions['prices']>;
export type Environment = Record<string, string | undefined>;
export type StateOptions = Pick<ModelOptions, keyof typeof STATE_OPTIONS>;
export type McpOptions = Static<typeof MCP_OPTION>;
export type McpServer = Static<typeof MCP_SERVER>;
