import { randomUUID } from 'node:crypto';
import { once } from 'node:events';
import { createServer, type IncomingMessage, type Server, type ServerResponse } from 'node:http';
import type { AddressInfo } from 'node:net';
import type { Dispatcher } from 'undici';
import { announceOnce } from '../../core/announce.ts';
import { messageOf } from '../../core/errors.ts';
import { fingerprint } from '../../core/hash.ts';
import { asString, type JsonObject } from '../../core/json.ts';
import type { GatewayClient, Transport } from '../../gateway/client.ts';
import { type Connection, gatewayRoot } from '../../gateway/connection.ts';
import type { Exchange } from '../../gateway/exchange.ts';
import { GatewayFault } from '../../gateway/fault.ts';
import { dispatcherFor, sdkFault } from '../../gateway/sdk.ts';
import type { ModelRewrite } from '../../model/rewrite.ts';
import type { Endpoint } from '../../wire/endpoint.ts';
import { ownError, Relay, sendWhole, type Upstream, type WholeReply } from './relay.ts';
import { gatewayPath, type ProgramRequest, readRequest } from './requests.ts';
import type { Call, Tape } from './tape.ts';

const KEY_HEADERS = ['authorization', 'x-api-key', 'x-goog-api-key', 'api-key'];
/** These describe the program's own connection. */
const NOT_PASSED_ON =
  /^(host|connection|keep-alive|transfer-encoding|content-length|accept-encoding|expect|upgrade|te|proxy-.*)$/;
/** More than any vendor takes in one request. */
const MAX_REQUEST_BYTES = 100 * 2 ** 20;
/** A program that leaves sooner than this did not leave because of the wait. */
const NOTICEABLE_WAIT_MS = 500;

/** Finds the tape for a call, by the `traceparent` that came with it. */
export type TapeFinder = (traceparent: string | undefined) => Tape;

/** What a program needs to reach the recorder. */
export interface RecorderAccess {
  /** Without /v1. */
  origin: string;
  key: string;
  revoke(): void;
}

function givenKeys({ headers }: IncomingMessage, url: URL): string[] {
  const given = [...KEY_HEADERS.map((name) => asString(headers[name])), url.searchParams.get('key')];
  return given.flatMap((value) => value?.replace(/^Bearer\s+/i, '') ?? []);
}

async function readBody(request: IncomingMessage): Promise<Buffer | undefined> {
  const pieces: Buffer[] = [];
  let size = 0;
  for await (const piece of request) {
    size += piece.length;
    if (size <= MAX_REQUEST_BYTES) pieces.push(piece);
  }
  return size <= MAX_REQUEST_BYTES ? Buffer.concat(pieces) : undefined;
}

/** What makes the calls. One that does not retry leaves that to the program's own client. */
export type Sender = Pick<GatewayClient, 'connection'> & {
  send(endpoint: Endpoint, request: JsonObject, signal: AbortSignal, transport: Transport): Promise<Exchange>;
  readonly triesOnce?: boolean;
};

/** A stand-in for the gateway on loopback. It makes a program's calls through the pack's own client, and keeps each. */
export class Recorder {
  readonly connection: Connection;
  readonly #client: Sender;
  readonly #rewrite: ModelRewrite | undefined;
  readonly #dispatcher: Dispatcher;
  readonly #finders = new Map<string, TapeFinder>();
  /** The requests of each turn that have used up their attempts. */
  readonly #refused = new WeakMap<Tape, Map<string, WholeReply>>();
  #server: Promise<Server> | undefined;

  /** `rewrite` applies to each call that answers a prompt. */
  constructor(client: Sender, rewrite?: ModelRewrite) {
    this.connection = client.connection;
    this.#client = client;
    this.#rewrite = rewrite;
    this.#dispatcher = dispatcherFor(client.connection);
  }

  async issue(find: TapeFinder): Promise<RecorderAccess> {
    this.#server ??= this.#listen();
    const { port } = (await this.#server).address() as AddressInfo;
    const key = `stand-in-${randomUUID()}`;
    this.#finders.set(key, find);
    return { origin: `http://127.0.0.1:${port}`, key, revoke: () => void this.#finders.delete(key) };
  }

  async close(): Promise<void> {
    const server = this.#server;
    this.#server = undefined;
    (await server)?.close().closeAllConnections();
  }

  async #listen(): Promise<Server> {
    // If the recorder closed an idle connection just as the program used it, the call would be lost.
    const server = createServer({ keepAliveTimeout: 0 }, (request, out) => {
      this.#serve(request, out).catch((error) =>
        out.headersSent ? out.destroy() : sendWhole(out, ownError(500, messageOf(error))),
      );
    });
    await once(server.listen(0, '127.0.0.1'), 'listening');
    return server.unref().on('connection', (socket) => socket.unref());
  }

