import { asNumber, asObject, asObjects, asString, isObject, type JsonObject, toList, tryJson } from '../core/json.ts';
import { writtenText } from './content.ts';
import { END_MARK, type Stream } from './stream.ts';

/** Fields that a stream repeats whole. Any other text arrives in pieces. */
const WHOLE = new Set(['role', 'id', 'type', 'name']);

function merge(target: JsonObject, delta: JsonObject): JsonObject {
  for (const [key, value] of Object.entries(delta)) {
    if (key === '__proto__') continue;
    const known = target[key];
    if (value === null || value === undefined || value === '') target[key] ??= value;
    else if (WHOLE.has(key)) target[key] ||= value;
    else if (key === 'thinking_blocks') target[key] = asObjects(value).reduce(addThinking, asObjects(known));
    else if (typeof value === 'string') target[key] = (asString(known) ?? '') + value;
    else if (Array.isArray(value) && Array.isArray(known)) known.push(...value);
    else target[key] = isObject(value) ? merge(asObject(known), value) : value;
  }
  return target;
}

/** The block of Claude's thinking that this piece goes on with. A signature closes a block. */
function openBlock(blocks: readonly JsonObject[], piece: JsonObject): JsonObject | undefined {
  const last = blocks.at(-1);
  return last?.type === 'thinking' && piece.type === 'thinking' && !last.signature ? last : undefined;
}

/** The text that a signed piece says again: newer versions of LiteLLM send the whole block with its signature. */
function repeatedText(blocks: readonly JsonObject[], piece: JsonObject): string {
  const before = asString(openBlock(blocks, piece)?.thinking) ?? '';
  return piece.signature && asString(piece.thinking)?.startsWith(before) ? before : '';
}

function addThinking(blocks: JsonObject[], piece: JsonObject): JsonObject[] {
  const open = openBlock(blocks, piece);
  if (!open) return [...blocks, piece];
  merge(open, { ...piece, thinking: asString(piece.thinking)?.slice(repeatedText(blocks, piece).length) });
  return blocks;
}

/** `reasoning_content` mirrors the thinking blocks, so it may hold the same repeat. */
function withoutRepeatedReasoning(message: JsonObject, delta: JsonObject): JsonObject {
  const [piece = {}] = asObjects(delta.thinking_blocks);
  const repeated = repeatedText(asObjects(message.thinking_blocks), piece);
  const reasoning = asString(delta.reasoning_content);
  if (!repeated || !reasoning?.startsWith(repeated) || !message.reasoning_content) return delta;
  return { ...delta, reasoning_content: reasoning.slice(repeated.length) };
}

/** Content arrives as text, as lists of parts, or as both in one stream. */
function addContent(parts: JsonObject[], content: unknown): void {
  for (const given of toList(content || undefined)) {
    const part = typeof given === 'string' ? { type: 'text', text: given } : asObject(given);
    const last = parts.at(-1);
    if (last?.type === 'text' && part.type === 'text') merge(last, part);
    else parts.push(part);
  }
}

function joinContent(parts: JsonObject[]): unknown {
  return parts.every((part) => part.type === 'text') ? (parts[0]?.text ?? null) : parts;
}

/** The index does not settle this: some vendors leave it out, and some give every call index 0. */
function startsAnotherCall(open: JsonObject, delta: JsonObject): boolean {
  const [before, next] = [asObject(open.function), asObject(delta.function)];
  // Some vendors give every piece of the arguments a new id, and those pieces have no name.
  if (delta.id && open.id && delta.id !== open.id) return Boolean(next.name) || !next.arguments;
  if (!next.name || !before.name) return false;
  if (next.name !== before.name || (!delta.id && asNumber(delta.index) === undefined)) return true;
  const bringsOtherArguments = Boolean(next.arguments) && !(delta.id && next.arguments === before.arguments);
  return bringsOtherArguments && isObject(tryJson(asString(before.arguments) ?? ''));
}

function addCall(calls: JsonObject[], delta: JsonObject): void {
  const index = asNumber(delta.index);
  const candidates = calls.filter((call) => index === undefined || asNumber(call.index) === index);
  const open = candidates.findLast((call) => delta.id && call.id === delta.id) ?? candidates.at(-1);
  if (open && !startsAnotherCall(open, delta)) merge(open, { ...delta, index: undefined });
  else calls.push(delta);
}

/** The finish reason of a stream that ended in good order without naming one. */
function impliedFinish(usage: JsonObject, request: JsonObject): string {
  const cap = asNumber(request.max_completion_tokens ?? request.max_tokens) ?? Infinity;
  return (asNumber(usage.completion_tokens) ?? 0) >= cap ? 'length' : 'stop';
}

export async function assembleChat({ events, request, onOutput }: Stream): Promise<JsonObject> {
  const body: JsonObject = {};
  const message: JsonObject = { role: 'assistant' };
  const parts: JsonObject[] = [];
  const calls: JsonObject[] = [];
  let finish: unknown;
  for await (const event of events) {
    if (event === END_MARK) {
      // A proxy may add the end mark to a stream that was cut, so the usage must have come too.
      const answered = parts.length > 0 || calls.length > 0 || message.refusal;
      if (answered && isObject(body.usage)) finish ||= impliedFinish(body.usage, request);
      break;
    }
    const { choices, model, service_tier, usage } = event;
    for (const [key, value] of Object.entries({ model, service_tier, usage })) body[key] = value || body[key];
    const choice = asObjects(choices).find((entry) => !entry.index) ?? {};
    const { content, tool_calls, ...delta } = asObject(choice.delta);
    onOutput(writtenText(content));
    if (delta.refusal || asObjects(tool_calls).length > 0) onOutput();
    addContent(parts, content);
    merge(message, withoutRepeatedReasoning(message, delta));
    for (const call of asObjects(tool_calls)) addCall(calls, call);
    finish = choice.finish_reason || finish;
  }
  message.content = joinContent(parts);
  if (calls.length > 0) message.tool_calls = calls.map(({ index: _, ...call }) => call);
  return { ...body, choices: finish ? [{ message, finish_reason: finish }] : [] };
}
