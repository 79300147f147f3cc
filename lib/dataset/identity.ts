import { fingerprint } from '../core/hash.ts';
import { asObject, type JsonObject } from '../core/json.ts';
import { conform, nameIn } from './read/conform.ts';
import type { ReadWarning } from './read/grid.ts';
import type { FileRecord } from './read/records.ts';
import type { Row } from './row.ts';

export interface DatasetCase {
  id: string;
  /** The id under which earlier results may hold this case, when it is another. */
  formerId?: string;
  /** Changes when what is asked or expected changes, and not when a note, a rating or the recorded answer does. */
  version: string;
  line: number;
  row: Row;
  /** The values of the user's own fields beside `item`, which no run reads. */
  others?: unknown[];
}

/** The `idField` that says that no field names the cases. */
export const NO_ID_FIELD = 'none';

/** A hash of what is asked and expected. Notes, ratings and the recorded answer are not part of it. */
export function caseVersion(row: Row): string {
  const { item, assert, rubric, tool_results, follow_ups, simulated_user } = row;
  // A flat row's threshold and files are in its item already.
  const inItem = conform(fieldIn(item, 'threshold'), { type: 'number' }, true);
  const threshold = row.threshold === inItem ? undefined : row.threshold;
  const files = fieldIn(item, 'files') === undefined ? row.files : undefined;
  return fingerprint({ item, assert, rubric, tool_results, follow_ups, simulated_user, threshold, files });
}

/** The version in results and queues from before a row's threshold counted, when it is another. */
export function formerCaseVersion({ row, version }: DatasetCase): string | undefined {
  const former = row.threshold === undefined ? version : caseVersion({ ...row, threshold: undefined });
  return former === version ? undefined : former;
}

function fieldIn(values: JsonObject, name: string): unknown {
  const names = Object.keys(values);
  return values[nameIn(names, name) ?? nameIn(names, `item.${name}`) ?? name];
}

/** The text or number in a field of the record or of its item. Undefined when it is absent or blank. */
function textIn(record: JsonObject, name: string): string | undefined {
  const value = fieldIn(record, name) ?? fieldIn(asObject(fieldIn(record, 'item')), name);
  return typeof value === 'string' || typeof value === 'number' ? String(value).trim() || undefined : undefined;
}

/** Undefined when `idField` names a field that the row lacks. */
export function readCaseId(row: Row, { record, typed }: FileRecord, idField: string | undefined): string | undefined {
  if (idField === undefined || idField === NO_ID_FIELD) return row.case_id ?? row.id ?? fingerprint(row.item);
  return textIn(typed ?? record, idField) ?? row.case_id;
}

/** A former id is kept only where it can mean one case alone. */
export function withClearFormerIds(cases: readonly DatasetCase[]): DatasetCase[] {
  const holders = Map.groupBy(
    cases.flatMap(({ id, formerId }) => (formerId === undefined ? [id] : [id, formerId])),
    (id) => id,
  );
  return cases.map(({ formerId, ...entry }) =>
    formerId !== undefined && holders.get(formerId)?.length === 1 ? { ...entry, formerId } : entry,
  );
}

function duplicateFix(row: Row, idField = NO_ID_FIELD): string {
  if (idField === NO_ID_FIELD && row.case_id === undefined && row.id === undefined)
    return 'Delete one, or give each row its own case_id';
  const orNone = row.case_id === undefined ? `, or say "${NO_ID_FIELD}",` : '';
  return `Give each row its own case_id. Or name another id field${orNone} with --id-field or idField in tests.config`;
}

export function duplicateIds(cases: readonly DatasetCase[], idField: string | undefined): ReadWarning[] {
  const firstLines = new Map<string, number>();
  return cases.flatMap(({ id, line, row }): ReadWarning[] => {
    const first = firstLines.get(id);
    if (first === undefined) {
      firstLines.set(id, line);
      return [];
    }
    const fix = duplicateFix(row, idField);
    return [{ line, message: `duplicate case "${id}", first on line ${first}. ${fix}` }];
  });
}
