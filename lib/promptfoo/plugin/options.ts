// An assertion's options, once the row's values have been put in.
import { InputError } from '../../core/errors.ts';
import {
  asObject,
  asObjects,
  isObject,
  type JsonObject,
  mapValues,
  parseExact,
  toList,
  tryJson,
} from '../../core/json.ts';
import { problemsUnder } from '../../core/validate.ts';
import { quote } from '../../text/display.ts';
import { lookUp } from './references.ts';

/** Starts as a list of quoted words does. Python writes ['a', 'b'], and a word processor curls the quotes. */
const QUOTED_LIST = /^\[\s*["'“‘«][^"'“”‘’«»\]]+["'”’»]\s*[,،\]]/;

function branches(schema: JsonObject): JsonObject[] {
  return [schema, ...asObjects(schema.anyOf).flatMap(branches)];
}

function takes(schema: JsonObject, type: 'array' | 'object'): boolean {
  return branches(schema).some((branch) => toList(branch.type).includes(type));
}

function findSubschema(key: string, parent: JsonObject): JsonObject {
  const found = branches(parent).map(
    ({ properties, additionalProperties }) => asObject(properties)[key] ?? additionalProperties,
  );
  return found.find(isObject) ?? {};
}

/** Whether a value gives a check nothing to look for. */
export function isEmpty(value: unknown): boolean {
  return value === '' || value === null || (typeof value === 'object' && Object.keys(value).length === 0);
}

/** A table's cell is always text. Where the option takes a list or an object, the cell may hold one as JSON. */
function fromCell(cell: string, schema: JsonObject, lookup: string): unknown {
  const text = cell.trim();
  const isList = text.startsWith('[') && takes(schema, 'array');
  if (!isList && !(text.startsWith('{') && takes(schema, 'object'))) return cell;
  if (tryJson(text) === undefined) {
    if (!QUOTED_LIST.test(text)) return cell;
    throw new InputError(`${lookup} holds ${quote(cell)}, which is not a JSON list. Write it as ["a", "b"].`);
  }
  const value = parseExact(text);
  // Where no number can be meant, [123] is a regular expression or a name.
  return /^\[\d+\]$/.test(text) && problemsUnder(schema, value).length > 0 ? cell : value;
}

function fromRow(written: string, schema: JsonObject, vars: JsonObject): unknown {
  const found = lookUp(written, vars);
  if (found === written) return written;
  const value = typeof found === 'string' ? fromCell(found, schema, written) : found;
  if (!isEmpty(value)) return value;
  if (takes(schema, 'array')) return [];
  return takes(schema, 'object') ? {} : value;
}

/** The config with each lookup replaced by the row's value, in the form that the option's schema takes. */
export function withRowValues(config: unknown, schema: JsonObject, vars: JsonObject): unknown {
  if (typeof config === 'string') return fromRow(config, schema, vars);
  if (isObject(config))
    return mapValues(config, (value, key) => withRowValues(value, findSubschema(key, schema), vars));
  if (!Array.isArray(config)) return config;
  const entries = config.map((entry) => withRowValues(entry, schema, vars));
  // A row's list may stand among the suite's own values.
  return takes(schema, 'array') ? entries.flat() : entries;
}

/** The error of an assertion whose every check is empty for this row. */
export function nothingToCheck(assertion: string, options: readonly string[]): InputError {
  const names = options.map((name) => `"${name}"`).join(', ');
  return new InputError(
    `"${assertion}" has nothing to check for this row: ${names} ${options.length === 1 ? 'asks' : 'ask'} for nothing. Fill the row in, add another check, or put this assertion only on the rows that need it.`,
  );
}
