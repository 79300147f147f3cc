import { asArray, asObject, asString, asText, isObject, type JsonObject, toList } from '../../core/json.ts';
import type { MessageStep } from '../transcript.ts';
import { anthropic } from './anthropic.ts';
import { bedrock } from './bedrock.ts';
import { common } from './common.ts';
import { gemini } from './gemini.ts';
import { langchain } from './langchain.ts';
import { openTelemetry } from './open-telemetry.ts';
import { openai } from './openai.ts';
import { pydanticAi } from './pydantic-ai.ts';
import { call, type Piece, result, type Shape, saysFailed, TURN, text, unread } from './shape.ts';
import { vercel } from './vercel.ts';

/** The first that knows a part reads it. OpenAI's takes any type that ends in `_call`, so the narrower ones come before it. */
const SHAPES: readonly Shape[] = [
  pydanticAi,
  vercel,
  langchain,
  openTelemetry,
  anthropic,
  openai,
  bedrock,
  gemini,
  common,
];

const ROLES = new Map<string, MessageStep['role'] | 'tool'>([
  ['system', 'system'],
  ['developer', 'system'],
  ['user', 'user'],
  ['human', 'user'],
  ['assistant', 'assistant'],
  ['ai', 'assistant'],
  ['model', 'assistant'],
  ['tool', 'tool'],
  ['function', 'tool'],
]);

const SUGGESTS_A_CALL = /tool|function|call|^actions?$/i;
/** Enough of a name to find it in the recording. */
const NAME_SHOWN = 60;

/** One message, or one item that stands alone as those of the Responses API do. */
export interface MessageItem {
  role: MessageStep['role'];
  pieces: Piece[];
}

const isCall = (piece: Piece): boolean => piece.kind === 'call';
const isResult = (piece: Piece): boolean => piece.kind === 'result';
const isToolUse = (piece: Piece): boolean => isCall(piece) || isResult(piece);
const named = (name: string): string => JSON.stringify(name.slice(0, NAME_SHOWN));

function firstReading<T>(read: (shape: Shape) => T | undefined): T | undefined {
  for (const shape of SHAPES) {
    const reading = read(shape);
    if (reading !== undefined) return reading;
  }
  return undefined;
}

/** Fields that no shape reads, and that could hold a call. */
function strangeFields(fields: JsonObject): Piece[] {
  return Object.entries(fields)
    .filter(([key, value]) => SUGGESTS_A_CALL.test(key) && typeof value === 'object' && Object.keys(value ?? {}).length)
    .map(([key]) => unread(`the field ${named(key)}`));
}

/** A part or a message that is marked as failed fails the results in it. */
function asMarked(pieces: Piece[], holder: JsonObject): Piece[] {
  return saysFailed(holder) ? pieces.map((piece) => (isResult(piece) ? { ...piece, failed: true } : piece)) : pieces;
}

function readPart(part: unknown): Piece[] {
  if (typeof part === 'string') return [text(part)];
  if (!isObject(part)) return part === null || part === undefined ? [] : [unread('a part that is not an object')];
  const type = asString(part.type) ?? '';
  const read = firstReading((shape) => shape.readPart(part, type));
  const pieces = read && asMarked(read, part);
  if (pieces) return type === '' && !pieces.some(isToolUse) ? [...pieces, ...strangeFields(part)] : pieces;
  const kind = type || asString(part.part_kind);
  const what = kind ? `a part of type ${named(kind)}` : `a part with the keys ${named(Object.keys(part).join(', '))}`;
  return typeof part.text === 'string' ? [unread(what), text(part.text)] : [unread(what)];
}

function readContent(content: unknown): Piece[] {
  if (Array.isArray(content)) return content.flatMap(readPart);
  if (!isObject(content)) return content === null || content === undefined ? [] : [text(asText(content))];
  if (Array.isArray(content.parts)) return content.parts.flatMap(readPart);
  const pieces = readPart(content);
  // An object that is no tool's part is a structured answer.
  return pieces.some(isToolUse) ? pieces : [text(asText(content)), ...strangeFields(content)];
}

