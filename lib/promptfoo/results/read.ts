import { InputError } from '../../core/errors.ts';
import { asNumber, asObject, asString, isObject, type JsonObject } from '../../core/json.ts';
import type { Setup } from '../../model/change.ts';
import type { Note } from '../../model/note.ts';
import { addSpend, NO_SPEND, type Spend } from '../../model/spend.ts';
import type { Trial } from '../../model/trial.ts';
import { Completeness } from './completeness.ts';
import { type DecodeOptions, Decoder } from './decode.ts';
import { type Envelope, resultRows } from './rows.ts';
import type { PartWriter } from './sent-parts.ts';
import { readSetup } from './settings.ts';
import { spendOfRow } from './spend.ts';
import { isFromCheck, readStamp, type Stamp, stamped } from './stamp.ts';

export { ListCutter } from './list-cutter.ts';
export { PartWriter } from './sent-parts.ts';
export { findFatalFault, providerLabel } from './stamp.ts';

/** A results file, decoded. */
export interface Results {
  path: string;
  trials: Trial[];
  /** What its rows say that they cost. */
  spend: Spend;
  /** The suite's `metadata.gate`, unchecked, and the folder that its paths start from. */
  policy?: unknown;
  suiteFolder?: string;
  setup: Setup;
  timestamp?: number;
  /** It is JSONL, which has nothing but rows. */
  isLines: boolean;
  /** What `check` stored beside the rows, unchecked. */
  record?: JsonObject;
  /** It is known to lack some of its suite's cases. */
  partial?: boolean;
  notes: Note[];
}

export interface ReadOptions extends DecodeOptions {
  allowPartial?: boolean;
  /** Brings a row of an older format up to today's, in place. `position` is its place in the file. */
  migrate?(row: JsonObject, position: number): void;
}

/** Reads a results file, refusing a plain run that is empty, cut or aborted. */
export async function decodeResults(path: string, options: ReadOptions = {}): Promise<Results> {
  const envelope: Envelope = { declared: [] };
  const [decoder, completeness] = [new Decoder(options), new Completeness()];
  const trials: Trial[] = [];
  let [spend, waiting, marked] = [NO_SPEND, 0, false];
  for await (const row of resultRows(path, envelope)) {
    options.migrate?.(row, trials.length);
    completeness.see(row);
    const trial = decoder.decode(row, readStamp(row));
    trials.push(trial);
    if (!trial.stored) spend = addSpend(spend, spendOfRow(row));
    marked ||= isFromCheck(row);
    waiting ||= asNumber(asObject(asObject(row.testCase).metadata).awaiting_review) ?? 0;
  }
  decoder.nameTwins();

  const notes: Note[] = waiting > 0 ? [{ kind: 'awaiting_review', count: waiting }] : [];
  const results = {
    path,
    trials,
    spend,
    policy: asObject(envelope.metadata).gate,
    suiteFolder: asString(envelope.basePath),
    setup: readSetup(envelope, new Set(trials.map(({ column }) => column))),
    timestamp: Date.parse(asString(envelope.timestamp) ?? '') || undefined,
    isLines: !envelope.isDocument,
    notes,
  };
  if (isObject(envelope.avalai_check)) return { ...results, record: envelope.avalai_check };
  if (marked)
    throw new InputError(`${path} is one round of a check. Name the folder that the check wrote, or its results.json.`);
  const fault = completeness.fault(envelope);
  if (fault) throw new InputError(`${path} ${fault}. Run the suite again.`);
  const coverage = completeness.coverage(envelope, new Set(trials.map((trial) => trial.case.id)));
  if (coverage?.stoppedEarly && !options.allowPartial) {
    throw new InputError(
      `${path} is partial: it has only the first ${coverage.ran} of the suite's ${coverage.total} cases. Run the suite again, or pass --allow-partial if you filtered it on purpose.`,
    );
  }
  if (coverage) notes.push({ kind: 'coverage', path, ran: coverage.ran, total: coverage.total });
  return { ...results, partial: coverage !== undefined };
}

/** One of Promptfoo's rows, as far as other folders may know it. */
export interface Entry {
  trial: Trial;
  /** What the provider gave, for another Promptfoo to grade. */
  response: JsonObject;
  /** The row as a line of JSON, with its stamp changed so. With a `writer`, what it sent is stored once. */
  restamped(changes: Partial<Stamp>, writer?: PartWriter): string;
}

/** The records of a results file as they stand, for a filter that a user wrote against them. */
export const recordsIn: (path: string) => AsyncGenerator<JsonObject> = resultRows;

/** The trial in a record of any log, when that record is one of Promptfoo's rows. */
export function trialIn(record: JsonObject): Trial | undefined {
  return typeof record.success === 'boolean' && record.testCase
    ? new Decoder({ content: true }).decode(record)
    : undefined;
}

export function decodeEntry(row: JsonObject, decoder: Decoder, stamp: Stamp | undefined): Entry {
  const trial = decoder.decode(row, stamp);
  const { purpose, round, copy } = trial;
  return {
    trial,
    response: asObject(row.response),
    restamped(changes, writer) {
      const whole = decoder.parts.whole(row);
      return stamped(writer?.shortened(whole) ?? whole, { purpose, round, copy, ...stamp, ...changes });
    },
  };
}

/** Streams a results file, however large and whether or not it is whole. */
export async function* entriesIn(path: string, options: ReadOptions = {}): AsyncGenerator<Entry> {
  const decoder = new Decoder(options);
  let position = 0;
  for await (const row of resultRows(path)) {
    options.migrate?.(row, position++);
    yield decodeEntry(row, decoder, readStamp(row));
  }
}
