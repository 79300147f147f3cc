import { sum } from '../stats/summary.ts';
import type { BucketName, RateReading } from './rate-headers.ts';

/** A probe is one request sent to learn the budget. Others wait this long for it, so a slow one cannot stall them. */
const PROBE_MS = 15_000;
/** Reset times come in whole seconds, so two readings of one window can differ by this much. */
const ROUNDING_MS = 1000;
/** A silence of this length looks like a hang, so such a wait is announced. */
export const LONG_WAIT_MS = 5000;
/** AvalAI's limits are per minute. */
export const WINDOW_MS = 60_000;
/** Each served request shortens a learned gap by 1%, so that a rate learned too low recovers. */
const GAP_KEPT = 0.99;

interface Bucket {
  remaining: number;
  resetAt: number;
  seenAt: number;
}

export interface Ticket {
  tokens: number;
  sentAt: number;
}

interface Waiter {
  tokens: number;
  admit: (ticket: Ticket) => void;
}

/**
 * One model's request and token budget. It spends what the latest headers say is left, then waits for the reset and
 * sends one probe. It never assumes that a reset refills the budget, so a sliding window or a second client on the
 * key costs at most that probe. With no headers it learns a steady rate from each 429.
 */
export class Pacer {
  readonly #buckets = new Map<BucketName, Bucket>();
  readonly #inFlight = new Set<Ticket>();
  readonly #onLongWait: (ms: number) => void;
  #queue: Waiter[] = [];
  #timer: NodeJS.Timeout | undefined;
  /** Whether any reply has come. Until one has, only a probe is sent. */
  #heard = false;
  #pausedUntil = 0;
  #announcedUntil = 0;
  /** The least time between two requests, learned from refusals. */
  #gapMs = 0;
  #lastSentAt = 0;
  #streak = { since: Date.now(), served: 0 };

  constructor(onLongWait: (ms: number) => void) {
    this.#onLongWait = onLongWait;
  }

  /** Resolves when the request may go. Every ticket must be settled. */
  acquire(tokens: number, signal: AbortSignal): Promise<Ticket> {
    return new Promise((resolve, reject) => {
      signal.throwIfAborted();
      const leave = (): void => {
        this.#queue = this.#queue.filter((other) => other !== waiter);
        reject(signal.reason);
        this.#pump();
      };
      const admit = (ticket: Ticket): void => {
        signal.removeEventListener('abort', leave);
        resolve(ticket);
      };
      const waiter = { tokens, admit };
      signal.addEventListener('abort', leave, { once: true });
      this.#queue.push(waiter);
      this.#pump();
    });
  }

  /** `pauseMs` is given for a rate-limit refusal. */
  settle(ticket: Ticket, readings: readonly RateReading[], pauseMs?: number): void {
    this.#inFlight.delete(ticket);
    this.#heard = true;
    for (const reading of readings) this.#observe(ticket, reading);
    if (pauseMs === undefined) {
      this.#streak.served++;
      this.#gapMs *= GAP_KEPT;
    } else {
      this.#pause(pauseMs);
    }
    this.#pump();
  }

  #observe(ticket: Ticket, { bucket, remaining, resetMs }: RateReading): void {
    const now = Date.now();
    const next = { remaining, resetAt: now + resetMs, seenAt: now };
    const known = this.#buckets.get(bucket);
    if (known) {
      // Replies can overtake each other. Only a request sent after the last reading is sure to be newer than it.
      const newer = ticket.sentAt >= known.seenAt;
      const sameWindow =
        known.resetAt > now && remaining < known.remaining && Math.abs(next.resetAt - known.resetAt) <= ROUNDING_MS;
      if (!newer) next.remaining = Math.min(remaining, known.remaining);
      if (sameWindow) next.resetAt = Math.min(next.resetAt, known.resetAt);
      else if (!newer) next.resetAt = Math.max(next.resetAt, known.resetAt);
    }
    this.#buckets.set(bucket, next);
  }

  #pause(ms: number): void {
    const now = Date.now();
    // When the headers cannot account for a refusal, the rate that was served before it becomes the pace.
    const explained = [...this.#buckets].some(([name, { remaining }]) => name !== 'requests' || remaining === 0);
    if (!explained && now >= this.#pausedUntil && this.#streak.served > 0) {
      this.#gapMs = Math.min(WINDOW_MS, now + ms - this.#streak.since) / this.#streak.served;
    }
    this.#pausedUntil = Math.max(this.#pausedUntil, now + ms);
    this.#streak = { since: this.#pausedUntil, served: 0 };
    // Retry-After outranks the reset headers.
    for (const bucket of this.#buckets.values()) Object.assign(bucket, { remaining: 0, resetAt: this.#pausedUntil });
  }

  #probeAllowedAt(since: number): number {
    const probes = [...this.#inFlight].filter((ticket) => ticket.sentAt >= since);
    return Math.max(since, ...probes.map((ticket) => ticket.sentAt + PROBE_MS));
  }

  #readyAt(tokens: number): number {
    let at = Math.max(this.#pausedUntil, this.#lastSentAt + this.#gapMs, this.#heard ? 0 : this.#probeAllowedAt(0));
    for (const [name, { remaining, resetAt }] of this.#buckets) {
      const needed =
        name === 'requests'
          ? this.#inFlight.size + 1
          : tokens + sum([...this.#inFlight].map((ticket) => ticket.tokens));
      if (needed > remaining) at = Math.max(at, this.#probeAllowedAt(resetAt));
    }
    return at;
  }

  #pump(): void {
    clearTimeout(this.#timer);
    for (let waiter = this.#queue[0]; waiter; waiter = this.#queue[0]) {
      const now = Date.now();
      const wait = this.#readyAt(waiter.tokens) - now;
      if (wait > 0) {
        if (wait >= LONG_WAIT_MS && this.#inFlight.size === 0 && now >= this.#announcedUntil) {
          this.#announcedUntil = now + wait;
          this.#onLongWait(wait);
        }
        // A timer fires at once when its delay is too large, so a far reset is waited for in steps.
        this.#timer = setTimeout(() => this.#pump(), Math.min(wait, WINDOW_MS));
        return;
      }
      const ticket = { tokens: waiter.tokens, sentAt: now };
      this.#queue.shift();
      this.#inFlight.add(ticket);
      this.#lastSentAt = now;
      waiter.admit(ticket);
    }
  }
}
