import { extname } from 'node:path';
import { InputError } from '../../core/errors.ts';

export type Format = 'jsonl' | 'json' | 'yaml' | 'table';

const FORMATS: Partial<Record<string, Format>> = {
  '.jsonl': 'jsonl',
  '.ndjson': 'jsonl',
  '.json': 'json',
  '.yaml': 'yaml',
  '.yml': 'yaml',
  '.csv': 'table',
  '.tsv': 'table',
  '.txt': 'table',
};

/** The parts of `book.xlsx` or `book.xlsx#Sheet`, as Promptfoo writes it too. Undefined for any other path. */
export function workbookPath(path: string): { file: string; sheet?: string } | undefined {
  const [, file, sheet] = /^(.*?\.xlsx)(?:#([^/\\]+))?$/is.exec(path) ?? [];
  return file === undefined ? undefined : { file, sheet };
}

export function datasetFormat(path: string): Format {
  const format = workbookPath(path) ? 'table' : FORMATS[extname(path).toLowerCase()];
  if (!format)
    throw new InputError(
      `${path}: rows are read from .jsonl, .json, .yaml, .csv, .tsv or .xlsx. Save it as one of these.`,
    );
  return format;
}
