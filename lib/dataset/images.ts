import { readFileSync } from 'node:fs';
import { dirname, extname, resolve } from 'node:path';
import { InputError, problemList } from '../core/errors.ts';
import { unreadable } from '../core/files.ts';
import { caseVersion, type DatasetCase } from './identity.ts';

const TYPES: Partial<Record<string, string>> = {
  '.png': 'png',
  '.jpg': 'jpeg',
  '.jpeg': 'jpeg',
  '.webp': 'webp',
  '.gif': 'gif',
};

function dataUrl(path: string): string {
  const type = TYPES[extname(path).toLowerCase()];
  if (!type) throw new InputError(`${path} is not a PNG, JPEG, WebP or GIF file.`);
  return `data:image/${type};base64,${readFileSync(path, 'base64')}`;
}

/** The cases with each named field, a path beside the dataset, replaced by the picture itself. A URL stays as it is. */
export function withImages(cases: DatasetCase[], fields: readonly string[], dataset: string): DatasetCase[] {
  if (fields.length === 0) return cases;
  const problems: string[] = [];
  const loaded = cases.map((entry) => {
    const { row, line } = entry;
    const item = { ...row.item };
    for (const field of fields) {
      const value = item[field];
      if (typeof value !== 'string' || /^(data|https?):/.test(value)) continue;
      const path = resolve(dirname(dataset), value);
      try {
        item[field] = dataUrl(path);
      } catch (error) {
        problems.push(`${dataset}:${line}: ${(error instanceof InputError ? error : unreadable(path, error)).message}`);
      }
    }
    // The version is taken again, so that it changes with the picture.
    return { ...entry, row: { ...row, item }, version: caseVersion({ ...row, item }) };
  });
  if (problems.length > 0) throw problemList(`${dataset} names images that cannot be read:`, problems);
  return loaded;
}
