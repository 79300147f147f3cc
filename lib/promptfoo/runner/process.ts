import { on } from 'node:events';
import { join } from 'node:path';
import { InputError } from '../../core/errors.ts';
import type { Scratch } from '../../core/scratch.ts';
import type { Halt } from '../../model/draw.ts';
import type { LiveChecks } from '../../model/monitoring.ts';
import type { Spend } from '../../model/spend.ts';
import { changedPromptfoo, couldNotRun } from './installed.ts';
import { type Running, startEval } from './launch.ts';
import type { Plan } from './plan.ts';
import type {
  Batch,
  Graded,
  GradingOrder,
  Order,
  PlacedCell,
  Questions,
  Regraded,
  RegradeOrder,
  Report,
  Start,
} from './protocol.ts';

/** A suite, and where to run it. */
export interface Site extends Start {
  /** What to call the suite in a message. */
  name: string;
  cwd: string;
  env: NodeJS.ProcessEnv;
}

/** One Promptfoo, started once, that holds a suite loaded and runs batches of it on demand. */
export class HostProcess implements Questions {
  readonly site: Site;
  readonly #running: Running;
  readonly #reports: AsyncIterator<Report[]>;
  #plan: Promise<Plan> | undefined;

  constructor(site: Site, scratch: Scratch, signal?: AbortSignal) {
    const { name: _, cwd, env, ...start } = site;
    // Nothing of the outer run is stored, and an output file of our own keeps the suite's `outputPath` as it is.
    const args = ['--no-cache', '--no-write', '--output', join(scratch.path, `${crypto.randomUUID()}.jsonl`)];
    this.site = site;
    this.#running = startEval(site.suite, { args, cwd, env, start, hostedIn: scratch });
    this.#reports = on(this.#running.child, 'message', { close: ['close'] });
    signal?.addEventListener('abort', () => this.#send('interrupt'), { once: true });
  }

  plan(): Promise<Plan> {
    this.#plan ??= this.#ask('plan');
    return this.#plan;
  }

  findFaults(cells: readonly PlacedCell[]): Promise<string[]> {
    return this.#ask('findFaults', cells);
  }

  run(batch: Batch, onSpend?: (spent: Spend) => void): Promise<Halt | undefined> {
    return this.#ask('run', batch, onSpend);
  }

  regrade(order: RegradeOrder): Promise<Regraded> {
    return this.#ask('regrade', order);
  }

  checks(): Promise<LiveChecks> {
    return this.#ask('checks');
  }

  grade(order: GradingOrder): Promise<Graded> {
    return this.#ask('grade', order);
  }

  /** Lets the suite's own `afterAll` hooks run, and its providers clean up. Throws when one of them fails. */
  async close(): Promise<void> {
    this.#send('close');
    const said = await this.#running.ended;
    if (said !== undefined) throw couldNotRun(this.site.name, said);
  }

  #send(order: Order): void {
    // The callback takes the error of a process that ended a moment ago.
    if (this.#running.child.connected) this.#running.child.send(order, () => {});
  }

  async #ask<T>(question: keyof Questions, argument?: unknown, onSpend?: (spent: Spend) => void): Promise<T> {
    this.#send({ question, argument });
    for (let next = await this.#reports.next(); !next.done; next = await this.#reports.next()) {
      const [report] = next.value as [Report];
      if ('answered' in report) return report.answer as T;
      if ('error' in report) throw new InputError(`Promptfoo could not run ${this.site.name}.\n${report.error}`);
      onSpend?.(report.spent);
    }
    const said = await this.#running.ended;
    throw said === undefined
      ? changedPromptfoo(`Promptfoo ended before it had run ${this.site.name}.`)
      : couldNotRun(this.site.name, said);
  }
}
