import { hash } from 'node:crypto';
import { isObject } from './json.ts';

/** JSON with sorted keys: equal values give equal text. */
export function canonicalJson(value: unknown): string {
  const sorted = (_: string, entry: unknown): unknown =>
    isObject(entry) ? Object.fromEntries(Object.entries(entry).sort(([a], [b]) => (a < b ? -1 : 1))) : entry;
  return JSON.stringify(value, sorted) ?? 'null';
}

/** Short on purpose: Promptfoo redacts a full SHA-256 as if it were a secret. */
export function fingerprint(value: unknown, length = 16): string {
  return hash('sha256', canonicalJson(value)).slice(0, length);
}

/** A number in [0, 1) that depends on the value alone. */
export function unitHash(value: unknown): number {
  return Number.parseInt(fingerprint(value, 12), 16) / 2 ** 48;
}
