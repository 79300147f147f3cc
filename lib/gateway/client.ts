import { setTimeout as sleep } from 'node:timers/promises';
import { asNumber, asObject, type JsonObject } from '../core/json.ts';
import { plural } from '../text/display.ts';
import { type Connection, resolveConnection } from './connection.ts';
import { faultFrom, GatewayFault } from './fault.ts';
import { announceWait, type KeyState, keyStateOf } from './key-state.ts';
import { type Admit, activeMeter, type Receipt } from './meter.ts';
import type { ConnectionOptions, Environment } from './options.ts';
import type { Ticket } from './pacer.ts';
import { gatewayHeaders } from './proxy.ts';
import { parseWait, rateReadings } from './rate-headers.ts';
import { headersOf, sdkFault } from './sdk.ts';
import { usageOf } from './usage.ts';

const DEFAULT_ATTEMPTS = 5;
const DEFAULT_TIMEOUT_MS = 300_000;
const FLEX_TIMEOUT_MS = 930_000;

/** How to read one route's replies. */
export interface Endpoint {
  path: string;
  /** False for a 200 that holds no reply. */
  isWhole(body: JsonObject): boolean;
  /** Builds the body a plain call would have returned. A cut stream gives one that is not whole. */
  assemble?(events: AsyncIterable<unknown>, onToken: () => void): Promise<JsonObject>;
}

/** One successful call. It is plain data, so it can be cached. */
export interface Exchange {
  body: JsonObject;
  requestId?: string;
  /** The successful attempt alone. */
  latencyMs: number;
  firstTokenMs?: number;
  /** Pacing, back-off and failed attempts. */
  waitMs: number;
  attempts: number;
  failedRequestIds: string[];
  simulated?: boolean;
}

type Served = Pick<Exchange, 'body' | 'latencyMs' | 'firstTokenMs'>;
type Attempt = { headers?: Headers } & ({ served: Served } | { fault: GatewayFault; retryMs: number });

export function timeoutFor(options: ConnectionOptions, request: JsonObject): number {
  return options.timeoutMs ?? (request.service_tier === 'flex' ? FLEX_TIMEOUT_MS : DEFAULT_TIMEOUT_MS);
}

/** A generous guess, for pacing only. An inline image costs far fewer tokens than its bytes suggest. */
function guessTokens(request: JsonObject): number {
  const text = JSON.stringify(request, (_, value) =>
    typeof value === 'string' && value.startsWith('data:') ? ' '.repeat(3000) : value,
  );
  return (
    Math.ceil(Buffer.byteLength(text) / 4) + (asNumber(request.max_completion_tokens ?? request.max_output_tokens) ?? 0)
  );
}

function retryDelay(fault: GatewayFault, headers: Headers | undefined, attempt: number): number {
  const spent = fault.kind === 'rate_limit' ? rateReadings(headers).filter((reading) => reading.remaining === 0) : [];
  const reset = spent.length > 0 ? Math.max(...spent.map((reading) => reading.resetMs)) : undefined;
  // Rate limits are per minute, so a 429 that names no time needs steps that can outlast one.
  const backoff = fault.kind === 'rate_limit' ? 1000 * 4 ** (attempt - 1) : 500 * 2 ** (attempt - 1);
  return parseWait(headers?.get('retry-after')) ?? reset ?? Math.min(60_000, backoff) * (0.75 + Math.random() / 2);
}

/** Sends requests to AvalAI: paced, retried, and stopped early when no later call can work. */
export class GatewayClient {
  readonly connection: Connection;
  readonly #key: KeyState;
  readonly #options: ConnectionOptions;
  #lastTokens = 0;
  /** The headers of the latest reply. */
  headers: Headers | undefined;

  constructor(options: ConnectionOptions, env: Environment) {
    this.connection = resolveConnection(options, env);
    this.#key = keyStateOf(this.connection);
    this.#options = options;
  }

