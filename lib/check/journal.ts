import { createReadStream, existsSync, readdirSync } from 'node:fs';
import { mkdir, rename, rm, truncate } from 'node:fs/promises';
import { join } from 'node:path';
import { readDocument, refuseNewerFormat } from '../core/document.ts';
import { InputError } from '../core/errors.ts';
import { readLines } from '../core/files.ts';
import { asObject, type JsonObject, tryJson } from '../core/json.ts';
import { writeAtomic, writeJson } from '../core/write.ts';
import type { Trial } from '../model/trial.ts';
import { providerOf, stampOf, TrialReader } from '../promptfoo/results/trials.ts';
import { addSpend, NO_SPEND, spendOf } from '../promptfoo/runner/spend.ts';

/** A kill can leave half a row at the end of a file. */
async function dropCutLine(path: string): Promise<void> {
  let [size, whole] = [0, 0];
  for await (const bytes of createReadStream(path)) {
    const newline = (bytes as Buffer).lastIndexOf(0x0a);
    if (newline >= 0) whole = size + newline + 1;
    size += bytes.length;
  }
  await truncate(path, whole);
}

/** Every trial of a check, on disk as Promptfoo's own JSONL, a file a round. Promptfoo writes each row as it ends. */
export class Journal {
  readonly trials: Trial[] = [];
  /** Each trial's test, by its place in its suite. */
  readonly tests = new Map<Trial, number>();
  spent = NO_SPEND;
  readonly #folder: string;
  readonly #reader = new TrialReader();

  constructor(out: string) {
    this.#folder = join(out, 'rounds');
  }

  /** Starts anew. The check before is kept once more, in case `--resume` was forgotten. */
  async begin(identity: string, storedBaseline?: AsyncIterable<string>): Promise<void> {
    if (existsSync(this.#folder)) {
      await rm(`${this.#folder}.previous`, { recursive: true, force: true });
      await rename(this.#folder, `${this.#folder}.previous`);
    }
    await mkdir(this.#folder, { recursive: true });
    if (storedBaseline) {
      const file = this.nextFile();
      await writeAtomic(file, storedBaseline);
      await this.absorb(file);
    }
    await writeJson(join(this.#folder, 'check.json'), { version: 1, identity });
  }

  /** False when there is nothing to go on from. */
  async resume(identity: string): Promise<boolean> {
    const path = join(this.#folder, 'check.json');
    if (!existsSync(path)) return false;
    const state = await readDocument(path);
    refuseNewerFormat(state, path);
    if (asObject(state).identity !== identity) {
      throw new InputError(
        `The suite or the options have changed since the check in ${this.#folder}, so its trials are stale. Run without --resume.`,
      );
    }
    for (const file of this.#files()) await this.absorb(file);
    return true;
  }

  nextFile(): string {
    return join(this.#folder, `${String(this.#files().length + 1).padStart(4, '0')}.jsonl`);
  }

  /** Takes in a finished round, and returns the first fault that would fail every later call too. */
  async absorb(file: string): Promise<string | undefined> {
    if (!existsSync(file)) return undefined;
    await dropCutLine(file);
    let fatal: string | undefined;
    for await (const { row } of this.#rowsOf(file)) {
      const trial = this.#reader.read(row);
      const test = stampOf(row)?.test;
      this.trials.push(trial);
      if (test === undefined) continue;
      this.tests.set(trial, test);
      this.spent = addSpend(this.spent, spendOf(row));
      if (['key', 'credit', 'model'].includes(String(asObject(asObject(row.response).metadata).fault)))
        fatal ??= trial.error;
    }
    return fatal;
  }

  /** Every row, as the text that Promptfoo wrote. */
  async *lines(): AsyncGenerator<string> {
    for (const file of this.#files()) for await (const { text } of this.#rowsOf(file)) yield text;
  }

  #files(): string[] {
    return readdirSync(this.#folder)
      .filter((name) => /^\d+\.jsonl$/.test(name))
      .sort()
      .map((name) => join(this.#folder, name));
  }

  async *#rowsOf(file: string): AsyncGenerator<{ row: JsonObject; text: string }> {
    for await (const { number, text } of readLines(file)) {
      const row = asObject(tryJson(text));
      const stamp = stampOf(row);
      if (!stamp)
        throw new InputError(
          `${file}:${number} is not a trial that check asked for. If a hook adds tests to the suite, list them under "tests" instead.`,
        );
      // Promptfoo matches a provider by the start of its label, so it may have run a neighbour too.
      if (stamp.sides[providerOf(row)]) yield { row, text };
    }
  }
}
