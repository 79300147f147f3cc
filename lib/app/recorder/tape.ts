import { AsyncLocalStorage } from 'node:async_hooks';
import type { CallApiContextParams } from 'promptfoo';
import type { Exchange } from '../../gateway/exchange.ts';
import type { FaultKind, GatewayFault } from '../../gateway/fault.ts';
import type { Repeat } from '../../gateway/seed.ts';
import type { Rewrite } from '../../model/rewrite.ts';
import { readRepeat, readRewrite } from '../../promptfoo/plugin/repeat.ts';
import type { ProgramRequest } from './requests.ts';

/** Faults that say nothing about the program. A refused request or a blocked prompt is the program's to handle. */
const NOT_THE_PROGRAMS: readonly FaultKind[] = ['key', 'credit', 'model', 'outage', 'rate_limit'];

/** `held` is waiting for the pacer, a retry or a cap. `out` is with the gateway. */
export type Phase = 'held' | 'out' | 'over';

export interface Call extends Omit<ProgramRequest, 'bytes'> {
  exchange?: Exchange;
  fault?: GatewayFault;
}

/** The calls of one turn, in the order in which they came, and the clock of that turn. */
export class Tape {
  readonly calls: Call[] = [];
  readonly repeat: Repeat;
  readonly rewrite: Rewrite | undefined;
  /** The meter knows a trial by its async context, which a request over HTTP does not carry. */
  readonly inTrial = AsyncLocalStorage.snapshot();
  /** Set when the program stopped waiting for a call that the recorder was holding back. */
  keptWaiting: GatewayFault | undefined;
  readonly #phases = new Map<AbortController, Phase>();
  readonly #pending = new Set<Promise<void>>();
  #ranMs = 0;
  #readAt = performance.now();

  constructor(context?: CallApiContextParams) {
    this.repeat = readRepeat(context);
    this.rewrite = readRewrite(context);
  }

  /** The time so far, without that in which the program could only wait for the recorder. */
  elapsedMs(): number {
    const now = performance.now();
    const phases = [...this.#phases.values()];
    if (phases.length === 0 || phases.includes('out')) this.#ranMs += now - this.#readAt;
    this.#readAt = now;
    return this.#ranMs;
  }

  /** Calls `onLate` when the clock reaches the limit. Returns the function that calls this off. */
  deadline(limitMs: number, onLate: () => void): () => void {
    let timer: NodeJS.Timeout | undefined;
    const look = (): void => {
      const left = limitMs - this.elapsedMs();
      if (left > 0) timer = setTimeout(look, Math.min(left, 2 ** 31 - 1));
      else onLate();
    };
    look();
    return () => clearTimeout(timer);
  }

  /** Follows one call from its arrival to its end. */
  track(call: Call, make: (signal: AbortSignal, onPhase: (phase: Phase) => void) => Promise<void>): Promise<void> {
    const stop = new AbortController();
    const onPhase = (phase: Phase): void => {
      this.elapsedMs();
      if (phase === 'over') this.#phases.delete(stop);
      else this.#phases.set(stop, phase);
    };
    this.calls.push(call);
    onPhase('held');
    const made = this.inTrial(make, stop.signal, onPhase).finally(() => {
      onPhase('over');
      this.#pending.delete(made);
    });
    this.#pending.add(made);
    return made;
  }

  /** Calls off what has not been sent. A call that is out is paid for, and is read to its end. */
  dropHeld(): void {
    for (const [stop, phase] of this.#phases) if (phase === 'held') stop.abort();
  }

  /** A program may answer before all its calls have ended. */
  async settled(): Promise<void> {
    while (this.#pending.size > 0) await Promise.allSettled(this.#pending);
  }

  /** The gateway's fault, if one spoilt this turn. A program that got its answer by a later call is graded as usual. */
  invalidatingGatewayFault(programBroke: boolean): GatewayFault | undefined {
    const spoilt = this.calls.find(({ fault, endpoint }, index) => {
      if (!fault || !NOT_THE_PROGRAMS.includes(fault.kind)) return false;
      if (programBroke || fault.kind === 'key' || fault.kind === 'credit') return true;
      const isRoute = this.calls[index]?.route !== undefined;
      const stoodIn = (later: Call): boolean =>
        isRoute ? Boolean(later.route) : later.endpoint?.path === endpoint?.path;
      return !this.calls.slice(index + 1).some((later) => later.exchange && stoodIn(later));
    });
    return spoilt?.fault ?? this.keptWaiting;
  }
}
