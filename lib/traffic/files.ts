// The JSON records of log files, however they are laid out, one at a time.
import { globSync, statSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { InputError } from '../core/errors.ts';
import { BAD_BYTES, type Line, MAX_LINE, readChunks, readLines, unreadable } from '../core/files.ts';
import { isObject, type JsonObject, MAX_DEPTH, tryJson } from '../core/json.ts';
import { parseLine } from '../dataset/read/records.ts';
import { ListCutter } from '../promptfoo/results/read.ts';

/** With the endings that rotation adds, such as `calls.jsonl.1` and `calls.log-20260101.gz`. */
const LOG_NAME = /\.((nd)?json|jsonl|log)([.-][\d_T-]+)?(\.gz)?$/i;
/** The keys under which an export keeps its one long list. */
const LISTS = ['resourceSpans', 'batches', 'resourceLogs', 'sessionSpans', 'spans', 'traces', 'data'];
const OPENS_LIST = new RegExp(String.raw`^\{\s*"(${LISTS.join('|')})"\s*:\s*\[`);
/** A first line longer than this is read as a document, so that a huge export on one line is never held whole. */
const LONGEST_HEAD = 2 ** 20;
const LIST_LINE = '{"data":';

export const NOT_UNICODE = 'not UTF-8 or UTF-16 text: damaged, or in a legacy code page';

export type LogEntry = { place: string } & ({ record: JsonObject } | { problem: string });

export interface LogFiles {
  files: string[];
  /** What else the folders hold. */
  others: string[];
}

/** A wrong path is told at once, and not after the long logs before it have been read. */
function isFolder(path: string): boolean {
  try {
    return statSync(path).isDirectory();
  } catch (error) {
    throw unreadable(path, error);
  }
}

/** Each file once. Folders are searched to any depth, but not their hidden parts. */
export function logFiles(paths: readonly string[]): LogFiles {
  const files = new Map<string, string>();
  const others: string[] = [];
  for (const path of paths) {
    if (!isFolder(path)) {
      files.set(resolve(path), path);
      continue;
    }
    const inside = globSync('**/*', { cwd: path })
      .map((name) => join(path, name))
      .filter((file) => !statSync(file, { throwIfNoEntry: false })?.isDirectory())
      .sort();
    const logs = inside.filter((file) => LOG_NAME.test(file));
    if (logs.length === 0)
      throw new InputError(`${path} holds no .json, .jsonl, .ndjson or .log file. Name the files themselves.`);
    for (const file of logs) files.set(resolve(file), file);
    for (const file of inside) if (!LOG_NAME.test(file)) others.push(file);
  }
  return { files: [...files.values()], others };
}

/** The start of a file, which tells its layout, and then all of its text. */
export async function openLog(path: string): Promise<{ head: string; chunks: AsyncIterable<string> }> {
  // One damaged line must not stop a long log, so its bad bytes are let through to be reported.
  const rest = readChunks(path, { fatal: false, gzip: /\.gz$/i.test(path) });
  let head = '';
  while (head.length < LONGEST_HEAD && head.trimStart().split('\n', 3).length < 3) {
    const next = await rest.next();
    if (next.done) break;
    head += next.value;
  }
  if (head.startsWith('\x1f')) throw new InputError(`${path} is compressed. Give it a name that ends in .gz.`);
  async function* chunks(): AsyncGenerator<string> {
    yield head;
    yield* rest;
  }
  return { head: head.trimStart(), chunks: chunks() };
}

function* parseEntries(line: Line, place: string): Generator<LogEntry> {
  const parsed = parseLine(line.text.startsWith('[') ? { ...line, text: `${LIST_LINE}${line.text}}` } : line);
  if ('problem' in parsed) {
    yield { place, problem: line.text.includes(BAD_BYTES) ? NOT_UNICODE : parsed.problem };
    return;
  }
  const { record } = parsed;
  const [first = ''] = Object.keys(record);
  const list = LISTS.includes(first) ? record[first] : undefined;
  if (!Array.isArray(list)) yield { place, record };
  else
    for (const entry of list)
      yield isObject(entry) ? { place, record: entry } : { place, problem: 'a record must be an object' };
}

/** The text is put inside brackets of our own, which make a list of whatever stands at its top. */
function cutterFor(head: string): ListCutter {
  const [opening, lists] = head.startsWith('[')
    ? ['{"top":{', ['top.']]
    : OPENS_LIST.test(head)
      ? ['{', LISTS.map((key) => `.${key}`)]
      : ['{"top":[', ['top']];
  const cutter = new ListCutter(lists);
  cutter.write(opening);
  return cutter;
}

async function* documentEntries(path: string, head: string, chunks: AsyncIterable<string>): AsyncGenerator<LogEntry> {
  const cutter = cutterFor(head);
  const outside = cutter.depth;
  let number = 0;
  for await (const chunk of chunks) {
    for (const [, text] of cutter.write(chunk))
      yield* parseEntries({ number: ++number, text }, `${path}, record ${number}`);
    cutter.outline = '';
    if (cutter.pending.length > MAX_LINE || cutter.depth > 2 * MAX_DEPTH)
      throw new InputError(
        `${path}: record ${number + 1} is over the limit of 32 MB, or of ${MAX_DEPTH} levels. Export it in smaller batches.`,
      );
  }
  if (cutter.depth !== outside || cutter.pending !== '')
    throw new InputError(`${path} is cut short or damaged after record ${number}. Export it again.`);
}

/** JSONL, an array, one object, or objects one after another. */
export async function* readLogEntries(
  path: string,
  { head, chunks }: Awaited<ReturnType<typeof openLog>>,
): AsyncGenerator<LogEntry> {
  const [first = '', second = ''] = head.split('\n', 2);
  // A damaged first line must not hide that the second is a whole record.
  const isLines = tryJson(first) !== undefined || (first.startsWith('{"') && isObject(tryJson(second)));
  if (/^[[{]\s*["{[\]}]/.test(head) && !isLines) yield* documentEntries(path, head, chunks);
  else for await (const line of readLines(path, chunks)) yield* parseEntries(line, `${path}:${line.number}`);
}
