import { AsyncLocalStorage } from 'node:async_hooks';
import { appendFileSync } from 'node:fs';
import { fingerprint } from '../../../core/hash.ts';
import { unwritable } from '../../../core/write.ts';
import type { Exchange } from '../../../gateway/exchange.ts';
import { type Admit, installMeter, type Meter } from '../../../gateway/meter.ts';
import type { Halt } from '../../../model/draw.ts';
import { addSpend, type Budget, canAfford, dearestWith, findCap, type Spend } from '../../../model/spend.ts';
import type { Batch, CallEntry, KeptAnswer } from '../protocol.ts';

/** How long calls that are already out may take to come back. Someone who pressed Ctrl-C is waiting. */
const GRACE_MS = { interrupted: 5000, other: 120_000 };

/** The trial whose provider is making calls. `prepaid` says that its first call has been counted already. */
interface Caller {
  trial: string;
  prepaid: boolean;
}

export function never(): Promise<never> {
  return new Promise(() => {});
}

/**
 * Counts each call as it is made, and holds the caps. A call that is refused never returns, so Promptfoo writes no
 * row for its trial, and the answers that the trial has paid for wait in the log for `--resume`.
 */
export class CallMeter implements Meter {
  halt: Halt | undefined;
  readonly budget: Budget;
  /** The run has ended, or has been left waiting. */
  isOver = false;
  /** The trials whose provider has been called, and whose row is not yet written. */
  readonly #running = new Set<string>();
  /** The calls that are out. Another provider's trial stands here by its caller, until it waits for one of ours. */
  readonly #out = new Set<object>();
  /** Settles when one of them comes back. */
  #returned = Promise.withResolvers<void>();
  /** Calls that have not returned: they are out, refused, or waiting for the cap, the pacer or a retry. */
  #waiting = 0;
  readonly #drained = Promise.withResolvers<void>();
  readonly #callsFile: string;
  readonly #kept: Map<string, KeptAnswer[]>;
  readonly #callers = new AsyncLocalStorage<Caller>();
  readonly #onSpend: (spent: Spend) => void;
  #isLogCut = false;

  constructor(
    { caps, spent, dearest, callsFile, kept }: Budget & Pick<Batch, 'callsFile' | 'kept'>,
    onSpend: (spent: Spend) => void,
  ) {
    this.budget = { caps, spent, dearest };
    this.#callsFile = callsFile;
    this.#kept = Map.groupBy(kept, ({ request }) => request);
    this.#onSpend = onSpend;
  }

