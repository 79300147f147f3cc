import { setTimeout as sleep } from 'node:timers/promises';
import { asNumber, asObject, type JsonObject } from '../core/json.ts';
import { plural } from '../text/display.ts';
import type { Endpoint } from '../wire/endpoint.ts';
import type { ConnectionOptions, Environment } from '../wire/options.ts';
import { gatewayHeaders } from '../wire/proxy.ts';
import { readUsage } from '../wire/usage.ts';
import { type Connection, gatewayRoot, resolveConnection } from './connection.ts';
import type { Exchange, Wire } from './exchange.ts';
import { GatewayFault } from './fault.ts';
import { announceWait, type KeyState, sharedKeyState } from './key-state.ts';
import { type Admit, activeMeter, type Receipt } from './meter.ts';
import { LONG_WAIT_MS, type Ticket, WINDOW_MS } from './pacer.ts';
import { parseWait, rateReadings } from './rate-headers.ts';
import { readReply } from './read-reply.ts';
import { errorHeaders, sdkFault } from './sdk.ts';

/** With the back-off below, five attempts outlast a rate limit's whole minute. */
const DEFAULT_ATTEMPTS = 5;
/** A reasoning model can think for minutes before its first byte. */
const DEFAULT_TIMEOUT_MS = 300_000;
/** AvalAI gives a flex call up to 900 s, and its own error should arrive before we give up. */
const FLEX_TIMEOUT_MS = 930_000;
/** An inline image costs roughly this many tokens, far fewer than its bytes suggest. */
const IMAGE_TOKENS = 750;
/** The usual rule of thumb for English, and near enough for two-byte Persian and Arabic letters. */
const BYTES_PER_TOKEN = 4;
/** Waits of 1, 4, 16 and 60 s outlast a limit per minute when a 429 names no time. */
const RATE_LIMIT_BACKOFF = { firstMs: 1000, factor: 4 };
/** Most outages are one dropped request, so the first retry comes soon. */
const OUTAGE_BACKOFF = { firstMs: 500, factor: 2 };
/** Each wait varies by this share either way, so that calls which failed together do not retry together. */
const JITTER = 0.25;

/** Makes each attempt in place of the SDK, for a request that a user's program wrote. */
export interface Transport {
  /** Throws for a refusal as the SDK does. */
  post(signal: AbortSignal): Promise<Response>;
  /** False once a part of a reply has been passed on, or nobody is waiting for one. */
  readonly mayRetry: boolean;
  /** What the latest attempt has brought. */
  wire(): Wire;
}

interface PendingCall {
  endpoint: Endpoint;
  request: JsonObject;
  signal?: AbortSignal;
  transport?: Transport;
}

type Served = Pick<Exchange, 'body' | 'latencyMs' | 'firstTokenMs'>;
type Attempt = { headers?: Headers } & ({ served: Served } | { fault: GatewayFault; retryMs: number });

export function timeoutFor(options: ConnectionOptions, request: JsonObject): number {
  return options.timeoutMs ?? (request.service_tier === 'flex' ? FLEX_TIMEOUT_MS : DEFAULT_TIMEOUT_MS);
}

/** A generous guess, for pacing only. */
function guessTokens(request: JsonObject): number {
  const text = JSON.stringify(request, (key, value) =>
    typeof value === 'string' && (key === 'data' || value.startsWith('data:'))
      ? ' '.repeat(IMAGE_TOKENS * BYTES_PER_TOKEN)
      : value,
  );
  const mostOutput = asNumber(request.max_completion_tokens ?? request.max_output_tokens) ?? 0;
  return Math.ceil(Buffer.byteLength(text) / BYTES_PER_TOKEN) + mostOutput;
}

