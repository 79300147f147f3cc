// Before a row takes a vote, its history gets all that the row says and the history cannot account for.
import { isDeepStrictEqual } from 'node:util';
import { asText, type JsonObject, mapValues, withoutUndefined } from '../core/json.ts';
import type { Row } from '../dataset/row.ts';
import {
  answerKey,
  EARLIER,
  EDITOR,
  isRated,
  isRowsOwn,
  nextRound,
  ownKey,
  ownSample,
  readVotes,
  type Vote,
} from '../dataset/votes.ts';
import { sameText } from '../text/fold.ts';
import { correctedFields, type DatasetReading } from './apply.ts';
import { correctedItem, originalItem } from './corrections.ts';
import { currentAnswer, reviewOn, rowsOwnOn, votesOn, withRowsOwn } from './outcome.ts';

export function withEntry(row: Row, entry: JsonObject): Row {
  return { ...row, earlier_reviews: [...(row.earlier_reviews ?? []), withoutUndefined(entry)] };
}

function withEdit(row: Row, said: Partial<Vote>): Row {
  return withEntry(row, { ...EDITOR, round: nextRound(row), sample: ownSample(row), ...said });
}

function sameLines(a = '', b = ''): boolean {
  const [first, second] = [a, b].map((text) => text.trim().split(/\r?\n/).sort());
  return isDeepStrictEqual(first, second);
}

/** `shown` is what the incoming page showed of the fields, and `names` are those that its vote corrects. */
function preserveItem(row: Row, names: readonly string[], shown: Record<string, string>, target: DatasetReading): Row {
  const votes = readVotes(row);
  const kept = originalItem(row);
  const fresh = [...votes.flatMap(({ corrections = {} }) => Object.keys(corrections)), ...names].filter(
    (name) => !Object.hasOwn(kept, name),
  );
  // A dataset may hold a correction and not what it replaced. The page still knows.
  const findOriginal = (name: string): unknown => {
    const isCorrected = votes.some(({ corrections }) => sameText(corrections?.[name] ?? '', asText(row.item[name])));
    if (!isCorrected || shown[name] === undefined) return row.item[name];
    const earlier = correctedFields(row.item, { [name]: shown[name] }, target.itemSchema);
    return shown[name] === '' ? undefined : (earlier[name] ?? row.item[name]);
  };
  const original_item = Object.fromEntries(fresh.map((name) => [name, findOriginal(name) ?? null]));
  const whole = fresh.length > 0 ? withEntry(row, { original_item }) : row;

  const { item } = correctedItem(whole, target);
  const edited = Object.keys(originalItem(whole)).filter((name) => item[name] !== row.item[name]);
  const textsIn = (values: JsonObject): Record<string, string> =>
    mapValues(Object.fromEntries(edited.map((name) => [name, values[name]])), asText);
  return edited.length > 0 ? withEdit(whole, { corrections: textsIn(row.item), corrected_from: textsIn(item) }) : whole;
}

/** The user put another answer in the row. A rating that is left over from the old one is no vote on it. */
function preserveAnswer(row: Row): Row {
  const [was, key] = [currentAnswer(row), ownKey(row)];
  if (was === key) return row;
  const { human_rating, labelled_by, output_feedback } = row;
  const isLeftOver = human_rating === reviewOn(row, was).human_rating && !votesOn(row, key).some(isRated);
  const said = isLeftOver ? { human_rating, labelled_by, output_feedback } : rowsOwnOn(row, key);
  return withEntry(row, { ...said, sample: ownSample(row) });
}

function preserveReview(row: Row): Row {
  const key = ownKey(row);
  const { human_rating, labelled_by, output_feedback } = row;
  const [expected, own] = [reviewOn(row, key), rowsOwnOn(row, key)];
  const hasRating = human_rating !== undefined && human_rating !== 'needs_review';
  const isNewFeedback = ![
    expected.output_feedback,
    ...(own?.labelled_by === 'model' ? [asText(own.output_feedback)] : []),
  ].some((text) => sameLines(text, output_feedback));
  if (votesOn(row, key).some(isRated) && labelled_by !== 'model') {
    const said = withoutUndefined({
      human_rating: hasRating && human_rating !== expected.human_rating ? human_rating : undefined,
      output_feedback: isNewFeedback ? (output_feedback ?? '') : undefined,
    });
    return Object.keys(said).length > 0 ? withEdit(row, said) : row;
  }
  if (!isNewFeedback && human_rating === expected.human_rating && labelled_by === expected.labelled_by) return row;
  // A person's rating still counts as a vote, and a model's does not. Only the latest on an answer counts.
  const reviews = row.earlier_reviews?.map((entry) => {
    const { rater: _, rater_id: __, ...rest } = entry;
    return isRowsOwn(entry) && answerKey(entry) === key ? rest : entry;
  });
  const entry = {
    ...(hasRating && labelled_by === 'human' && EARLIER),
    ...{ labelled_by, sample: ownSample(row), human_rating },
    output_feedback: isNewFeedback ? output_feedback : own?.output_feedback,
  };
  return withRowsOwn({ ...row, earlier_reviews: reviews }, withoutUndefined(entry));
}

export function preserved(row: Row, vote: Vote, shown: Record<string, string>, target: DatasetReading): Row {
  return preserveItem(preserveReview(preserveAnswer(row)), Object.keys(vote.corrections ?? {}), shown, target);
}
