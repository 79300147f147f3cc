import { on } from 'node:events';
import { join } from 'node:path';
import { InputError } from '../../core/errors.ts';
import type { Scratch } from '../../core/scratch.ts';
import type { Halt } from '../../model/draw.ts';
import type { LiveChecks } from '../../model/monitoring.ts';
import type { Spend } from '../../model/spend.ts';
import { changedPromptfoo, couldNotRun, ownFile, type Running, startEval } from './cli.ts';
import type { Plan } from './plan.ts';
import {
  type Batch,
  type Graded,
  type GradingOrder,
  type Order,
  type Report,
  START_VARIABLE,
  type Start,
} from './protocol.ts';

/** A suite, and where to run it. */
export interface Site extends Start {
  /** What to call the suite in a message. */
  name: string;
  cwd: string;
  env: NodeJS.ProcessEnv;
}

/** One Promptfoo, started once, that holds a suite loaded and runs batches of it on demand. */
export class HostProcess {
  readonly site: Site;
  readonly #running: Running;
  readonly #reports: AsyncIterator<Report[]>;
  #plan: Promise<Plan> | undefined;

  constructor(site: Site, scratch: Scratch, signal?: AbortSignal) {
    const { name: _, cwd, env, ...start } = site;
    // Nothing of the outer run is stored, and an output file of our own keeps the suite's `outputPath` as it is.
    const args = ['--no-cache', '--no-write', '--output', join(scratch.path, `${crypto.randomUUID()}.jsonl`)];
    this.site = site;
    this.#running = startEval(site.suite, {
      args: [...args, '--extension', `file://${ownFile('host/hook')}:first`],
      cwd,
      env: { ...env, [START_VARIABLE]: JSON.stringify(start satisfies Start) },
      hostedIn: scratch,
    });
    this.#reports = on(this.#running.child, 'message', { close: ['close'] });
    signal?.addEventListener('abort', () => this.#send('interrupt'), { once: true });
  }

  /** It calls no model. */
  plan(): Promise<Plan> {
    this.#plan ??= this.#next().then((report) => (report as { plan: Plan }).plan);
    return this.#plan;
  }

  async run(batch: Batch, onSpend: (spent: Spend) => void): Promise<Halt | undefined> {
    this.#send({ batch });
    for (;;) {
      const report = await this.#next();
      if ('done' in report) return report.halt;
      if ('spent' in report) onSpend(report.spent);
    }
  }

  /** What a host that only grades can check. */
  async checks(): Promise<LiveChecks> {
    return ((await this.#next()) as { checks: LiveChecks }).checks;
  }

  async grade(order: GradingOrder): Promise<Graded> {
    this.#send({ grade: order });
    return ((await this.#next()) as { graded: Graded }).graded;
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

  async #next(): Promise<Report> {
    const { value: [report] = [] } = await this.#reports.next();
    if (report && 'error' in report)
      throw new InputError(`Promptfoo could not run ${this.site.name}.\n${report.error}`);
    if (report) return report;
    const said = await this.#running.ended;
    throw said === undefined
      ? changedPromptfoo(`Promptfoo ended before it had run ${this.site.name}.`)
      : couldNotRun(this.site.name, said);
  }
}
