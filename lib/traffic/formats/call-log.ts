// The log that an application writes itself: one call a line.

import {
  asNumber,
  asObject,
  asObjects,
  asString,
  asText,
  isObject,
  type JsonObject,
  toList,
  tryExact,
  valueAt,
} from '../../core/json.ts';
import { toChatMessages } from '../../model/messages.ts';
import { ROUTES, type RouteName } from '../../wire/table.ts';
import { readUsage } from '../../wire/usage.ts';
import { hasQuestion } from '../incident.ts';
import {
  bare,
  type LoggedAnswer,
  type LogSetting,
  labelsIn,
  readAmount,
  readName,
  readTime,
  type Span,
} from '../span.ts';
import { answerBy, sentFrom, structuredAnswer } from './bodies.ts';
import { BAD_FEEDBACK } from './scores.ts';
import { readCallSetup } from './setup.ts';

export const LOG_FIELDS = [
  'request',
  'response',
  'input',
  'output',
  'request_id',
  'status',
  'error',
  'feedback',
  'finish_reason',
  'time',
  'latency_ms',
  'cost',
  'trace_id',
] as const;

export type LogField = (typeof LOG_FIELDS)[number];
/** Where each field is in a log of another shape. */
export type Mapping = Partial<Record<LogField, string>>;

/** What else logs call a field. Letter case and underscores do not matter, so `status_code` is `statusCode` too. */
const OTHER_NAMES: Partial<Record<LogField, string[]>> = {
  status: ['status_code', 'http_status', 'http_status_code'],
  error: ['error_message', 'exception'],
  feedback: ['user_feedback'],
  time: ['timestamp', '@timestamp', 'ts', 'started_at', 'start_time', 'created_at', 'created', 'datetime', 'date'],
  latency_ms: ['duration_ms', 'elapsed_ms', 'response_time_ms'],
  cost: ['cost_usd'],
};

/** The keys under which a feedback object keeps its verdict. */
const VERDICT_KEYS = ['rating', 'value', 'score', 'vote', 'thumbs', 'helpful'];
/** HTTP's codes for a failure start here. */
const FIRST_ERROR_STATUS = 400;

/** Looks a field up by the mapping, or else by its names. It gives every value found, in the order of the names. */
function fieldsIn(record: JsonObject, mapping: Mapping): (name: LogField) => unknown[] {
  const byName = new Map(Object.entries(record).map(([name, value]) => [bare(name), value]));
  return (name) => {
    const path = mapping[name];
    const named = [name, ...(OTHER_NAMES[name] ?? [])].map((each) => record[each] ?? byName.get(bare(each)));
    return (path === undefined ? named : [valueAt(record, path)]).filter(
      (value) => value !== undefined && value !== null,
    );
  };
}

function parsed(value: unknown): JsonObject {
  return asObject(typeof value === 'string' ? tryExact(value) : value);
}

/** A body that was logged as an object or as its JSON text, alone or as the `body` of an HTTP message. */
function readBody(value: unknown): JsonObject {
  const message = parsed(value);
  return message.body === undefined ? message : parsed(message.body);
}

function messagesFrom(given: unknown): JsonObject[] {
  if (given === undefined) return [];
  return Array.isArray(given) ? toChatMessages(asObjects(given)) : [{ role: 'user', content: asText(given) }];
}

function withQuestion(own: readonly JsonObject[], question: readonly JsonObject[]): JsonObject[] {
  const isInstruction = ({ role }: JsonObject): boolean => role === 'system' || role === 'developer';
  const later = own.filter((message) => !isInstruction(message) && message.role !== 'user');
  return [...own.filter(isInstruction), ...question, ...later];
}

