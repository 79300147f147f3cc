import { existsSync } from 'node:fs';
import { announceOnce } from '../core/announce.ts';
import { readDocument } from '../core/document.ts';
import { InputError, problemList } from '../core/errors.ts';
import { companionPath } from '../core/files.ts';
import { asObject, isObject, isTooDeep, type JsonObject, MAX_DEPTH, toList } from '../core/json.ts';
import { suggest } from '../core/nearest.ts';
import { compileSchema } from '../core/user-schema.ts';
import { problemsUnder, type Validator } from '../core/validate.ts';
import { plural, printable } from '../text/display.ts';
import { caseVersion, type DatasetCase, duplicateIds, readCaseId, withClearFormerIds } from './identity.ts';
import { datasetFormat, workbookPath } from './read/format.ts';
import type { ReadWarning } from './read/grid.ts';
import { shortenedIds } from './read/near-misses.ts';
import { twoReadings } from './read/numbers.ts';
import { type FileRecord, readRecords } from './read/records.ts';
import { type ShapeOptions, shapeRow } from './read/shape.ts';
import { awaitsReview, RESERVED_FIELDS, type Row, RowSchema } from './row.ts';

export type { DatasetCase };

export interface RowProblem extends ReadWarning {
  kind: 'schema' | 'duplicate_id';
}

export interface RowWarning extends ReadWarning {
  kind: 'near_miss' | 'layout';
}

export interface Inspection {
  cases: DatasetCase[];
  problems: RowProblem[];
  warnings: RowWarning[];
}

export interface LoadOptions {
  /** Path of the JSON Schema for `item`. */
  schema?: string;
  /** The field that names each case, or "none". By default it is `case_id`, or else `id`. */
  idField?: string;
  /** Column names to expect in a table, beyond the row's own and the schema's. */
  columns?: readonly string[];
  /** Label files may rate several answers to one item. */
  repeatsAllowed?: boolean;
}

/** A run prints this many warnings, so that they do not bury its result. `lint` lists them all. */
const MAX_ANNOUNCED = 5;

export async function readItemSchema(path: string | undefined): Promise<JsonObject> {
  const schema = path === undefined ? {} : await readDocument(path);
  if (!isObject(schema)) throw new InputError(`${path} must hold a JSON Schema object for "item".`);
  return schema;
}

/** `NAME.schema.json` beside the dataset, when there is one. */
export function schemaBeside(dataset: string): string | undefined {
  return [companionPath(workbookPath(dataset)?.file ?? dataset, 'schema.json')].find((path) => existsSync(path));
}

/** The column names to expect in a table of such rows. */
export function columnsFor(itemSchema: JsonObject): string[] {
  return [...RESERVED_FIELDS, ...Object.keys(asObject(itemSchema.properties))];
}

/** What the schema finds wrong with an item. A number that has two readings is told as that, not as "no number". */
function itemFaults(item: JsonObject, itemSchema: JsonObject, validate: Validator): string[] {
  const faults = validate(item);
  if (faults.length === 0) return faults;
  const unclear = Object.entries(item).filter(
    ([name, value]) =>
      toList(asObject(asObject(itemSchema.properties)[name]).type).includes('number') && twoReadings(value),
  );
  // A fault that goes away when those cells hold a number is about them.
  const settled = Object.fromEntries(unclear.map(([name]) => [name, 1]));
  const remaining = validate({ ...item, ...settled });
  const others = faults.filter((fault) => remaining.includes(fault));
  return [...unclear.map(([name, value]) => `"${name}" must be number, and ${twoReadings(value)}`), ...others];
}

/** The id that the row has with no `idField`, and with a YAML number taken by its value: 1.1 for 1.10. */
function plainId({ record }: FileRecord, shape: ShapeOptions): string | undefined {
  return readCaseId(shapeRow({ record }, { ...shape, ownId: false }).row as Row, { record }, undefined);
}

