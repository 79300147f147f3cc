// The life cycle that every command which draws trials shares: the lock, the journals, the caps and the hosts.

import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { max } from 'd3-array';
import { type Checkout, workingCheckout } from '../checkout/checkout.ts';
import type { TreeFile } from '../checkout/loose-files.ts';
import { type NamedSuite, namedSuites } from '../checkout/suites.ts';
import { InputError } from '../core/errors.ts';
import { fingerprint } from '../core/hash.ts';
import { type Scratch, withScratch } from '../core/scratch.ts';
import type { Runner, Sampling } from '../model/draw.ts';
import { addSpend, type Budget, NO_SPEND, type Spend } from '../model/spend.ts';
import type { Trial } from '../model/trial.ts';
import type { Watcher } from '../model/watcher.ts';
import { isCode } from '../promptfoo/runner/host/named-files.ts';
import { PromptfooRunner, type RunnerOptions } from '../promptfoo/runner/runner.ts';
import { Journal } from '../store/journal.ts';
import { archiveJournals, JOURNAL_FOLDER } from '../store/journal-files.ts';
import { Hosts } from './hosts.ts';
import { hostLockPath } from './lock.ts';
import type { RunOptions } from './options.ts';

export interface JournaledSuite extends NamedSuite {
  journal: Journal;
  /** For the trials of a search, which no verdict rests on. */
  searchJournal: Journal;
}

interface RunSetting {
  options: RunOptions;
  watcher: Watcher;
  /** Takes away what an earlier run concluded. It is called before the first call, and may be called again. */
  clearConclusion(): Promise<void>;
}

export interface Drawing extends Pick<RunnerOptions, 'stamp' | 'toleratesUnusableCandidates'> {
  /** Changes with anything that would make the journal's trials stale. */
  identity: string;
  /** The untracked files that a trial may read. */
  looseFiles: readonly TreeFile[];
  slices?: readonly string[];
  sampling?: Sampling;
  /** The names of the only cases that are drawn. */
  only?: readonly string[];
  /** What a new journal starts with: trials from the history, and the rows of a stored baseline. */
  recall?(): Promise<Trial[]>;
  storedRows?: AsyncIterable<string>;
}

/**
 * The journal's fingerprint covers tracked files alone, because a program may write others as it runs. So the others
 * count when they changed after it stopped. A new one at the top is most likely a person's notes or ratings.
 */
function findEditedFile(journal: Journal, now: readonly TreeFile[], root: string): string | undefined {
  const [known, stoppedAt] = [new Set(journal.state?.looseFiles), journal.lastWrittenAt()];
  const isInput = (path: string): boolean => known.has(path) || isCode(path) || path.includes('/');
  const edited = now.find(({ path, changedAt }) => changedAt > stoppedAt && isInput(path));
  return edited?.path ?? [...known].find((path) => !existsSync(join(root, path)));
}

export function spentOn({ journal, searchJournal }: JournaledSuite): Spend {
  return addSpend(journal.spent, searchJournal.spent);
}

export class Run {
  readonly startedAt = new Date().toISOString();
  readonly home: Checkout;
  readonly scratch: Scratch;
  readonly watcher: Watcher;
  readonly suites: JournaledSuite[];
  readonly #setting: RunSetting;
  #archived: Promise<void> | undefined;

  constructor(setting: RunSetting, home: Checkout, scratch: Scratch) {
    const { out, suites, resume } = setting.options;
    this.#setting = setting;
    this.home = home;
    this.scratch = scratch;
    this.watcher = setting.watcher;
    this.suites = namedSuites(suites, home.root).map((suite, _, all) => ({
      ...suite,
      journal: new Journal(join(out, JOURNAL_FOLDER, all.length > 1 ? encodeURIComponent(suite.name) : '')),
      searchJournal: new Journal(join(out, JOURNAL_FOLDER, `${encodeURIComponent(suite.name)}.search`)),
    }));
    if (resume) this.#archived = Promise.resolve();
  }

