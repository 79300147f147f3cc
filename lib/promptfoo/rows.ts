import { JSONParser } from '@streamparser/json';
import { InputError } from '../core/errors.ts';
import { MAX_LINE, readChunks, readLines } from '../core/files.ts';
import { asNumber, asObject, isObject, type JsonObject, tryJson } from '../core/json.ts';
import { caseIdOf } from './identity.ts';

/** What a JSON results file holds around its rows. JSONL has none of it. */
export interface Envelope {
  isDocument?: boolean;
  version?: unknown;
  stats?: unknown;
  timestamp?: unknown;
  /** The suite's `metadata`. */
  metadata?: unknown;
  basePath?: unknown;
  /** What `check` records about its run. */
  avalai_check?: unknown;
  /** Ids of the suite's tests, before any filter. */
  declared: string[];
}

const PATHS = [
  'results.results.*',
  'config.tests.*',
  'version',
  'stats',
  'results.version',
  'results.stats',
  'results.timestamp',
  'config.metadata',
  'config.basePath',
  'avalai_check',
];
const RUN_AGAIN = 'Run the suite again with "promptfoo eval -o FILE.json".';

async function* documentRows(path: string, chunks: AsyncIterable<string>, envelope: Envelope): AsyncGenerator<unknown> {
  const parser = new JSONParser({ paths: PATHS.map((each) => `$.${each}`), keepStack: false, stringBufferSize: 0 });
  const rows: unknown[] = [];
  parser.onValue = ({ value, key, stack }) => {
    if (stack.length < 3) Object.assign(envelope, { [String(key)]: value });
    else if (stack[1]?.key === 'results') rows.push(value);
    else if (isObject(value)) envelope.declared.push(caseIdOf(value));
  };
  for await (const chunk of chunks) {
    try {
      parser.write(chunk);
    } catch {
      throw new InputError(`${path} is not valid JSON. ${RUN_AGAIN}`);
    }
    yield* rows.splice(0);
  }
  if (!parser.isEnded) throw new InputError(`${path} is cut short: its JSON never ends. ${RUN_AGAIN}`);
}

async function* lineRows(path: string, chunks: AsyncIterable<string>): AsyncGenerator<unknown> {
  for await (const { number, text } of readLines(path, chunks)) {
    const row = tryJson(text);
    if (row === undefined)
      throw new InputError(`${path}:${number}: line ${number} is cut short or is not JSON. ${RUN_AGAIN}`);
    yield row;
  }
}

/** Reads to the end of the first line of JSON, which tells JSONL from a document, and blanks any banner above it. */
async function openResults(path: string): Promise<{ isLines: boolean; chunks: AsyncIterable<string> }> {
  const rest = readChunks(path);
  let head = '';
  let start = -1;
  let end = -1;
  while (end < 0 && head.length <= MAX_LINE) {
    const next = await rest.next();
    if (next.done) break;
    const searched = head.length;
    head += next.value;
    if (start < 0) start = head.search(/(?<=^[ \t]*)\{/m);
    if (start >= 0 && next.value.includes('\n')) end = head.indexOf('\n', Math.max(start, searched));
  }
  if (start < 0) {
    await rest.return(undefined);
    throw new InputError(
      `${path} ${head.trim() === '' ? 'is empty' : "holds none of Promptfoo's results"}. ${RUN_AGAIN}`,
    );
  }
  const first = tryJson(head.slice(start, end < 0 ? undefined : end));
  async function* chunks(): AsyncGenerator<string> {
    yield head.slice(0, start).replace(/[^\n]/g, '') + head.slice(start);
    yield* rest;
  }
  return { isLines: isObject(first) && !('results' in first), chunks: chunks() };
}

function tooOld(path: string): InputError {
  return new InputError(
    `${path} is from a Promptfoo too old to pair (format version 1 or 2): its rows do not say which provider or test they are. ${RUN_AGAIN}`,
  );
}

/** Streams the rows of a Promptfoo results file, JSON or JSONL, and fills in the envelope on the way. */
export async function* resultRows(path: string, envelope: Envelope = { declared: [] }): AsyncGenerator<JsonObject> {
  const { isLines, chunks } = await openResults(path);
  envelope.isDocument = !isLines;
  const isOld = (): boolean => (asNumber(envelope.version) ?? 3) < 3;
  let count = 0;
  for await (const entry of isLines ? lineRows(path, chunks) : documentRows(path, chunks, envelope)) {
    const row = asObject(entry);
    count++;
    if (isOld()) throw tooOld(path);
    if (typeof row.success !== 'boolean' || !row.provider)
      throw new InputError(
        `${path}: row ${count} is not a Promptfoo result: it needs "success" and "provider". ${RUN_AGAIN}`,
      );
    yield row;
  }
  if (isOld() && envelope.stats !== undefined) throw tooOld(path);
}
