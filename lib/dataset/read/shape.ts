import { distance } from 'fastest-levenshtein';
import { asArray, asObject, asStrings, isObject, type JsonObject } from '../../core/json.ts';
import { RESERVED_FIELDS, RowSchema } from '../row.ts';
import { conform, nameIn } from './conform.ts';
import { nearMiss } from './near-misses.ts';
import type { FileRecord } from './records.ts';

export interface ShapeOptions {
  itemSchema: JsonObject;
  /** Whether every value is the text of a table's cell. */
  cells: boolean;
  /** Whether `id` is a field of the user's own, and so does not name the case. */
  ownId?: boolean;
}

export interface Shaped {
  /** Not yet validated. */
  row: JsonObject & { item: JsonObject };
  faults: string[];
  warnings: string[];
  /** The user's own fields beside `item`. */
  others: JsonObject;
}

interface Field {
  name: string;
  value: unknown;
  /** The value with its numbers as they were typed. */
  typed: unknown;
}

/** A judge that gave no readable verdict is recorded as null, so there null is a value and not a blank. */
const NULL_IS_A_VERDICT = ['grader_score', 'grader_choice', 'grader_choice_swapped'];
/** A name of this length is hardly within two letters of an ordinary word, so such a near one is a typo. */
const LONG_NAME = 10;

/** The field that a typo was meant for. `risk_levl` would quietly make a high-risk case an ordinary one. */
function misspelt(name: string, nested: boolean): string | undefined {
  return RESERVED_FIELDS.find((field) => {
    if (field.length >= LONG_NAME) return distance(name, field) <= 2;
    // In a flat row the user's own fields stand among these, and "asset" or "race" is no typo.
    return nested && field !== 'id' && distance(name, field) <= 1;
  });
}

function listFields(values: JsonObject, typed: unknown): Field[] {
  return Object.entries(values).map(([name, value]) => ({ name, value, typed: asObject(typed)[name] }));
}

function isBlank(value: unknown): boolean {
  return value === null || (typeof value === 'string' && value.trim() === '');
}

/** Where the schema asks for text, an unquoted number in YAML is the text that was typed. */
function asTyped(value: unknown, typed: unknown, schema: JsonObject): unknown {
  if (typeof value === 'number') return schema.type === 'string' ? (typed ?? value) : value;
  if (!Array.isArray(value) || typed === undefined) return value;
  return value.map((entry, at) => asTyped(entry, asArray(typed)[at], asObject(schema.items)));
}

function rowValue({ name, value, typed }: Field): unknown {
  const schema = asObject(asObject(RowSchema.properties)[name]);
  const given = asTyped(value, typed, schema);
  if ((name === 'case_id' || name === 'id') && typeof given === 'number') return String(given);
  const read = conform(typeof given === 'string' ? given.trim() : given, schema, true);
  return name === 'tags' && Array.isArray(read)
    ? read.map((tag) => (typeof tag === 'string' ? tag.trim().toLowerCase() : tag))
    : read;
}

function buildItem(
  fields: readonly Field[],
  names: readonly string[],
  { itemSchema, cells }: ShapeOptions,
): JsonObject {
  const entries = fields.flatMap(({ name: written, value, typed }) => {
    const name = nameIn(names, written) ?? written;
    const schema = asObject(asObject(itemSchema.properties)[name]);
    const read = conform(asTyped(value, typed, schema), schema, cells);
    return read === undefined ? [] : [[name, read] as const];
  });
  return Object.fromEntries(entries);
}

/** The row's threshold. In a flat row the name may be the user's own, so another value there is no fault. */
function takeThreshold(field: Field, nested: boolean, { row, warnings }: Shaped): void {
  if (isBlank(field.value)) return;
  const value = rowValue({ ...field, name: 'threshold' });
  if (nested || (typeof value === 'number' && value >= 0 && value <= 1)) row.threshold = value;
  else
    warnings.push(`"${field.name}" is not a number from 0 to 1 such as 0.8, so it is only a variable for the prompt`);
}

/** A record in the row's one shape, from the nested or the flat form. */
export function shapeRow({ record, typed }: FileRecord, options: ShapeOptions): Shaped {
  const { itemSchema, cells, ownId } = options;
  const reserved = ownId ? RESERVED_FIELDS.filter((name) => name !== 'id') : RESERVED_FIELDS;
  const fields = listFields(record, typed).map((field) => ({
    ...field,
    name: nameIn(reserved, field.name) ?? field.name,
  }));
  const nested = !cells && fields.some(({ name, value }) => name === 'item' && isObject(value));
  const itemNames = [...Object.keys(asObject(itemSchema.properties)), ...asStrings(itemSchema.required)];
  const shaped: Shaped = { row: { item: {} }, faults: [], warnings: [], others: {} };
  const [inner, flat, beside]: [Field[], Field[], Field[]] = [[], [], []];
  const warnAbout = ({ name, value }: Field, insideItem: boolean): void => {
    const warning = nameIn(itemNames, name) ? undefined : nearMiss(name, value, insideItem);
    if (warning) shaped.warnings.push(warning);
  };

  for (const field of fields) {
    const { name, value } = field;
    if (reserved.includes(name)) {
      if (isBlank(value)) {
        if (NULL_IS_A_VERDICT.includes(name) && (cells || value === null)) shaped.row[name] = null;
        continue;
      }
      const read = rowValue(field);
      if (name !== 'item') shaped.row[name] = read;
      else inner.push(...(isObject(read) ? listFields(read, field.typed) : [{ ...field, value: read }]));
      continue;
    }
    const declared = nameIn(itemNames, name) !== undefined;
    if (nameIn(['threshold'], name) && (nested || !declared)) {
      takeThreshold(field, nested, shaped);
      // A flat row's threshold stays in `item` too, where the schema lets it: prompts may name it, and ids hash it.
      if (nested || itemSchema.additionalProperties === false) continue;
    }
    const files = nameIn(['files'], name) && rowValue({ ...field, name: 'files' });
    // Any other value under that name is a field of the user's own.
    if (isObject(files) && Object.values(files).every((text) => typeof text === 'string')) {
      shaped.row.files = files;
      if (nested || itemSchema.additionalProperties === false) continue;
    } else if (isObject(files) && nested)
      shaped.faults.push('"files" must hold text under each path. Put JSON in quotes');
    const meant = declared ? undefined : misspelt(name, nested);
    if (meant) shaped.faults.push(`"${name}" is unknown. Did you mean "${meant}"?`);
    else warnAbout(field, false);
    if (nested) beside.push(field);
    else flat.push({ ...field, name: name.replace(/^item\./i, '') });
  }
  for (const field of inner) warnAbout(field, true);
  shaped.row.item = buildItem([...inner, ...flat], itemNames, options);
  return { ...shaped, others: Object.fromEntries(beside.map(({ name, value }) => [name, value])) };
}
