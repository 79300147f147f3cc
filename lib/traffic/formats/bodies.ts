// What a call was sent and what it answered, from the shape of any framework into Chat's.

import { asArray, asObject, asObjects, asString, asText, isObject, type JsonObject, toList } from '../../core/json.ts';
import { contentText, toChatMessages } from '../../model/messages.ts';
import { type MessageItem, readItem } from '../../model/shapes/read.ts';
import { resultText } from '../../model/steps.ts';
import type { Stop } from '../../model/transcript.ts';
import { readContent } from '../../wire/content.ts';
import type { Route } from '../../wire/route.ts';
import { readStop } from '../../wire/stop.ts';
import { ROUTES } from '../../wire/table.ts';
import { CUT_MARK } from '../incident.ts';
import { decoded, type LoggedAnswer } from '../span.ts';

const ROLE = /^(system|developer|user|human|assistant|ai|model|tool|function)$/i;
/** The types of the items and parts that stand alone in a list. Any other list is data that the model read or wrote. */
const ITEM_TYPE =
  /^(message|reasoning|thinking|((in|out)put_)?text|tool[_-](use|call)|\w+_call(_output)?|human|ai|system|constructor)$/;
/** Where a chain keeps its user's words. */
const QUESTION_KEYS = ['input', 'question', 'query', 'prompt', 'message', 'text'];

