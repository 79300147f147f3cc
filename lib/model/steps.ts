import { asObject, asString, asText, isObject, tryJson } from '../core/json.ts';
import { type MessageItem, readItem } from './shapes/read.ts';
import type { CallPiece, ResultPiece, ToolOutput } from './shapes/shape.ts';
import { type CallStep, callStep, type MessageStep, type Step } from './transcript.ts';

/** Whether a tool's recorded answer says that it failed, by the `{"error": …}` convention. */
export function reportsError(result: string): boolean {
  return result.includes('"error"') && Boolean(asObject(tryJson(result)).error);
}

/** The text of a content part. A document that merely has a `text` field is data, and is not one. */
function partText(part: unknown): string | undefined {
  if (!isObject(part)) return undefined;
  const type = asString(part.type) ?? '';
  if (type.includes('image')) return '[image]';
  return type.endsWith('text') || Object.keys(part).length === 1 ? asString(part.text) : undefined;
}

export function resultText(output: unknown): string {
  if (output === undefined) return '';
  if (output instanceof Error) return output.message;
  if (!Array.isArray(output))
    return (asObject(output).type === 'text' ? partText(output) : undefined) ?? asText(output);
  const texts = output.map(partText);
  return texts.length > 0 && !texts.includes(undefined) ? texts.join('') : asText(output);
}

export function answerCall(call: CallStep, { output, failed }: ToolOutput): void {
  call.result = resultText(output);
  if (failed || reportsError(call.result)) call.failed = true;
}

export interface OpenCall {
  id: unknown;
  call: CallStep;
}

/** A tool's result, with its call when that is among the same messages. */
export type ToolResult = ResultPiece & { call?: CallStep };

/** Gathers pieces into steps, and gives each result to its call. */
class StepList {
  readonly steps: Step[] = [];
  /** The calls that have no result yet. */
  readonly open: OpenCall[] = [];
  readonly results: ToolResult[] = [];
  #turn = 0;
  /** Whether a call made now is parallel to the one before it. */
  #parallel = false;

  add({ role, pieces }: MessageItem, place: number): void {
    let speech: MessageStep | undefined;
    for (const piece of pieces) {
      if (piece.kind === 'text') speech = this.#addText(role, piece.text, speech);
      else if (piece.kind === 'unread') this.#markUnread(piece.what, place);
      else {
        speech = undefined;
        if (piece.kind === 'turn') this.#startTurn();
        else if (piece.kind === 'call') this.#addCall(piece);
        else this.#addResult(piece, place);
      }
    }
    // Calls that stand alone as items are parallel until a message comes between them.
    if (role !== 'assistant' || pieces[0]?.kind === 'turn') this.#parallel = false;
  }

  #startTurn(): void {
    this.#turn++;
    this.#parallel = true;
  }

  /** Text parts that follow one another are one step. Returns the step that the next one would join. */
  #addText(role: MessageItem['role'], text: string, speech: MessageStep | undefined): MessageStep | undefined {
    if (speech) return Object.assign(speech, { text: speech.text + text });
    if (text === '' && role !== 'user') return undefined;
    const step: MessageStep = { type: 'message', role, text };
    this.steps.push(step);
    return step;
  }

  #markUnread(what: string, place: number): void {
    this.steps.push({ type: 'message', role: 'assistant', text: `[${what}, in message ${place}]`, unread: true });
  }

  #addCall(piece: CallPiece): void {
    const earlier = piece.repeats ? this.open.find(({ id }) => id === piece.repeats) : undefined;
    if (earlier) {
      earlier.id = piece.id;
      return;
    }
    if (!this.#parallel) this.#startTurn();
    const raw = Array.isArray(piece.arguments) ? asText(piece.arguments) : piece.arguments;
    const call = callStep(piece.name, raw, this.#turn);
    this.steps.push(call);
    if (piece.answer) answerCall(call, piece.answer);
    else this.open.push({ id: piece.id, call });
  }

  /** Ids can be empty, repeated or absent, so a result goes to the first open call it fits, latest turn first. */
  #addResult(piece: ResultPiece, place: number): void {
    this.#parallel = false;
    const named = this.open.filter(({ call }) => piece.name === undefined || call.name === piece.name);
    const sameId = (named.length > 0 || !piece.id ? named : this.open).filter(({ id }) => id === piece.id);
    const fitting = sameId.length > 0 ? sameId : named;
    const entry = fitting.find(({ call }) => call.turn === fitting.at(-1)?.call.turn);
    this.results.push({ ...piece, call: entry?.call });
    if (!entry) {
      // The call that this answers was made, and is not in what has been read.
      this.#markUnread("a tool's result with no call before it", place);
      return;
    }
    this.open.splice(this.open.indexOf(entry), 1);
    answerCall(entry.call, piece);
  }
}

/** The steps in these messages, with the ids by which a call and its result are found in other messages. */
export function readSteps(items: readonly unknown[]): Pick<StepList, 'steps' | 'open' | 'results'> {
  const list = new StepList();
  for (const [index, item] of items.entries()) for (const said of readItem(item)) list.add(said, index + 1);
  return list;
}

/** The steps in any framework's messages. What is not understood becomes a step that is marked `unread`. */
export function stepsFrom(items: readonly unknown[]): Step[] {
  return readSteps(items).steps;
}
