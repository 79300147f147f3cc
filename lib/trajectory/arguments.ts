import { InputError } from '../core/errors.ts';
import { canonicalJson } from '../core/hash.ts';
import { asNumber, asText, isObject, type JsonObject, mapLeaves, tryExact } from '../core/json.ts';
import { suggest } from '../core/nearest.ts';
import { quote } from '../text/display.ts';
import { fold, matchesFolded, withLevelDigits } from '../text/fold.ts';
import { refuseRounded, withPlainNumbers } from '../text/numbers.ts';
import { withIsoDates } from './dates.ts';

export interface Matching {
  /** `subset` allows keys that were not expected, at every depth. */
  mode: 'exact' | 'subset';
  normalize: boolean;
}

const MATCHERS = ['$any', '$pattern', '$min', '$max', '$oneOf'];
/** Matching compares every pair of calls, so each value's forms are worked out once. */
const knownForms = new Map<unknown, Forms>();
/** More values than one long run has. The cache is then emptied, so that it cannot grow with the suite. */
const MAX_CACHED = 10_000;

interface Forms {
  spelling: string;
  /** One text for all spellings of a value. Leading zeros stay: 0912 is not 912. */
  value: string;
}

function normalForms(value: unknown): Forms {
  let forms = knownForms.get(value);
  if (forms === undefined) {
    // Only quotes and closing punctuation are dropped. Other marks carry meaning: AB- is not AB, and (500) is not 500.
    const folded = (text: string): string => fold(withIsoDates(text)).replace(/^["']|(?<=.)["'.!?,]$/g, '');
    const text = withLevelDigits(asText(value));
    forms = { spelling: folded(text), value: folded(withPlainNumbers(text)) };
    if (knownForms.size > MAX_CACHED) knownForms.clear();
    knownForms.set(value, forms);
  }
  return forms;
}

const normalForm = (value: unknown): string => normalForms(value).value;

export function identity(value: unknown, normalize: boolean): string {
  return canonicalJson(normalize ? mapLeaves(value, normalForm) : value);
}

function isMatcher(value: unknown): value is JsonObject {
  const keys = isObject(value) ? Object.keys(value) : [];
  return keys.length > 0 && keys.every((key) => key[0] === '$');
}

function unusable(kind: string, value: unknown, takes: string): InputError {
  return new InputError(
    `The matcher "${kind}" takes ${takes}; got ${quote(value)}. Fix it, or the row's field that it looks up.`,
  );
}

function bound(kind: string, value: unknown): number {
  const number = typeof value === 'string' ? asNumber(normalForm(value)) : asNumber(value);
  if (number === undefined) throw unusable(kind, value, 'a number');
  return number;
}

function satisfies(matcher: JsonObject, actual: unknown, matching: Matching): boolean {
  const number = asNumber(matching.normalize ? normalForm(actual) : actual) ?? Number.NaN;
  return Object.keys(matcher).every((kind) => {
    const value = matcher[kind];
    if (kind === '$any') {
      if (value === false) throw unusable(kind, value, 'true');
      return true;
    }
    if (kind === '$min') return number >= bound(kind, value);
    if (kind === '$max') return number <= bound(kind, value);
    if (kind === '$oneOf') {
      // A table's cell holds its list as JSON text.
      const options = typeof value === 'string' ? tryExact(value) : value;
      if (!Array.isArray(options) || options.length === 0) throw unusable(kind, value, 'a list of values');
      return options.some((option) => argumentsMatch(option, actual, matching));
    }
    if (kind !== '$pattern') throw new InputError(`"${kind}" is not a matcher. ${suggest(kind, MATCHERS)}`);
    if (value === '' || typeof value === 'object') throw unusable(kind, value, 'a regular expression');
    return matching.normalize
      ? matchesFolded(String(value), asText(actual))
      : new RegExp(String(value), 'u').test(asText(actual));
  });
}

/** Adds each difference to `faults`. Without that list it stops at the first, which keeps matching many calls quick. */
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
  refuseRounded(expected);
  if (expected === actual) return true;
  if (expected === undefined || actual === undefined) return false;
  if (isMatcher(expected)) return satisfies(expected, actual, matching);
  if (typeof expected === 'object' || typeof actual === 'object') return false;
  if (!matching.normalize) return false;
  const [ours, theirs] = [normalForms(expected), normalForms(actual)];
  return ours.value === theirs.value || ours.spelling === theirs.spelling;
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
