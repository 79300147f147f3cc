import { basename, resolve } from 'node:path';
import type { Draw, Halt, Runner } from '../../model/draw.ts';
import type { Budget, Spend } from '../../model/spend.ts';
import type { Trial } from '../../model/trial.ts';
import type { Stamp } from '../results/stamp.ts';
import { callsPath, type Manifest, readPaidCalls, StrayRow, writeManifest } from './batch-files.ts';
import { type Outline, outlinesFor, type Slot } from './batches.ts';
import { changedPromptfoo } from './installed.ts';
import type { PlannedColumn } from './plan.ts';
import type { HostProcess } from './process.ts';
import { batchColumns, type KeptAnswer } from './protocol.ts';

/** Where a runner's batches go. */
export interface BatchStore {
  readonly trials: readonly Trial[];
  /** The paid answers of trials that never finished. */
  readonly answers: readonly KeptAnswer[];
  nextFile(): string;
  /** Takes in a batch that has ended, and returns its trials. */
  absorb(rowsFile: string): Promise<Trial[]>;
}

export interface RunnerOptions {
  hosts: readonly HostProcess[];
  store: BatchStore;
  /** What every trial of this runner is stamped with. */
  stamp: Pick<Stamp, 'suite' | 'shard'>;
  budget(): Budget;
  onSpend(spent: Spend): void;
  maxConcurrency?: number;
  /** A candidate whose model cannot be used gets errored trials, and the run goes on. */
  toleratesUnusableCandidates?: boolean;
}

export function cellId(host: number, test: number, column: number): string {
  return `${host}:${test}:${column}`;
}

export function parseCellId(cell: string): { host: number; test: number; column: number } {
  const [host = 0, test = 0, column = 0] = cell.split(':').map(Number);
  return { host, test, column };
}

/** The same whenever this very trial is asked for, so that a resumed check finds the answers that it paid for. */
function trialName(host: number, { test, column, round, purpose, copy, attempt }: Slot): string {
  return [cellId(host, test, column), round, purpose, copy, attempt].join(' ');
}

function repeatName({ round, purpose, copy }: Slot): string {
  return round === 1 && copy === 0 && purpose !== 'search' ? '' : [round, purpose, copy].join(' ');
}

/** Draws trials through Promptfoo, and verifies that it got exactly those that it asked for. */
export class PromptfooRunner implements Runner {
  readonly #options: RunnerOptions;

  constructor(options: RunnerOptions) {
    this.#options = options;
  }

  async draw(draws: readonly Draw[]): Promise<{ trials: Trial[]; halt?: Halt }> {
    const placed = draws.map((draw) => ({ ...draw, ...parseCellId(draw.cell) }));
    const batches: Trial[][] = [];
    for (const [index, host] of this.#options.hosts.entries()) {
      const own = placed.filter((draw) => draw.host === index);
      for (const outline of own.length > 0 ? outlinesFor(own, await host.plan()) : []) {
        const { trials, halt } = await this.#run(host, index, outline);
        batches.push(trials);
        if (halt) return { trials: batches.flat(), halt };
      }
    }
    return { trials: batches.flat() };
  }

  async #manifest(host: HostProcess, { jobs, slots, allOrNothing }: Outline): Promise<Manifest> {
    const plan = await host.plan();
    const { root, home } = host.site;
    const time = Date.now();
    const stamps = [...slots].map(([key, { column, round, purpose, copy, draw }]): [string, Stamp] => {
      const { provider, prompt, place } = plan.columns[column] as PlannedColumn;
      return [
        key,
        {
          ...this.#options.stamp,
          side: draw?.side,
          cell: draw?.cell,
          round,
          purpose,
          copy,
          time,
          column: { provider, prompt, place },
        },
      ];
    });
    const columns = batchColumns(jobs, plan).map((index) =>
      index === undefined
        ? null
        : { index, provider: plan.providers[plan.columns[index]?.place[0] ?? 0]?.reference ?? '' },
    );
    return {
      stamps: Object.fromEntries(stamps),
      columns,
      allOrNothing,
      move: root === home ? undefined : [root, home],
    };
  }

  async #run(host: HostProcess, index: number, outline: Outline): Promise<{ trials: Trial[]; halt?: Halt }> {
    const { store, budget, onSpend, maxConcurrency, toleratesUnusableCandidates } = this.#options;
    const { jobs, slots, inOrder } = outline;
    const rowsFile = store.nextFile();
    const manifest = await this.#manifest(host, outline);
    await writeManifest(rowsFile, manifest);

    const names = new Map([...slots].map(([key, slot]) => [key, trialName(index, slot)]));
    const wanted = new Set(names.values());
    const [{ round = 1, purpose } = {}] = slots.values();
    const title =
      purpose === 'search'
        ? `A search, round ${round}`
        : round > 1
          ? `Re-runs of suspects, round ${round}`
          : 'First trials';
    const spared = [...slots.values()].filter(({ draw }) => toleratesUnusableCandidates && draw?.side === 'candidate');
    const batch = {
      description: `${title}: ${basename(host.site.suite)}`,
      jobs,
      trials: Object.fromEntries(names),
      repeats: Object.fromEntries([...slots].map(([key, slot]) => [key, repeatName(slot)])),
      rewrites: Object.fromEntries([...slots].map(([key, { draw }]) => [key, draw?.rewrite])),
      inOrder,
      rowsFile: resolve(rowsFile),
      callsFile: resolve(callsPath(rowsFile)),
      kept: store.answers.filter((answer) => answer.trials.some((name) => wanted.has(name))),
      ...budget(),
      opening: store.trials.every((trial) => trial.round === 0 || trial.outcome === 'error'),
      spared: [...new Set(spared.map(({ column }) => column))],
      maxConcurrency,
    };
    const halt = await host.run(batch, onSpend);
    if (!halt) {
      const { spend, dearest } = await readPaidCalls(rowsFile);
      await writeManifest(rowsFile, { ...manifest, spend, dearest });
    }
    const trials = await store.absorb(rowsFile).catch((error) => {
      throw error instanceof StrayRow ? changedPromptfoo(error.message) : error;
    });
    if (!halt && trials.length !== slots.size)
      throw changedPromptfoo(
        `Promptfoo was asked for ${slots.size} trials of ${host.site.name}, and gave ${trials.length}.`,
      );
    return { trials: trials.filter(({ side }) => side), halt };
  }
}