  /** Throws a GatewayFault. */
  send(endpoint: Endpoint, request: JsonObject, signal?: AbortSignal): Promise<Exchange> {
    return activeMeter().call([endpoint.path, request], (admit) => this.#retry(endpoint, request, admit, signal));
  }

  #receiptOf(attempt: Attempt): Receipt {
    if ('fault' in attempt) return { reached: !attempt.fault.unconnected };
    return { reached: true, answer: { usd: usageOf(attempt.served.body, this.#options.prices).usd } };
  }

  /** The only retry loop: the SDK's and Promptfoo's are both switched off. */
  async #retry(endpoint: Endpoint, request: JsonObject, admit: Admit, signal?: AbortSignal): Promise<Exchange> {
    const started = performance.now();
    const model = String(request.model);
    const target = `${endpoint.path} ${model}`;
    const waiting = AbortSignal.any([...this.#key.stopSignals(target), ...(signal ? [signal] : [])]);
    const requestIds: string[] = [];
    let attempts = 0;
    const failure = (fault: GatewayFault, more = ''): GatewayFault =>
      Object.assign(new GatewayFault(fault.kind, fault.message + more), { requestIds, attempts });
    const interrupted = (): never => {
      throw failure(
        waiting.reason instanceof GatewayFault ? waiting.reason : new GatewayFault('aborted', 'The run was stopped.'),
      );
    };
    for (;;) {
      const tokens = Math.max(guessTokens(request), this.#lastTokens);
      const ticket = await this.#key.pacer(model).acquire(tokens, waiting).catch(interrupted);
      const attempt = await admit(
        () => this.#attempt(endpoint, request, { ticket, number: ++attempts, target, signal }),
        (made) => this.#receiptOf(made),
      );
      const requestId = attempt.headers?.get('avalai-request-id') ?? undefined;
      if ('served' in attempt || !attempt.fault.unconnected) this.#key.reach = 'reached';
      if ('served' in attempt) {
        const waitMs = Math.max(0, Math.round(performance.now() - started) - attempt.served.latencyMs);
        const simulated = attempt.headers?.has('x-avalai-sandbox') || undefined;
        return { ...attempt.served, requestId, waitMs, attempts, failedRequestIds: requestIds, simulated };
      }
      if (requestId) requestIds.push(requestId);
      if (signal?.aborted) interrupted();
      const { fault, retryMs } = attempt;
      if (fault.kind !== 'outage' && fault.kind !== 'rate_limit') throw failure(fault);
      // A wrong address must not cost every row its whole back-off.
      if (attempts >= (this.#options.maxAttempts ?? DEFAULT_ATTEMPTS) || this.#key.reach === 'down') {
        if (this.#key.reach === 'untried') this.#key.reach = 'down';
        throw failure(fault, ` Gave up after ${plural(attempts, 'attempt')}.`);
      }
      // After a 429 the pacer holds back every caller of this model, this one included.
      if (fault.kind === 'rate_limit') continue;
      if (retryMs >= 5000) announceWait(retryMs, `to try ${model} again`);
      await sleep(retryMs, undefined, { signal: waiting }).catch(interrupted);
    }
  }

  async #attempt(
    endpoint: Endpoint,
    request: JsonObject,
    { ticket, number, target, signal }: { ticket: Ticket; number: number; target: string; signal?: AbortSignal },
  ): Promise<Attempt> {
    const model = String(request.model);
    const pacer = this.#key.pacer(model);
    const timeoutMs = timeoutFor(this.#options, request);
    const timeout = new AbortController();
    const timer = setTimeout(() => timeout.abort(), timeoutMs);
    const started = performance.now();
    const elapsed = (): number => Math.round(performance.now() - started);
    let headers: Headers | undefined;
    try {
      const stream = request.stream === true && endpoint.assemble !== undefined;
      const options = {
        body: request,
        stream,
        signal: signal ? AbortSignal.any([signal, timeout.signal]) : timeout.signal,
      };
      const call = this.#key.sdk.post<unknown>(endpoint.path, options);
      const response = await call.asResponse();
      headers = gatewayHeaders(response.headers);
      this.headers = headers;
      pacer.settle(ticket, rateReadings(headers));
      let firstTokenMs: number | undefined;
      const onToken = (): void => {
        firstTokenMs ??= elapsed();
      };
      const streamed = stream && !headers.get('content-type')?.includes('json');
      const body = asObject(
        await (streamed ? endpoint.assemble?.((await call) as AsyncIterable<unknown>, onToken) : response.json()),
      );
      if (body.error) throw faultFrom(undefined, body.error, { ...this.connection, model });
      if (!endpoint.isWhole(body)) throw new Error(streamed ? 'the stream ended early' : 'the reply holds no answer');
      this.#lastTokens = asNumber(asObject(body.usage).total_tokens) ?? 0;
      return { headers, served: { body, latencyMs: elapsed(), firstTokenMs } };
    } catch (error) {
      const cause = timeout.signal.aborted ? new Error(`timed out after ${timeoutMs} ms (see "timeoutMs")`) : error;
      const fault = sdkFault(cause, this.connection, model);
      const settled = headers !== undefined;
      headers ??= headersOf(error);
      const retryMs = retryDelay(fault, headers, number);
      // Before the ticket is settled, or the callers queued behind it would be sent.
      this.#key.noteFault(target, fault);
      if (fault.kind === 'rate_limit') pacer.settle(ticket, rateReadings(headers), retryMs);
      else if (!settled) pacer.settle(ticket, rateReadings(headers));
      return { headers, fault, retryMs };
    } finally {
      clearTimeout(timer);
    }
  }
}
