export type JsonObject = Record<string, unknown>;

export const MAX_DEPTH = 64;

export function isObject(value: unknown): value is JsonObject {
  return typeof value === 'object' && value !== null && !Array.isArray(value);
}

// The `as…` readers are for other people's JSON, where any field may be absent, null or of another type.

export function asObject(value: unknown): JsonObject {
  return isObject(value) ? value : {};
}

export function asArray(value: unknown): unknown[] {
  return Array.isArray(value) ? value : [];
}

export function asObjects(value: unknown): JsonObject[] {
  return asArray(value).filter(isObject);
}

export function asString(value: unknown): string | undefined {
  return typeof value === 'string' ? value : undefined;
}

export function asStrings(value: unknown): string[] {
  return asArray(value).filter((entry) => typeof entry === 'string');
}

/** A finite number, also when it is written as a string. */
export function asNumber(value: unknown): number | undefined {
  const number = typeof value === 'string' && value.trim() !== '' ? Number(value) : value;
  return typeof number === 'number' && Number.isFinite(number) ? number : undefined;
}

export function asText(value: unknown): string {
  return typeof value === 'string' ? value : (JSON.stringify(value) ?? '');
}

export function toList<T>(value: T | readonly T[] | undefined): T[] {
  if (value === undefined) return [];
  return Array.isArray(value) ? [...value] : [value as T];
}

function orUndefined(parse: (text: string) => unknown): (text: string) => unknown {
  return (text) => {
    try {
      return parse(text);
    } catch {
      return undefined;
    }
  };
}

/** As `JSON.parse`, with `keep` deciding what becomes of a whole number that is too long for a double. */
function parseKeeping(text: string, keep: (digits: string) => unknown): unknown {
  const value = JSON.parse(text);
  if (!/(?:^|[:,[])\s*-?\d{16}/.test(text) || isTooDeep(value)) return value;
  return JSON.parse(text, (_, entry, { source = '' }: { source?: string } = {}) =>
    isLongNumber(source) ? keep(source) : entry,
  );
}

/** Whether this is the text of a whole number that a double would round. */
export function isLongNumber(value: unknown): value is string {
  return typeof value === 'string' && /^-?[1-9]\d{15,}$/.test(value) && !Number.isSafeInteger(Number(value));
}

/** As `JSON.parse`, but a long whole number becomes text, and so keeps its last digits. */
export function parseExact(text: string): unknown {
  return parseKeeping(text, (digits) => digits);
}

export const { rawJSON } = JSON as JSON & { rawJSON(text?: string): unknown };

/** For JSON that is written out again: a long whole number stays a number there, digit for digit. */
export function parseVerbatim(text: string): unknown {
  return parseKeeping(text, rawJSON);
}

// Each of these gives undefined when the text is not JSON.
export const tryJson = orUndefined(JSON.parse);
export const tryExact = orUndefined(parseExact);
export const tryVerbatim = orUndefined(parseVerbatim);

/** A key that one object of this JSON text has twice. Parsers differ on which of its values counts. */
export function repeatedKey(json: string): string | undefined {
  const open: Set<string>[] = [];
  for (const [token, quoted = '', colon] of json.matchAll(/("[^"\\]*(?:\\.[^"\\]*)*")(\s*:)?|[{}]/g)) {
    if (token === '{') open.push(new Set());
    else if (token === '}') open.pop();
    else if (colon) {
      const key: string = JSON.parse(quoted);
      if (open.at(-1)?.has(key)) return key;
      open.at(-1)?.add(key);
    }
  }
  return undefined;
}

/** Follows `a.b.0` or `a.b[0]` through own properties only. */
export function valueAt(root: unknown, path: string): unknown {
  let value = root;
  for (const key of path.split(/[.[\]'"]+/).filter(Boolean)) {
    if (typeof value !== 'object' || value === null || !Object.hasOwn(value, key)) return undefined;
    value = (value as JsonObject)[key];
  }
  return value;
}

export function mapValues<T, U>(object: Record<string, T>, change: (value: T, key: string) => U): Record<string, U> {
  return Object.fromEntries(Object.entries(object).map(([key, value]) => [key, change(value, key)]));
}

/** A copy with every string, number, boolean and null passed through `change`. */
export function mapLeaves(value: unknown, change: (leaf: unknown) => unknown): unknown {
  if (Array.isArray(value)) return value.map((entry) => mapLeaves(entry, change));
  return isObject(value) ? mapValues(value, (entry) => mapLeaves(entry, change)) : change(value);
}

export function leaves(value: unknown): unknown[] {
  return typeof value === 'object' && value !== null ? Object.values(value).flatMap(leaves) : [value];
}

export function isTooDeep(value: unknown, room = MAX_DEPTH): boolean {
  if (typeof value !== 'object' || value === null) return false;
  return room === 0 || Object.values(value).some((entry) => isTooDeep(entry, room - 1));
}

export function withoutUndefined<T extends object>(object: T): T {
  const defined = {} as T;
  for (const key in object) if (object[key] !== undefined) defined[key] = object[key];
  return defined;
}
