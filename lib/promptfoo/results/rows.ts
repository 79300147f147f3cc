import { InputError } from '../../core/errors.ts';
import { MAX_LINE, MAX_WHOLE_FILE, readChunks, readLines } from '../../core/files.ts';
import {
  asArray,
  asNumber,
  asObject,
  isObject,
  isTooDeep,
  type JsonObject,
  MAX_DEPTH,
  tryJson,
} from '../../core/json.ts';
import { readTestId } from './identity.ts';
import { ListCutter } from './list-cutter.ts';

/** What a JSON results file holds around its rows. JSONL has none of it. */
export interface Envelope {
  isDocument?: boolean;
  version?: unknown;
  stats?: unknown;
  timestamp?: unknown;
  /** The suite's `metadata`. */
  metadata?: unknown;
  basePath?: unknown;
  /** The suite's providers as they were written, and its prompts as they were loaded. */
  providers?: unknown;
  prompts?: unknown;
  /** What `check` records about its run. */
  avalai_check?: unknown;
  /** Ids of the suite's tests, before any filter. */
  declared: string[];
}

const RUN_AGAIN = 'Run the suite again with "promptfoo eval -o FILE.json".';
/** A result wraps a dataset's row, which has its own limit, in several levels more. */
const MAX_RESULT_DEPTH = 4 * MAX_DEPTH;

/** Walking every row would double the cost of reading, and a row with few brackets cannot be deep. */
function nestsTooDeep(json: string, value: unknown): boolean {
  let brackets = 0;
  for (const bracket of '{[')
    for (let at = json.indexOf(bracket); at >= 0; at = json.indexOf(bracket, at + 1)) brackets++;
  return brackets > MAX_RESULT_DEPTH && isTooDeep(value, MAX_RESULT_DEPTH);
}

function tooDeep(where: string): InputError {
  return new InputError(`${where} is nested deeper than the limit of ${MAX_RESULT_DEPTH} levels. ${RUN_AGAIN}`);
}

async function* documentRows(path: string, chunks: AsyncIterable<string>, envelope: Envelope): AsyncGenerator<unknown> {
  const cutter = new ListCutter(['results.results', 'config.tests', 'traces']);
  const parsed = (json: string, value = tryJson(json)): JsonObject => {
    if (value === undefined) throw new InputError(`${path} is not valid JSON. ${RUN_AGAIN}`);
    if (nestsTooDeep(json, value)) throw tooDeep(path);
    return asObject(value);
  };
  for await (const chunk of chunks) {
    for (const [list, json, value] of cutter.write(chunk)) {
      if (list === 'results.results') yield parsed(json, value);
      if (list === 'config.tests') envelope.declared.push(readTestId(parsed(json, value)));
    }
    if (cutter.depth > MAX_RESULT_DEPTH) throw tooDeep(path);
    if (cutter.pending.length > MAX_LINE || cutter.outline.length > MAX_WHOLE_FILE)
      throw new InputError(`${path} is over the limit of 32 MB for a row, or of 256 MB beside its rows. ${RUN_AGAIN}`);
  }
  if (cutter.depth > 0) throw new InputError(`${path} is cut short: its JSON never ends. ${RUN_AGAIN}`);
  const { results, config, avalai_check, ...top } = parsed(cutter.outline + cutter.pending);
  const { version = top.version, stats = top.stats, timestamp, prompts, results: left } = asObject(results);
  const { metadata, basePath, providers } = asObject(config);
  Object.assign(envelope, { version, stats, timestamp, metadata, basePath, providers, prompts, avalai_check });
  yield* asArray(left).filter((entry) => entry !== 0);
}

async function* lineRows(path: string, chunks: AsyncIterable<string>): AsyncGenerator<unknown> {
  for await (const { number, text } of readLines(path, chunks)) {
    const row = tryJson(text);
    if (row === undefined)
      throw new InputError(`${path}:${number}: line ${number} is cut short or is not JSON. ${RUN_AGAIN}`);
    if (nestsTooDeep(text, row)) throw tooDeep(`${path}:${number}: the row`);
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
  let count = 0;
  let stranger: number | undefined;
  for await (const entry of isLines ? lineRows(path, chunks) : documentRows(path, chunks, envelope)) {
    const row = asObject(entry);
    count++;
    if (typeof row.success !== 'boolean' || !row.provider) stranger ??= count;
    // A document's version, which may explain the row, is known only at its end.
    if (stranger === undefined) yield row;
    else if (isLines) break;
  }
  if ((asNumber(envelope.version) ?? 3) < 3 && (count > 0 || envelope.stats !== undefined)) throw tooOld(path);
  if (stranger !== undefined)
    throw new InputError(
      `${path}: row ${stranger} is not a Promptfoo result: it needs "success" and "provider". ${RUN_AGAIN}`,
    );
}
