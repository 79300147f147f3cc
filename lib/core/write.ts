import { Readable } from 'node:stream';
import { writeFile } from 'atomically';
import { InputError, messageOf } from './errors.ts';

/** Replaces the file in one step, making its folder when needed: a reader sees the old content or the new. */
export async function writeAtomic(
  path: string,
  content: string | Uint8Array | AsyncIterable<string | Uint8Array>,
): Promise<void> {
  const data = typeof content === 'string' || content instanceof Uint8Array ? content : Readable.from(content);
  try {
    await writeFile(path, data);
  } catch (error) {
    throw error instanceof InputError ? error : new InputError(`${path} cannot be written: ${messageOf(error)}`);
  }
}

export function writeJson(path: string, value: unknown): Promise<void> {
  return writeAtomic(path, `${JSON.stringify(value, null, 2)}\n`);
}

/** Joins small pieces into writes of a useful size. */
export async function* batched(pieces: Iterable<string> | AsyncIterable<string>): AsyncGenerator<string> {
  let batch = '';
  for await (const piece of pieces) {
    batch += piece;
    if (batch.length < 65_536) continue;
    yield batch;
    batch = '';
  }
  yield batch;
}