  /** All that counts against the caps. */
  get spent(): Spend {
    return this.suites.reduce((total, suite) => addSpend(total, spentOn(suite)), NO_SPEND);
  }

  get budget(): Budget {
    const { maxCalls, maxCost } = this.#setting.options;
    const journals = this.suites.flatMap(({ journal, searchJournal }) => [journal, searchJournal]);
    return { caps: { maxCalls, maxCost }, spent: this.spent, dearest: max(journals, ({ dearest }) => dearest) };
  }

  withHosts<T>(work: (hosts: Hosts) => Promise<T>): Promise<T> {
    const { home, scratch, watcher } = this;
    const hosts = new Hosts({ home, scratch, watcher, lock: hostLockPath(this.#setting.options.out) });
    return hosts.closeAfter(() => work(hosts));
  }

  refuseStale(journal: Journal, { identity, looseFiles }: Pick<Drawing, 'identity' | 'looseFiles'>): void {
    if (!journal.state) return;
    const changed =
      journal.state.identity === identity
        ? findEditedFile(journal, looseFiles, this.home.root)
        : 'The suite or an option';
    if (changed)
      throw new InputError(
        `${changed} has changed since the run in ${journal.folder}, so its trials are stale. Run without --resume.`,
      );
  }

  /** Begins the suite's journal or goes on from it, and gives the runner that draws into it. */
  async startDrawing({ journal }: JournaledSuite, hosts: Hosts, drawing: Drawing): Promise<Runner> {
    const { identity, looseFiles, slices, sampling, only, recall, storedRows, ...runner } = drawing;
    const { out } = this.#setting.options;
    this.refuseStale(journal, drawing);
    if (!journal.state) {
      const recalled = await recall?.();
      this.#archived ??= archiveJournals(out);
      await this.#archived;
      await journal.begin(
        {
          identity,
          startedAt: this.startedAt,
          rule: sampling?.rule,
          only,
          recalled,
          looseFiles: looseFiles.map(({ path }) => path),
        },
        storedRows,
      );
    }
    await journal.load({ slices });
    await this.#setting.clearConclusion();
    return this.#runnerInto(journal, hosts, runner);
  }

  /** As `startDrawing`, for a search after it. One that was begun on other `premises` starts anew. */
  async startSearch(
    { journal, searchJournal }: JournaledSuite,
    hosts: Hosts,
    { stamp, slices }: Pick<Drawing, 'stamp' | 'slices'>,
    premises: unknown,
  ): Promise<Runner> {
    const identity = fingerprint([journal.state?.identity, journal.state?.startedAt, premises]);
    if (searchJournal.state?.identity !== identity) await searchJournal.begin({ identity });
    await searchJournal.load({ slices });
    return this.#runnerInto(searchJournal, hosts, { stamp, toleratesUnusableCandidates: true });
  }

  #runnerInto(journal: Journal, hosts: Hosts, runner: Pick<Drawing, 'stamp' | 'toleratesUnusableCandidates'>): Runner {
    return new PromptfooRunner({
      ...runner,
      hosts: hosts.all,
      store: journal,
      budget: () => this.budget,
      onSpend: this.watcher.onSpend,
      maxConcurrency: this.#setting.options.maxConcurrency,
    });
  }
}

/** Call it with the output folder locked. */
export async function openRun<T>(setting: RunSetting, use: (run: Run) => Promise<T>): Promise<T> {
  const { resume } = setting.options;
  // No kill may leave an earlier conclusion looking current. But a resume may yet be refused, and then changes nothing.
  if (!resume) await setting.clearConclusion();
  const home = await workingCheckout();
  return withScratch(async (scratch) => {
    const run = new Run(setting, home, scratch);
    for (const { journal, searchJournal } of resume ? run.suites : []) {
      await journal.open();
      if (journal.state) await searchJournal.open();
    }
    return use(run);
  });
}
