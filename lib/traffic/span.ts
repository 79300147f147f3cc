import { asNumber, asObject, isObject, type JsonObject, tryExact, valueAt } from '../core/json.ts';
import type { Stop } from '../model/transcript.ts';
import { asciiDigits } from '../text/fold.ts';
import type { RouteName } from '../wire/table.ts';

/** What a model said. The messages are in Chat's shape, and `output` is absent when no text was recorded. */
export interface LoggedAnswer {
  reply?: JsonObject[];
  output?: string;
  stop?: Stop;
}

/** What a call was sent beside its messages, as Chat would take it. */
export interface CallSetup {
  tools: JsonObject[];
  /** It lets the vendor run a tool. */
  isHosted: boolean;
  /** Its earlier turns are stored with the vendor. */
  continues: boolean;
  parameters: JsonObject;
}

/** One part of a request, whichever format recorded it. A field is absent when it is unknown. */
export interface Span extends LoggedAnswer {
  /**
   * A `step` is an agent or a chain, and `other` is work that has nothing to do with a model. An `event` adds messages
   * to the call with its id, and a `score` rates the whole request.
   */
  kind: 'call' | 'tool' | 'step' | 'other' | 'event' | 'score';
  /** Absent when the record is a whole request by itself. */
  trace?: string;
  /** The session, of which the trace is one turn. */
  conversation?: string;
  id?: string;
  parent?: string;
  name?: string;
  /** In milliseconds since 1970. */
  start?: number;
  end?: number;
  latencyMs?: number;
  error?: string;
  /** The record shows neither an answer nor an error. */
  unanswered?: boolean;
  sent?: JsonObject[];
  setup?: CallSetup;
  /** The request as it went out, where the log has that. */
  body?: JsonObject;
  route?: RouteName;
  /** The call goes on from a stored response, so its earlier turns are not in the record. */
  continues?: boolean;
  /** What a step was asked, before any template. */
  question?: string;
  tool?: { id?: string; name: string; arguments?: unknown; result?: unknown };
  model?: string;
  askedModel?: string;
  requestId?: string;
  responseId?: string;
  inputTokens?: number;
  outputTokens?: number;
  costUsd?: number;
  complaint?: boolean;
  feedback?: string;
  /** The name of a score that may be a complaint, or praise. */
  unreadScore?: string;
  /** The fields that the command asked for. */
  labels?: JsonObject;
}

export interface LogSetting {
  /** The fields to keep as labels. */
  fields: readonly string[];
  /** Keep what it takes to send each call again. */
  resends?: boolean;
}

/** Undefined when the record is not of this format. */
export type LogFormat = (record: JsonObject, reading: LogSetting) => Span[] | undefined;

/** An earlier time is a count of something else, or a date of the Persian calendar. */
const EARLIEST = Date.UTC(2001, 0);
/** In milliseconds this is the year 5138, so a larger number is in a finer unit. */
const LATEST = 1e14;
const ISO_TIME = /^(\d{4}-\d\d-\d\d)(?:[T ](\d\d:\d\d(?::\d\d(?:[.,]\d+)?)?))? ?(Z|UTC|[+-]\d\d(?::?\d\d)?)?$/i;

function isoTime(text: string): number | undefined {
  const [, day, clock = '00:00', zone = 'Z'] = ISO_TIME.exec(asciiDigits(text.trim())) ?? [];
  if (!day) return text.endsWith(' GMT') ? Date.parse(text) : undefined;
  return Date.parse(`${day}T${clock.replace(',', '.')}${/\d/.test(zone) ? zone.padEnd(5, '0') : 'Z'}`);
}

/** Milliseconds since 1970, from ISO 8601 or from a count in any unit. A time with no zone is in UTC. */
export function readTime(value: unknown): number | undefined {
  // The JavaScript SDK of OpenTelemetry writes seconds and nanoseconds.
  if (Array.isArray(value)) return readTime(Number(value[0]) * 1e3 + Number(value[1]) / 1e6);
  let time = asNumber(value);
  if (time === undefined) time = typeof value === 'string' ? isoTime(value) : undefined;
  else if (time < LATEST / 1e3) time *= 1e3;
  else while (time >= LATEST) time /= 1e3;
  return time !== undefined && time >= EARLIEST ? time : undefined;
}

/** The value inside JSON text, which some exporters encode twice. Text that is not JSON stays as it is. */
export function decoded(value: unknown): unknown {
  const inner = typeof value === 'string' && /^\s*["[{]/.test(value) ? tryExact(value) : undefined;
  return inner === undefined ? value : decoded(inner);
}

export function readName(value: unknown): string | undefined {
  return (typeof value === 'string' && value !== '') || typeof value === 'number' ? String(value) : undefined;
}

/** A count or a cost. A negative one is a placeholder. */
export function readAmount(value: unknown): number | undefined {
  const amount = asNumber(value);
  return amount !== undefined && amount >= 0 ? amount : undefined;
}

export function bare(name: string): string {
  return name.toLowerCase().replace(/[\s_.-]/g, '');
}

/** Where conventions keep a label, with their own prefix before it. */
const LABEL_PREFIX =
  /^(langfuse\.((trace|observation)\.)?(metadata\.)?|(ai\.telemetry\.)?metadata\.|traceloop\.association\.properties\.|gen_ai\.|llm\.|app\.)/;
const SAME_LABEL = new Map([
  ['prompttemplateversion', 'promptversion'],
  ['conversationid', 'sessionid'],
  ['requesttags', 'tags'],
  ['tagtags', 'tags'],
]);

function labelIn(place: JsonObject, field: string): unknown {
  const exact = Object.hasOwn(place, field) ? place[field] : valueAt(place, field);
  if (exact !== undefined) return exact;
  const wanted = bare(field);
  const key = Object.keys(place).find((name) => {
    const short = bare(name.replace(LABEL_PREFIX, ''));
    return short === wanted || SAME_LABEL.get(short) === wanted;
  });
  return key === undefined ? undefined : place[key];
}

/** Each field from the first place that has it, or from that place's `labels` or `metadata`. */
export function labelsIn(places: readonly unknown[], { fields }: LogSetting): JsonObject | undefined {
  if (fields.length === 0) return undefined;
  const all = places.map(decoded).flatMap((given) => {
    const { labels, metadata } = asObject(given);
    const inner = { labels: decoded(labels), metadata: decoded(metadata) };
    return isObject(given) ? [{ ...given, ...inner }, asObject(inner.labels), asObject(inner.metadata)] : [];
  });
  return Object.fromEntries(
    fields.flatMap((field) => {
      const found = all.map((place) => labelIn(place, field)).filter((value) => value !== undefined);
      const value = found.find((each) => each !== null && each !== '') ?? found[0];
      return value === undefined ? [] : [[field, value]];
    }),
  );
}
