import { InputError } from '../core/errors.ts';
import { announceDoubts } from '../dataset/load.ts';
import { nameIn } from '../dataset/read/conform.ts';
import { datasetFormat, workbookPath } from '../dataset/read/format.ts';
import { readRecords } from '../dataset/read/records.ts';
import { DEFAULT_LABELS } from '../store/columns.ts';
import { resultsPath, savedEntries } from '../store/results.ts';
import { fromCell, NO_TEXT, TOO_LONG } from './cells.ts';
import type { Said } from './said.ts';
import { isSavedPage, pageRatings } from './saved-page.ts';
import { ratingIn } from './words.ts';

const COLUMNS = [
  'case_id',
  'human_rating',
  'output_feedback',
  'output',
  'case_version',
  'why',
  'baseline_output',
  'grader_reason',
  'earlier_rating',
];

async function queueRatings(path: string, fields: readonly string[]): Promise<Said[]> {
  const { records, doubts } = await readRecords(path, [...COLUMNS, ...fields.map((name) => `item.${name}`)]);
  announceDoubts(path, doubts);
  if (records.length === 0)
    throw new InputError(`${path} has no rows. Save the reviewed queue again, as .xlsx or "CSV UTF-8".`);
  return records.map((entry) => {
    const where = `${path}:${entry.line}`;
    if ('problem' in entry) throw new InputError(`${where}: ${entry.problem}.`);
    const filled = Object.entries(entry.record)
      .map(([name, cell]) => [name, fromCell(String(cell))] as const)
      .filter(([name, text]) => text.trim() !== '' && (text !== TOO_LONG || /^(baseline_)?output$/.test(name)));
    const { case_id, human_rating, output_feedback, output, baseline_output, case_version } =
      Object.fromEntries(filled);
    if (!case_id) throw new InputError(`${where}: there is no case_id. Keep that column as it was exported.`);
    const cells = filled.flatMap(([name, text]) => {
      const field = /^item\./i.test(name)
        ? name.slice('item.'.length)
        : nameIn(COLUMNS, name)
          ? undefined
          : nameIn(fields, name);
      return field ? [[field, text]] : [];
    });
    return {
      where,
      id: case_id.trim(),
      version: case_version?.trim(),
      rating: human_rating,
      feedback: output_feedback,
      output: output === NO_TEXT ? '' : output,
      baselineOutput:
        /^(a|b|tie)$/.test(String(ratingIn(human_rating ?? ''))) && baseline_output
          ? baseline_output === NO_TEXT
            ? ''
            : baseline_output
          : undefined,
      cells: Object.fromEntries(cells),
    };
  });
}

/** A row holds one rating, so of several thumbs on a case the candidate's is taken, and of those a thumb down. */
async function thumbRatings(path: string): Promise<Said[]> {
  const best = new Map<string, { rank: number; rating: Said }>();
  for await (const { trial } of savedEntries(path, { content: true })) {
    const { thumb, output } = trial.content ?? {};
    if (!thumb) continue;
    const { id } = trial.case;
    const rank = 2 * Number(trial.column.provider === DEFAULT_LABELS.candidate) + Number(!thumb.pass);
    const rating = {
      where: path,
      id,
      rating: thumb.pass ? 'pass' : 'fail',
      feedback: thumb.comment,
      output,
      cells: {},
    };
    if (rank >= (best.get(id)?.rank ?? 0)) best.set(id, { rank, rating });
  }
  if (best.size === 0)
    throw new InputError(
      `${path} has no thumbs in it. Rate answers in "promptfoo view", then run "promptfoo export eval latest -o FILE.json".`,
    );
  return [...best.values()].map(({ rating }) => rating);
}

/** From a rating page, a reviewed queue, or results that were rated in Promptfoo's viewer. */
export async function readRatings(given: string, fields: readonly string[]): Promise<Said[]> {
  const path = resultsPath(given);
  if (/\.html?$/i.test(path))
    throw new InputError(
      `${path} is the page itself, and holds no ratings. Ask its rater for the file that its save button writes.`,
    );
  // A messenger may have changed the file's name, so it is known by what it holds.
  if (!workbookPath(path) && (await isSavedPage(path))) return pageRatings(path);
  return datasetFormat(path) === 'table' ? queueRatings(path, fields) : thumbRatings(path);
}
