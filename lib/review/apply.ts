import { canonicalJson } from '../core/hash.ts';
import { asObject, asText, type JsonObject } from '../core/json.ts';
import { didYouMean } from '../core/nearest.ts';
import { type DatasetCase, NO_ID_FIELD } from '../dataset/identity.ts';
import { conform, nameIn } from '../dataset/read/conform.ts';
import { twoReadings } from '../dataset/read/numbers.ts';
import { formerName } from '../model/case.ts';
import { quote } from '../text/display.ts';
import { sameText } from '../text/fold.ts';

/** What Excel saves in place of text that it took for a formula, such as "- see above". */
const SPREADSHEET_ERROR = /^#(NAME\?|VALUE!|REF!|DIV\/0!|NUM!|N\/A)$/;

/** How the dataset that takes the ratings is read. */
export interface DatasetReading {
  itemSchema: JsonObject;
  idField?: string;
}

/** With no schema, a field keeps the type that it has. */
export function fieldSchema(name: string, item: JsonObject, itemSchema: JsonObject): JsonObject {
  const now = item[name];
  return asObject(asObject(itemSchema.properties)[name] ?? { type: Array.isArray(now) ? 'array' : typeof (now ?? '') });
}

export function correctedFields(item: JsonObject, cells: Record<string, string>, itemSchema: JsonObject): JsonObject {
  const corrected = Object.entries(cells).flatMap(([name, text]) => {
    const now = item[name];
    // A space that a reviewer leaves around a label is not part of it.
    const value = conform(text.trim(), fieldSchema(name, item, itemSchema), true);
    return sameText(text, asText(now)) || canonicalJson(value) === canonicalJson(now) ? [] : [[name, value]];
  });
  return Object.fromEntries(corrected);
}

export function correctionFaults(
  item: JsonObject,
  corrected: JsonObject,
  { itemSchema, idField }: DatasetReading,
): string[] {
  return Object.entries(corrected).flatMap(([name, value]) => {
    if (idField !== undefined && idField !== NO_ID_FIELD && nameIn([idField], name))
      return [`"${name}" is the id of the case. Put it back as it was, and change it in the dataset`];
    if (typeof value !== 'string') return [];
    if (SPREADSHEET_ERROR.test(value))
      return [`"${name}" holds the spreadsheet's error ${value}. Type the value, with ' before it`];
    // Words may replace a number on purpose, but digits that stay text would change its type without a word.
    if (fieldSchema(name, item, itemSchema).type !== 'number' || !/\p{Nd}/u.test(value)) return [];
    return [`"${name}" must be number, and ${twoReadings(value) ?? `${quote(value)} is none. Write it as in 1250.5`}`];
  });
}

/** A queue or a run from before an id moved still names its case. */
export function casesById(cases: readonly DatasetCase[]): Map<string, DatasetCase> {
  return new Map(cases.flatMap((entry) => [entry.id, formerName(entry).id].map((id) => [id, entry])));
}

export function noSuchCase(id: string, byId: ReadonlyMap<string, DatasetCase>): string {
  return `the dataset has no case "${id}". ${didYouMean(id, byId.keys()) || 'Check --into, and keep case_id as it was exported'}`;
}

/** A row with no id is known by a hash of its item. A correction would change that, so the id is written down. */
export function pinnedId(
  { id, row }: DatasetCase,
  corrected: JsonObject,
  { idField = NO_ID_FIELD }: DatasetReading,
): JsonObject {
  const isHashed = idField === NO_ID_FIELD && row.case_id === undefined && row.id === undefined;
  return isHashed && Object.keys(corrected).length > 0 ? { case_id: id } : {};
}
