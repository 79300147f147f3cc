// Langfuse: a downloaded trace, one from the API or an SDK, and the rows of a batch export.
import { asNumber, asObject, asObjects, asString, asText, isObject, type JsonObject } from '../../core/json.ts';
import { sum } from '../../stats/summary.ts';
import {
  decoded,
  type LogFormat,
  type LogSetting,
  labelsIn,
  readAmount,
  readName,
  readTime,
  type Span,
} from '../span.ts';
import type { Attributes, Convention } from './attributes.ts';
import { answerFrom, questionFrom, sentFrom, stopFrom, toolNameIn } from './bodies.ts';
import { genAi } from './gen-ai.ts';
import { openInference } from './open-inference.ts';
import { scoreSpan } from './scores.ts';
import { readCallSetup } from './setup.ts';

const TYPES = /^(GENERATION|SPAN|EVENT|AGENT|TOOL|CHAIN|RETRIEVER|EVALUATOR|EMBEDDING|GUARDRAIL)$/i;

/** The Python SDK and the newer exports write every field in snake_case. */
function camelCased(row: JsonObject): JsonObject {
  return Object.fromEntries(
    Object.entries(row).map(([key, value]) => [key.replace(/_([a-z])/g, (_, letter) => letter.toUpperCase()), value]),
  );
}

/** `input` can leave out cached tokens, and `output` reasoning. They are then in keys such as `input_cached_tokens`. */
function readTokens(row: JsonObject): Pick<Span, 'inputTokens' | 'outputTokens'> {
  const given = [row.usageDetails, row.usage].map((each) => asObject(decoded(each)));
  const usage = given.find((each) => Object.keys(each).length > 0) ?? {};
  const count = (keys: RegExp): number | undefined => {
    const found = Object.entries(usage).flatMap(([key, value]) => (keys.test(key) ? (readAmount(value) ?? []) : []));
    return found.length > 0 ? sum(found) : undefined;
  };
  const plain = {
    inputTokens: count(/^(input|input_tokens|prompt_?tokens)$/i) ?? readAmount(row.inputUsage ?? row.promptTokens),
    outputTokens:
      count(/^(output|output_tokens|completion_?tokens)$/i) ?? readAmount(row.outputUsage ?? row.completionTokens),
  };
  const [cached = 0, reasoning = 0] = [
    count(/^(input_(?!tokens$|cost)|cache_\w+_tokens$)/),
    count(/^output_(?!tokens$|cost)/),
  ];
  const { inputTokens = 0, outputTokens = 0 } = plain;
  // Langfuse writes zeros when it was given no usage.
  if (inputTokens + outputTokens + cached === 0) return {};
  // A total that the two plain counts reach shows that the details are inside them.
  if (asNumber(usage.total) === inputTokens + outputTokens) return plain;
  return { inputTokens: inputTokens + cached, outputTokens: outputTokens + reasoning };
}

/** A cost of 0 is what Langfuse writes for a model whose price it does not know. */
function readCost(row: JsonObject): number | undefined {
  const detailed = readAmount(asObject(decoded(row.costDetails)).total);
  return readAmount(row.totalCost) || readAmount(row.calculatedTotalCost) || detailed;
}

/** Newer exports have each attribute as a key of the metadata itself. */
function attributesIn(row: JsonObject): Attributes {
  const { attributes, ...rest } = asObject(decoded(row.metadata));
  const flat = Object.entries(rest).flatMap(([key, value]) =>
    key.startsWith('attributes.') ? [[key.slice('attributes.'.length), value]] : [],
  );
  return { ...Object.fromEntries(flat), ...asObject(decoded(attributes)) };
}

/** Langfuse's handler for LangChain lists the tools' definitions as messages. */
export function listedTools(input: unknown): { tools: unknown[] } {
  const messages = asObjects(decoded(input));
  return {
    tools: messages.flatMap(({ role, content }) =>
      role === 'tool' && asObject(content).type === 'function' ? [content] : [],
    ),
  };
}

