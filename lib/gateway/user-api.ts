import { setTimeout as sleep } from 'node:timers/promises';
import { asNumber, asObject, asObjects, type JsonObject } from '../core/json.ts';
import { errorIn } from '../wire/error-body.ts';
import type { Prices } from '../wire/options.ts';
import { type Connection, gatewayRoot } from './connection.ts';
import { faultFrom, GatewayFault } from './fault.ts';
import { announceWait, sharedKeyState } from './key-state.ts';
import { LONG_WAIT_MS, WINDOW_MS } from './pacer.ts';
import { parseWait } from './rate-headers.ts';
import { errorHeaders, sdkFault } from './sdk.ts';

/** AvalAI's documented limits for tiers 0 to 5. */
const REQUESTS_A_MINUTE_BY_TIER = [3, 15, 50, 150, 350, 750] as const;
/** The most ids that one lookup takes. */
const BATCH = 1000;
/** As many as the lowest tier may send in a minute. */
const ATTEMPTS = 3;
/** These routes answer quickly, so a call that takes this long is hanging. */
const TIMEOUT_MS = 15_000;
/** Pauses of once and twice this add up to the minute that a rate limit lasts. */
const RATE_LIMIT_PAUSE_MS = 20_000;
/** Most outages are one dropped request, so the first retry comes soon. */
const OUTAGE_PAUSE_MS = 1000;
/** Stands where the model's name would in a fault's message. */
const SUBJECT = 'the User API';

export interface Credit {
  tier?: number;
  usd?: number;
  toman?: number;
  tomanPerUsd?: number;
}

export interface Charge {
  usd: number;
  /** Absent when the dollar wallet paid: the record then has no exchange rate. */
  toman?: number;
}

/** AvalAI's account routes. A call over their rate limit may hang instead of failing, so the limit is kept here. */
export class UserApi {
  readonly #connection: Connection;
  readonly #timeoutMs: number;
  readonly #sentAt: number[] = [];
  #perMinute: number = REQUESTS_A_MINUTE_BY_TIER[0];
  /** The sandbox has answered, even if only with a refusal. */
  simulated = false;

  constructor(connection: Connection, timeoutMs = TIMEOUT_MS) {
    this.#connection = connection;
    this.#timeoutMs = timeoutMs;
  }

  async credit(): Promise<Credit> {
    const body = await this.#call('/user/v1/credit');
    const tier = asNumber(body.account_tier);
    this.#perMinute = REQUESTS_A_MINUTE_BY_TIER[tier ?? 0] ?? this.#perMinute;
    const [usd, toman, tomanPerUsd] = [body.total_unit, body.remaining_irt, body.exchange_rate].map(asNumber);
    return { tier, usd, toman, tomanPerUsd };
  }

  /** The charges that are on record. An id that is pending looks the same as one that never existed. */
  async charges(ids: readonly string[]): Promise<Map<string, Charge>> {
    const found = new Map<string, Charge>();
    for (let start = 0; start < ids.length; start += BATCH) {
      const body = await this.#call('/user/v1/transactions/lookup', {
        transaction_ids: ids.slice(start, start + BATCH),
      });
      for (const { id, cost } of asObjects(body.transactions)) {
        const { unit, paid_irt, paid_grant_irt } = asObject(cost);
        const [usd, toman] = [asNumber(unit), (asNumber(paid_irt) ?? 0) + (asNumber(paid_grant_irt) ?? 0)];
        if (usd !== undefined) found.set(String(id), { usd, toman: toman > 0 || usd === 0 ? toman : undefined });
      }
    }
    return found;
  }

  /** Dollars per million tokens, by model, from the public catalogue. */
  async prices(): Promise<Map<string, Prices>> {
    const path = '/public/models';
    const body = await this.#send(path).catch((error) => Promise.reject(this.#fault(path, error)));
    const found = new Map<string, Prices>();
    for (const { id, pricing } of asObjects(body.data)) {
      const [input, output] = [asObject(pricing).input, asObject(pricing).output].map(asNumber);
      if (input !== undefined) found.set(String(id), { input, output });
    }
    return found;
  }

  async #send(path: string, request?: JsonObject): Promise<JsonObject> {
    const url = gatewayRoot(this.#connection) + path;
    const options = { body: request, signal: AbortSignal.timeout(this.#timeoutMs) };
    const response = await sharedKeyState(this.#connection).sdk()[request ? 'post' : 'get'](url, options).asResponse();
    this.#noteSandbox(response.headers);
    const body = asObject(await response.json());
    const error = errorIn(body);
    if (error) throw faultFrom(undefined, error, { ...this.#connection, model: SUBJECT });
    return body;
  }

  #noteSandbox(headers: Headers | undefined): void {
    this.simulated ||= headers?.has('x-avalai-sandbox') === true;
  }

  /** A fault in words that fit an account route, with what AvalAI said. */
  #fault(path: string, error: unknown): GatewayFault {
    const fault = sdkFault(error, this.#connection, SUBJECT);
    const { kind, message, said } = fault;
    if (kind === 'model')
      return new GatewayFault(
        'request',
        `The server refused ${path}. The account may be suspended, or this address may not be AvalAI's. ${said}`,
      );
    return message.includes(said) ? fault : new GatewayFault(kind, `${message} ${said}`);
  }

  async #call(path: string, request?: JsonObject): Promise<JsonObject> {
    for (let attempt = 1, pause = 0; ; attempt++) {
      const wait = Math.max(pause, (this.#sentAt.at(-this.#perMinute) ?? 0) + WINDOW_MS - Date.now());
      if (wait >= LONG_WAIT_MS) announceWait(wait, `for the rate limit of ${SUBJECT}`);
      await sleep(wait);
      this.#sentAt.push(Date.now());
      try {
        return await this.#send(path, request);
      } catch (error) {
        this.#noteSandbox(errorHeaders(error));
        const fault = this.#fault(path, error);
        if (attempt === ATTEMPTS || (fault.kind !== 'outage' && fault.kind !== 'rate_limit')) throw fault;
        const step = fault.kind === 'rate_limit' ? RATE_LIMIT_PAUSE_MS : OUTAGE_PAUSE_MS;
        pause = parseWait(errorHeaders(error)?.get('retry-after')) ?? step * attempt;
      }
    }
  }
}
