// OpenTelemetry's spans and log records, as OTLP, the SDKs and Phoenix write them. What they mean is for a convention.

import { asNumber, asObject, asObjects, asString, asText, isObject, type JsonObject } from '../../core/json.ts';
import { decoded, type LogFormat, type LogSetting, labelsIn, readName, readTime, type Span } from '../span.ts';
import { type Attributes, type Convention, type Event, plainValue, readAttributes } from './attributes.ts';
import { genAi, genAiEvent } from './gen-ai.ts';
import { langfuseAttributes, listedTools } from './langfuse.ts';
import { openInference } from './open-inference.ts';
import { type Score, scoreSpan } from './scores.ts';
import { readCallSetup } from './setup.ts';

/** The first that knows a span reads it. */
const CONVENTIONS: readonly Convention[] = [openInference, genAi, langfuseAttributes];

/** These may hold a request's body, or its parameters. */
const SETUP_ATTRIBUTES = [
  'llm.invocation_parameters',
  'input.value',
  'langfuse.observation.input',
  'langfuse.observation.model.parameters',
];

/** Hex, `0x` hex or base64, as hex. An id of zeros means none. */
function readId(value: unknown): string | undefined {
  const id = readName(value)?.replace(/^0x/, '');
  if (id === undefined || /^0{16,}$/.test(id)) return undefined;
  if (/^([\w+/]{11}=|[\w+/]{22}==)$/.test(id)) return Buffer.from(id, 'base64').toString('hex');
  return /^[\dA-F]{16,}$/i.test(id) ? id.toLowerCase() : id;
}

function readIds(row: JsonObject): Pick<Span, 'trace' | 'id' | 'parent'> {
  const context = asObject(row.context ?? row.spanContext);
  const parent = row.parentSpanId ?? row.parent_span_id ?? row.parent_id ?? row.parentId;
  return {
    trace: readId(row.traceId ?? row.trace_id ?? context.trace_id ?? context.traceId ?? row['context.trace_id']),
    id: readId(row.spanId ?? row.span_id ?? context.span_id ?? context.spanId ?? row['context.span_id'] ?? row.id),
    parent: readId(parent ?? asObject(row.parentSpanContext).spanId),
  };
}

function readError(row: JsonObject, attributes: Attributes, events: readonly Event[]): string | undefined {
  const status = asObject(row.status);
  const code = asText(status.code ?? status.status_code ?? row.status_code ?? row.status);
  const thrown = events.find(({ name }) => name === 'exception')?.attributes;
  const named = thrown
    ? (thrown['exception.message'] ?? thrown['exception.type'] ?? 'exception')
    : attributes['error.type'];
  // An exception on a span that ended well was handled.
  if (!/^2$|error$/i.test(code) && (named === undefined || /^1$|ok$/i.test(code))) return undefined;
  return asText(status.message || status.description || row.status_message || named || 'error');
}

function readEvaluation({ attributes }: Event): Score {
  const [name, value, label, comment] = ['name', 'score.value', 'score.label', 'explanation'].map(
    (key) => attributes[`gen_ai.evaluation.${key}`],
  );
  return { name, value, label, comment, byModel: false };
}

function readScores(row: JsonObject, events: readonly Event[]): Score[] {
  const annotations = asObjects(row.annotations).map(({ name, result, annotator_kind }) => {
    const { score: value, label, explanation: comment } = asObject(result);
    return { name, value, label, comment, byModel: annotator_kind === 'LLM' };
  });
  return [...annotations, ...events.filter(({ name }) => name === 'gen_ai.evaluation.result').map(readEvaluation)];
}

/** Phoenix's data frames have a column for each attribute. */
function readSpanAttributes(row: JsonObject): Attributes {
  const columns = Object.entries(row).filter(([key]) => key.startsWith('attributes.'));
  const attributes = readAttributes(
    columns.length > 0
      ? Object.fromEntries(columns.map(([key, value]) => [key.slice('attributes.'.length), value]))
      : decoded(row.attributes),
  );
  attributes['openinference.span.kind'] ??= row.span_kind;
  return attributes;
}

