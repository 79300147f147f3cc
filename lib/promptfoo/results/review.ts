import { asObject, asText, type JsonObject } from '../../core/json.ts';
import { recordedAnswer } from '../../model/messages.ts';
import { splitThinking } from '../../model/thinking.ts';
import type { Trial } from '../../model/trial.ts';
import { sameText } from '../../text/fold.ts';
import { findThumb } from './checks.ts';

/** The fields of a test's metadata that say how a person rated its case. */
export const RATING_FIELDS = ['human_rating', 'labelled_by', 'sample', 'added_after_incident'];

const REVIEWS: Partial<Record<string, Trial['review']>> = { pass: 'pass', better_than_baseline: 'pass', fail: 'fail' };

/** A rating is of one answer. It holds for this trial when it names this answer. A fail that names none holds for all. */
export function readReview(row: JsonObject): Trial['review'] {
  const thumb = findThumb(row);
  if (thumb) return thumb.pass ? 'pass' : 'fail';
  const { human_rating, labelled_by, sample } = asObject(asObject(row.testCase).metadata);
  const review = labelled_by === 'model' ? undefined : REVIEWS[String(human_rating)];
  if (!review) return undefined;
  const rated = recordedAnswer(asObject(sample));
  const answer = splitThinking(asText(asObject(row.response).output)).answer;
  const holds = rated === undefined ? review === 'fail' : sameText(splitThinking(rated).answer, answer);
  return holds ? review : undefined;
}

/** The row with its case's rating as it is now, which may be of the very answer in this row. */
export function withRating(row: JsonObject, rating: JsonObject): JsonObject {
  const test = asObject(row.testCase);
  const fields = Object.fromEntries(RATING_FIELDS.map((name) => [name, rating[name]]));
  return { ...row, testCase: { ...test, metadata: { ...asObject(test.metadata), ...fields } } };
}
