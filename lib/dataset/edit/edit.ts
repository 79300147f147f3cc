import { isObject, type JsonObject, withoutUndefined } from '../../core/json.ts';
import { nameIn } from '../read/conform.ts';

/** New values for one row, by its place among the file's rows. An undefined value removes its field. */
export interface RowEdit {
  index: number;
  fields: JsonObject;
  item: JsonObject;
}

/** One value to set, under the name that the record already uses for it. */
export interface FieldChange {
  /** The record's key for `item`, when the value goes inside that. */
  within?: string;
  key: string;
  value: unknown;
}

function keyed(record: JsonObject, values: JsonObject, within?: string): FieldChange[] {
  const names = Object.keys(record);
  return Object.entries(values).map(([name, value]) => ({
    within,
    key: nameIn(names, name) ?? nameIn(names, `item.${name}`) ?? name,
    value,
  }));
}

export function changesTo(record: JsonObject, { fields, item }: RowEdit): FieldChange[] {
  const itemKey = nameIn(Object.keys(record), 'item') ?? 'item';
  const inner = record[itemKey];
  return [...keyed(record, fields), ...(isObject(inner) ? keyed(inner, item, itemKey) : keyed(record, item))];
}

/** The record with the edit's values, and nothing else changed. */
export function edited(record: JsonObject, edit: RowEdit | undefined): JsonObject {
  let result = record;
  for (const { within, key, value } of edit ? changesTo(record, edit) : []) {
    const inner = within === undefined ? undefined : result[within];
    result =
      within !== undefined && isObject(inner)
        ? { ...result, [within]: withoutUndefined({ ...inner, [key]: value }) }
        : withoutUndefined({ ...result, [key]: value });
  }
  return result;
}