/** JSON that opens as a list of messages and cannot be parsed was cut by a limit on its length. */
const CUT_MESSAGES = /^\s*(\{\s*"(messages|contents)"\s*:\s*)?\[\s*\{\s*"(role|parts|content)"/;

function unlessCut(value: unknown): unknown {
  return typeof value === 'string' && CUT_MESSAGES.test(value) ? CUT_MARK : value;
}

/** Several whole replies in one list are a call's choices, of which an application takes the first. */
export function firstChoice(messages: unknown): unknown {
  const all = asObjects(decoded(messages));
  const isWhole = (message: JsonObject): boolean =>
    Boolean(reasonIn(message)) || chatMessages([message]).some(({ content, tool_calls }) => content && !tool_calls);
  return all.length > 1 && all.every((message) => message.role === 'assistant' && isWhole(message))
    ? all.slice(0, 1)
    : messages;
}

export function stopFrom(reason: unknown): Stop | undefined {
  const word = asString(toList(decoded(reason))[0]);
  return word ? readStop(word) : undefined;
}

function isItem(value: unknown): value is JsonObject {
  const { role, type, parts } = asObject(value);
  return ROLE.test(asText(role)) || ITEM_TYPE.test(asText(type)) || Array.isArray(parts);
}

export function toolCall(id: unknown, name: string, args: unknown): JsonObject {
  return { id, type: 'function', function: { name, arguments: asText(args ?? {}) } };
}

export function toolMessage(id: unknown, name: unknown, output: unknown, failed: boolean): JsonObject {
  return { role: 'tool', tool_call_id: id, name, content: resultText(output), is_error: failed || undefined };
}

function toMessages({ role, pieces }: MessageItem): JsonObject[] {
  const texts = pieces.flatMap((piece) => (piece.kind === 'text' ? piece.text : []));
  const unread = pieces.flatMap((piece) => (piece.kind === 'unread' ? { type: 'unread', was: piece.what } : []));
  const calls = pieces.flatMap((piece) =>
    piece.kind === 'call' ? [toolCall(piece.id, piece.name, piece.arguments)] : [],
  );
  const results = pieces.flatMap((piece): JsonObject[] => {
    if (piece.kind === 'result') return [toolMessage(piece.id, piece.name, piece.output, piece.failed)];
    const answer = piece.kind === 'call' && piece.answer;
    return answer ? [toolMessage(piece.id, piece.name, answer.output, answer.failed)] : [];
  });
  // In an answer, a part that was not understood may hide a tool call, so its mark is kept.
  const content =
    unread.length > 0 && role === 'assistant' ? [{ type: 'text', text: texts.join('') }, ...unread] : texts.join('');
  if (calls.length > 0) return [{ role: 'assistant', content: content || null, tool_calls: calls }, ...results];
  return texts.length > 0 || content !== '' ? [...results, { role, content }] : results;
}

/** Only Chat and Responses parts can be sent again with their pictures and files. */
function hasAttachment({ role, content }: JsonObject): boolean {
  return role === 'user' && asObjects(content).some((part) => part.image_url ?? part.input_audio ?? part.file);
}

export function chatMessages(items: readonly unknown[]): JsonObject[] {
  return asObjects(items).flatMap((item) => {
    // Langfuse's LangChain handler lists the tools' definitions as messages.
    if (item.role === 'tool' && asObject(item.content).type === 'function') return [];
    return hasAttachment(item) ? toChatMessages([item]) : readItem(item).flatMap(toMessages);
  });
}

export function instructionsFrom(given: unknown): JsonObject[] {
  const value = decoded(given);
  const content = Array.isArray(value) || asObject(value).parts ? value : given;
  return content ? chatMessages([{ role: 'system', content }]) : [];
}

function listedIn(value: unknown): JsonObject[] | undefined {
  const items = toList(value).flat();
  return items.some(isItem) ? chatMessages(items) : undefined;
}

/** The messages in a call's input: a list of them, a request's body, or plain text. */
export function sentFrom(given: unknown): JsonObject[] | undefined {
  const value = unlessCut(decoded(given));
  if (value === undefined || value === null || /^(|\{\}|\[\])$/.test(asText(value))) return undefined;
  const body = isObject(value) ? { ...asObject(value.kwargs), ...value } : {};
  const inner = body.messages ?? body.contents ?? body.input ?? body.prompt;
  const system = body.system ?? body.instructions ?? body.systemInstruction ?? asObject(body.config).system_instruction;
  const isRequest = typeof inner === 'string' && (body.model ?? system) !== undefined;
  const messages = listedIn(value) ?? listedIn(inner) ?? [{ role: 'user', content: isRequest ? inner : asText(value) }];
  return [...instructionsFrom(system), ...messages];
}

export function lastQuestion(messages: readonly JsonObject[] | undefined): string {
  return contentText(messages?.findLast(({ role }) => role === 'user')?.content);
}

/** The user's words in the input of a chain or an agent. */
export function questionFrom(given: unknown): string | undefined {
  const value = decoded(given);
  const fields = asObject(value);
  const named = asString(value) ?? QUESTION_KEYS.map((key) => asString(fields[key])).find(Boolean);
  return (named ?? lastQuestion(listedIn(fields.messages ?? value))) || undefined;
}

/** `messages` are all that the model put out. The answer is what it said after its last tool call. */
export function readAnswer(reply: JsonObject[], reason?: unknown): LoggedAnswer {
  const said = reply.slice(reply.findLastIndex(({ role }) => role !== 'assistant') + 1);
  const content = said.map((message) => contentText(message.content)).join('');
  const output = reply.length > 0 ? readContent(content, '').text : undefined;
  return { reply, output, stop: stopFrom(reason) };
}

function reasonIn(message: JsonObject): unknown {
  const { finish_reason, finishReason, stop_reason, stopReason, response_metadata, kwargs, generation_info } = message;
  const inner = response_metadata ?? generation_info ?? kwargs;
  return finish_reason ?? finishReason ?? stop_reason ?? stopReason ?? (isObject(inner) ? reasonIn(inner) : undefined);
}

/** A vendor's own reply means in a log just what it means to a provider. */
export function answerBy(route: Route, body: JsonObject): LoggedAnswer {
  const { text, stop } = route.read(body);
  return {
    reply: chatMessages(route.replyMessages({ ...body, choices: asArray(body.choices).slice(0, 1) })),
    output: text,
    stop,
  };
}

/** The reply in a vendor's response, or in a framework's messages. Undefined when the value is neither. */
export function structuredAnswer(value: unknown): LoggedAnswer | undefined {
  const body = asObject(value);
  const route = Object.values(ROUTES).find(({ isReply }) => isReply(body));
  if (route) return answerBy(route, body);
  // Google's ADK and older Pydantic AI write a choice with nothing around it.
  const isChoice = (entry: unknown): boolean => {
    const { message, content } = asObject(entry);
    return /^(assistant|model)$/.test(asText(asObject(message ?? content).role));
  };
  const choices = body.choices ?? body.candidates ?? body.generations ?? toList(value).filter(isChoice);
  const choice = asObjects(toList(choices).flat())[0] ?? {};
  const message = choice.message ?? choice.content;
  if (isObject(message)) {
    const answer = readAnswer(chatMessages([{ role: 'assistant', ...message }]), reasonIn(choice) ?? reasonIn(message));
    return { ...answer, output: answer.output ?? '', stop: message.refusal ? 'refusal' : answer.stop };
  }
  if (reasonIn(choice))
    return readAnswer([{ role: 'assistant', content: asString(choice.text) ?? '' }], reasonIn(choice));
  if (asArray(body.output).some(isItem)) return answerBy(ROUTES.responses, body);
  const items = toList(value);
  const isReply = Array.isArray(value) || /^(assistant|model|ai|constructor)$/.test(asText(body.role ?? body.type));
  if (isReply && items.length > 0 && items.every(isItem))
    return readAnswer(chatMessages(items), reasonIn(asObject(items.at(-1))));
  const calls = asArray(body.tool_calls ?? body.toolCalls ?? value).filter(
    (call) => asObject(call).toolName ?? asObject(call).function,
  );
  if (calls.length === 0) return undefined;
  return readAnswer(chatMessages([{ role: 'assistant', content: body.content ?? body.text, tool_calls: calls }]));
}

/** A call's output. JSON of no known shape is what the model wrote. */
export function answerFrom(given: unknown): LoggedAnswer {
  const value = unlessCut(decoded(given));
  if (value === undefined || value === null) return {};
  const written = typeof value === 'string' || typeof given !== 'string' || given.startsWith('"') ? value : given;
  return structuredAnswer(value) ?? readAnswer([{ role: 'assistant', content: asText(written) }]);
}

/** Frameworks put their own words around a tool's name, to name its span. */
export function toolNameIn(spanName: string): string {
  return spanName.replace(/^(execute_tool|running tool:|ai\.toolCall|tool:|Function:) |\.tool$/gi, '');
}