/** One of a message's `tool_calls`: Chat's, a custom tool's, or the flat `{name, args}` of many frameworks. */
function listedCall(entry: unknown): Piece {
  const wire = asObject(entry);
  if (isObject(wire.custom)) return call(wire.id, wire.custom.name, { input: wire.custom.input });
  const { name, toolName, arguments: given, args, input } = isObject(wire.function) ? wire.function : wire;
  return call(wire.id ?? wire.toolCallId, name ?? toolName, given ?? args ?? input);
}

/** LangChain lists a call in `tool_calls` and leaves the vendor's own copy of it in the content. */
function withoutCopies(pieces: readonly Piece[], listed: readonly Piece[]): Piece[] {
  const names = listed.flatMap((piece) => (piece.kind === 'call' ? piece.name : []));
  return pieces.filter((piece) => {
    const at = piece.kind === 'call' ? names.indexOf(piece.name) : -1;
    if (at >= 0) names.splice(at, 1);
    return at < 0;
  });
}

function toolPieces(message: JsonObject): Piece[] {
  const { content, parts = content, name } = message;
  // In τ²-bench the simulated user has tools too, and what they return is no part of the agent's run.
  if (message.requestor === 'user') return [];
  const id = message.tool_call_id ?? message.toolCallId;
  const inside = asArray(parts).flatMap(readPart);
  const onlyApprovals = id === undefined && asArray(parts).length > 0 && inside.length === 0;
  if (inside.some(isResult) || onlyApprovals) return asMarked(inside, message);
  return [result(id ?? message.id, name, content ?? parts, saysFailed(message))];
}

function readMessage(message: JsonObject): MessageItem {
  const { role: written, parts, content, tool_calls, toolCalls, function_call, ...rest } = message;
  const name = asText(written ?? 'assistant')
    .trim()
    .toLowerCase();
  const role = ROLES.get(name);
  if (role === 'tool') return { role: 'system', pieces: toolPieces(message) };

  const inParts = readContent(parts);
  // A UI message of the AI SDK has its text twice: in its parts, and joined as its content.
  const repeated = typeof content === 'string' && inParts.some(({ kind }) => kind === 'text');
  const body = [
    ...inParts,
    ...readContent(repeated ? null : (content ?? rest.output_text ?? rest.text ?? rest.refusal)),
  ];
  if (role === 'user') {
    // A message that only brings tools' results is not a turn of the user's. One with only an attachment is.
    return { role, pieces: body.some(isResult) ? body : [text(''), ...body] };
  }
  const lists = [tool_calls, toolCalls, function_call].map((list) => toList(list ?? undefined));
  const listed = (lists.find((list) => list.length > 0) ?? []).map(listedCall);
  const pieces = [...withoutCopies(body, listed), ...listed];
  if (role === 'system') return { role, pieces };
  if (role === undefined) return { role: 'system', pieces: [unread(`the role ${named(name)}`), ...pieces] };
  return { role, pieces: [TURN, ...pieces, ...strangeFields(rest)] };
}

function readUnwrapped(item: JsonObject): MessageItem {
  const type = asString(item.type) ?? '';
  if (type === 'message' || (type === '' && item.role !== undefined)) return readMessage(item);
  // Google's ADK keeps each message in an event's `content`.
  if (type === '' && asObject(item.content).role !== undefined) return readMessage(asObject(item.content));
  const pieces = readPart(item);
  if (item.role === undefined || pieces.length === 0 || pieces.some(isToolUse)) return { role: 'assistant', pieces };
  const said = readMessage(item);
  const hidesCall = SUGGESTS_A_CALL.test(type) && !said.pieces.some(isToolUse);
  return hidesCall ? { ...said, pieces: [unread(`a message of type ${named(type)}`), ...said.pieces] } : said;
}

/** What one entry of a recording says. Whatever is not understood comes back as an `unread` piece: nothing is thrown. */
export function readItem(item: unknown): MessageItem[] {
  if (!isObject(item)) return [{ role: 'assistant', pieces: [unread('a message that is not an object')] }];
  return (firstReading((shape) => shape.unwrap?.(item)) ?? [item]).map(readUnwrapped);
}
