import { load, YAMLException } from 'js-yaml';
import { InputError, messageOf } from './errors.ts';
import { readText, suitePath } from './files.ts';
import { asNumber, asObject, MAX_DEPTH } from './json.ts';

export function syntaxFault(path: string, error: unknown): InputError {
  if (!(error instanceof YAMLException)) return new InputError(`${path}: ${messageOf(error)}`);
  return new InputError(`${path}:${(error.mark?.line ?? 0) + 1}: ${error.reason}. Fix the syntax there.`);
}

/** What aliases may expand to. Both figures are far above any real reuse, and small enough to count in a moment. */
const FREE_VALUES = 100_000;
const VALUES_PER_CHARACTER = 10;

/** Refuses a document whose aliases stand for billions of values or for a loop, as a few aliases of aliases can. */
export function bounded<T>(value: T, source: string): T {
  const waiting: unknown[] = [value];
  for (let room = FREE_VALUES + VALUES_PER_CHARACTER * source.length; waiting.length > 0; room--) {
    if (room < waiting.length)
      throw new Error('its aliases expand to far more than the file holds. Write the values out.');
    const next = waiting.pop();
    if (typeof next === 'object' && next !== null) for (const entry of Object.values(next)) waiting.push(entry);
  }
  return value;
}

/** A YAML or JSON file. */
export async function readDocument(path: string): Promise<unknown> {
  const text = await readText(path);
  try {
    return bounded(load(text, { maxDepth: MAX_DEPTH }), text);
  } catch (error) {
    throw syntaxFault(path, error);
  }
}

const loaded = new Map<string, Promise<unknown>>();

/** An option that is given inline or as a path beside the suite. A file is read once a run. */
export async function inlineOrFile(value: unknown, base: string | undefined): Promise<unknown> {
  if (typeof value !== 'string') return value;
  const path = suitePath(base, value);
  if (!loaded.has(path)) loaded.set(path, readDocument(path));
  return loaded.get(path);
}

export class NewerFormat extends InputError {}

export function refuseNewerFormat(document: unknown, path: string, newest = 1): void {
  const version = asNumber(asObject(document).version) ?? 1;
  if (version > newest)
    throw new NewerFormat(`${path} has format version ${version}, from a later release. Upgrade promptfoo-avalai.`);
}
