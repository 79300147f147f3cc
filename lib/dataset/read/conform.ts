import { asArray, asObject, asObjects, type JsonObject, toList, tryExact } from '../../core/json.ts';
import { cellNumber } from './numbers.ts';

const BOOLEANS = new Map([
  ['true', true],
  ['yes', true],
  ['false', false],
  ['no', false],
]);

/** A name without its letter case and spacing. */
export function loosely(name: string): string {
  return name
    .trim()
    .toLowerCase()
    .replace(/[\s-]+/g, '_');
}

/** Each field of each row is compared with the same few known names, so their loose forms are worked out once. */
const looseForms = new Map<string, string>();

function looseForm(known: string): string {
  const form = looseForms.get(known) ?? loosely(known);
  looseForms.set(known, form);
  return form;
}

/** The known name that was meant, whatever its letter case and spacing. */
export function nameIn(known: readonly string[], written: string): string | undefined {
  if (known.includes(written)) return written;
  const loose = loosely(written);
  return known.find((name) => looseForm(name) === loose);
}

function cellValue(text: string, types: readonly unknown[], schema: JsonObject): unknown {
  const word = text.trim();
  const has = (type: string): boolean => types.includes(type);
  if (word === '' && !has('string')) return has('null') ? null : undefined;
  if (has('null') && word === 'null') return null;
  if (has('boolean') && BOOLEANS.has(word.toLowerCase())) return BOOLEANS.get(word.toLowerCase());
  const parsed =
    (has('array') && word.startsWith('[')) || (has('object') && word.startsWith('{')) ? tryExact(word) : undefined;
  if (parsed !== undefined || has('string')) return parsed ?? text;
  if (has('number') || has('integer')) return cellNumber(word, !has('number')) ?? text;
  if (!has('array') || /^[[{]/.test(word)) return text;
  return word
    .split(/[,;|،\n]/)
    .filter((part) => part.trim())
    .map((part) => conform(part.trim(), asObject(schema.items), true));
}

/** Text in the form its schema asks for. Text stays text, byte for byte, unless the schema says otherwise. */
export function conform(value: unknown, schema: JsonObject, isCell: boolean): unknown {
  if (typeof value !== 'string') return value;
  const branches = [schema, ...asObjects(schema.anyOf)];
  const choices = branches.flatMap((branch) => asArray(branch.enum));
  const chosen = nameIn(choices.map(String), value);
  if (chosen !== undefined) return choices.find((choice) => String(choice) === chosen);
  const types = branches.flatMap((branch) => toList(branch.type));
  if (isCell && value.trim() === '' && choices.length > 0) return undefined;
  return isCell && types.length > 0 ? cellValue(value, types, schema) : value;
}
