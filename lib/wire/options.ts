import type { Static } from 'typebox';
import { AMOUNT, BOOLEAN, COUNT, NAME, OBJECT, STRING, STRINGS } from '../core/validate.ts';

export const CONNECTION_OPTIONS = {
  apiBaseUrl: { ...STRING, description: 'By default `AVALAI_BASE_URL`, or else `https://api.avalai.ir/v1`.' },
  apiKeyEnvar: {
    ...NAME,
    description: "The name of the key's variable (`AVALAI_API_KEY`). The key itself is refused.",
  },
  timeoutMs: { ...COUNT, description: 'For one attempt, or one turn of a program: 300,000, or 930,000 on flex.' },
  maxAttempts: { ...COUNT, description: 'For one call (5).' },
  prices: {
    description:
      '`input`, `cached_input`, `cache_creation_input` and `output` in USD per million tokens (halved on flex), and `exchange_rate` in toman.',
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

export const STATE_OPTIONS = {
  fixture: { ...NAME, description: 'A folder of up to 500 MB and 10,000 files. Each trial gets its own copy.' },
  inspect: { ...WORDS, description: 'A command, run after the last turn. What it prints, up to 1 MB, is the state.' },
  beforeTrial: { ...WORDS, description: 'A command, run before the first turn.' },
  afterTrial: { ...WORDS, description: 'A command, run after `inspect`, and after a kill too.' },
} as const;

export const LABELS = { ...OBJECT, description: 'Such as `prompt_version`. Reports show those that differ.' } as const;
export const KEEP_THINKING = { ...BOOLEAN, description: 'Leave a leading `<think>` in the answer.' } as const;
const SENT_IF_SET = "Sent only when it is set, under the route's own name.";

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
  description:
    'Tools from MCP servers, as in Promptfoo: `server` or `servers`, `tools`, `exclude_tools` and time limits.',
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

export const TOOLS_OPTION = {
  anyOf: [NAME, { type: 'array', items: OBJECT }],
  description: 'In the shape of Chat or Responses, or a file of them.',
} as const;

export const ModelOptionsSchema = {
  type: 'object',
  additionalProperties: false,
  properties: {
    model: { ...STRING, description: 'By default `AVALAI_EVAL_MODEL`.' },
    instructions: { ...STRING, description: 'A system message before the prompt, or `file://PATH`.' },
    temperature: { type: ['number', 'null'], minimum: 0, maximum: 2, description: SENT_IF_SET },
    max_output_tokens: { ...COUNT, description: SENT_IF_SET },
    reasoning_effort: { ...NAME, description: SENT_IF_SET },
    service_tier: { enum: ['default', 'flex', 'priority'], description: SENT_IF_SET },
    response_format: { anyOf: [NAME, OBJECT], description: 'In the shape of Chat or Responses, or its file.' },
    tools: TOOLS_OPTION,
    tool_choice: { anyOf: [NAME, OBJECT], description: 'A forced choice holds until a tool has answered.' },
    stream: { ...BOOLEAN, description: 'Also records the time to the first token.' },
    keepThinking: KEEP_THINKING,
    passthrough: { ...OBJECT, description: 'Fields added to the request as they are.' },
    ...CONNECTION_OPTIONS,
    toolHandlers: {
      ...NAME,
      description: 'A module of real tools, called as `(arguments, {signal, fixture, session})`.',
    },
    mcp: MCP_OPTION,
    ...STATE_OPTIONS,
    maxSteps: {
      ...COUNT,
      description: 'The most model calls for each turn of the user (10). Reaching it fails the trial.',
    },
    state: {
      enum: ['replay', 'previous_response_id'],
      default: 'replay',
      description: 'On Responses: send the items again, or have the gateway keep them.',
    },
    labels: LABELS,
  },
} as const;

export type ModelOptions = Static<typeof ModelOptionsSchema>;
export type ConnectionOptions = Pick<ModelOptions, keyof typeof CONNECTION_OPTIONS>;
export type Prices = NonNullable<ModelOptions['prices']>;
export type Environment = Record<string, string | undefined>;
export type StateOptions = Pick<ModelOptions, keyof typeof STATE_OPTIONS>;
export type McpOptions = Static<typeof MCP_OPTION>;
export type McpServer = Static<typeof MCP_SERVER>;
