import type { Exchange } from './exchange.ts';

/** Of all that two copies of this pack share in one process: the meter, and what a host asks of a provider. */
export const SHARED_VERSION = 3;

/** What one attempt at a call came to. */
export interface Receipt {
  /** False when no connection was made, so the gateway never saw it. */
  reached: boolean;
  /** Set when the gateway answered. Its `usd` is absent when the cost is unknown. */
  answer?: { usd?: number };
}

/** Makes one attempt, once the caps allow it. When they never will, it never returns. */
export type Admit = <T>(attempt: () => Promise<T>, receiptOf: (result: T) => Receipt) => Promise<T>;

/** Counts every call, holds the caps, and keeps each paid answer. `check` installs one inside Promptfoo. */
export interface Meter {
  /** `request` is all that decides the answer. An answer that a stopped check has paid for is not bought again. */
  call(request: unknown, send: (admit: Admit) => Promise<Exchange>): Promise<Exchange>;
  /** Marks a trial as waiting behind another, so that a check which has stopped does not wait for it. */
  waitFor<T>(work: () => Promise<T>): Promise<T>;
}

// A suite in another checkout loads its own copy of the pack, and the global object is the one place that both see.
const SLOT = Symbol.for('promptfoo-avalai.meter');
const shared: typeof globalThis & { [SLOT]?: Meter } = globalThis;

const UNMETERED: Meter = { call: (_request, send) => send((attempt) => attempt()), waitFor: (work) => work() };

export function installMeter(meter: Meter): void {
  shared[SLOT] = meter;
}

export function activeMeter(): Meter {
  return shared[SLOT] ?? UNMETERED;
}