/** The request's messages. The record's own `input` stands in when they hold no question. */
function sentMessages(request: JsonObject, input: unknown): JsonObject[] {
  const isNative =
    request.contents !== undefined ||
    request.system !== undefined ||
    /"type":"tool_(use|result)"/.test(asText(asObjects(request.messages).at(-1)));
  const own = (isNative && sentFrom(request)) || messagesFrom(request.messages ?? request.input ?? undefined);
  const messages = hasQuestion(own) || input === undefined ? own : withQuestion(own, messagesFrom(input));
  return request.instructions ? [{ role: 'system', content: request.instructions }, ...messages] : messages;
}

/** A failing status is an HTTP code or a word. */
function statusFault(status: unknown): string | undefined {
  const code = asNumber(/^\d{3}\b/.exec(asText(status))?.[0]) ?? 0;
  if (code >= FIRST_ERROR_STATUS) return `HTTP ${code}`;
  return /^\s*(error|failed|failure|timeout)\s*$/i.exec(asText(status))?.[1];
}

function isComplaint(feedback: unknown): boolean {
  const verdict = isObject(feedback)
    ? VERDICT_KEYS.map((key) => feedback[key]).find((value) => value !== undefined && value !== null)
    : feedback;
  return BAD_FEEDBACK.test(asText(verdict).trim());
}

function readLoggedReply(response: JsonObject, output: unknown, finish: unknown): LoggedAnswer {
  if (Array.isArray(response.output)) return answerBy(ROUTES.responses, response);
  const choices =
    response.choices ?? (output === undefined ? [] : [{ message: { content: asText(output) }, finish_reason: finish }]);
  return asObjects(choices).length > 0 ? answerBy(ROUTES.chat, { choices }) : (structuredAnswer(response) ?? {});
}

/** Undefined when the record holds no request. */
export function loggedSpan(record: JsonObject, reading: LogSetting, mapping: Mapping = {}): Span | undefined {
  const fields = fieldsIn(record, mapping);
  const field = (name: LogField): unknown => fields(name)[0];
  const [request, response] = [readBody(field('request')), readBody(field('response'))];
  const sent = sentMessages(request, field('input'));
  if (sent.length === 0 && request.model === undefined) return undefined;
  const answer = readLoggedReply(response, field('output'), field('finish_reason'));
  const wrapper = parsed(field('response'));
  const statuses = [...fields('status'), wrapper.status_code, wrapper.statusCode, wrapper.status, response.status];
  const error = fields('error').find(Boolean) || response.error || statuses.map(statusFault).find(Boolean);
  const feedback = toList(field('feedback'));
  const usage = readUsage(response, undefined);
  const { promptTokenCount, totalTokenCount } = asObject(response.usageMetadata);
  const requestId = field('request_id') ?? record['avalai-request-id'] ?? asObject(record.headers)['avalai-request-id'];
  return {
    kind: 'call',
    trace: readName(field('trace_id')),
    start: [...fields('time'), response.created, response.created_at].map(readTime).find(Boolean),
    latencyMs: readAmount(field('latency_ms')),
    conversation: readName(record.session_id ?? record.conversation_id),
    sent,
    ...(reading.resends && {
      setup: readCallSetup([request]),
      body: request,
      route: (Object.keys(ROUTES) as RouteName[]).find((name) => name === record.route),
    }),
    ...answer,
    error: error ? asText(error) : undefined,
    unanswered: !error && !answer.reply && !statuses.some(Boolean),
    complaint: feedback.some(isComplaint),
    feedback: feedback.map((entry) => asString(asObject(entry).comment)).find(Boolean),
    model: asString(request.model),
    requestId: asText(requestId ?? undefined) || undefined,
    continues: Boolean(
      request.previous_response_id ?? request.conversation ?? asObject(request.thread).previous_message_id,
    ),
    inputTokens: usage.input ?? readAmount(promptTokenCount),
    outputTokens: usage.output ?? readAmount(Number(totalTokenCount) - Number(promptTokenCount)),
    costUsd: readAmount(field('cost')) ?? usage.usd,
    labels: labelsIn([record, request.metadata], reading),
  };
}
