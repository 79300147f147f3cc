import { relative } from 'node:path';
import { type Checkout, resolveLinks } from '../checkout/checkout.ts';
import { InputError } from '../core/errors.ts';
import type { Scratch } from '../core/scratch.ts';
import type { Setup } from '../model/change.ts';
import type { Watcher } from '../model/watcher.ts';
import type { Plan, PlannedColumn } from '../promptfoo/runner/plan.ts';
import { HostProcess } from '../promptfoo/runner/process.ts';
import type { Variants } from '../promptfoo/runner/protocol.ts';

interface HostSetting {
  watcher: Watcher;
  scratch: Scratch;
  home: Checkout;
  /** The lock that a host holds while it may write to the journal. */
  lock: string;
}

/** A suite that Promptfoo holds loaded. `index` is its host's place among the suite's hosts. */
export interface Loaded {
  index: number;
  name: string;
  file: string;
  checkout: Checkout;
  plan: Plan;
  columns: readonly PlannedColumn[];
  /** What only a look at both commits shows. */
  around?: Pick<Setup, 'mentioned' | 'deletedSuites'>;
}

/** The hosts of one suite. */
export class Hosts {
  readonly all: HostProcess[] = [];
  readonly #setting: HostSetting;
  /** Those that no verdict rests on. */
  readonly #mayFail = new Set<HostProcess>();

  constructor(setting: HostSetting) {
    this.#setting = setting;
  }

  async load(
    file: string,
    checkout: Checkout,
    { name = file, variants, mayFail }: { name?: string; variants?: Variants; mayFail?: boolean } = {},
  ): Promise<Loaded> {
    const { home, scratch, watcher, lock } = this.#setting;
    watcher.signal.throwIfAborted();
    const { root, cwd, env } = checkout;
    const suite = checkout === home ? file : relative(cwd, resolveLinks(file));
    const host = new HostProcess(
      { suite, name, root, home: home.root, cwd, env, lock, variants },
      scratch,
      watcher.signal,
    );
    const index = this.all.push(host) - 1;
    if (mayFail) this.#mayFail.add(host);
    const plan = await host.plan();
    if (plan.keyInEnv)
      throw new InputError(
        `${name} puts the API key in its "env" block, as ${plan.keyInEnv}, and Promptfoo would store that in clear text. Remove the line: the key is read from the environment, or from .env.`,
      );
    if (plan.tests.length === 0) throw new InputError(`${name} has no tests.`);
    return { index, name, file, checkout, plan, columns: plan.columns };
  }

  /** When `work` fails, its error is the one to show, whatever goes wrong in closing. */
  async closeAfter<T>(work: () => Promise<T>): Promise<T> {
    const result = await work().catch(async (error) => {
      await this.#close().catch(() => {});
      throw error;
    });
    await this.#close();
    return result;
  }

  async #close(): Promise<void> {
    const hosts = this.all.splice(0);
    const ends = await Promise.allSettled(hosts.map((host) => host.close()));
    for (const [index, end] of ends.entries())
      if (end.status === 'rejected' && !this.#mayFail.has(hosts[index] as HostProcess)) throw end.reason;
  }
}
