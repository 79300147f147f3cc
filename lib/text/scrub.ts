import { isObject, isTooDeep, parseExact, tryJson } from '../core/json.ts';
import { asciiDigits } from './fold.ts';
import { findPersonalData, type PersonalKind, type PersonalMatch, replaced } from './personal-data.ts';

/** Times and amounts. A number of up to ten digits in such a field is left alone: one in eleven passes as a national code. */
const MEASURE = /time|date|created|updated|expire|_at$|^ts$|amount|price|total|balance/i;

function mapTexts(value: unknown, change: (text: string) => string, key = ''): unknown {
  if (Array.isArray(value)) return value.map((entry) => mapTexts(entry, change, key));
  if (isObject(value))
    return Object.fromEntries(
      Object.entries(value).map(([name, entry]) => [change(name), mapTexts(entry, change, name)]),
    );
  if (typeof value === 'number') {
    const changed = MEASURE.test(key) && value < 1e10 ? String(value) : change(String(value));
    return changed === String(value) ? value : changed;
  }
  if (typeof value !== 'string') return value;
  // Tool arguments and results are JSON in a string, where an escape can hide a digit and must stay valid.
  const inner = /^\s*[[{]/.test(value) && tryJson(value) !== undefined ? parseExact(value) : undefined;
  if (inner === undefined || isTooDeep(inner)) return change(value);
  const changed = JSON.stringify(mapTexts(inner, change));
  return changed === JSON.stringify(inner) ? value : changed;
}

/** A copy with `<PHONE_1>` and the like in place of personal data. One value gets one stand-in throughout. */
export function scrub<T>(root: T): T {
  const seen = new Map<PersonalKind, string[]>();
  const standIn = ({ kind, value }: PersonalMatch): string => {
    const values = seen.get(kind) ?? [];
    if (!values.includes(value)) seen.set(kind, [...values, value]);
    return `<${kind}_${(seen.get(kind)?.indexOf(value) ?? 0) + 1}>`;
  };
  const scrubbed = mapTexts(root, (text) => replaced(text, findPersonalData(text), standIn));
  // A phone number that was recognised once is then known without its leading zero too.
  const bareNumbers = (text: string): PersonalMatch[] =>
    [...asciiDigits(text).matchAll(/(?<!\d)\d{10}(?!\d)/g)]
      .map(({ 0: number, index }) => ({ kind: 'PHONE' as const, start: index, end: index + 10, value: `98${number}` }))
      .filter(({ value }) => seen.get('PHONE')?.includes(value));
  return (seen.has('PHONE') ? mapTexts(scrubbed, (text) => replaced(text, bareNumbers(text), standIn)) : scrubbed) as T;
}
