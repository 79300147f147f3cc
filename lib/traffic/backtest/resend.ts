// A recorded call as a request that can be sent again, with nothing run and nothing stored on the vendor's side.
import { asObject, asObjects, asText, type JsonObject, withoutUndefined } from '../../core/json.ts';
import type { Obstacle } from '../../model/backtest.ts';
import { contentText } from '../../model/messages.ts';
import type { WireCall } from '../../wire/route.ts';
import { ROUTES, type RouteName } from '../../wire/table.ts';
import { isRedacted } from '../incident.ts';
import { decoded, type Span } from '../span.ts';
import type { Answer } from './aspects.ts';

/** These models search by themselves, whatever the request says. */
export const SEARCHES = /search|sonar|compound|:online$/i;
/** A seed would make each new answer a copy, and the others change how the reply comes or where it is kept. */
const NOT_RESENT =
  /^(stream|stream_options|seed|n|candidateCount|candidate_count|background|store|thread|extra_headers|timeout)$/;
/** AvalAI serves these two routes for their own vendor's models. */
const SERVES: Partial<Record<RouteName, RegExp>> = { messages: /claude/i, gemini: /gemini|gemma/i };

export interface WireRequest {
  route: RouteName;
  request: JsonObject;
}

export interface Resendable {
  model: string;
  /** Its turns in Chat's shape. */
  sent: JsonObject[];
  /** The request as it went out, where the log has that, and else as it is rebuilt. */
  original: WireRequest;
  /** For a model that the original's route does not serve. Absent when that would lose an attachment. */
  onChat?: WireRequest;
  recorded: Answer;
}

export function readCalls(calls: readonly Omit<WireCall, 'id'>[]): Answer['calls'] {
  return calls.map(({ name, arguments: given }) => ({ name, arguments: decoded(given || '{}') }));
}

function findRoute(body: JsonObject): RouteName | undefined {
  if (body.contents !== undefined) return 'gemini';
  if (body.messages === undefined) return body.input === undefined ? undefined : 'responses';
  const parts = asObjects(body.messages).flatMap(({ content }) => asObjects(content));
  const isNative =
    body.system !== undefined ||
    asObjects(body.tools).some((tool) => tool.input_schema) ||
    parts.some(({ type, source }) => source || /^(tool_use|tool_result|thinking)$/.test(asText(type)));
  return isNative ? 'messages' : 'chat';
}

function without(body: JsonObject): JsonObject {
  const kept = Object.entries(body).filter(([name]) => !NOT_RESENT.test(name));
  return Object.fromEntries(
    kept.map(([name, value]) => [name, name === 'generationConfig' ? without(asObject(value)) : value]),
  );
}

function rebuild({ sent = [], setup }: Span, model: string): WireRequest {
  // Gemini's calls have no id, and Chat needs one.
  const unanswered: unknown[] = [];
  const messages = sent.map(({ is_error: _, ...message }, turn) => {
    if (message.role === 'tool') return { ...message, tool_call_id: message.tool_call_id || unanswered.shift() };
    const calls = asObjects(message.tool_calls).map((call, place) => {
      if (!call.id) unanswered.push(`call_${turn}_${place}`);
      return { ...call, id: call.id || unanswered.at(-1) };
    });
    return calls.length > 0 ? { ...message, tool_calls: calls } : message;
  });
  const settings = { model, tools: setup?.tools.length ? setup.tools : undefined, passthrough: setup?.parameters };
  return { route: 'chat', request: withoutUndefined(ROUTES.chat.open(messages, settings).request()) };
}

function usesTools({ sent = [], reply = [] }: Span): boolean {
  return [...sent, ...reply].some(({ role, tool_calls }) => role === 'tool' || asObjects(tool_calls).length > 0);
}

/** `production` is the model to send it to, in place of the recorded one. */
export function toResendable(call: Span, production?: string): Resendable | Obstacle {
  const { sent = [], reply, setup, body, output = '', stop } = call;
  // LiteLLM and Google put a prefix of their own before a model's name.
  const model = production ?? (call.askedModel ?? call.model)?.replace(/^(openai|anthropic|gemini|models)\//, '');
  const route = body && (call.route ?? findRoute(body));
  const firstResult = sent.findIndex(({ role }) => role === 'tool');
  const losesPicture = sent.some(
    ({ content }) => typeof content === 'string' && contentText(content).includes('[image]'),
  );
  if (isRedacted([sent, reply]) || (losesPicture && !route)) return 'redacted';
  if (
    call.continues ||
    setup?.continues ||
    (firstResult >= 0 && !sent.slice(0, firstResult).some(({ tool_calls }) => tool_calls))
  )
    return 'continues';
  if (!model || sent.length === 0) return 'no_request';
  if (setup?.isHosted || SEARCHES.test(model)) return 'hosted_tool';
  if (call.error !== undefined || !reply?.length) return 'no_answer';
  if (!setup?.tools.length && (route ? reply.some(({ tool_calls }) => tool_calls) : usesTools(call))) return 'no_tools';
  const calls = reply
    .flatMap(({ tool_calls }) => asObjects(tool_calls))
    .map(({ function: target }) => asObject(target));
  const onChat = rebuild(call, model);
  const hasAttachment = /"(inline_?data|file_?data|source)":/i.test(route && SERVES[route] ? JSON.stringify(body) : '');
  return {
    model,
    sent,
    original: route
      ? { route, request: { ...without(body), model, ...(route === 'responses' && { store: false }) } }
      : onChat,
    onChat: route && SERVES[route] && !hasAttachment ? onChat : undefined,
    recorded: {
      text: output,
      stop,
      calls: readCalls(calls.map(({ name, arguments: given }) => ({ name: asText(name), arguments: given }))),
    },
  };
}

export function requestWithModel({ original, onChat, model: recorded }: Resendable, model = recorded): WireRequest {
  if (model === recorded) return original;
  const { route, request } = SERVES[original.route]?.test(model) === false && onChat ? onChat : original;
  // One model cannot read another's hidden reasoning, nor an item that names it.
  const isOwn = (item: JsonObject): boolean => item.type !== 'reasoning';
  const input = Array.isArray(request.input)
    ? asObjects(request.input)
        .filter(isOwn)
        .map(({ id: _, ...item }) => item)
    : request.input;
  return { route, request: withoutUndefined({ ...request, model, input }) };
}
