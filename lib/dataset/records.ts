import { extname } from 'node:path';
import { constructFromEvents, EVENT_ID, type Event, parseEvents, SCALAR_STYLE } from 'js-yaml';
import { bounded, syntaxFault } from '../core/document.ts';
import { InputError, messageOf } from '../core/errors.ts';
import { type Line, readLines, readText } from '../core/files.ts';
import { isObject, isTooDeep, type JsonObject, MAX_DEPTH, parseExact } from '../core/json.ts';
import { readTable, type TableRow } from './table.ts';

export type Located = { line: number } & ({ record: JsonObject } | { problem: string });
export type Format = 'jsonl' | 'json' | 'yaml' | 'table';

const FORMATS: Partial<Record<string, Format>> = {
  '.jsonl': 'jsonl',
  '.ndjson': 'jsonl',
  '.json': 'json',
  '.yaml': 'yaml',
  '.yml': 'yaml',
  '.csv': 'table',
  '.tsv': 'table',
  '.txt': 'table',
};

export function formatOf(path: string): Format {
  const format = FORMATS[extname(path).toLowerCase()];
  if (!format)
    throw new InputError(`${path}: rows are read from .jsonl, .json, .yaml, .csv or .tsv. Save it as one of these.`);
  return format;
}

function located(line: number, value: unknown): Located {
  if (!isObject(value)) return { line, problem: 'a row must be an object with named fields' };
  return isTooDeep(value)
    ? { line, problem: `the row is nested deeper than the limit of ${MAX_DEPTH} levels` }
    : { line, record: value };
}

export function parseLine({ number, text }: Line): Located {
  try {
    return located(number, parseExact(text));
  } catch (error) {
    // The parser quotes the text around the fault, which in a log may be private.
    const place = /position (\d+)/.exec(messageOf(error))?.[1];
    return {
      line: number,
      problem: `not valid JSON${place ? ` at character ${Number(place) + 1}` : ''}. Each line must hold one whole row`,
    };
  }
}

function tableRecord(header: readonly string[], { line, cells }: TableRow): Located {
  if (cells.some((cell, index) => !header[index] && cell.trim() !== '')) {
    return { line, problem: 'a cell has no column name above it. Put quotes around text that holds the separator' };
  }
  return {
    line,
    record: Object.fromEntries(header.flatMap((name, index) => (name ? [[name, cells[index] ?? '']] : []))),
  };
}

/** The line on which each entry of the top-level list starts. */
function entryLines(source: string, events: readonly Event[]): number[] {
  const lines: number[] = [];
  let [depth, line, counted] = [0, 1, 0];
  for (const event of events) {
    if (event.type === EVENT_ID.POP) depth--;
    else if (depth === 2) {
      const start = 'start' in event ? event.start : 'valueStart' in event ? event.valueStart : counted;
      for (; counted < start; counted++) if (source[counted] === '\n') line++;
      lines.push(line);
    }
    if (event.type === EVENT_ID.DOCUMENT || event.type === EVENT_ID.SEQUENCE || event.type === EVENT_ID.MAPPING)
      depth++;
  }
  return lines;
}

/** JSON is read as YAML too, because that parser knows where each row starts. */
async function readList(path: string): Promise<Located[]> {
  const source = await readText(path);
  let documents: unknown[];
  let lines: number[];
  try {
    const events = parseEvents(source, { maxDepth: MAX_DEPTH + 2 });
    for (const event of events) {
      const isPlain = event.type === EVENT_ID.SCALAR && event.style === SCALAR_STYLE.PLAIN;
      // An unquoted 0912 or +98912 is a phone number or a code, and a number would lose its first character. A very
      // long one would lose its last.
      const written = isPlain ? source.slice(event.valueStart, event.valueEnd) : '';
      if (isPlain && /^[\d+]\d+$/.test(written) && (/^[0+]/.test(written) || !Number.isSafeInteger(Number(written))))
        event.style = SCALAR_STYLE.SINGLE_QUOTED;
    }
    documents = bounded(constructFromEvents(events, { source }), source);
    lines = entryLines(source, events);
  } catch (error) {
    throw syntaxFault(path, error);
  }
  const [list = [], ...others] = documents.filter((document) => document !== null);
  if (!Array.isArray(list) || others.length > 0) throw new InputError(`${path} must hold one list of rows.`);
  return list.flatMap((value, index) => (value === null ? [] : [located(lines[index] ?? 1, value)]));
}

/** Every record of a file, or what is wrong with it, each with its line. `columns` are names to expect in a table. */
export async function readRecords(path: string, columns: readonly string[]): Promise<Located[]> {
  const format = formatOf(path);
  if (format === 'table') {
    const { header, rows } = await readTable(path, columns);
    return rows.map((row) => tableRecord(header, row));
  }
  if (format !== 'jsonl') return readList(path);
  const records: Located[] = [];
  for await (const line of readLines(path)) records.push(parseLine(line));
  return records;
}
