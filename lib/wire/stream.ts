import { createParser, type EventSourceMessage } from 'eventsource-parser';
import { asNumber, asObject, type JsonObject, parseVerbatim } from '../core/json.ts';
import { answerDetector } from '../model/thinking.ts';
import { errorIn } from './error-body.ts';

export const END_MARK = '[DONE]';

/** The cost follows the reply at once if it comes at all, and a gateway may leave the stream open. */
const COST_WAIT_MS = 1000;

type StreamEvent = JsonObject | typeof END_MARK;

/** A streamed reply, as a route sees it. */
export interface Stream {
  events: AsyncIterable<StreamEvent> | Iterable<StreamEvent>;
  request: JsonObject;
  /** To be called with each piece of text, and with nothing for a piece of a call or of a refusal. */
  onOutput(text?: string): void;
}

/** Builds the body that a plain call would have returned. A cut stream gives one that is not whole. */
export type Assemble = (stream: Stream) => Promise<JsonObject>;

/** The times are those of `performance.now()`. */
export interface Received {
  body: JsonObject;
  firstTokenAt?: number;
  endedAt: number;
}

function costIn(value: unknown): unknown {
  const { estimated_cost } = asObject(value);
  return asNumber(asObject(estimated_cost).unit) === undefined ? undefined : estimated_cost;
}

/** Reads a stream that came whole, as a JSON list of its events. The time of its first token is unknown. */
export async function readEventList(list: unknown[], request: JsonObject, assemble: Assemble): Promise<Received> {
  const error = errorIn(list);
  const body = error ? { error } : await assemble({ events: list.map(asObject), request, onOutput: () => {} });
  return { body, endedAt: performance.now() };
}

async function* serverSentEvents({ body }: Response, signal: AbortSignal): AsyncGenerator<EventSourceMessage, void> {
  const ready: EventSourceMessage[] = [];
  const parser = createParser({ onEvent: (message) => ready.push(message) });
  const [reader, decoder] = [body?.getReader(), new TextDecoder()];
  signal.addEventListener('abort', () => reader?.cancel().catch(() => {}), { once: true });
  for (let piece = await reader?.read(); piece && !piece.done; piece = await reader?.read()) {
    parser.feed(decoder.decode(piece.value, { stream: true }));
    yield* ready.splice(0);
  }
  // Some servers leave out the blank line that ends the last event.
  parser.feed('\n\n');
  yield* ready;
}

/** Reads a streamed reply. An error or a cost on any event goes where a plain reply would have it. */
export async function readStream(response: Response, request: JsonObject, assemble: Assemble): Promise<Received> {
  const stop = new AbortController();
  const messages = serverSentEvents(response, stop.signal);
  let error: unknown;
  let cost: unknown;

  async function nextEvent(): Promise<IteratorResult<StreamEvent, undefined>> {
    const { done, value: message } = await messages.next();
    if (done) return { done, value: undefined };
    const data = message.data.trim();
    if (data === END_MARK) return { value: END_MARK };
    const event = data ? asObject(parseVerbatim(data)) : {};
    cost = costIn(event) ?? cost;
    error = errorIn(event) ?? (message.event === 'error' ? event : undefined);
    return error ? { done: true, value: undefined } : { value: event };
  }
  // With no `return` method, the stream stays open when a route leaves its loop.
  const events = { [Symbol.asyncIterator]: () => ({ next: nextEvent }) };

  async function lateCost(): Promise<unknown> {
    const timer = setTimeout(() => stop.abort(), COST_WAIT_MS);
    try {
      for await (const _ of events) if (cost) break;
    } catch {
      // The reply is already whole and paid for. A fault after it only leaves the cost unknown.
    }
    clearTimeout(timer);
    return cost;
  }

  const answerHasBegun = answerDetector();
  let firstTokenAt: number | undefined;
  const onOutput = (text?: string): void => {
    if (firstTokenAt === undefined && (text === undefined || answerHasBegun(text))) firstTokenAt = performance.now();
  };

  try {
    const body = await assemble({ events, request, onOutput });
    const endedAt = performance.now();
    if (error) return { body: { error }, endedAt };
    return { body: { ...body, estimated_cost: costIn(body) ?? cost ?? (await lateCost()) }, firstTokenAt, endedAt };
  } finally {
    stop.abort();
    await messages.return();
  }
}
