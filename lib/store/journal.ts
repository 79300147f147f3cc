import { existsSync, readdirSync, statSync } from 'node:fs';
import { rm } from 'node:fs/promises';
import { join, resolve } from 'node:path';
import { readDocument, refuseNewerFormat } from '../core/document.ts';
import { InputError } from '../core/errors.ts';
import { asObject, type JsonObject } from '../core/json.ts';
import { writeAtomic, writeJson } from '../core/write.ts';
import type { Sampling } from '../model/draw.ts';
import { addSpend, dearestWith, NO_SPEND } from '../model/spend.ts';
import type { Trial } from '../model/trial.ts';
import { type DecodeOptions, Decoder } from '../promptfoo/results/decode.ts';
import { type Entry, PartWriter } from '../promptfoo/results/read.ts';
import type { Stamp } from '../promptfoo/results/stamp.ts';
import { callsPath, readBatch, readPaidCalls, writeManifest } from '../promptfoo/runner/batch-files.ts';
import type { KeptAnswer } from '../promptfoo/runner/protocol.ts';
import type { BatchStore } from '../promptfoo/runner/runner.ts';
import { batchNumber, JOURNAL_VERSION, NOT_BEGUN, refuseUsersBatches, STATE_FILE } from './journal-files.ts';

/** What a journal was begun with. */
export interface JournalState {
  version: number;
  identity: string;
  startedAt?: string;
  /** The rule that draws its trials. A journal that names none was begun before `rates`. */
  rule?: Sampling['rule'];
  /** The cases that `--failed` or `--case` chose. */
  only?: readonly string[];
  recalled?: Trial[];
  /** The files that git did not track when it began. */
  looseFiles?: string[];
  /** By rule, what a model wrote when it was asked for drafts. */
  drafts?: Record<string, string>;
  /** The program has changed files in its tree. */
  wroteFiles?: boolean;
}

/** Every trial of one suite's check, on disk as Promptfoo's own JSONL, a file a batch. Each row is written as it ends. */
export class Journal implements BatchStore {
  readonly folder: string;
  readonly trials: Trial[] = [];
  spent = NO_SPEND;
  /** The most that one of its calls has cost. */
  dearest: number | undefined;
  answers: KeptAnswer[] = [];
  /** Set when there is something to go on from. */
  state: JournalState | undefined;
  #decoder = new Decoder();

  constructor(folder: string) {
    this.folder = folder;
  }

  /** Reads what an earlier run began and spent. Its trials are read by `load`, once they are known not to be stale. */
  async open(): Promise<void> {
    const path = join(this.folder, STATE_FILE);
    await refuseUsersBatches(this.folder);
    if (!existsSync(path)) return;
    const state = await readDocument(path);
    refuseNewerFormat(state, path, JOURNAL_VERSION);
    if (!asObject(state).identity) return;
    if (asObject(state).version !== JOURNAL_VERSION)
      throw new InputError(
        `The run in ${this.folder} is from an earlier release, and cannot be resumed. "gate" still reads its results. Run without --resume.`,
      );
    this.state = asObject(state) as unknown as JournalState;
    for (const file of this.#files()) this.answers = [...this.answers, ...(await this.#count(file))];
  }

  async begin(state: Omit<JournalState, 'version'>, storedBaseline?: AsyncIterable<string>): Promise<void> {
    await refuseUsersBatches(this.folder);
    await writeJson(join(this.folder, STATE_FILE), NOT_BEGUN);
    // A run that was killed as it began may have left batches.
    for (const name of readdirSync(this.folder).filter(batchNumber)) await rm(join(this.folder, name));
    if (storedBaseline) await writeAtomic(this.nextFile(), storedBaseline);
    this.state = { version: JOURNAL_VERSION, ...state };
    await writeJson(join(this.folder, STATE_FILE), this.state);
  }

  async load(options: DecodeOptions): Promise<void> {
    this.#decoder = new Decoder(options);
    for (const file of this.#files()) await this.#take(file);
    // A grader's call cannot be traced to its trial, but one that a finished trial names has been used.
    const used = new Set(this.trials.flatMap(({ otherRequests }) => otherRequests?.judges ?? []));
    this.answers = this.answers.filter(({ byGrader, exchange }) => !byGrader || !used.has(exchange.requestId ?? ''));
  }

  nextFile(): string {
    return join(this.folder, `${String(this.#files().length + 1).padStart(4, '0')}.jsonl`);
  }

  async absorb(file: string): Promise<Trial[]> {
    await this.#count(file);
    return this.#take(file);
  }

  /** Every row, in the order of `trials`, stamped for the results and with its case's rating as it is now. */
  async *lines(stamp: Partial<Stamp>, ratingOf: (cell: string) => JsonObject | undefined): AsyncGenerator<string> {
    const writer = new PartWriter();
    let position = 0;
    for (const file of this.#files())
      for await (const { restamped } of readBatch(file, this.#decoder, ratingOf)) {
        const { copy, cell } = this.trials[position++] as Trial;
        yield restamped({ ...stamp, copy, cell }, writer);
      }
  }

  /** Each trial with what its provider gave. */
  async *responses(): AsyncGenerator<Pick<Entry, 'trial' | 'response'>> {
    for (const file of this.#files()) yield* readBatch(file, new Decoder());
  }

  /** For calls that give no trial. `use` gets the file that logs them, from which they are counted and kept. */
  async logCalls<T>(use: (callsFile: string) => Promise<T>): Promise<T> {
    const file = this.nextFile();
    await writeManifest(file, { stamps: {}, columns: [], allOrNothing: false });
    const result = await use(resolve(callsPath(file)));
    await this.absorb(file);
    return result;
  }

  async remember(facts: Partial<JournalState>): Promise<void> {
    this.state = { ...(this.state as JournalState), ...facts };
    await writeJson(join(this.folder, STATE_FILE), this.state);
  }

  /** In milliseconds since 1970. */
  lastWrittenAt(): number {
    const names = readdirSync(this.folder).filter((name) => batchNumber(name) || name === STATE_FILE);
    return Math.max(...names.map((name) => statSync(join(this.folder, name)).mtimeMs));
  }

  /** Adds a batch's calls to what is spent, and returns the answers that it kept. */
  async #count(file: string): Promise<KeptAnswer[]> {
    const { spend, dearest, answers } = await readPaidCalls(file);
    this.spent = addSpend(this.spent, spend);
    this.dearest = dearestWith(this.dearest, { usd: dearest });
    return answers;
  }

  async #take(file: string): Promise<Trial[]> {
    const start = this.trials.length;
    // Rows that carry no round keep the order in which they were drawn, across files.
    for await (const { trial } of readBatch(file, this.#decoder))
      this.trials.push(trial.round === 0 ? Object.assign(trial, { copy: this.trials.length }) : trial);
    return this.trials.slice(start);
  }

  /** A batch that was stopped before its first row has a manifest and no rows. */
  #files(): string[] {
    const numbers = new Set(readdirSync(this.folder).flatMap((name) => batchNumber(name) ?? []));
    return [...numbers].sort((a, b) => Number(a) - Number(b)).map((number) => join(this.folder, `${number}.jsonl`));
  }
}
