import { fstatSync, writeFileSync } from 'node:fs';
import { rm } from 'node:fs/promises';
import { Readable } from 'node:stream';
import { writeFile } from 'atomically';
import { InputError, messageOf } from './errors.ts';
import { asObject } from './json.ts';

// At a limit on the size of files, the library would end the process before the write could say what went wrong.
process.on('SIGXFSZ', () => {});

export function unwritable(path: string, error: unknown): InputError {
  const isFull = ['ENOSPC', 'EDQUOT', 'EFBIG'].includes(String(asObject(error).code));
  return new InputError(`${path} cannot be written: ${messageOf(error)}.${isFull ? ' Make room on its disk.' : ''}`);
}

/** Replaces the file in one step, making its folder when needed: a reader sees the old content or all of the new. */
export async function writeAtomic(
  path: string,
  content: string | Uint8Array | AsyncIterable<string | Uint8Array>,
): Promise<void> {
  let draft = '';
  let contentFault: unknown;
  async function* pieces(): AsyncGenerator<string | Uint8Array> {
    try {
      yield* typeof content === 'string' || content instanceof Uint8Array ? [content] : content;
    } catch (error) {
      // The library does not hear a stream's errors, so the draft is taken away before it can replace the file.
      contentFault = error;
      await rm(draft, { force: true });
    }
  }
  // Always a stream, because the library takes a short write of a string or a buffer for a whole one.
  const stream = Readable.from(pieces());
  try {
    await writeFile(path, stream, {
      tmpCreated: (name) => {
        draft = name;
      },
    });
  } catch (error) {
    throw contentFault instanceof InputError ? contentFault : unwritable(path, contentFault ?? error);
  } finally {
    stream.destroy();
  }
}

/** Reports output that is lost. When it goes to a file, Node takes a short write for a whole one. */
export function watchStandardOutput(onLoss: (error: InputError) => void): void {
  const { stdout } = process;
  if (fstatSync(stdout.fd).isFile())
    stdout._write = (bytes, _encoding, done) => {
      try {
        writeFileSync(stdout.fd, bytes);
      } catch (error) {
        return done(error as Error);
      }
      done();
    };
  stdout.on('error', (error) => {
    // A reader that has seen enough, such as `head`, must not turn the verdict's exit code into a crash.
    if (asObject(error).code !== 'EPIPE') onLoss(unwritable('Standard output', error));
  });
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
