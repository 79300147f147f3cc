import { setTimeout as sleep } from 'node:timers/promises';
import { asNumber, asObject, asObjects, type JsonObject } from '../core/json.ts';
import type { Connection } from '../gateway/connection.ts';
import { GatewayFault } from '../gateway/fault.ts';
import { announceWait, keyStateOf } from '../gateway/key-state.ts';
import { parseWait } from '../gateway/rate-headers.ts';
import { headersOf, sdkFault } from '../gateway/sdk.ts';

const REQUESTS_A_MINUTE_BY_TIER = [3, 15, 50, 150, 350, 750];
const BATCH = 1000;
const ATTEMPTS = 3;

export interface Credit {
  tier?: number;
  usd?: number;
  toman?: number;
  tomanPerUsd?: number;
  simulated: boolean;
}

export interface Charge {
  usd: number;
  /** Absent when the dollar wallet paid: the record then has no exchange rate. */
  toman?: number;
}

/** AvalAI's account routes. Calls over their limit may hang instead of failing, so they go one at a time, counted. */
export class UserApi {
  readonly #connection: Connection;
  readonly #timeoutMs: number;
  readonly #sentAt: number[] = [];
  #perMinute = 3;

  constructor(connection: Connection, timeoutMs = 15_000) {
    this.#connection = connection;
    this.#timeoutMs = timeoutMs;
  }

  async credit(): Promise<Credit> {
    const { body, headers } = await this.#call('/user/v1/credit');
    const tier = asNumber(body.account_tier);
    this.#perMinute = REQUESTS_A_MINUTE_BY_TIER[tier ?? 0] ?? this.#perMinute;
    const [usd, toman, tomanPerUsd] = [body.total_unit, body.remaining_irt, body.exchange_rate].map(asNumber);
    return { tier, usd, toman, tomanPerUsd, simulated: headers.has('x-avalai-sandbox') };
  }

  /** The charges that are on record. An id that is pending looks the same as one that never existed. */
  async charges(ids: readonly string[]): Promise<Map<string, Charge>> {
    const found = new Map<string, Charge>();
    for (let start = 0; start < ids.length; start += BATCH) {
      const { body } = await this.#call('/user/v1/transactions/lookup', {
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
  async prices(): Promise<Map<string, JsonObject>> {
    const { body } = await this.#send('/public/models');
    return new Map(asObjects(body.data).map(({ id, pricing }) => [String(id), asObject(pricing)]));
  }

  async #send(path: string, request?: JsonObject): Promise<{ body: JsonObject; headers: Headers }> {
    // These routes hang off the origin, not off /v1.
    const url = this.#connection.baseUrl.replace(/\/v1$/, '') + path;
    const options = { body: request, signal: AbortSignal.timeout(this.#timeoutMs) };
    const response = await keyStateOf(this.#connection).sdk[request ? 'post' : 'get'](url, options).asResponse();
    return { body: asObject(await response.json()), headers: response.headers };
  }

  async #call(path: string, request?: JsonObject): Promise<{ body: JsonObject; headers: Headers }> {
    for (let attempt = 1, pause = 0; ; attempt++) {
      const wait = Math.max(pause, (this.#sentAt.at(-this.#perMinute) ?? 0) + 60_000 - Date.now());
      if (wait >= 5000) announceWait(wait, 'for the rate limit of the User API');
      await sleep(wait);
      this.#sentAt.push(Date.now());
      try {
        return await this.#send(path, request);
      } catch (error) {
        const fault = sdkFault(error, this.#connection, 'the User API');
        if (fault.kind === 'model')
          throw new GatewayFault(
            'request',
            `AvalAI refused ${path}. The account may be suspended, or the base URL wrong.`,
          );
        if (attempt === ATTEMPTS || (fault.kind !== 'outage' && fault.kind !== 'rate_limit')) throw fault;
        pause =
          parseWait(headersOf(error)?.get('retry-after')) ?? (fault.kind === 'rate_limit' ? 20_000 : 1000) * attempt;
      }
    }
  }
}
