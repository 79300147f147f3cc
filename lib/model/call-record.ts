import { asNumber, asObject, asString, asStrings, isObject, type JsonObject, withoutUndefined } from '../core/json.ts';
import type { Sent } from './sent.ts';
import { readThinking, type WrittenThinking } from './thinking.ts';
import { STOPS, type Stop, type Transcript } from './transcript.ts';
import { readTurns, type TurnRecord } from './turns.ts';

const COST_SOURCES = ['gateway', 'prices', 'unknown'] as const;

export type CostSource = (typeof COST_SOURCES)[number];

/** A response's `fault` when the user's own program broke. Promptfoo shows an error, and the gate counts a failure. */
export const APP_FAULT = 'app';
export const UNRECORDED = 'The program made no call through the recorder';
export const USE_THE_RECORDER = 'If it calls a model, have it take its base URL and key from the environment.';

interface Calls {
  calls?: number;
  cost?: number;
  request_ids?: string[];
}

/** What the pack's providers record in a response's `metadata`. A field is absent when it is unknown. */
export interface CallRecord {
  route?: string;
  model?: string;
  temperature?: number | null;
  reasoning_effort?: string;
  /** Each label is also written beside these fields, where Promptfoo's viewer can filter on it. */
  labels?: JsonObject;
  served_model?: string;
  service_tier?: string;
  request_ids?: string[];
  failed_request_ids?: string[];
  input_tokens?: number;
  output_tokens?: number;
  cached_tokens?: number;
  cache_write_tokens?: number;
  reasoning_tokens?: number;
  reasoning_text?: string;
  /** The part of the thinking that was taken out of the replies' own text. */
  written_thinking?: WrittenThinking[];
  cost_source?: CostSource;
  cost_toman?: number;
  attempts?: number;
  wait_ms?: number;
  first_token_ms?: number;
  simulated?: boolean;
  stop?: Stop;
  transcript?: Transcript;
  sent?: Sent;
  /** Set when the row has later turns. */
  turns?: TurnRecord[];
  /** The calls of a simulated user, which are in none of the figures above. */
  simulator?: Calls & { model?: string; ended?: string };
  /** The user's program made no call through the recorder, so what it did and what it cost are unknown. */
  unrecorded?: boolean;
  /** How many of the calls a rewrite changed. Absent when there was no rewrite. */
  rewritten?: number;
  /** Calls that answer a prompt and that the rewrite could not read, as when they are compressed. */
  unrewritten?: number;
  /** Under a search's rewrite: the places of its texts that no request held. */
  unmatched?: number[];
  /** The kind of fault, when the response is an error. */
  fault?: string;
  /** Set when the provider graded one of Promptfoo's own assertions. */
  grader?: Calls;
}

function asIds(value: unknown): string[] | undefined {
  return Array.isArray(value) ? asStrings(value) : undefined;
}

function asCalls({ calls, cost, request_ids }: JsonObject): Calls {
  return withoutUndefined({ calls: asNumber(calls), cost: asNumber(cost), request_ids: asIds(request_ids) });
}

export function readSimulator(metadata: unknown): CallRecord['simulator'] {
  const { simulator } = asObject(metadata);
  if (!isObject(simulator)) return undefined;
  return withoutUndefined({
    ...asCalls(simulator),
    model: asString(simulator.model),
    ended: asString(simulator.ended),
  });
}

/** Reads the metadata of any provider or stored result. Other fields, and values of the wrong type, are left out. */
export function readCallRecord(metadata: unknown): CallRecord {
  const given = asObject(metadata);
  const { grader, transcript } = given;
  return withoutUndefined({
    route: asString(given.route),
    model: asString(given.model),
    temperature: given.temperature === null ? null : asNumber(given.temperature),
    reasoning_effort: asString(given.reasoning_effort),
    labels: isObject(given.labels) ? given.labels : undefined,
    served_model: asString(given.served_model),
    service_tier: asString(given.service_tier),
    request_ids: asIds(given.request_ids),
    failed_request_ids: asIds(given.failed_request_ids),
    input_tokens: asNumber(given.input_tokens),
    output_tokens: asNumber(given.output_tokens),
    cached_tokens: asNumber(given.cached_tokens),
    cache_write_tokens: asNumber(given.cache_write_tokens),
    reasoning_tokens: asNumber(given.reasoning_tokens),
    reasoning_text: asString(given.reasoning_text),
    written_thinking: readThinking(given.written_thinking),
    cost_source: COST_SOURCES.find((source) => source === given.cost_source),
    cost_toman: asNumber(given.cost_toman),
    attempts: asNumber(given.attempts),
    wait_ms: asNumber(given.wait_ms),
    first_token_ms: asNumber(given.first_token_ms),
    simulated: typeof given.simulated === 'boolean' ? given.simulated : undefined,
    stop: STOPS.find((stop) => stop === given.stop),
    transcript: Array.isArray(asObject(transcript).steps) ? (transcript as Transcript) : undefined,
    sent: Array.isArray(asObject(given.sent).requests) ? (given.sent as Sent) : undefined,
    rewritten: asNumber(given.rewritten),
    unrewritten: asNumber(given.unrewritten),
    unmatched: Array.isArray(given.unmatched) ? given.unmatched.map(Number) : undefined,
    fault: asString(given.fault),
    turns: readTurns(given.turns),
    simulator: readSimulator(given),
    unrecorded: given.unrecorded === true || undefined,
    grader: isObject(grader) ? asCalls(grader) : undefined,
  } satisfies Record<keyof CallRecord, unknown>);
}