/** One warning for each message, on the first line that has it. */
function gathered(doubts: readonly ReadWarning[]): RowWarning[] {
  return [...Map.groupBy(doubts, ({ message }) => message)].map(([message, same]) => ({
    line: same[0]?.line ?? 1,
    kind: 'near_miss',
    message: same.length > 1 ? `in ${same.length} rows, ${message}` : message,
  }));
}

export async function inspectDataset(path: string, options: LoadOptions): Promise<Inspection> {
  const { idField } = options;
  const itemSchema = await readItemSchema(options.schema);
  const validateItem = compileSchema(itemSchema, options.schema ?? 'The schema', 'dataset');
  const shape = {
    itemSchema,
    cells: datasetFormat(path) === 'table',
    ownId: idField !== undefined && idField !== 'id',
  };
  const { records, doubts } = await readRecords(path, [...columnsFor(itemSchema), ...(options.columns ?? [])]);
  const [cases, problems, nearMisses]: [DatasetCase[], RowProblem[], ReadWarning[]] = [[], [], []];
  for (const entry of records) {
    const { line } = entry;
    const report = (message: string): number => problems.push({ line, kind: 'schema', message });
    if ('problem' in entry) {
      report(entry.problem);
      continue;
    }
    const shaped = shapeRow(entry, shape);
    const row = shaped.row as Row;
    for (const message of [...shaped.warnings, ...shortenedIds({ ...asObject(entry.record), ...asObject(row.item) })])
      nearMisses.push({ line, message });
    const faults = isTooDeep(row)
      ? [`the row is nested deeper than the limit of ${MAX_DEPTH} levels`]
      : [...shaped.faults, ...problemsUnder(RowSchema, row)];
    faults.forEach(report);
    if (!awaitsReview(row))
      for (const fault of itemFaults(row.item, itemSchema, validateItem)) report(`in "item", ${fault}`);
    if (faults.length > 0) continue;

    const id = readCaseId(row, entry, idField);
    if (id === undefined) {
      const names = Object.keys(row.item);
      report(
        `the id field "${idField}" is missing or empty. ${names.includes(idField ?? '') ? 'Fill it in' : suggest(idField ?? '', names)}`,
      );
      continue;
    }
    const formerId = idField !== undefined || entry.typed ? plainId(entry, shape) : id;
    const others = Object.values(shaped.others);
    cases.push({
      id,
      version: caseVersion(row),
      line,
      row,
      ...(formerId === id ? {} : { formerId }),
      ...(others.length > 0 ? { others } : {}),
    });
  }
  for (const repeat of options.repeatsAllowed ? [] : duplicateIds(cases, idField))
    problems.push({ ...repeat, kind: 'duplicate_id' });
  return {
    cases: withClearFormerIds(cases),
    problems: problems.sort((a, b) => a.line - b.line),
    warnings: [...doubts.map((doubt) => ({ ...doubt, kind: 'layout' as const })), ...gathered(nearMisses)],
  };
}

/** Prints a file's first few warnings on standard error. */
export function announceDoubts(path: string, doubts: readonly ReadWarning[]): void {
  for (const { line, message } of doubts.slice(0, MAX_ANNOUNCED))
    announceOnce(printable(`${path}:${line}: warning: ${message}`));
  if (doubts.length > MAX_ANNOUNCED)
    announceOnce(
      printable(`${path} has ${plural(doubts.length - MAX_ANNOUNCED, 'more warning')}. See "avalai-eval lint".`),
    );
}

/** All the cases, or one error that lists every bad row. */
export async function loadDataset(path: string, options: LoadOptions = {}): Promise<DatasetCase[]> {
  const { cases, problems, warnings } = await inspectDataset(path, options);
  announceDoubts(path, warnings);
  if (problems.length > 0) {
    const lines = problems.map(({ line, message }) => printable(`${path}:${line}: ${message}`));
    throw problemList(`${path} has ${plural(problems.length, 'fault')} to fix:`, lines);
  }
  if (cases.length === 0) throw new InputError(`${path} has no rows. Add at least one.`);
  return cases;
}