  /** Promptfoo has no way to end a run and keep the calls in flight, so a halted run is left waiting for ever. */
  async watch(evaluate: () => Promise<void>, interrupted: AbortSignal): Promise<Halt | undefined> {
    const interrupt = (): void => this.stop({ reason: 'interrupted' });
    interrupted.addEventListener('abort', interrupt);
    if (interrupted.aborted) interrupt();
    installMeter(this);
    try {
      const ended = evaluate().then(() => (this.halt?.reason === 'fatal' ? this.halt : undefined));
      return await Promise.race([ended, this.#drained.promise.then(() => this.halt)]);
    } finally {
      this.isOver = true;
      interrupted.removeEventListener('abort', interrupt);
    }
  }

  /** No call starts after this. */
  stop(halt: Halt): void {
    const isInterrupt = halt.reason === 'interrupted';
    if (isInterrupt || halt.reason === 'fatal' || !this.halt) this.halt = halt;
    setTimeout(this.#drained.resolve, isInterrupt ? GRACE_MS.interrupted : GRACE_MS.other).unref();
    this.#checkDrained();
  }

  /** After a halt no row begins. */
  async beginRow(trial: string): Promise<void> {
    if (this.halt) await never();
    this.#running.add(trial);
  }

  endRow(trial: string): void {
    this.#running.delete(trial);
    this.#checkDrained();
  }

  /** A halted run is drained when no call is out, and each row that is not written waits for a refused one. */
  #checkDrained(): void {
    if (!this.halt) return;
    // A call that has just come back counts as waiting until its promises have run.
    setImmediate(() => {
      if (this.#out.size === 0 && this.#waiting >= this.#running.size) this.#drained.resolve();
    });
  }

  async call(asked: unknown, send: (admit: Admit) => Promise<Exchange>): Promise<Exchange> {
    const request = fingerprint(asked);
    const caller = this.#callers.getStore();
    const trials = caller ? [caller.trial] : [...this.#running];
    const kept = this.#kept.get(request) ?? [];
    const index = kept.findIndex(
      (answer) => answer.byGrader === !caller && answer.trials.some((trial) => trials.includes(trial)),
    );
    if (index >= 0 && caller?.prepaid) this.#refund(caller);
    if (index >= 0) return (kept.splice(index, 1)[0] as KeptAnswer).exchange;
    const exchange = await this.waitFor(() =>
      send(async (attempt, readReceipt) => {
        const call = {};
        await this.#admit(call, caller);
        try {
          const result = await attempt();
          const { reached, answer } = readReceipt(result);
          this.record({
            calls: reached ? 0 : -1,
            usd: answer?.usd,
            unpriced: Number(answer !== undefined && answer.usd === undefined),
          });
          return result;
        } finally {
          this.#release(call);
        }
      }),
    );
    this.record({ answer: { request, trials, byGrader: !caller, exchange } });
    return exchange;
  }

  /** Runs a provider whose calls all pass through this meter. */
  metered<T>(trial: string, answer: () => Promise<T>): Promise<T> {
    return this.#callers.run({ trial, prepaid: false }, answer);
  }

  /** Runs a program, whose calls may pass the recorder by. Unless `isIdle` says otherwise, it counts as a call at least. */
  async program<T>(trial: string, answer: () => Promise<T>, isIdle: (response: T) => boolean): Promise<T> {
    const caller = { trial, prepaid: true };
    await this.waitFor(() => this.#admit(caller));
    // It may be slow to start, and the cap on cost is asked again at its first call.
    this.#release(caller);
    const response = await this.#callers.run(caller, answer);
    if (caller.prepaid && isIdle(response)) this.#refund(caller);
    return response;
  }

  #refund(caller: Caller): void {
    caller.prepaid = false;
    this.record({ calls: -1 });
  }

  /** Runs any other provider. It counts as one call, and then as whatever its response says. */
  async unmetered<T>(trial: string, answer: () => Promise<T>, readSpend: (response: T) => Spend): Promise<T> {
    const caller = { trial, prepaid: true };
    await this.waitFor(() => this.#admit(caller));
    try {
      const response = await this.#callers.run(caller, answer);
      // It may have been built on one of our providers, whose calls are counted already.
      if (caller.prepaid) this.record(addSpend(readSpend(response), { calls: -1 }));
      return response;
    } finally {
      this.#release(caller);
    }
  }

  record(entry: CallEntry): void {
    try {
      // Nothing may follow half a line, which can be dropped only from the end of the log.
      if (!this.#isLogCut) appendFileSync(this.#callsFile, `${JSON.stringify(entry)}\n`);
    } catch (error) {
      this.#isLogCut = true;
      this.stop({ reason: 'fatal', message: unwritable(this.#callsFile, error).message });
    }
    this.budget.spent = addSpend(this.budget.spent, entry);
    this.budget.dearest = dearestWith(this.budget.dearest, entry);
    if (entry.usd) this.#onSpend(this.budget.spent);
  }

  async waitFor<T>(work: () => Promise<T>): Promise<T> {
    const caller = this.#callers.getStore();
    // A trial that waits must hold no room under the cap, or another could wait for it in turn.
    if (caller) this.#release(caller);
    this.#waiting++;
    this.#checkDrained();
    try {
      return await work();
    } finally {
      this.#waiting--;
    }
  }

  /** Counts a call as out, once the caps allow it. Release it after its cost is recorded. */
  async #admit(call: object, caller?: Caller): Promise<void> {
    const isPrepaid = caller?.prepaid === true;
    if (caller) caller.prepaid = false;
    // The calls that are out may cost less than is feared, so the cap is only decided on when they are back.
    while (this.#out.size > 0 && !canAfford(this.budget, this.#out.size + 1)) await this.#returned.promise;
    const cap = findCap({ ...this.budget, spent: addSpend(this.budget.spent, { calls: -Number(isPrepaid) }) });
    if (cap && !this.halt) this.stop({ reason: cap });
    if (cap || (this.halt && !(isPrepaid && this.halt.reason === 'calls'))) {
      if (isPrepaid) this.record({ calls: -1 });
      await never();
    }
    // Before it is sent, so that not even a kill can hide a call.
    if (!isPrepaid) this.record({ calls: 1 });
    if (this.#isLogCut) await never();
    this.#out.add(call);
  }

  #release(call: object): void {
    if (!this.#out.delete(call)) return;
    this.#returned.resolve();
    this.#returned = Promise.withResolvers();
    this.#checkDrained();
  }
}
