import { load, YAMLException } from 'js-yaml';
import { InputError, messageOf } from './errors.ts';
import { readText, suitePath } from './files.ts';
import { asNumber, asObject, MAX_DEPTH } from './json.ts';

export function syntaxFault(path: string, error: unknown): InputError {
  if (!(error instanceof YAMLException)) return new InputError(`${path}: ${messageOf(error)}`);
  return new InputError(`${path}:${(error.mark?.line ?? 0) + 1}: ${error.reason}. Mend the syntax there.`);
}

/** A YAML or JSON file. */
export async function readDocument(path: string): Promise<unknown> {
  const text = await readText(path);
  try {
    return load(text, { maxDepth: MAX_DEPTH, maxAliases: 1000 });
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

export function refuseNewerFormat(document: unknown, path: string): void {
  const version = asNumber(asObject(document).version) ?? 1;
  if (version > 1)
    throw new InputError(`${path} has format version ${version}, from a later release. Upgrade promptfoo-avalai.`);
}
