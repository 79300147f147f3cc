import { InputError } from '../core/errors.ts';
import { canonicalJson } from '../core/hash.ts';
import { asNumber, asText, isObject, type JsonObject, mapLeaves } from '../core/json.ts';
import { suggest } from '../core/nearest.ts';
import { quote } from '../text/display.ts';
import { fold, matchesFolded, plainNumbers } from '../text/fold.ts';
import { withIsoDates } from './dates.ts';

export interface Matching {
  /** `subset` allows keys that were not expected, at every depth. */
  mode: 'exact' | 'subset';
  normalize: boolean;
}

const MATCHERS = ['$any', '$pattern', '$min', '$max', '$oneOf'];
const normalForms = new Map<unknown, string>();

/** One text for all spellings of a value. Leading zeros stay: 0912 is not 912. */
function normalForm(value: unknown): string {
  let form = normalForms.get(value);
  if (form === undefined) {
    // Not every mark at the edge: AB- is not AB, and (500) is not 500.
    form = fold(withIsoDates(asText(value))).replace(/^["'«]|(?<=.)["'».!?,]$/g, '');
    if (/^-?[\d,.]+$/.test(form)) form = plainNumbers(form);
    if (normalForms.size > 10_000) normalForms.clear();
    normalForms.set(value, form);
  }
  return form;
}

export function identity(value: unknown, normalize: boolean): string {
  return canonicalJson(normalize ? mapLeaves(value, normalForm) : value);
}

function isMatcher(value: unknown): value is JsonObject {
  const keys = isObject(value) ? Object.keys(value) : [];
  return keys.length > 0 && keys.every((key) => key[0] === '$');
}

function satisfies(matcher: JsonObject, actual: unknown, matching: Matching): boolean {
  const number = asNumber(matching.normalize ? normalForm(actual) : actual) ?? Number.NaN;
  return Object.keys(matcher).every((kind) => {
    const value = matcher[kind];
    if (kind === '$any') return true;
    if (kind === '$min') return number >= Number(value);
    if (kind === '$max') return number <= Number(value);
    if (kind === '$oneOf')
      return Array.isArray(value) && value.some((option) => argumentsMatch(option, actual, matching));
    if (kind !== '$pattern') throw new InputError(`"${kind}" is not a matcher. ${suggest(kind, MATCHERS)}`);
    return matching.normalize
      ? matchesFolded(String(value), asText(actual))
      : new RegExp(String(value), 'u').test(asText(actual));
  });
}

/** With no `faults` to fill it stops at the first difference: matching calls it for every pair of calls. */
function compare(expected: unknown, actual: unknown, matching: Matching, path: string, faults?: string[]): boolean {
  let keys: string[] | undefined;
  if (Array.isArray(expected) && Array.isArray(actual) && expected.length === actual.length) {
    keys = Object.keys(expected);
  } else if (isObject(expected) && isObject(actual) && !isMatcher(expected)) {
    keys = Object.keys(expected);
    if (matching.mode === 'exact') for (const key in actual) if (!Object.hasOwn(expected, key)) keys.push(key);
  }
  if (!keys) {
    if (leafMatches(expected, actual, matching)) return true;
    faults?.push(`${path || 'the value'}: expected ${quote(expected)}, got ${quote(actual)}`);
    return false;
  }
  let same = true;
  for (const key of keys) {
    const inside = faults && path ? `${path}.${key}` : key;
    same = compare((expected as JsonObject)[key], (actual as JsonObject)[key], matching, inside, faults) && same;
    if (!same && !faults) break;
  }
  return same;
}

function leafMatches(expected: unknown, actual: unknown, matching: Matching): boolean {
  if (expected === actual) return true;
  if (expected === undefined || actual === undefined) return false;
  if (isMatcher(expected)) return satisfies(expected, actual, matching);
  if (typeof expected === 'object' || typeof actual === 'object') return false;
  return matching.normalize && normalForm(expected) === normalForm(actual);
}

export function argumentsMatch(expected: unknown, actual: unknown, matching: Matching): boolean {
  return compare(expected, actual, matching, '');
}

/** Each place where the value is not what was expected, in words. */
export function argumentFaults(expected: unknown, actual: unknown, matching: Matching, path = ''): string[] {
  const faults: string[] = [];
  compare(expected, actual, matching, path, faults);
  return faults;
}
