// Logs and traces in, requests out.
import { InputError } from '../core/errors.ts';
import type { JsonObject } from '../core/json.ts';
import type { Skipped, SkipReason } from '../model/monitoring.ts';
import { type LogEntry, logFiles, openLog, readLogEntries } from './files.ts';
import type { Mapping } from './formats/call-log.ts';
import { FORMAT_NAMES, spansIn } from './formats/table.ts';
import { assembleRequest, type Request } from './request.ts';
import type { LogSetting } from './span.ts';
import { Spool } from './spool.ts';

export interface Skip {
  reason: SkipReason;
  place: string;
  /** What is wrong with a record, for the user to fix. */
  problem?: string;
}

export interface LogOptions extends LogSetting {
  map?: Mapping;
  onSkip(skip: Skip): void;
  /** Lets a caller read files and records of a kind of its own. */
  extra?: {
    entries(path: string, head: string): AsyncIterable<LogEntry> | undefined;
    request(record: JsonObject, place: string): Request | undefined;
  };
}

const UNKNOWN = 'no request in it. For a log of another shape, give --map';

function nothingRecognised(path: string, { place, problem }: Skip): InputError {
  return new InputError(
    `${path} has no record that could be read (${place}: ${problem}). It must be ${FORMAT_NAMES}, as JSON or JSONL.`,
  );
}

/** Gives the records that are whole requests, and puts the spans of traces in the spool. */
async function* readFile(path: string, spool: Spool, options: LogOptions): AsyncGenerator<Request> {
  const { extra, onSkip } = options;
  const log = await openLog(path);
  let firstSkip: Skip | undefined;
  let recognised = false;
  let latest: number | undefined;
  for await (const entry of extra?.entries(path, log.head) ?? readLogEntries(path, log)) {
    const { place } = entry;
    const own = 'record' in entry ? extra?.request(entry.record, place) : undefined;
    const spans = 'record' in entry && !own ? spansIn(entry.record, options, options.map) : undefined;
    if (own) yield own;
    else if (!spans) {
      const skip: Skip =
        'problem' in entry ? { reason: 'damaged', ...entry } : { reason: 'unknown', place, problem: UNKNOWN };
      firstSkip ??= skip;
      onSkip(skip);
      continue;
    }
    recognised = true;
    for (const span of spans ?? []) {
      // A log is written in order, and a failed call has no response to give its time.
      if (span.kind === 'call') latest = span.start ??= latest;
      const request = span.trace === undefined ? assembleRequest([span], place) : undefined;
      if (request) yield request;
      else if (span.trace !== undefined) spool.add(span.trace, place, span);
      else if (span.kind !== 'score') onSkip({ reason: 'no_call', place });
    }
  }
  if (!recognised && firstSkip) throw nothingRecognised(path, firstSkip);
  if (!recognised) onSkip({ reason: 'empty_file', place: path });
}

/** Streams the requests in files and folders of any format. It throws when there is none. */
export async function* requestsIn(paths: readonly string[], options: LogOptions): AsyncGenerator<Request> {
  const { files, others } = logFiles(paths);
  let [found, callless] = [false, false];
  const onSkip = (skip: Skip): void => {
    callless ||= skip.reason === 'no_call';
    options.onSkip(skip);
  };
  for (const place of others) onSkip({ reason: 'other_file', place });
  const spool = new Spool();
  try {
    for (const file of files)
      for await (const request of readFile(file, spool, { ...options, onSkip })) {
        found = true;
        yield request;
      }
    for (const { spans, place } of spool.traces()) {
      const request = assembleRequest(spans, place);
      found ||= request !== undefined;
      if (request) yield request;
      else onSkip({ reason: 'no_call', place });
    }
  } finally {
    spool.close();
  }
  if (found) return;
  const why = callless
    ? 'its traces hold no model call. Export the spans of the model too (in Langfuse, the observations)'
    : 'it is empty. Check that the application writes to it';
  throw new InputError(`${paths.join(', ')} has no request: ${why}.`);
}

export function countSkip(skipped: Skipped, { reason, place }: Skip): void {
  skipped[reason] ??= { count: 0, first: place };
  skipped[reason].count++;
}