  async #serve(incoming: IncomingMessage, out: ServerResponse): Promise<void> {
    // Only the path is taken, so no request can name another host.
    const url = new URL(incoming.url ?? '/', 'http://127.0.0.1');
    const [find] = givenKeys(incoming, url).flatMap((key) => this.#finders.get(key) ?? []);
    const refuse = (status: number, message: string): void => sendWhole(out, ownError(status, message));
    if (!find)
      return refuse(401, 'The recorder takes only the key that it put in the environment. Do not let .env replace it.');
    // The account's own routes are not the program's to call.
    const path = gatewayPath(url.pathname);
    if (!path) return refuse(404, `The recorder serves /v1/ and /v1beta/, and not ${url.pathname}.`);
    if (url.pathname.startsWith('/v1/models/') && path.startsWith('/v1beta/'))
      announceOnce(
        'The program calls Gemini under /v1. AvalAI documents only /v1beta, so the recorder sends the calls there. Give your client that API version in production too.',
      );
    url.pathname = path;
    const bytes = await readBody(incoming);
    if (!bytes) return refuse(413, 'The request is over the limit of 100 MB.');

    // A request that costs nothing gets no tape, so it says nothing about how a service traces its calls.
    const tape = (): Tape => find(asString(incoming.headers.traceparent));
    const sent = readRequest(incoming.method ?? 'GET', url, bytes, this.#rewrite, tape);
    const upstream = this.#upstreamFor(incoming, sent);
    if (sent.endpoint) return this.#record(sent, sent.endpoint, upstream, tape(), out);
    const relay = new Relay(upstream, out);
    await relay.post().then(
      () => relay.deliver(),
      (error) => relay.refuse(sdkFault(error, this.connection, url.pathname)),
    );
  }

  #upstreamFor({ method = 'GET', headers }: IncomingMessage, sent: ProgramRequest): Upstream {
    const { path, bytes, route, request, addsUsage } = sent;
    const { baseUrl, apiKey } = this.connection;
    const own = Object.entries(headers).filter(([name]) => !NOT_PASSED_ON.test(name) && !KEY_HEADERS.includes(name));
    const keyHeaders =
      route?.headers?.(apiKey) ??
      (headers['x-api-key'] ? { 'x-api-key': apiKey } : { authorization: `Bearer ${apiKey}` });
    return {
      url: path.startsWith('/v1/') ? baseUrl + path.slice('/v1'.length) : gatewayRoot(this.connection) + path,
      method,
      headers: {
        ...keyHeaders,
        ...Object.fromEntries(own.map(([name, value]) => [name, String(value)])),
        // The reply is read on its way, so it must not be compressed.
        'accept-encoding': 'identity',
      },
      body: bytes.length > 0 && method !== 'GET' ? bytes : undefined,
      dispatcher: this.#dispatcher,
      apiKey,
      streams: request.stream === true,
      addsUsage,
      triesOnce: this.#client.triesOnce,
    };
  }

  async #record(
    sent: ProgramRequest,
    endpoint: Endpoint,
    upstream: Upstream,
    tape: Tape,
    out: ServerResponse,
  ): Promise<void> {
    const { bytes: _, ...call }: Call & ProgramRequest = sent;
    const name = (): string => fingerprint([call.path, call.request]);
    // A loop of retries in the program itself gets the same refusal again, and the gateway is left alone.
    const refusal = this.#refused.get(tape)?.get(name());
    if (refusal) return sendWhole(out, refusal);

    await tape.track(call, async (signal, onPhase) => {
      const arrived = performance.now();
      let isHeld = true;
      const relay = new Relay(upstream, out, (phase) => {
        isHeld = phase === 'held';
        onPhase(phase);
      });
      out.once('close', () => {
        if (isHeld && !out.headersSent && !signal.aborted && performance.now() - arrived > NOTICEABLE_WAIT_MS)
          tape.keptWaiting = new GatewayFault(
            'rate_limit',
            `The program stopped waiting for ${call.request.model} while its call was held for the rate limit or a retry. Give the program's own client a longer timeout.`,
          );
      });
      try {
        const { wire, ...exchange } = await this.#client.send(endpoint, call.request, signal, relay);
        call.exchange = exchange;
        relay.deliver({ wire, requestId: exchange.requestId });
      } catch (error) {
        if (!(error instanceof GatewayFault)) throw error;
        call.fault = error;
        const isFinal = relay.mayRetry && (error.kind === 'outage' || error.kind === 'rate_limit');
        const reply = relay.refuse(error);
        if (reply && isFinal) this.#refused.set(tape, (this.#refused.get(tape) ?? new Map()).set(name(), reply));
      }
    });
  }
}
