import { AsyncLocalStorage } from 'node:async_hooks';
import { appendFileSync } from 'node:fs';
import { fingerprint } from '../../../core/hash.ts';
import { unwritable } from '../../../core/write.ts';
import type { Exchange } from '../../../gateway/exchange.ts';
import { type Admit, installMeter, type Meter } from '../../../gateway/meter.ts';
import type { Halt } from '../../../model/draw.ts';
import { addSpend, type Spend } from '../../../model/spend.ts';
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
  spent: Spend;
  /** The run has ended, or has been left waiting. */
  isOver = false;
  /** The trials whose provider has been called, and whose row is not yet written. */
  readonly #running = new Set<string>();
  /** Calls that are out, and calls that are refused or are waiting for the pacer or for a retry. */
  #inFlight = 0;
  #waiting = 0;
  readonly #drained = Promise.withResolvers<void>();
  readonly #batch: Pick<Batch, 'caps' | 'callsFile'>;
  readonly #kept: Map<string, KeptAnswer[]>;
  readonly #callers = new AsyncLocalStorage<Caller>();
  readonly #onSpend: (spent: Spend) => void;
  #isLogCut = false;

  constructor(batch: Pick<Batch, 'caps' | 'callsFile' | 'kept' | 'spent'>, onSpend: (spent: Spend) => void) {
    this.#batch = batch;
    this.#kept = Map.groupBy(batch.kept, ({ request }) => request);
    this.spent = batch.spent;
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
      if (this.#inFlight === 0 && this.#waiting >= this.#running.size) this.#drained.resolve();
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
      send(async (attempt, receiptOf) => {
        const result = await this.#attempt(attempt, caller);
        const { reached, answer } = receiptOf(result);
        this.record({
          calls: reached ? 0 : -1,
          usd: answer?.usd,
          unpriced: Number(answer !== undefined && answer.usd === undefined),
        });
        return result;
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
    await this.waitFor(() => this.#attempt(async () => {}));
    const caller = { trial, prepaid: true };
    const response = await this.#callers.run(caller, answer);
    if (caller.prepaid && isIdle(response)) this.#refund(caller);
    return response;
  }

  #refund(caller: Caller): void {
    caller.prepaid = false;
    this.record({ calls: -1 });
  }

  /** Runs any other provider. It counts as one call, and then as whatever its response says. */
  async unmetered<T>(trial: string, answer: () => Promise<T>, spendOf: (response: T) => Spend): Promise<T> {
    const caller = { trial, prepaid: true };
    const response = await this.waitFor(() => this.#attempt(() => this.#callers.run(caller, answer)));
    // It may have been built on one of our providers, whose calls are counted already.
    if (caller.prepaid) this.record(addSpend(spendOf(response), { calls: -1 }));
    return response;
  }

  record(entry: CallEntry): void {
    try {
      // Nothing may follow half a line, which can be dropped only from the end of the log.
      if (!this.#isLogCut) appendFileSync(this.#batch.callsFile, `${JSON.stringify(entry)}\n`);
    } catch (error) {
      this.#isLogCut = true;
      this.stop({ reason: 'fatal', message: unwritable(this.#batch.callsFile, error).message });
    }
    this.spent = addSpend(this.spent, entry);
    if (entry.usd) this.#onSpend(this.spent);
  }

  /** The cap that one more call would break. Each call that is out is taken to cost what the earlier ones did. */
  #capReached(): Halt | undefined {
    const { maxCalls, maxCost, allowsUnpriced } = this.#batch.caps;
    const { calls, usd, unpriced } = this.spent;
    if (maxCalls !== undefined && calls >= maxCalls) return { reason: 'calls' };
    if (maxCost === undefined) return undefined;
    if (unpriced > 0 && !allowsUnpriced) return { reason: 'unpriced' };
    const perCall = usd / Math.max(1, calls - this.#inFlight);
    return usd + (this.#inFlight + 1) * perCall >= maxCost ? { reason: 'cost' } : undefined;
  }

  async waitFor<T>(work: () => Promise<T>): Promise<T> {
    this.#waiting++;
    this.#checkDrained();
    try {
      return await work();
    } finally {
      this.#waiting--;
    }
  }

  async #attempt<T>(attempt: () => Promise<T>, caller?: Caller): Promise<T> {
    if (caller?.prepaid) caller.prepaid = false;
    else {
      const cap = this.halt ? undefined : this.#capReached();
      if (cap) this.stop(cap);
      if (this.halt) await never();
      // Before it is sent, so that not even a kill can hide a call.
      this.record({ calls: 1 });
      if (this.#isLogCut) await never();
    }
    this.#inFlight++;
    try {
      return await attempt();
    } finally {
      this.#inFlight--;
      this.#checkDrained();
    }
  }
}
