// The call log that `record` writes, a line for each call.
import { randomUUID } from 'node:crypto';
import { appendFileSync, fchmodSync, fstatSync, mkdirSync, openSync, readSync } from 'node:fs';
import { dirname } from 'node:path';
import type { Call } from '../app/recorder/tape.ts';
import { InputError } from '../core/errors.ts';
import { fingerprint } from '../core/hash.ts';
import { asObject, asObjects, asString, type JsonObject } from '../core/json.ts';
import { unwritable } from '../core/write.ts';
import { replaceKey } from '../gateway/secrecy.ts';
import type { Route } from '../wire/route.ts';
import { chatMessages, lastQuestion } from './formats/bodies.ts';

/** The log holds users' own words. */
const OWNER_ONLY = 0o600;
/** Of the tool calls whose results have not come back. The oldest are forgotten, so that memory stays flat. */
const MOST_OPEN_CALLS = 10_000;

function openPrivately(path: string): number {
  try {
    mkdirSync(dirname(path), { recursive: true });
    const file = openSync(path, 'a+', OWNER_ONLY);
    const stats = fstatSync(file);
    if (!stats.isFile()) return file;
    const charAt = (place: number): string => {
      const byte = Buffer.alloc(1);
      return byte.toString('latin1', 0, readSync(file, byte, 0, 1, place));
    };
    if (stats.size > 0 && !/^\{"$/.test(charAt(0) + charAt(1)))
      throw new InputError(`${path} is not a call log, and nothing was added to it. Give -o another file.`);
    fchmodSync(file, OWNER_ONLY);
    // A kill may have cut the last line, and the next one must not be lost with it.
    if (stats.size > 0 && charAt(stats.size - 1) !== '\n') appendFileSync(file, '\n');
    return file;
  } catch (error) {
    throw error instanceof InputError ? error : unwritable(path, error);
  }
}

export class CallLog {
  written = 0;
  /** Why some calls are not in the log. */
  fault: InputError | undefined;
  readonly #path: string;
  readonly #file: number;
  readonly #apiKey: string;
  /** By a tool call, the request that it is a part of. */
  readonly #traces = new Map<string, string>();

  constructor(path: string, apiKey: string) {
    this.#path = path;
    this.#file = openPrivately(path);
    this.#apiKey = apiKey;
  }

  /** A call that brings a tool's result goes on with the request in which that tool was called. */
  #findTrace(route: Route, request: JsonObject, reply: JsonObject | undefined): string {
    const sent = chatMessages(route.requestMessages(request));
    // Gemini's calls have no id, or one that the client makes up.
    const keyFor = (id: unknown, name: unknown): string =>
      (route.name !== 'gemini' && asString(id)) || fingerprint([name, lastQuestion(sent)]);
    const last = sent.at(-1) ?? {};
    const trace = (last.role === 'tool' && this.#traces.get(keyFor(last.tool_call_id, last.name))) || randomUUID();
    for (const { tool_calls } of reply ? chatMessages(route.replyMessages(reply)) : [])
      for (const call of asObjects(tool_calls)) this.#traces.set(keyFor(call.id, asObject(call.function).name), trace);
    for (const key of this.#traces.keys()) {
      if (this.#traces.size <= MOST_OPEN_CALLS) break;
      this.#traces.delete(key);
    }
    return trace;
  }

  /** Only a call that answers a prompt is kept. */
  add({ route, request, exchange, fault }: Call, startedAt: number): void {
    if (!route) return;
    const line = JSON.stringify({
      time: new Date(startedAt).toISOString(),
      latency_ms: exchange?.latencyMs ?? Date.now() - startedAt,
      request_id: exchange?.requestId ?? fault?.requestIds[0],
      trace_id: this.#findTrace(route, request, exchange?.body),
      route: route.name,
      request,
      response: exchange?.body,
      error: exchange ? undefined : (fault?.message ?? 'The call was not finished.'),
    });
    try {
      // A write that failed may have left half a line.
      appendFileSync(this.#file, `${this.fault ? '\n' : ''}${replaceKey(line, this.#apiKey)}\n`);
      this.written++;
    } catch (error) {
      this.fault ??= unwritable(this.#path, error);
    }
  }
}
