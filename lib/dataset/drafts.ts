// The cases that a model has drafted for a dataset. They lie beside it, so that the user's own table is never changed.
import { existsSync } from 'node:fs';
import { companionPath } from '../core/files.ts';
import { type DatasetCase, inspectDataset, loadDataset } from './load.ts';
import { workbookPath } from './read/format.ts';

export function draftsPath(dataset: string): string {
  return companionPath(workbookPath(dataset)?.file ?? dataset, 'drafts.jsonl');
}

/** A person may well delete every draft. */
export async function loadDrafts(dataset: string): Promise<DatasetCase[]> {
  const path = draftsPath(dataset);
  if (!existsSync(path)) return [];
  const { cases, problems } = await inspectDataset(path, {});
  return problems.length > 0 ? loadDataset(path) : cases;
}
