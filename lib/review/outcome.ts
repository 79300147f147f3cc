// A row's answer, rating and feedback, worked out from its `earlier_reviews` alone.
import { isDeepStrictEqual } from 'node:util';
import { asObject, type JsonObject, withoutUndefined } from '../core/json.ts';
import { type Row, recordedSample } from '../dataset/row.ts';
import {
  agreedRating,
  answerKey,
  byRank,
  decidingBallot,
  describeComment,
  isOfPair,
  isRated,
  isRowsOwn,
  isVote,
  ownKey,
  ownSample,
  readVotes,
  type Vote,
} from '../dataset/votes.ts';

export type Review = Pick<Row, 'human_rating' | 'labelled_by' | 'output_feedback'>;

function byTime(a: Vote, b: Vote): number {
  const [first = '', second = ''] = [a, b].map(({ rated_at = '', rater_id }) => `${rated_at} ${rater_id}`);
  return first < second ? -1 : Number(first > second);
}

/** The imported votes and the decisions on one answer. */
export function votesOn(row: Row, key: string): Vote[] {
  return readVotes(row).filter((vote) => !isRowsOwn(vote) && answerKey(vote) === key);
}

/** What the row itself last said of this answer. */
export function rowsOwnOn(row: Row, key: string): JsonObject | undefined {
  return row.earlier_reviews?.findLast((entry) => isRowsOwn(entry) && answerKey(entry) === key);
}

/** An answer's record goes beside the last one on it, or first, because its place shows which answer is the newer. */
export function withRowsOwn(row: Row, entry: JsonObject): Row {
  const reviews = row.earlier_reviews ?? [];
  const last = reviews.indexOf(rowsOwnOn(row, answerKey(entry)) ?? {});
  return { ...row, earlier_reviews: reviews.toSpliced(last + 1, 0, entry) };
}

/** The answer that was last put in the row or decided on, and its place in the history. */
function findAnchor(row: Row): number {
  const rated = readVotes(row).filter((vote) => vote.round !== undefined && isRated(vote) && !isOfPair(vote));
  const decided = byRank(rated).at(-1) ?? [];
  return (row.earlier_reviews ?? []).findLastIndex((entry) => isRowsOwn(entry) || decided.includes(entry as Vote));
}

/** The answer that was rated last. One that a decision or an edit has left behind does not come back by a vote. */
export function currentAnswer(row: Row): string {
  if (isOfPair({ sample: ownSample(row) })) return ownKey(row);
  const reviews = row.earlier_reviews ?? [];
  const at = findAnchor(row);
  const anchor = reviews[at] ? answerKey(reviews[at]) : undefined;
  const leftBehind = new Set(
    reviews.flatMap((entry, index) => (index < at && isVote(entry) && !isRowsOwn(entry) ? answerKey(entry) : [])),
  );
  const latest = readVotes(row)
    .filter((vote) => vote.round === undefined && isRated(vote) && !isOfPair(vote) && !isRowsOwn(vote))
    .filter((vote) => answerKey(vote) === anchor || !leftBehind.has(answerKey(vote)))
    .sort(byTime)
    .at(-1);
  return latest ? answerKey(latest) : (anchor ?? ownKey(row));
}

export function reviewOn(row: Row, key: string): Review {
  const own: Review = rowsOwnOn(row, key) ?? {};
  const votes = votesOn(row, key);
  const commented = byRank(votes.filter(({ output_feedback }) => output_feedback !== undefined)).at(-1);
  const comments = commented?.sort(byTime).map(describeComment);
  const feedback = comments && [...new Set(comments)].join('\n');
  if (!votes.some(isRated))
    return {
      human_rating: own.human_rating,
      labelled_by: own.labelled_by,
      output_feedback: (feedback ?? own.output_feedback) || undefined,
    };
  // "needs_review" would take an incident's case out of every run, so a dispute leaves it with no rating.
  const disputed = row.added_after_incident ? undefined : 'needs_review';
  return {
    human_rating: (agreedRating(decidingBallot(row, key)) ?? disputed) as Row['human_rating'],
    labelled_by: 'human',
    output_feedback: (feedback ?? (own.labelled_by === 'model' ? undefined : own.output_feedback)) || undefined,
  };
}

type Recording = Pick<Row, 'sample' | 'grader_score' | 'grader_reason'>;

/** All that the history holds of an answer, apart from its review. */
function findRecording(row: Row, key: string): Recording {
  const own: Recording | undefined = rowsOwnOn(row, key);
  const rated = votesOn(row, key).filter(isRated).sort(byTime);
  const sample = own ? own.sample : (rated.findLast(({ sample }) => sample?.messages) ?? rated.at(-1))?.sample;
  return { sample, grader_score: own?.grader_score, grader_reason: own?.grader_reason };
}

/** The row with another answer. The old one moves aside, with what its judge said. */
function withAnswer(row: Row, key: string): Row {
  const { grader_score, grader_reason } = row;
  const old = { sample: recordedSample(row) ?? ownSample(row), grader_score: grader_score ?? undefined, grader_reason };
  const isKept = findAnchor(row) >= 0 && isDeepStrictEqual(old, findRecording(row, ownKey(row)));
  const own = rowsOwnOn(row, ownKey(row));
  const entry = withoutUndefined({ ...own, ...old });
  const aside = own
    ? { ...row, earlier_reviews: row.earlier_reviews?.map((each) => (each === own ? entry : each)) }
    : withRowsOwn(row, entry);
  return { ...(isKept ? row : aside), ...findRecording(row, key) };
}

/** A rater saw the whole conversation, and a judge of the rating needs it too. */
function withMessages(row: Row): Row {
  const seen = votesOn(row, ownKey(row)).find((vote) => isRated(vote) && asObject(vote.sample).messages);
  return seen && !row.sample?.messages && !recordedSample(row)?.trace
    ? { ...row, sample: { ...row.sample, ...seen.sample } }
    : row;
}

export function withOutcome(row: Row): Row {
  const key = currentAnswer(row);
  const answered = key === ownKey(row) ? withMessages(row) : withAnswer(row, key);
  return withoutUndefined({ ...answered, ...reviewOn(answered, key) });
}