function retryDelay(fault: GatewayFault, headers: Headers | undefined, attempt: number): number {
  const spent = fault.kind === 'rate_limit' ? rateReadings(headers).filter((reading) => reading.remaining === 0) : [];
  const reset = spent.length > 0 ? Math.max(...spent.map((reading) => reading.resetMs)) : undefined;
  const { firstMs, factor } = fault.kind === 'rate_limit' ? RATE_LIMIT_BACKOFF : OUTAGE_BACKOFF;
  const backoff = Math.min(WINDOW_MS, firstMs * factor ** (attempt - 1));
  return (
    parseWait(headers?.get('retry-after')) ?? fault.retryMs ?? reset ?? backoff * (1 + JITTER * (2 * Math.random() - 1))
  );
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
    this.#key = sharedKeyState(this.connection);
    this.#options = options;
  }

  /** Throws a GatewayFault. */
  send(endpoint: Endpoint, request: JsonObject, signal?: AbortSignal, transport?: Transport): Promise<Exchange> {
    const call = { endpoint, request, signal, transport };
    return activeMeter().call([endpoint.path, request], (admit) => this.#retry(call, admit));
  }

  #toReceipt(attempt: Attempt): Receipt {
    if ('fault' in attempt) return { reached: !attempt.fault.unconnected };
    return { reached: true, answer: { usd: readUsage(attempt.served.body, this.#options.prices).usd } };
  }

  /** The only retry loop: the SDK's and Promptfoo's are both switched off. */
  async #retry(call: PendingCall, admit: Admit): Promise<Exchange> {
    const { endpoint, request, signal, transport } = call;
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
        () => this.#attempt(call, { ticket, number: ++attempts, target }),
        (made) => this.#toReceipt(made),
      );
      const requestId = attempt.headers?.get('avalai-request-id') ?? undefined;
      if ('served' in attempt || !attempt.fault.unconnected) this.#key.reach = 'reached';
      if ('served' in attempt) {
        const waitMs = Math.max(0, Math.round(performance.now() - started) - attempt.served.latencyMs);
        const simulated = attempt.headers?.has('x-avalai-sandbox') || undefined;
        const wire = transport && { wire: transport.wire() };
        return { ...attempt.served, requestId, waitMs, attempts, failedRequestIds: requestIds, simulated, ...wire };
      }
      if (requestId) requestIds.push(requestId);
      if (signal?.aborted) interrupted();
      const { fault, retryMs } = attempt;
      if ((fault.kind !== 'outage' && fault.kind !== 'rate_limit') || transport?.mayRetry === false)
        throw failure(fault);
      // Once the gateway is known to be down, each call tries once, so that a wrong address fails the run quickly.
      if (attempts >= (this.#options.maxAttempts ?? DEFAULT_ATTEMPTS) || this.#key.reach === 'down') {
        if (this.#key.reach === 'untried') this.#key.reach = 'down';
        throw failure(fault, ` Gave up after ${plural(attempts, 'attempt')}.`);
      }
      // After a 429 the pacer holds back every caller of this model, this one included.
      if (fault.kind === 'rate_limit') continue;
      if (retryMs >= LONG_WAIT_MS) announceWait(retryMs, `to try ${model} again`);
      await sleep(retryMs, undefined, { signal: waiting }).catch(interrupted);
    }
  }

  #post(endpoint: Endpoint, request: JsonObject, signal: AbortSignal): Promise<Response> {
    const { url, body = request } = endpoint.address?.(gatewayRoot(this.connection), request) ?? { url: endpoint.path };
    const stream = request.stream === true && endpoint.assemble !== undefined;
    return this.#key.sdk(endpoint.headers?.(this.connection.apiKey)).post(url, { body, stream, signal }).asResponse();
  }

  async #attempt(
    { endpoint, request, signal, transport }: PendingCall,
    { ticket, number, target }: { ticket: Ticket; number: number; target: string },
  ): Promise<Attempt> {
    const model = String(request.model);
    const pacer = this.#key.pacer(model);
    const timeoutMs = timeoutFor(this.#options, request);
    const timeout = new AbortController();
    const timer = setTimeout(() => timeout.abort(), timeoutMs);
    const started = performance.now();
    let headers: Headers | undefined;
    try {
      const either = signal ? AbortSignal.any([signal, timeout.signal]) : timeout.signal;
      const response = await (transport ? transport.post(either) : this.#post(endpoint, request, either));
      headers = gatewayHeaders(response.headers);
      this.headers = headers;
      pacer.settle(ticket, rateReadings(headers));
      const { body, firstTokenAt, endedAt } = await readReply(response, endpoint, request, {
        ...this.connection,
        model,
      });
      this.#lastTokens = asNumber(asObject(body.usage).total_tokens) ?? 0;
      const firstTokenMs = firstTokenAt === undefined ? undefined : Math.round(firstTokenAt - started);
      return { headers, served: { body, latencyMs: Math.round(endedAt - started), firstTokenMs } };
    } catch (error) {
      const cause = timeout.signal.aborted ? new Error(`timed out after ${timeoutMs} ms (see "timeoutMs")`) : error;
      const fault = sdkFault(cause, this.connection, model);
      const settled = headers !== undefined;
      headers ??= errorHeaders(error);
      const retryMs = retryDelay(fault, headers, number);
      // Settling the ticket releases the queued calls, so a fault that stops them must be noted first.
      this.#key.noteFault(target, fault);
      if (fault.kind === 'rate_limit') pacer.settle(ticket, rateReadings(headers), retryMs);
      else if (!settled) pacer.settle(ticket, rateReadings(headers));
      return { headers, fault, retryMs };
    } finally {
      clearTimeout(timer);
    }
  }
}
