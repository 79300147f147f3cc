import { setMaxListeners } from 'node:events';
import type OpenAI from 'openai';
import { announceOnce } from '../core/announce.ts';
import type { Connection } from './connection.ts';
import type { GatewayFault } from './fault.ts';
import { Pacer } from './pacer.ts';
import { createSdk } from './sdk.ts';

function remembered<T>(store: Map<string, T>, key: string, create: () => T): T {
  const value = store.get(key) ?? create();
  store.set(key, value);
  return value;
}

export function announceWait(ms: number, reason: string): void {
  const until = new Date(Date.now() + ms).toTimeString().slice(0, 8);
  announceOnce(`waiting ${Math.ceil(ms / 1000)} s, until ${until}, ${reason}`);
}

/** What every caller on one key shares: the rate budgets, and the faults that make further calls pointless. */
export class KeyState {
  /** `down` once a call has used up its attempts on a gateway that has never yet taken a connection. */
  reach: 'untried' | 'down' | 'reached' = 'untried';
  readonly #connection: Connection;
  readonly #sdks = new Map<string, OpenAI>();
  readonly #pacers = new Map<string, Pacer>();
  readonly #stops = new Map<string, AbortController>();

  constructor(connection: Connection) {
    this.#connection = connection;
  }

  /** `keyHeaders` are for a route that does not take the key as a bearer token. */
  sdk(keyHeaders?: Record<string, string>): OpenAI {
    return remembered(this.#sdks, Object.keys(keyHeaders ?? {}).join(), () => createSdk(this.#connection, keyHeaders));
  }

  pacer(model: string): Pacer {
    return remembered(this.#pacers, model, () => new Pacer((ms) => announceWait(ms, `for the rate limit of ${model}`)));
  }

  /** Aborts, with the fault as its reason, once this account or this model on this route is known not to work. */
  stopSignals(target: string): AbortSignal[] {
    return [this.#stop('').signal, this.#stop(target).signal];
  }

  noteFault(target: string, fault: GatewayFault): void {
    if (fault.kind !== 'key' && fault.kind !== 'credit' && fault.kind !== 'model') return;
    const stop = this.#stop(fault.kind === 'model' ? target : '');
    if (!stop.signal.aborted) announceOnce(`${fault.message} No more such calls will be sent.`);
    stop.abort(fault);
  }

  #stop(scope: string): AbortController {
    return remembered(this.#stops, scope, () => {
      const controller = new AbortController();
      setMaxListeners(0, controller.signal);
      return controller;
    });
  }
}

// Promptfoo builds each provider, grader and assertion separately, so what they share must live in this module.
const states = new Map<string, KeyState>();

export function sharedKeyState(connection: Connection): KeyState {
  return remembered(states, `${connection.baseUrl} ${connection.apiKey}`, () => new KeyState(connection));
}
