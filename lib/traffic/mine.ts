import { createReadStream, existsSync } from 'node:fs';
import { InputError } from '../core/errors.ts';
import { readChunks, readEncoding } from '../core/files.ts';
import { asText, type JsonObject, toList } from '../core/json.ts';
import { withFileLock } from '../core/lock.ts';
import { writeAtomic } from '../core/write.ts';
import { datasetFormat } from '../dataset/read/format.ts';
import { readJsonLines } from '../dataset/read/records.ts';
import { shapeRow } from '../dataset/read/shape.ts';
import type { Skipped } from '../model/monitoring.ts';
import { resultsPath } from '../store/results.ts';
import { draftChecks } from './draft-checks.ts';
import { NOT_UNICODE } from './files.ts';
import type { Mapping } from './formats/call-log.ts';
import { evalResults } from './formats/results.ts';
import { hasQuestion, isRedacted, type Provenance, toDatasetRow } from './incident.ts';
import { countSkip, requestsIn, type Skip } from './read.ts';
import { type Request, readLabel } from './request.ts';

export interface MineOptions extends Provenance {
  into: string;
  map?: Mapping;
  select?: string[];
  requestId?: string[];
  where?: Record<string, string>;
  dryRun?: boolean;
  draft?: boolean;
  onProblem(place: string, problem: string): void;
  onRow(row: JsonObject): void;
}

export interface Mined {
  read: number;
  unreadable: number;
  selected: number;
  added: number;
  skipped: Skipped;
  /** The ids of `requestId` that no request has. */
  notFound: string[];
  /** The names of the scores that selected nothing, because it is not known which way they point. */
  unreadScores: string[];
}

const NO_QUESTION =
  'not added: it has no message from the user. Record the text of messages, or say where the question is with --map input=PATH';
const QUESTION_NOT_LOGGED =
  'not added: its question is in an earlier call, which previous_response_id keeps out of this record. Log the question too, and give --map input=PATH';
const REDACTED = 'not added: its text is redacted. Turn on the logging of messages in the tool that wrote it';
const WITHOUT_HISTORY =
  'added without its earlier turns, which previous_response_id keeps out of the log. Write them into the row';

function isWanted(request: Request, { select, requestId: ids, where }: MineOptions): boolean {
  const holds = ([field, value]: [string, string]): boolean => {
    const label = readLabel(request, field);
    return [label, ...toList(label)].some((each) => asText(each) === value);
  };
  if (!Object.entries(where ?? {}).every(holds)) return false;
  if (request.ids.some((id) => ids?.includes(id))) return true;
  if (select) return select.includes('all') || request.signals.some((signal) => select.includes(signal));
  return !ids && (where !== undefined || request.signals.length > 0);
}

function readsFeedback({ select, requestId, where }: MineOptions): boolean {
  return select ? select.includes('feedback') : !requestId && !where;
}

/** Why no case can be made of a request, when none can. */
function findObstacle({ item, sent, reply, followUps, continues, place }: Request): Skip | undefined {
  if (item) return undefined;
  if (isRedacted([sent, reply, followUps])) return { reason: 'redacted', place, problem: REDACTED };
  if (asText(sent).includes('\uFFFD')) return { reason: 'damaged', place, problem: NOT_UNICODE };
  if (hasQuestion(sent)) return undefined;
  return { reason: 'no_question', place, problem: continues ? QUESTION_NOT_LOGGED : NO_QUESTION };
}

async function knownIds(path: string): Promise<Set<unknown>> {
  const ids = new Set<unknown>();
  for await (const entry of existsSync(path) ? readJsonLines(path) : []) {
    if ('problem' in entry)
      throw new InputError(`${path}:${entry.line}: ${entry.problem}. Fix it first: nothing was added.`);
    ids.add(shapeRow(entry, { itemSchema: {}, cells: false }).row.case_id);
  }
  return ids;
}

/** The file's own bytes, then the new rows in its encoding and with its line ends. */
async function* appended(path: string, first: string, rest: AsyncIterable<string>): AsyncGenerator<Uint8Array> {
  const encoding = existsSync(path) ? await readEncoding(path) : 'utf-8';
  const encode = (text: string): Buffer => {
    const bytes = Buffer.from(text, encoding === 'utf-8' ? 'utf8' : 'utf16le');
    return encoding === 'utf-16be' ? bytes.swap16() : bytes;
  };
  let [newline, ending] = ['\n', '\n'];
  if (existsSync(path)) {
    for await (const chunk of readChunks(path))
      [newline, ending] = [chunk.includes('\r\n') ? '\r\n' : newline, chunk.at(-1) ?? ending];
    yield* createReadStream(path);
  }
  yield encode(`${ending === '\n' ? '' : newline}${first}${newline}`);
  for await (const line of rest) yield encode(line + newline);
}

/** Streams the logs, and adds each selected request that the dataset does not have yet. */
export async function mine(logs: readonly string[], options: MineOptions): Promise<Mined> {
  if (datasetFormat(options.into) !== 'jsonl')
    throw new InputError(`${options.into}: mined rows are nested, so --into must be a .jsonl file.`);
  return options.dryRun
    ? addRows(logs, options)
    : withFileLock(options.into, (refuseIfEdited) => addRows(logs, options, refuseIfEdited));
}

async function addRows(logs: readonly string[], options: MineOptions, refuseIfEdited?: () => void): Promise<Mined> {
  const known = await knownIds(options.into);
  const counts: Mined = { read: 0, unreadable: 0, selected: 0, added: 0, skipped: {}, notFound: [], unreadScores: [] };
  const unreadScores = new Set<string>();
  const sought = new Set(options.requestId);
  const onSkip = (skip: Skip): void => {
    countSkip(counts.skipped, skip);
    if (skip.problem && skip.reason !== 'redacted') counts.unreadable++;
    if (skip.problem) options.onProblem(skip.place, skip.problem);
  };
  const reading = { fields: Object.keys(options.where ?? {}) };
  // The folder of a check stands for its results.
  const paths = logs.map((log) => (existsSync(resultsPath(log)) ? resultsPath(log) : log));

  async function* newRows(): AsyncGenerator<string> {
    for await (const request of requestsIn(paths, {
      ...reading,
      map: options.map,
      onSkip,
      extra: evalResults(reading),
    })) {
      const wanted = isWanted(request, options);
      for (const name of request.unreadScores ?? []) unreadScores.add(name);
      for (const id of request.ids) sought.delete(id);
      if (request.ungraded && !wanted) onSkip({ reason: 'ungraded', place: request.place });
      const obstacle = wanted ? findObstacle(request) : undefined;
      if (obstacle) onSkip(obstacle);
      if (!obstacle || obstacle.reason === 'redacted') counts.read++;
      if (!wanted || obstacle) continue;
      counts.selected++;
      const row = toDatasetRow(request, options);
      if (options.draft) Object.assign(row, draftChecks(row));
      if (known.has(row.case_id)) continue;
      known.add(row.case_id);
      counts.added++;
      if (request.continues) options.onProblem(request.place, WITHOUT_HISTORY);
      options.onRow(row);
      if (!options.dryRun) yield JSON.stringify(row);
    }
    if (counts.added > 0) refuseIfEdited?.();
  }

  const rows = newRows();
  const first = await rows.next();
  if (!first.done) await writeAtomic(options.into, appended(options.into, first.value, rows));
  if (counts.read === 0)
    throw new InputError(`${logs.join(', ')} has no request with a message from the user, so no case can be made.`);
  return { ...counts, notFound: [...sought], unreadScores: readsFeedback(options) ? [...unreadScores] : [] };
}