function readContent(row: JsonObject): Partial<Span> {
  const type = asText(row.type).toUpperCase();
  const attributes = attributesIn(row);
  // Langfuse keeps the attributes that it was sent, and has not always understood them.
  const traced =
    [openInference, genAi].find(({ knows }) => knows(attributes))?.read(attributes, [], asString(row.name)) ?? {};
  if (type === 'TOOL' || traced.kind === 'tool') {
    const result = row.output ?? traced.tool?.result;
    const { id, name = toolNameIn(asText(row.name)) } = traced.tool ?? {};
    return {
      kind: 'tool',
      tool: { id, name, arguments: row.input ?? traced.tool?.arguments, result: asString(decoded(result)) ?? result },
    };
  }
  if (type !== 'GENERATION')
    return { kind: 'step', question: questionFrom(row.input), output: asString(decoded(row.output)) };
  const { reply, output, stop } = traced;
  const answer = (row.output ?? '') === '' && reply ? { reply, output, stop } : answerFrom(row.output);
  return {
    kind: 'call',
    sent: sentFrom(row.input) ?? traced.sent,
    ...answer,
    stop:
      answer.stop ?? stopFrom(attributes['gen_ai.response.finish_reasons'] ?? attributes['ai.response.finishReason']),
    model: readName(row.model) ?? readName(row.providedModelName),
    askedModel: readName(attributes['gen_ai.request.model'] ?? asObject(decoded(row.modelParameters)).model),
    ...readTokens(row),
    costUsd: readCost(row),
  };
}

function observationSpan(row: JsonObject, trace: unknown, reading: LogSetting): Span {
  const content = readContent(row);
  const places = [
    row.input,
    listedTools(row.input),
    row.modelParameters,
    attributesIn(row),
    { tools: asObject(decoded(row.metadata)).tools },
  ];
  return {
    kind: 'step',
    trace: readName(row.traceId ?? trace),
    conversation: readName(row.sessionId),
    setup: reading.resends && content.kind === 'call' ? readCallSetup(places) : undefined,
    id: readName(row.id),
    parent: readName(row.parentObservationId),
    name: asString(row.name),
    start: readTime(row.startTime),
    end: readTime(row.endTime),
    error: /error$/i.test(asText(row.level)) ? asText(row.statusMessage || 'error') : undefined,
    labels: labelsIn([row, attributesIn(row)], reading),
    ...content,
  };
}

function readScore(row: JsonObject, trace: unknown, reading: LogSetting): Span {
  const { name, value, stringValue, comment, source } = row;
  // Version 3 of the API has a category in `value`, and the trace in `subject`.
  const label = stringValue || (row.dataType === 'CATEGORICAL' ? value : undefined);
  const subject = camelCased(asObject(row.subject));
  const rated = row.traceId ?? (subject.kind === 'trace' ? subject.id : subject.traceId) ?? trace;
  return scoreSpan(readName(rated), { name, value, label, comment, byModel: source === 'EVAL' }, reading);
}

function traceSpans(trace: JsonObject, observations: unknown, reading: LogSetting): Span[] {
  const own: Span = {
    kind: 'score',
    trace: readName(trace.id),
    conversation: readName(trace.sessionId),
    question: questionFrom(trace.input),
    output: asString(decoded(trace.output)),
    labels: labelsIn([trace], reading),
  };
  return [
    own,
    ...asObjects(observations).map((row) => observationSpan(camelCased(row), trace.id, reading)),
    ...asObjects(trace.scores).map((row) => readScore(camelCased(row), trace.id, reading)),
  ];
}

export const langfuse: LogFormat = (record, reading) => {
  const { trace, observations } = record;
  // A download lists the observations twice, and those in the trace may lack their text.
  if (isObject(trace) && Array.isArray(observations ?? trace.observations))
    return traceSpans(camelCased(trace), observations ?? trace.observations, reading);
  const isPart = (record.traceId ?? record.trace_id ?? asObject(record.subject).kind) !== undefined;
  const isTraceRow = !isPart && ('bookmarked' in record || 'htmlPath' in record || 'html_path' in record);
  if (Array.isArray(observations) || isTraceRow) return traceSpans(camelCased(record), observations, reading);
  if (!isPart || record.request !== undefined) return undefined;
  const row = camelCased(record);
  if (TYPES.test(asText(row.type)) && row.startTime) return [observationSpan(row, undefined, reading)];
  return /^(EVAL|ANNOTATION|API)$/.test(asText(row.source)) && 'value' in row
    ? [readScore(row, undefined, reading)]
    : undefined;
};

/** The spans that Langfuse's SDKs export, as a collector of one's own gets them. */
export const langfuseAttributes: Convention = {
  knows: (attributes) => attributes['langfuse.observation.type'] !== undefined,
  read(attributes, _events, name) {
    const [type, input, output, model, usageDetails, costDetails, level, message] = [
      'type',
      'input',
      'output',
      'model.name',
      'usage_details',
      'cost_details',
      'level',
      'status_message',
    ].map((key) => attributes[`langfuse.observation.${key}`]);
    const modelParameters = attributes['langfuse.observation.model.parameters'];
    return {
      ...readContent({ name, type, input, output, model, modelParameters, usageDetails, costDetails }),
      ...(level === 'ERROR' && { error: asText(message || 'error') }),
    };
  },
};