function readSpans(row: JsonObject, resource: unknown, reading: LogSetting): Span[] {
  const attributes = readSpanAttributes(row);
  const events = asObjects(row.events ?? row.span_events).map((event) => ({
    name: asText(event.name ?? event.event_name),
    attributes: readAttributes(event.attributes),
  }));
  const name = asString(row.name);
  const start = readTime(
    row.startTimeUnixNano ?? row.start_time_unix_nano ?? row.start_time ?? row.startTime ?? row.timestamp,
  );
  // The JavaScript SDK's console gives a duration in microseconds in place of an end.
  const printedEnd = start && row.timestamp ? start + (asNumber(row.duration) ?? Number.NaN) / 1e3 : undefined;
  const ids = readIds(row);
  const span: Span = {
    kind: 'other',
    ...ids,
    conversation: readName(attributes['session.id'] ?? attributes['gen_ai.conversation.id']),
    name,
    start,
    end: readTime(row.endTimeUnixNano ?? row.end_time_unix_nano ?? row.end_time ?? row.endTime ?? printedEnd),
    error: readError(row, attributes, events),
    labels: labelsIn([attributes, resource], reading),
  };
  const convention = CONVENTIONS.find(({ knows }) => knows(attributes));
  Object.assign(span, convention?.read(attributes, events, name));
  if (reading.resends && span.kind === 'call')
    span.setup = readCallSetup([
      attributes,
      listedTools(attributes['langfuse.observation.input']),
      ...SETUP_ATTRIBUTES.map((key) => attributes[key]),
    ]);
  return [span, ...readScores(row, events).map((score) => scoreSpan(ids.trace, score, reading))];
}

function logSpans(row: JsonObject, reading: LogSetting): Span[] {
  const own = readAttributes(row.attributes);
  const name = asText(row.eventName ?? row.event_name ?? own['event.name']);
  const event = { name, attributes: { ...own, ...asObject(decoded(plainValue(row.body))) } };
  const { trace, id } = readIds(row);
  if (name === 'gen_ai.evaluation.result') return [scoreSpan(trace, readEvaluation(event), reading)];
  const said = genAiEvent(event);
  return said ? [{ ...said, kind: 'event', trace, id, start: readTime(row.timeUnixNano ?? row.timestamp) }] : [];
}

function isSpan(row: JsonObject): boolean {
  if (row.request !== undefined || typeof row.name !== 'string') return false;
  const hasAttributes = row.attributes !== undefined && row.input === undefined;
  return hasAttributes || (row.startTimeUnixNano ?? row.start_time_unix_nano ?? row.span_kind) !== undefined;
}

export const otlp: LogFormat = (record, reading) => {
  const batches = record.resourceSpans ?? record.resource_spans ?? record.batches ?? record.resourceLogs;
  const inner = batches ?? record.sessionSpans ?? record.spans ?? asObject(record.trace).resourceSpans;
  if (Array.isArray(inner)) {
    const read = asObjects(inner).map((entry) => otlp(entry, reading));
    return read.length > 0 && read.every((spans) => !spans) ? undefined : read.flatMap((spans) => spans ?? []);
  }
  const resource = reading.fields.length > 0 ? readAttributes(asObject(record.resource).attributes) : undefined;
  const scopes = record.scopeSpans ?? record.scope_spans ?? record.instrumentationLibrarySpans ?? record.scopeLogs;
  if (Array.isArray(scopes))
    return asObjects(scopes).flatMap(({ spans, logRecords }) => [
      ...asObjects(spans).flatMap((row) => readSpans(row, resource, reading)),
      ...asObjects(logRecords).flatMap((row) => logSpans(row, reading)),
    ]);
  if (isSpan(record)) return readSpans(record, resource, reading);
  const isLog =
    'body' in record && readIds(record).trace && (isObject(record.attributes) || Array.isArray(record.attributes));
  return isLog ? logSpans(record, reading) : undefined;
};
