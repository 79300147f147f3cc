import type { ServerResponse } from 'node:http';
import { type Dispatcher, request } from 'undici';
import type { Transport } from '../../gateway/client.ts';
import type { Exchange, Wire } from '../../gateway/exchange.ts';
import { type FaultKind, type GatewayFault, redact } from '../../gateway/fault.ts';
import { refusalError } from '../../gateway/sdk.ts';
import { keyFilter, replaceKey } from '../../gateway/secrecy.ts';
import type { Phase } from './tape.ts';
import { usageFilter } from './usage-event.ts';

/** These describe one connection. A redirect would lead past the recorder. */
const NOT_PASSED_BACK = /^(connection|keep-alive|transfer-encoding|content-length|location|alt-svc)$/;
/** The official SDKs obey this, so their retries do not multiply the recorder's. */
const NO_RETRY = { 'x-should-retry': 'false' };
const STATUS_OF_KIND: Partial<Record<FaultKind, number>> = { key: 401, credit: 402, model: 404, rate_limit: 429 };
const BAD_GATEWAY = 502;

export interface Upstream {
  url: string;
  method: string;
  headers: Record<string, string>;
  body: Buffer | undefined;
  dispatcher: Dispatcher;
  apiKey: string;
  /** The program asked for a stream. */
  streams: boolean;
  /** The program did not ask for the usage in that stream. */
  addsUsage?: boolean;
  /** The recorder does not retry, so the program's client may. */
  triesOnce?: boolean;
}

export interface WholeReply {
  status: number;
  headers: Record<string, string>;
  body: Buffer;
}

/** An error of the recorder's own, in a shape that every vendor's SDK reads. */
export function ownError(status: number, message: string): WholeReply {
  const body = Buffer.from(JSON.stringify({ type: 'error', error: { type: 'recorder_error', code: status, message } }));
  return { status, headers: { 'content-type': 'application/json', ...NO_RETRY }, body };
}

export function sendWhole(out: ServerResponse, { status, headers, body }: WholeReply): void {
  out.writeHead(status, { ...headers, 'content-length': body.length }).end(body);
}

/** Takes one request of a program's to the gateway, and the reply back. A stream is passed on as it comes. */
export class Relay implements Transport {
  readonly #upstream: Upstream;
  readonly #out: ServerResponse;
  readonly #onPhase: (phase: Phase) => void;
  readonly #hangUp = new AbortController();
  #latest: WholeReply | undefined;
  #pieces: Buffer[] = [];
  #contentType = '';

  constructor(upstream: Upstream, out: ServerResponse, onPhase: (phase: Phase) => void = () => {}) {
    this.#upstream = upstream;
    this.#out = out;
    this.#onPhase = onPhase;
  }

  get mayRetry(): boolean {
    return !this.#out.headersSent && !this.#out.destroyed;
  }

  async post(signal?: AbortSignal): Promise<Response> {
    this.#latest = undefined;
    this.#onPhase('out');
    try {
      return await this.#fetch(AbortSignal.any([this.#hangUp.signal, ...(signal ? [signal] : [])]));
    } finally {
      // A reply that came whole is either passed on at once, or followed by the wait for a retry.
      if (!this.#out.headersSent) this.#onPhase('held');
    }
  }

  wire(): Wire {
    return { contentType: this.#contentType, base64: Buffer.concat(this.#pieces).toString('base64') };
  }

  /** Gives the program its reply. That of an exchange which was paid for before a `--resume` was never fetched. */
  deliver({ wire, requestId }: Partial<Exchange> = {}): void {
    const headers = { 'content-type': wire?.contentType ?? '', ...(requestId && { 'avalai-request-id': requestId }) };
    if (this.#out.headersSent) this.#hangUpWithProgram();
    else
      sendWhole(this.#out, this.#latest ?? { status: 200, headers, body: Buffer.from(wire?.base64 ?? '', 'base64') });
  }

  /** Gives the program the gateway's last refusal, and returns it. Of a stream, the program has seen the fault itself. */
  refuse(fault: GatewayFault): WholeReply | undefined {
    if (this.#out.headersSent) return void this.#hangUpWithProgram();
    const given = this.#latest ?? ownError(STATUS_OF_KIND[fault.kind] ?? BAD_GATEWAY, fault.message);
    const { 'x-should-retry': _, ...headers } = given.headers;
    const reply = {
      ...given,
      headers: this.#upstream.triesOnce ? (this.#latest?.headers ?? headers) : { ...headers, ...NO_RETRY },
    };
    sendWhole(this.#out, reply);
    return reply;
  }

  /** A gateway may leave a finished stream open. */
  #hangUpWithProgram(): void {
    if (this.#out.destroyed) this.#hangUp.abort();
    else this.#out.once('close', () => this.#hangUp.abort());
  }

  async #fetch(signal: AbortSignal): Promise<Response> {
    const { url, apiKey, streams, addsUsage: _, triesOnce: __, ...init } = this.#upstream;
    // Unlike fetch, this follows no redirect, and it takes much less time for each call.
    const reply = await request(url, { ...init, signal });
    const status = reply.statusCode;
    const passed = Object.entries(reply.headers).filter(([name]) => !NOT_PASSED_BACK.test(name));
    const headers = Object.fromEntries(passed.map(([name, value]) => [name, replaceKey(String(value), apiKey)]));
    this.#contentType = headers['content-type'] ?? 'application/json';
    if (status >= 300) {
      const text = await reply.body.text();
      this.#latest = { status, headers, body: Buffer.from(redact(text, apiKey)) };
      throw refusalError(status, text, new Headers(headers));
    }
    if (streams) {
      this.#out.writeHead(status, headers).flushHeaders();
      return new Response(this.#tap(reply.body), { headers });
    }
    const body = keyFilter(apiKey)(await reply.body.bytes(), true);
    this.#pieces = [body];
    this.#latest = { status, headers, body };
    return new Response(new Uint8Array(body), { headers });
  }

  /** Writes each piece to the program, and gives a copy. Either reader may leave early, and the other goes on. */
  #tap(source: AsyncIterable<Uint8Array>): ReadableStream<Uint8Array> {
    const filter = keyFilter(this.#upstream.apiKey);
    let copy: ReadableStreamDefaultController<Uint8Array> | undefined;
    const withoutUsage = this.#upstream.addsUsage ? usageFilter() : undefined;
    const pass = (bytes: Uint8Array, isLast = false): void => {
      const piece = filter(bytes, isLast);
      const shown = withoutUsage?.(piece, isLast) ?? piece;
      this.#pieces.push(shown);
      this.#out.write(shown);
      copy?.enqueue(piece);
    };
    const pump = async (): Promise<void> => {
      for await (const piece of source) pass(piece);
      pass(new Uint8Array(), true);
      this.#out.end();
      copy?.close();
    };
    return new ReadableStream({
      start: (controller) => {
        copy = controller;
        pump().catch((error) => {
          // The program must see a cut stream as cut, after all that did come.
          this.#out.socket?.destroySoon();
          copy?.error(error);
        });
      },
      cancel: () => {
        copy = undefined;
      },
    });
  }
}
