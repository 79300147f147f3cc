import { asString, type JsonObject } from '../../core/json.ts';

/** What a tool gave back, as the recording holds it. */
export interface ToolOutput {
  output: unknown;
  failed: boolean;
}

export interface CallPiece {
  kind: 'call';
  id: unknown;
  name: string;
  arguments: unknown;
  /** Some shapes keep the result in the call's own part. */
  answer?: ToolOutput;
  /** The id under which this same call may have been recorded already, when it waited for approval. */
  repeats?: unknown;
}

export interface ResultPiece extends ToolOutput {
  kind: 'result';
  id: unknown;
  name?: string;
}

/** What a part of a message means, whichever framework wrote it. `turn` is where the model was called again. */
export type Piece =
  CallPiece | ResultPiece | { kind: 'text'; text: string } | { kind: 'turn' } | { kind: 'unread'; what: string };

/** One framework's way of recording a run. Each function returns undefined for what is not that framework's. */
export interface Shape {
  /** The messages inside the framework's own wrapper, each with a `role`. */
  unwrap?(item: JsonObject): JsonObject[] | undefined;
  /** No pieces means that the part is understood, and is neither speech nor a tool's doing. */
  readPart(part: JsonObject, type: string): Piece[] | undefined;
}

export const TURN: Piece = { kind: 'turn' };

export function unread(what: string): Piece {
  return { kind: 'unread', what };
}

export function text(value: unknown): Piece {
  return typeof value === 'string' ? { kind: 'text', text: value } : unread('a text part with no text');
}

export function call(id: unknown, name: unknown, args: unknown, more?: Pick<CallPiece, 'answer' | 'repeats'>): Piece {
  return typeof name === 'string' && name !== ''
    ? { kind: 'call', id, name, arguments: args, ...more }
    : unread('a tool call with no name');
}

/** Frameworks mix these marks freely, so each counts on any result. */
export function saysFailed({ error, is_error, isError, status }: JsonObject): boolean {
  return Boolean(error || is_error || isError) || /^(error|errored|failed|failure)$/i.test(asString(status) ?? '');
}

export function result(id: unknown, name: unknown, output: unknown, failed: unknown = false): Piece {
  return { kind: 'result', id, name: asString(name) || undefined, output, failed: Boolean(failed) };
}
