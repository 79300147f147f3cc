import {
  asNumber,
  asObject,
  asObjects,
  asString,
  asStrings,
  asText,
  isObject,
  type JsonObject,
  tryJson,
  valueAt,
} from '../../core/json.ts';
import { nameIn } from '../../dataset/conform.ts';
import { chatRoute } from '../../gateway/routes/chat.ts';
import { responsesRoute } from '../../gateway/routes/responses.ts';
import { toChatMessages, toMessages, transcriptIn } from '../../model/messages.ts';
import type { Stop } from '../../model/transcript.ts';
import { ownVars } from '../../promptfoo/results/identity.ts';
import { readsAsRefusal } from '../../text/wording.ts';
import type { Incident, Signal } from '../incident.ts';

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
] as const;

export type LogField = (typeof LOG_FIELDS)[number];
/** Where each field is in a log of another shape. */
export type Mapping = Partial<Record<LogField, string>>;

const BAD_FEEDBACK = /^(bad|down|negative|fail|dislike|unhelpful|thumbs?[ _-]?down|false|-1|0|👎)$/i;

function fieldOf(record: JsonObject, name: LogField, mapping: Mapping): unknown {
  const path = mapping[name];
  return (path === undefined ? record[nameIn(Object.keys(record), name) ?? name] : valueAt(record, path)) ?? undefined;
}

/** A body that was logged as an object or as its JSON text. */
function bodyOf(value: unknown): JsonObject {
  return asObject(typeof value === 'string' ? tryJson(value) : value);
}

function sentMessages(request: JsonObject, input: unknown): JsonObject[] {
  const given = request.messages ?? request.input ?? input;
  if (given === undefined) return [];
  const messages = Array.isArray(given) ? toChatMessages(asObjects(given)) : [{ role: 'user', content: asText(given) }];
  return request.instructions ? [{ role: 'system', content: request.instructions }, ...messages] : messages;
}

function replyOf(response: JsonObject, output: unknown, finish: unknown): Pick<Incident, 'reply' | 'output' | 'stop'> {
  if (Array.isArray(response.output)) {
    const { text, stop } = responsesRoute.read(response);
    return { reply: toChatMessages(asObjects(response.output)), output: text, stop };
  }
  const choices =
    response.choices ??
    (output === undefined ? [] : [{ message: { role: 'assistant', content: asText(output) }, finish_reason: finish }]);
  const { text, stop } = chatRoute.read({ choices });
  const reply = asObjects(choices)
    .slice(0, 1)
    .map((choice) => asObject(choice.message));
  return { reply, output: text, stop: reply.length > 0 ? stop : undefined };
}

function signalsOf(flags: Partial<Record<Signal, unknown>>): Signal[] {
  return (Object.keys(flags) as Signal[]).filter((signal) => flags[signal]);
}

function stopSignals(stop: Stop | undefined, output: string): Partial<Record<Signal, boolean>> {
  return {
    refusals: stop === 'refusal' || stop === 'filtered' || stop === 'blocked' || readsAsRefusal(output),
    truncation: stop === 'truncated',
  };
}

/** Undefined when the record holds no request. */
export function loggedIncident(record: JsonObject, mapping: Mapping): Incident | undefined {
  const field = (name: LogField): unknown => fieldOf(record, name, mapping);
  const [request, response] = [bodyOf(field('request')), bodyOf(field('response'))];
  const sent = sentMessages(request, field('input'));
  if (sent.length === 0) return undefined;
  const answer = replyOf(response, field('output'), field('finish_reason'));
  const status = asNumber(field('status')) ?? 200;
  const error =
    field('error') ||
    response.error ||
    (status >= 400 && `HTTP ${status}`) ||
    (response.status === 'failed' && 'failed');
  const feedback = field('feedback');
  const { rating, value, comment } = asObject(feedback);
  const complaint = BAD_FEEDBACK.test(asText(isObject(feedback) ? (rating ?? value) : feedback).trim());
  return {
    sent,
    ...answer,
    error: error ? asText(error) : undefined,
    feedback: asString(comment),
    model: asString(request.model),
    requestId:
      asText(
        field('request_id') ??
          record['avalai-request-id'] ??
          asObject(record.headers)['avalai-request-id'] ??
          undefined,
      ) || undefined,
    continues: Boolean(request.previous_response_id),
    signals: signalsOf({ errors: error, ...stopSignals(answer.stop, answer.output), feedback: complaint }),
  };
}

/** One of Promptfoo's rows. */
export function evalIncident(row: JsonObject): Incident {
  const response = asObject(row.response);
  const metadata = asObject(response.metadata);
  const vars = ownVars(row.vars);
  const transcript = transcriptIn(metadata);
  const errored = row.failureReason === 2;
  const [output, stop] = [asText(response.output), asString(metadata.stop) as Stop | undefined];
  return {
    sent: [],
    reply: toMessages(transcript?.steps ?? []),
    item: isObject(vars.item) ? vars.item : vars,
    followUps: asObject(asObject(row.testCase).metadata).follow_ups as string[] | undefined,
    output,
    stop,
    error: errored ? asText(row.error) : undefined,
    feedback: errored ? undefined : asString(row.error),
    model: asString(metadata.model),
    requestId: asStrings(metadata.request_ids).at(-1),
    // A refusal that its test wanted is no failure.
    signals: row.success ? [] : signalsOf({ failed: !errored, errors: errored, ...stopSignals(stop, output) }),
  };
}
