import { existsSync, realpathSync } from 'node:fs';
import { basename, dirname, relative } from 'node:path';
import { companionPath, unreadable } from '../core/files.ts';
import { fingerprint } from '../core/hash.ts';
import { withFileLock } from '../core/lock.ts';
import { refuseWorkbook, rewriteDataset } from '../dataset/edit/rewrite.ts';
import { columnsFor } from '../dataset/load.ts';
import { workbookPath } from '../dataset/read/format.ts';
import { plural } from '../text/display.ts';
import { agreementLines } from './agreement.ts';
import { type DatasetFlags, openDataset } from './dataset.ts';
import { merged } from './merge.ts';
import { readRatings } from './ratings.ts';
import type { Rating } from './said.ts';

/** Takes the ratings of these files into the dataset, and says what became of them. */
export async function importRatings(
  paths: readonly string[],
  flags: DatasetFlags & { into: string },
): Promise<{ lines: string[]; warnings: string[] }> {
  refuseWorkbook(flags.into);
  if (!existsSync(flags.into)) throw unreadable(flags.into, { code: 'ENOENT' });
  return withFileLock(flags.into, () => importLocked(paths, flags));
}

async function importLocked(
  paths: readonly string[],
  flags: DatasetFlags & { into: string },
): Promise<{ lines: string[]; warnings: string[] }> {
  const dataset = await openDataset(flags.into, flags);
  const files = new Map<string, Rating[]>();
  for (const path of paths) {
    const own = await readRatings(path, dataset.fields);
    const real = realpathSync(workbookPath(path)?.file ?? path);
    const fileId = fingerprint(relative(dirname(realpathSync(flags.into)), companionPath(real, '')), 8);
    files.set(
      real,
      own.map((rating) => ({ ...rating, file: basename(path), fileId })),
    );
  }
  const ratings = [...files.values()].flat();
  const { edits, rows, warnings } = merged(dataset.cases, ratings, dataset);
  if (edits.length > 0) await rewriteDataset(flags.into, edits, columnsFor(dataset.itemSchema));
  const corrected = edits.filter((edit) => Object.keys(edit.item).length > 0).length;
  const rest = new Set(ratings.map(({ id }) => id)).size - edits.length;
  const summary = `Updated ${plural(edits.length, 'row')} of ${flags.into}, ${corrected} with a corrected item; ${rest} had nothing new.`;
  return { lines: [summary, ...agreementLines(rows)], warnings };
}
