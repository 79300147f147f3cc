// The file that the rating page saves.

import { refuseNewerFormat } from '../core/document.ts';
import { InputError } from '../core/errors.ts';
import { readChunks, readText } from '../core/files.ts';
import { fingerprint, unitHash } from '../core/hash.ts';
import { type JsonObject, tryJson, withoutUndefined } from '../core/json.ts';
import { NAME, OBJECT, parseAs, STRING, STRINGS } from '../core/validate.ts';
import type { Row } from '../dataset/row.ts';
import { GRADES, RATING_KINDS, type RatingsFile } from '../model/rating.ts';
import type { Said } from './said.ts';

const TEXTS = { type: 'object', additionalProperties: STRING } as const;
const FileSchema = {
  type: 'object',
  required: ['format', 'version', 'page', 'kind', 'rater', 'ratings'],
  properties: {
    version: { const: 1 },
    page: NAME,
    kind: { enum: RATING_KINDS },
    pass_mark: { type: 'integer' },
    rater: { type: 'object', required: ['id', 'name'], properties: { id: NAME, name: STRING } },
    ratings: {
      type: 'array',
      items: {
        type: 'object',
        required: ['case_id', 'asked', 'answers', 'expected', 'rated_at'],
        properties: {
          ...{ case_id: NAME, asked: NAME, rated_at: NAME, comment: STRING },
          ...{ answers: STRINGS, messages: { type: 'array', items: OBJECT }, expected: TEXTS, corrections: TEXTS },
        },
      },
    },
  },
} as const;

/** Whether the page shows this case's second answer first. The page and its file hold no word of it. */
export function isSwapped(page: string, caseId: string): boolean {
  return unitHash(['order', page, caseId]) < 0.5;
}

/** A fingerprint of what the case asks: all but the fields that a rater may correct. A blank field is as good as none. */
export function questionFingerprint({ item, follow_ups }: Row, expected: readonly string[]): string {
  const input = Object.entries(item).filter(([name, value]) => !expected.includes(name) && value !== '');
  return fingerprint([Object.fromEntries(input), follow_ups]);
}

export async function isSavedPage(path: string): Promise<boolean> {
  for await (const head of readChunks(path))
    return /"format"\s*:\s*"avalai-ratings"/.test(head) && !head.trimStart().startsWith('<');
  return false;
}

/** The rating and the answers in the order of the dataset, where the baseline is "a". */
function unshuffled(page: string, entry: RatingsFile['ratings'][number]): { rating?: string; sample?: JsonObject } {
  const { case_id, answers, messages, rating } = entry;
  if (answers.length < 2) {
    const sample = answers.length === 0 ? undefined : withoutUndefined({ output_text: answers[0], messages });
    return { rating: rating?.toString(), sample };
  }
  const swapped = isSwapped(page, case_id);
  const [output_a, output_b] = swapped ? answers.toReversed() : answers;
  const side = (rating === 'first') === swapped ? 'b' : 'a';
  return {
    rating: rating === 'first' || rating === 'second' ? side : rating?.toString(),
    sample: { output_a, output_b },
  };
}

export async function pageRatings(path: string): Promise<Said[]> {
  const document = tryJson(await readText(path));
  const again = 'Ask its rater to open the page and save again: the work is still in their browser.';
  if (document === undefined) throw new InputError(`${path} is cut short, or is not valid JSON. ${again}`);
  refuseNewerFormat(document, path);
  const { page, kind, pass_mark, rater, ratings } = parseAs(FileSchema, document, path) as RatingsFile;
  return ratings.map((entry, index) => {
    const where = `${path}, rating ${index + 1}`;
    const { case_id, asked, expected, rated_at, comment, corrections = {} } = entry;
    if (entry.rating !== undefined && !GRADES[kind].includes(entry.rating))
      throw new InputError(`${where}: "rating" must be one of ${GRADES[kind].join(', ')}. ${again}`);
    if ((kind === 'pairwise') !== (entry.answers.length === 2) || entry.answers.length > 2)
      throw new InputError(`${where}: "answers" does not fit a page of the kind ${kind}. ${again}`);
    const { rating, sample } = unshuffled(page, entry);
    const isOrdered = kind === 'pairwise' && comment?.trim();
    const shown_first = isOrdered ? (isSwapped(page, case_id) ? 'b' : 'a') : undefined;
    return {
      where,
      id: case_id,
      rating,
      feedback: comment?.trim() || undefined,
      cells: corrections,
      page: { asked, expected, sample, rater: rater.name.trim(), rater_id: rater.id, rated_at, pass_mark, shown_first },
    };
  });
}
