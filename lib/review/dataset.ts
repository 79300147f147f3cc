import { asObject, type JsonObject } from '../core/json.ts';
import { type DatasetCase, loadDataset, readItemSchema, schemaBeside } from '../dataset/load.ts';

export interface DatasetFlags {
  schema?: string;
  idField?: string;
}

/** A dataset that is being reviewed. */
export interface Dataset {
  path: string;
  cases: DatasetCase[];
  itemSchema: JsonObject;
  idField?: string;
  /** The fields of `item`, in the schema's order. */
  fields: string[];
}

export async function openDataset(
  path: string,
  { schema = schemaBeside(path), idField }: DatasetFlags,
): Promise<Dataset> {
  const [cases, itemSchema] = [await loadDataset(path, { schema, idField }), await readItemSchema(schema)];
  const names = [...Object.keys(asObject(itemSchema.properties)), ...cases.flatMap(({ row }) => Object.keys(row.item))];
  return { path, cases, itemSchema, idField, fields: [...new Set(names)] };
}
