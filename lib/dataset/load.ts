import { existsSync } from 'node:fs';
import { readDocument } from '../core/document.ts';
import { InputError, problemList } from '../core/errors.ts';
import { companionPath } from '../core/files.ts';
import { fingerprint } from '../core/hash.ts';
import { asObject, isObject, isTooDeep, type JsonObject, MAX_DEPTH } from '../core/json.ts';
import { compileSchema, problemsUnder } from '../core/validate.ts';
import { plural, printable } from '../text/display.ts';
import { formatOf, readRecords } from './records.ts';
import { awaitsReview, ROW_FIELDS, type Row, RowSchema, shapeRow } from './row.ts';

export interface Case {
  id: string;
  /** Changes when what is asked or expected changes, and not when a note, a rating or the recorded answer does. */
  version: string;
  line: number;
  row: Row;
  /** The values of the user's own fields beside `item`, which no run reads. */
  others?: unknown[];
}

export interface RowProblem {
  line: number;
  kind: 'schema' | 'duplicate_id';
  message: string;
}

export interface LoadOptions {
  /** Path of the JSON Schema for `item`. */
  schema?: string;
  /** Column names to expect in a table, beyond the row's own and the schema's. */
  columns?: readonly string[];
  /** Label files may rate several answers to one item. */
  repeatsAllowed?: boolean;
}

export async function readItemSchema(path: string | undefined): Promise<JsonObject> {
  const schema = path === undefined ? {} : await readDocument(path);
  if (!isObject(schema)) throw new InputError(`${path} must hold a JSON Schema object for "item".`);
  return schema;
}

/** `NAME.schema.json` beside the dataset, when there is one. */
export function schemaBeside(dataset: string): string | undefined {
  return [companionPath(dataset, 'schema.json')].find((path) => existsSync(path));
}

/** The column names to expect in a table of such rows. */
export function columnsFor(itemSchema: JsonObject): string[] {
  return [...ROW_FIELDS, ...Object.keys(asObject(itemSchema.properties))];
}

export function caseOf(row: Row, line: number): Case {
  const { item, assert, rubric, tool_results, follow_ups } = row;
  return {
    id: row.case_id ?? row.id ?? fingerprint(item),
    version: fingerprint({ item, assert, rubric, tool_results, follow_ups }),
    line,
    row,
  };
}

export async function inspectDataset(
  path: string,
  options: LoadOptions,
): Promise<{ cases: Case[]; problems: RowProblem[] }> {
  const itemSchema = await readItemSchema(options.schema);
  const validateItem = compileSchema(itemSchema, options.schema ?? 'The schema');
  const columns = [...columnsFor(itemSchema), ...(options.columns ?? [])];
  const cells = formatOf(path) === 'table';
  const cases: Case[] = [];
  const problems: RowProblem[] = [];
  const firstLines = new Map<string, number>();
  for (const entry of await readRecords(path, columns)) {
    const { line } = entry;
    const report = (message: string): number => problems.push({ line, kind: 'schema', message });
    if ('problem' in entry) {
      report(entry.problem);
      continue;
    }
    const { row, typos, others } = shapeRow(entry.record, itemSchema, cells);
    const faults = isTooDeep(row)
      ? [`the row is nested deeper than the limit of ${MAX_DEPTH} levels`]
      : [...typos, ...problemsUnder(RowSchema, row)];
    faults.forEach(report);
    if (!awaitsReview(row as Row)) for (const fault of validateItem(row.item)) report(`in "item", ${fault}`);
    if (faults.length > 0) continue;
    const found = caseOf(row as Row, line);
    const first = firstLines.get(found.id);
    if (first === undefined) firstLines.set(found.id, line);
    else if (!options.repeatsAllowed)
      problems.push({
        line,
        kind: 'duplicate_id',
        message: `duplicate case "${found.id}", first on line ${first}. Give each row its own case_id`,
      });
    cases.push(others.length > 0 ? { ...found, others } : found);
  }
  return { cases, problems };
}

/** All the cases, or one error that lists every bad row. */
export async function loadDataset(path: string, options: LoadOptions = {}): Promise<Case[]> {
  const { cases, problems } = await inspectDataset(path, options);
  if (problems.length > 0) {
    const lines = problems.map(({ line, message }) => printable(`${path}:${line}: ${message}`));
    throw problemList(`${path} has ${plural(problems.length, 'fault')} to mend:`, lines);
  }
  if (cases.length === 0) throw new InputError(`${path} has no rows. Add at least one.`);
  return cases;
}
