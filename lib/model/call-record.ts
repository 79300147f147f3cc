import { asNumber, asObject, asString, asStrings, isObject, type JsonObject, withoutUndefined } from '../core/json.ts';
import { STOPS, type Stop, type Transcript } from './transcript.ts';

const COST_SOURCES = ['gateway', 'prices', 'unknown'] as const;

export type CostSource = (typeof COST_SOURCES)[number];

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
  cost_source?: CostSource;
  cost_toman?: number;
  attempts?: number;
  wait_ms?: number;
  first_token_ms?: number;
  simulated?: boolean;
  stop?: Stop;
  transcript?: Transcript;
  /** The kind of fault, when the response is an error. */
  fault?: string;
  /** Set when the provider graded one of Promptfoo's own assertions. */
  grader?: { calls?: number; cost?: number; request_ids?: string[] };
}

function asIds(value: unknown): string[] | undefined {
  return Array.isArray(value) ? asStrings(value) : undefined;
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
    cost_source: COST_SOURCES.find((source) => source === given.cost_source),
    cost_toman: asNumber(given.cost_toman),
    attempts: asNumber(given.attempts),
    wait_ms: asNumber(given.wait_ms),
    first_token_ms: asNumber(given.first_token_ms),
    simulated: typeof given.simulated === 'boolean' ? given.simulated : undefined,
    stop: STOPS.find((stop) => stop === given.stop),
    transcript: Array.isArray(asObject(transcript).steps) ? (transcript as Transcript) : undefined,
    fault: asString(given.fault),
    grader: isObject(grader)
      ? withoutUndefined({
          calls: asNumber(grader.calls),
          cost: asNumber(grader.cost),
          request_ids: asIds(grader.request_ids),
        })
      : undefined,
  } satisfies Record<keyof CallRecord, unknown>);
}
