import { createReadStream, existsSync } from 'node:fs';
import { resultsPath } from '../check/results.ts';
import { InputError } from '../core/errors.ts';
import { encodingOf, readChunks, readLines } from '../core/files.ts';
import { asText, type JsonObject, valueAt } from '../core/json.ts';
import { writeAtomic } from '../core/write.ts';
import { formatOf } from '../dataset/format.ts';
import { type Located, opensArray, parseLine, readJsonLines } from '../dataset/records.ts';
import { shapeRow } from '../dataset/shape.ts';
import { recordsIn, trialIn } from '../promptfoo/results/read.ts';
import { loggedIncident, type Mapping } from './formats/call-log.ts';
import { evalIncident } from './formats/results.ts';
import { hasQuestion, type Incident, type Provenance, rowOf } from './incident.ts';

export interface MineOptions extends Provenance {
  into: string;
  map?: Mapping;
  select?: string[];
  requestId?: string[];
  where?: Record<string, string>;
  dryRun?: boolean;
  onProblem(line: number, problem: string): void;
  onRow(row: JsonObject): void;
}

export interface Mined {
  read: number;
  unreadable: number;
  selected: number;
  added: number;
}

const NO_QUESTION = `not added: it has no message from the user. Say where the question is with --map input=PATH`;
const QUESTION_NOT_LOGGED =
  'not added: its question is in an earlier call, which previous_response_id keeps out of this record. Log the question too, and give --map input=PATH';

/** Promptfoo's JSON is one document. Its JSONL, like a log, is a record a line. */
async function* recordsOf(path: string): AsyncGenerator<Located> {
  let first = true;
  // One damaged line must not stop a long log, so its bad bytes are let through to be reported.
  for await (const line of readLines(path, readChunks(path, { fatal: false }))) {
    if (first && (/^\{(\s*"(evalId|results)"|$)/.test(line.text) || line.text.startsWith('> '))) {
      for await (const record of recordsIn(path)) yield { line: 0, record };
      return;
    }
    if (first && opensArray(line))
      throw new InputError(
        `${path} is one JSON array, and a log has one record on each line. Convert it, as "jq -c '.[]'" does.`,
      );
    first = false;
    yield line.text.includes('\uFFFD')
      ? { line: line.number, problem: 'not UTF-8 or UTF-16 text: damaged, or in a legacy code page' }
      : parseLine(line);
  }
}

function isWanted(
  record: JsonObject,
  { signals, requestId = '' }: Incident,
  { select, requestId: ids, where }: MineOptions,
): boolean {
  if (!Object.entries(where ?? {}).every(([path, value]) => asText(valueAt(record, path)) === value)) return false;
  if (ids?.includes(requestId)) return true;
  if (select) return select.includes('all') || signals.some((signal) => select.includes(signal));
  return !ids && (where !== undefined || signals.length > 0);
}

async function knownIds(path: string): Promise<Set<unknown>> {
  const ids = new Set<unknown>();
  for await (const entry of existsSync(path) ? readJsonLines(path) : []) {
    if ('problem' in entry)
      throw new InputError(`${path}:${entry.line}: ${entry.problem}. Mend it first: nothing was added.`);
    ids.add(shapeRow(entry, { itemSchema: {}, cells: false }).row.case_id);
  }
  return ids;
}

/** The file's own bytes, then the new rows in its encoding and with its line ends. */
async function* appended(path: string, first: string, rest: AsyncIterable<string>): AsyncGenerator<Uint8Array> {
  const encoding = existsSync(path) ? await encodingOf(path) : 'utf-8';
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

/** Streams the log, and adds each selected record that the dataset does not have yet. */
export async function mine(log: string, options: MineOptions): Promise<Mined> {
  if (formatOf(options.into) !== 'jsonl')
    throw new InputError(`${options.into}: mined rows are nested, so --into must be a .jsonl file.`);
  const known = await knownIds(options.into);
  const counts: Mined = { read: 0, unreadable: 0, selected: 0, added: 0 };

  async function* newRows(): AsyncGenerator<string> {
    for await (const entry of recordsOf(resultsPath(log))) {
      const record = 'record' in entry ? entry.record : {};
      const trial = trialIn(record);
      const incident = trial ? evalIncident(trial) : loggedIncident(record, options.map ?? {});
      if (!incident) {
        counts.unreadable++;
        options.onProblem(
          entry.line,
          'problem' in entry ? entry.problem : 'no request in it. For a log of another shape, give --map',
        );
        continue;
      }
      const wanted = isWanted(record, incident, options);
      if (wanted && !incident.item && !hasQuestion(incident.sent)) {
        counts.unreadable++;
        options.onProblem(entry.line, incident.continues ? QUESTION_NOT_LOGGED : NO_QUESTION);
        continue;
      }
      counts.read++;
      if (!wanted) continue;
      counts.selected++;
      const row = rowOf(incident, options);
      if (known.has(row.case_id)) continue;
      known.add(row.case_id);
      counts.added++;
      if (incident.continues)
        options.onProblem(
          entry.line,
          'added without its earlier turns, which previous_response_id keeps out of the log. Write them into the row',
        );
      options.onRow(row);
      if (!options.dryRun) yield JSON.stringify(row);
    }
  }

  const rows = newRows();
  const first = await rows.next();
  if (!first.done) await writeAtomic(options.into, appended(options.into, first.value, rows));
  if (counts.read === 0)
    throw new InputError(
      `${log} has no record that could be read. Each line needs "request" and "response", or give --map.`,
    );
  return counts;
}
