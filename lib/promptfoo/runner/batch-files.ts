// A batch on disk: Promptfoo's own rows, what each was drawn for, and while it runs a log of its calls.
import { createReadStream, existsSync } from 'node:fs';
import { rm, truncate } from 'node:fs/promises';
import { InputError } from '../../core/errors.ts';
import { readLines, readText } from '../../core/files.ts';
import { asNumber, asObject, type JsonObject, tryJson } from '../../core/json.ts';
import { writeAtomic } from '../../core/write.ts';
import { addSpend, dearestWith, NO_SPEND, type Spend } from '../../model/spend.ts';
import type { Decoder } from '../results/decode.ts';
import { decodeEntry, type Entry } from '../results/read.ts';
import { withRating } from '../results/review.ts';
import { findFatalFault, providerLabel, readStamp, type Stamp } from '../results/stamp.ts';
import { type CallEntry, type KeptAnswer, rowKey } from './protocol.ts';

export interface Manifest {
  /** The stamp of each row that was asked for, by `rowKey`. */
  stamps: Record<string, Stamp>;
  /** The column of the plan, and the provider's name, behind each of Promptfoo's column indexes. */
  columns: ({ index: number; provider: string } | null)[];
  allOrNothing: boolean;
  /** The checkout that the rows name, and the one that they should. */
  move?: [from: string, to: string];
  /** Set once every row is there. It takes the place of the log of calls. */
  spend?: Spend;
  /** The most that one of those calls cost. */
  dearest?: number;
}

/** The row is not one that was asked for. */
export class StrayRow extends InputError {}

function companion(rowsFile: string, ending: string): string {
  return rowsFile.replace(/jsonl$/, ending);
}

export function callsPath(rowsFile: string): string {
  return companion(rowsFile, 'calls.jsonl');
}

export async function writeManifest(rowsFile: string, manifest: Manifest): Promise<void> {
  await writeAtomic(companion(rowsFile, 'draws.json'), JSON.stringify(manifest));
  if (manifest.spend) await rm(callsPath(rowsFile), { force: true });
}

/** A stored baseline has none: its rows carry their stamps. */
async function readManifest(rowsFile: string): Promise<Manifest | undefined> {
  const path = companion(rowsFile, 'draws.json');
  if (!existsSync(path)) return undefined;
  const manifest = asObject(tryJson(await readText(path)));
  if (!manifest.stamps) throw new InputError(`${path} is damaged. Run the check again, without --resume.`);
  return manifest as unknown as Manifest;
}

/** A kill can leave half a line at the end of a file. */
async function* wholeLines(path: string): AsyncGenerator<{ number: number; text: string }> {
  if (!existsSync(path)) return;
  let [size, whole] = [0, 0];
  for await (const bytes of createReadStream(path)) {
    const newline = (bytes as Buffer).lastIndexOf('\n');
    if (newline >= 0) whole = size + newline + 1;
    size += bytes.length;
  }
  if (whole < size) await truncate(path, whole);
  yield* readLines(path);
}

/** What the batch cost, and the answers that it paid for and may not have used. */
export async function readPaidCalls(
  rowsFile: string,
): Promise<{ spend: Spend; dearest?: number; answers: KeptAnswer[] }> {
  const manifest = await readManifest(rowsFile);
  const paid = { spend: manifest?.spend ?? NO_SPEND, dearest: manifest?.dearest, answers: [] as KeptAnswer[] };
  if (manifest?.spend) return paid;
  for await (const { text } of wholeLines(callsPath(rowsFile))) {
    const entry: CallEntry = asObject(tryJson(text));
    paid.spend = addSpend(paid.spend, entry);
    paid.dearest = dearestWith(paid.dearest, entry);
    if (entry.answer) paid.answers.push(entry.answer);
  }
  return paid;
}

function claim(row: JsonObject, { stamps, columns }: Manifest, claimed: Set<string>): Stamp | undefined {
  const column = columns[asNumber(row.promptIdx) ?? -1];
  const key = rowKey(row.testIdx, column?.index);
  if (claimed.has(key) || column?.provider !== providerLabel(row)) return undefined;
  claimed.add(key);
  return stamps[key];
}

/** The trials of a batch. `ratingOf` gives the rating that a cell's case has now. */
export async function* readBatch(
  rowsFile: string,
  decoder: Decoder,
  ratingOf?: (cell: string) => JsonObject | undefined,
): AsyncGenerator<Entry> {
  const manifest = await readManifest(rowsFile);
  if (manifest?.allOrNothing && !manifest.spend) return;
  const [from, to = ''] = manifest?.move?.map((path) => JSON.stringify(path).slice(1, -1)) ?? [];
  const claimed = new Set<string>();
  for await (const { number, text } of wholeLines(rowsFile)) {
    const row = asObject(tryJson(from ? text.replaceAll(from, () => to) : text));
    const stamp = manifest ? claim(row, manifest, claimed) : readStamp(row);
    if (!stamp) throw new StrayRow(`${rowsFile}:${number} is not a trial that check asked for.`);
    const rating = stamp.cell === undefined ? undefined : ratingOf?.(stamp.cell);
    if (!findFatalFault(row)) yield decodeEntry(rating ? withRating(row, rating) : row, decoder, stamp);
  }
}
