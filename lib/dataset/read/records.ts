import { InputError, messageOf } from '../../core/errors.ts';
import { type Line, readLines, readText } from '../../core/files.ts';
import { isObject, isTooDeep, type JsonObject, MAX_DEPTH, parseExact } from '../../core/json.ts';
import { datasetFormat } from './format.ts';
import type { GridRow, ReadWarning } from './grid.ts';
import { parseList } from './list.ts';
import { readTable } from './table.ts';

export interface FileRecord {
  record: JsonObject;
  /** In YAML, the record with its unquoted numbers as they were typed. */
  typed?: JsonObject;
}

export type Located = { line: number } & (FileRecord | { problem: string });

function located(line: number, value: unknown, typed?: unknown): Located {
  if (!isObject(value)) return { line, problem: 'a row must be an object with named fields' };
  if (isTooDeep(value)) return { line, problem: `the row is nested deeper than the limit of ${MAX_DEPTH} levels` };
  return isObject(typed) ? { line, record: value, typed } : { line, record: value };
}

export function parseLine({ number, text }: Line): Located {
  try {
    return located(number, parseExact(text));
  } catch (error) {
    // The parser quotes the text around the fault, which in a log may be private.
    const place = /position (\d+)/.exec(messageOf(error))?.[1];
    const fix = text.endsWith('},') ? 'Take the comma off its end' : 'Each line must hold one whole row';
    return { line: number, problem: `not valid JSON${place ? ` at character ${Number(place) + 1}` : ''}. ${fix}` };
  }
}

/** Whether a file that starts with this line is one JSON array of records. */
export function opensArray({ text }: Line): boolean {
  return /^\[\s*(\{|\]?$)/.test(text);
}

/** The records of a JSONL file. When the whole file is JSON of another layout, one error says so. */
export async function* readJsonLines(path: string): AsyncGenerator<Located> {
  let first = true;
  for await (const line of readLines(path)) {
    if (first && opensArray(line))
      throw new InputError(
        `${path}:${line.number}: this is one JSON array, and JSONL has one row on each line. Rename the file to end in .json.`,
      );
    if (first && line.text === '{')
      throw new InputError(
        `${path}:${line.number}: this JSON is spread over several lines, and JSONL has one row on each. Write it without indentation, as "jq -c ." does.`,
      );
    first = false;
    yield parseLine(line);
  }
}

export function tableRecord(names: readonly string[], { cells }: GridRow): JsonObject {
  return Object.fromEntries(names.flatMap((name, at) => (name ? [[name, cells[at] ?? '']] : [])));
}

/** Every record of a file, or what is wrong with it, each with its line. `columns` are names to expect in a table. */
export async function readRecords(
  path: string,
  columns: readonly string[],
): Promise<{ records: Located[]; doubts: ReadWarning[] }> {
  const format = datasetFormat(path);
  if (format === 'table') {
    const table = await readTable(path, columns);
    const records = table?.records.map((row) =>
      row.problem
        ? { line: row.line, problem: row.problem }
        : { line: row.line, record: tableRecord(table.names, row) },
    );
    return { records: records ?? [], doubts: table?.doubts ?? [] };
  }
  const records: Located[] = [];
  if (format === 'jsonl') for await (const record of readJsonLines(path)) records.push(record);
  else
    for (const { line, value, typed } of parseList(path, await readText(path)))
      records.push(located(line, value, typed));
  return { records, doubts: [] };
}
