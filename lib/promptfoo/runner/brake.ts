import { existsSync, readFileSync } from 'node:fs';
import type { JsonObject } from '../../core/json.ts';
import { TrialReader } from '../results/trials.ts';
import { type Caps, capReached, type Halt, type Order, type Report } from './orders.ts';
import { addSpend, type Spend, spendOf } from './spend.ts';

/** How long calls that are already out may take to come back. */
const GRACE_MS = { interrupted: 5000, capped: 120_000 };
/** When a check opens with this many cases of nothing but errors, the suite is at fault, and the rest is not paid for. */
const HOPELESS_CASES = 8;

/**
 * Runs inside Promptfoo and ends its process when a cap is reached or the command goes away. Promptfoo's own
 * SIGINT handling would abort the calls in flight, which are already paid for; this lets them reach the journal.
 */
export class Brake {
  readonly #caps: Caps;
  readonly #journal: string;
  #spent: Spend;
  #running = 0;
  #finished = 0;
  #deadline: number | undefined;
  /** Undefined once any trial has been graded. */
  #erroredCases: Set<string> | undefined;

  constructor({ caps, journal, spent, opening }: Extract<Order, { kind: 'draw' }>) {
    this.#erroredCases = opening ? new Set() : undefined;
    this.#caps = caps;
    this.#journal = journal;
    this.#spent = spent;
    process.on('disconnect', () => this.#halt('interrupted'));
    process.on('message', () => this.#halt('interrupted'));
    process.channel?.unref();
    if (!process.connected) this.#halt('interrupted');
  }

  async beforeTrial(): Promise<void> {
    const cap = capReached(this.#caps, this.#spent, this.#running);
    if (cap) this.#halt(cap);
    if ((this.#erroredCases?.size ?? 0) >= HOPELESS_CASES) this.#halt('errors');
    if (this.#deadline !== undefined) await new Promise(() => {});
    this.#running++;
  }

  afterTrial(row: JsonObject): void {
    this.#running--;
    this.#finished++;
    this.#spent = addSpend(this.#spent, spendOf(row));
    this.#report({ spent: this.#spent });
    const trial = this.#erroredCases && new TrialReader().read(row);
    if (trial?.outcome === 'error') this.#erroredCases?.add(trial.caseId);
    else this.#erroredCases = undefined;
  }

  #report(report: Report): void {
    // The callback takes the error of a command that was killed a moment ago.
    if (process.connected) process.send?.(report, undefined, undefined, () => {});
  }

  #journalled(): number {
    const bytes = existsSync(this.#journal) ? readFileSync(this.#journal) : Buffer.alloc(0);
    return bytes.reduce((lines, byte) => lines + Number(byte === 0x0a), 0);
  }

  #halt(halt: Halt): void {
    const first = this.#deadline === undefined;
    this.#deadline = Math.min(
      this.#deadline ?? Infinity,
      Date.now() + GRACE_MS[halt === 'interrupted' ? halt : 'capped'],
    );
    if (!first) return;
    this.#report({ halt });
    setInterval(() => {
      const drained = this.#running === 0 && this.#journalled() >= this.#finished;
      // Promptfoo has no way for a hook to end a run.
      if (drained || Date.now() > (this.#deadline ?? 0)) process.exit(0);
    }, 50);
  }
}
