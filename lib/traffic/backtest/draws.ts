// Sends recorded requests again, under the caps. Each paid answer is kept, as its readings, for --resume.
import { fingerprint } from '../../core/hash.ts';
import { asText, type JsonObject } from '../../core/json.ts';
import type { GatewayClient } from '../../gateway/client.ts';
import type { Exchange } from '../../gateway/exchange.ts';
import { GatewayFault } from '../../gateway/fault.ts';
import { type Judge, judgeBothOrders } from '../../judge/judgement.ts';
import { contentText } from '../../model/messages.ts';
import { CallMeter } from '../../promptfoo/runner/host/call-meter.ts';
import type { CallEntry, KeptAnswer } from '../../promptfoo/runner/protocol.ts';
import { scrub } from '../../text/personal/scrub.ts';
import { ROUTES } from '../../wire/table.ts';
import { readUsage } from '../../wire/usage.ts';
import type { Aspect } from './aspects.ts';
import { type Readings, readAspects } from './readings.ts';
import { readCalls, type WireRequest } from './resend.ts';
import type { OwnAndCross } from './rule.ts';

export interface Drawn extends Readings, Partial<Pick<Exchange, 'latencyMs' | 'simulated'>> {
  usd?: number;
  /** The gateway will never take this request. */
  isRefused?: boolean;
}

/** A reply may repeat a user's personal data, so this meter keeps only what it is told to. */
export class BacktestMeter extends CallMeter {
  override record({ answer: _, ...entry }: CallEntry): void {
    if (Object.keys(entry).length > 0) super.record(entry);
  }

  keep(request: string, body: JsonObject): void {
    const exchange = { body, latencyMs: 0, waitMs: 0, attempts: 1, failedRequestIds: [] };
    super.record({ answer: { request, trials: [], byGrader: false, exchange } });
  }
}

export class Draws {
  readonly #kept: Map<string, JsonObject>;
  readonly #setting;

  constructor(
    setting: { client: GatewayClient; meter: BacktestMeter; aspects: readonly Aspect[] },
    kept: readonly KeptAnswer[],
  ) {
    this.#setting = setting;
    this.#kept = new Map(kept.map(({ request, exchange }) => [request, exchange.body]));
  }

  async #once<T extends object>(
    asked: unknown,
    buy: () => Promise<T>,
    isWorthKeeping: (bought: T) => boolean,
  ): Promise<T> {
    const key = fingerprint(asked, 32);
    const kept = this.#kept.get(key);
    if (kept) return kept as T;
    const bought = await buy();
    if (isWorthKeeping(bought)) this.#setting.meter.keep(key, bought as JsonObject);
    return bought;
  }

  /** `name` tells this draw from the others of the same request. It throws for a fault that every later call would meet. */
  answer(name: string, { route: routeName, request }: WireRequest, sent: readonly JsonObject[]): Promise<Drawn> {
    const { client, aspects } = this.#setting;
    const route = ROUTES[routeName];
    const buy = async (): Promise<Drawn> => {
      try {
        const { body, latencyMs, simulated } = await client.send(route, request);
        const { text, calls, stop } = route.read(body);
        return {
          ...readAspects({ text, calls: readCalls(calls), stop }, sent, aspects),
          latencyMs,
          simulated,
          usd: readUsage(body, undefined).usd,
        };
      } catch (error) {
        if (!(error instanceof GatewayFault) || /^(key|credit|model|aborted)$/.test(error.kind)) throw error;
        const outcome = error.kind === 'blocked' ? { stop: 'blocked' as const } : { error: error.message };
        return {
          ...readAspects({ text: '', calls: [], ...outcome }, sent, aspects),
          isRefused: error.kind === 'request',
        };
      }
    };
    return this.#once([name, routeName, request, aspects.map((aspect) => aspect.name)], buy, ({ failed }) => !failed);
  }

  /** A win of either side is a disagreement in that side's direction, so two equal sides come out even. */
  async judge(
    judge: Judge,
    rubric: unknown,
    sent: readonly JsonObject[],
    answers: [string, string],
  ): Promise<OwnAndCross | undefined> {
    const turns = scrub(sent).map(
      ({ role, content, tool_calls }) => `${role}: ${contentText(content) || asText(tool_calls ?? '')}`,
    );
    const material = { input: turns.join('\n\n'), answers };
    const ask = async () => ({ choices: await judgeBothOrders(judge, material) });
    const { choices } = await this.#once([rubric, material], ask, (bought) => !bought.choices.includes(null));
    if (choices.includes(null)) return undefined;
    const [loses, wins] = ['a', 'b'].map((side) => Number(choices.every((choice) => choice === side))) as [
      number,
      number,
    ];
    return { new: [1 - wins, 1 - loses], lost: [1 - loses, 1 - wins] };
  }
}
