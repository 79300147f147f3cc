import { createReadStream, existsSync, readdirSync } from 'node:fs';
import { basename, dirname, extname, join, parse, resolve } from 'node:path';
import { pipeline } from 'node:stream';
import { buffer } from 'node:stream/consumers';
import { createGunzip } from 'node:zlib';
import { getBOMEncoding } from '@exodus/bytes/encoding-lite.js';
import { InputError, messageOf } from './errors.ts';
import { asObject } from './json.ts';
import { didYouMean } from './nearest.ts';

/** In characters. It leaves room for a row with pictures in it, and stops a file with no line ends early. */
export const MAX_LINE = 32 * 2 ** 20;
/** In characters. It is half of the longest string that V8 can hold. */
export const MAX_WHOLE_FILE = 256 * 2 ** 20;

/** A path from a suite, with or without Promptfoo's `file://` prefix. */
export function suitePath(base: string | undefined, path: string): string {
  return resolve(base ?? '.', path.replace(/^file:\/\//, ''));
}

/** `replies.rubric.yaml` gives `replies.rubric.calibration.json`, and the like. */
export function companionPath(source: string, ending: string, folder = dirname(source)): string {
  return join(folder, `${basename(source, extname(source))}.${ending}`);
}

export function unreadable(path: string, error: unknown): InputError {
  switch (asObject(error).code) {
    case 'ENOENT': {
      const siblings = existsSync(dirname(path)) ? readdirSync(dirname(path)) : [];
      const otherType = siblings.find((name) => name !== basename(path) && parse(name).name === parse(path).name);
      const meant = otherType ? `Did you mean "${otherType}"?` : didYouMean(basename(path), siblings);
      return new InputError(`${path}: no such file. ${meant || 'Check the path.'}`);
    }
    case 'Z_BUF_ERROR':
    case 'Z_DATA_ERROR':
      return new InputError(`${path} is cut short, or is not a gzip file. Export it again.`);
    case 'EISDIR':
      return new InputError(`${path} is a folder. Name a file in it.`);
    case 'ERR_ENCODING_INVALID_ENCODED_DATA':
      return new InputError(
        `${path} is not UTF-8 or UTF-16 text: it is cut short, binary, or in a legacy code page such as Windows-1256. ` +
          'Save it as UTF-8 (in Excel, "CSV UTF-8").',
      );
    default:
      return new InputError(`${path} cannot be read: ${messageOf(error)}`);
  }
}

/** Stands for bytes that are no text, where those are let through. JSON cannot hold it. */
export const BAD_BYTES = '\0';

export async function* readChunks(path: string, { fatal = true, gzip = false } = {}): AsyncGenerator<string> {
  try {
    let decoder: InstanceType<typeof TextDecoder> | undefined;
    const file = createReadStream(path);
    for await (const bytes of gzip ? pipeline(file, createGunzip(), () => {}) : file) {
      decoder ??= new TextDecoder(getBOMEncoding(bytes) ?? 'utf-8', { fatal });
      const text = decoder.decode(bytes, { stream: true });
      yield fatal || decoder.encoding !== 'utf-8' || bytes.includes('\uFFFD')
        ? text
        : text.replaceAll('\uFFFD', BAD_BYTES);
    }
    decoder?.decode();
  } catch (error) {
    throw unreadable(path, error);
  }
}

export async function readEncoding(path: string): Promise<string> {
  return getBOMEncoding(await buffer(createReadStream(path, { end: 2 }))) ?? 'utf-8';
}

export async function readText(path: string): Promise<string> {
  let text = '';
  for await (const chunk of readChunks(path)) {
    text += chunk;
    if (text.length > MAX_WHOLE_FILE)
      throw new InputError(`${path} is over the limit of 256 MB. Split it, or use JSONL.`);
  }
  return text;
}

export interface Line {
  number: number;
  text: string;
}

/** The lines that are not blank. Unlike `readline`, it leaves U+2028 inside a JSON string alone and bounds a line. */
export async function* readLines(path: string, chunks: AsyncIterable<string> = readChunks(path)): AsyncGenerator<Line> {
  let number = 1;
  let pending = '';
  for await (const chunk of chunks) {
    const parts = chunk.split('\n');
    const last = parts.pop() ?? '';
    for (const part of parts) {
      const text = (pending + part).trim();
      if (text) yield { number, text };
      pending = '';
      number++;
    }
    pending += last;
    if (pending.length > MAX_LINE) throw new InputError(`${path}:${number}: the line is over the limit of 32 MB.`);
  }
  if (pending.trim()) yield { number, text: pending.trim() };
}
