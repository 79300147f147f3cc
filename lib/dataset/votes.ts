// What people said about a row, as its `earlier_reviews` keeps it.
import { canonicalJson } from '../core/hash.ts';
import { asObject, asString, asText, type JsonObject } from '../core/json.ts';
import { quantile } from '../stats/summary.ts';
import { foldName } from '../text/names.ts';
import { type Row, rowAnswer } from './row.ts';

export type Vote = {
  rater: string;
  /** Of the browser or the file that it came from. */
  rater_id: string;
  rated_at?: string;
  /** Set on a decision, which is the word of a queue or of an edit of the dataset. A later round outranks an earlier. */
  round?: number;
  /** The answer that was rated, or `output_a` and `output_b`. */
  sample?: JsonObject;
  human_rating?: string | number;
  pass_mark?: number;
  output_feedback?: string;
  /** Which of a pair the rater saw first, and so what "the first" means in their comment. */
  shown_first?: 'a' | 'b';
  corrections?: Record<string, string>;
  /** What each corrected field held when the rater saw it. */
  corrected_from?: Record<string, string>;
};

/** Stands for whoever gave the rating that a row had before any named rater. */
export const EARLIER = { rater: 'earlier rating', rater_id: 'earlier' };
/** Stands for whoever changed the dataset after it took ratings. */
export const EDITOR = { rater: 'edit of the dataset', rater_id: 'dataset' };

export function isVote(entry: JsonObject): entry is Vote {
  return typeof entry.rater_id === 'string' && typeof entry.rater === 'string';
}

export function readVotes(row: Row): Vote[] {
  return (row.earlier_reviews ?? []).filter(isVote);
}

/** Whether the entry keeps what the row itself said of an answer, before or beside what was imported. */
export function isRowsOwn(entry: JsonObject): boolean {
  return isVote(entry) ? entry.rater_id === EARLIER.rater_id : entry.original_item === undefined;
}

export function isRated({ human_rating }: JsonObject): boolean {
  return human_rating !== undefined;
}

export function raterName({ rater, rater_id }: Pick<Vote, 'rater' | 'rater_id'>): string {
  return rater || `unnamed ${rater_id.slice(0, 4)}`;
}

/** On the page a person is their name, on any device. A decision is its file's. */
export function raterKey({ rater, rater_id, round, rated_at }: Vote): string {
  return round === undefined && rated_at !== undefined && rater ? foldName(rater) : `${rater_id} ${foldName(rater)}`;
}

export function isOfPair({ sample }: JsonObject): boolean {
  return asObject(sample).output_a !== undefined;
}

/** What the row's own rating is about. */
export function ownSample(row: Row): JsonObject | undefined {
  const { output_a, output_b, output_text } = row.item;
  if (output_a !== undefined) return { output_a: asText(output_a), output_b: asText(output_b) };
  const answer = rowAnswer(row) ?? asString(output_text);
  return answer === undefined ? undefined : { output_text: answer };
}

/** Equal for entries on one answer, whatever a spreadsheet did to its line ends. */
export function answerKey(entry: JsonObject): string {
  const sample = asObject(entry.sample);
  const texts = [rowAnswer({ item: {}, sample }), sample.output_a, sample.output_b];
  return canonicalJson(texts.map((text) => asString(text)?.replace(/\r\n?/g, '\n').trim()));
}

export function ownKey(row: Row): string {
  return answerKey({ sample: ownSample(row) });
}

/** The round of a queue that is exported now. It outranks every decision that its reader can have seen. */
export function nextRound(row: Row): number {
  const queues = readVotes(row).filter(({ rater_id }) => rater_id !== EDITOR.rater_id);
  return Math.max(-1, ...queues.map(({ round = -1 }) => round)) + 1;
}

function later(first: Vote, second: Vote): Vote {
  return (first.rated_at ?? '') > (second.rated_at ?? '') ? first : second;
}

/** Each rater's last word, in groups of equal rank from the lowest: the page's raters, then each round of decisions. */
export function byRank(votes: readonly Vote[]): Vote[][] {
  // A queue of the same round was exported after the edit, or is imported after it.
  const rank = ({ round = -1, rater_id }: Vote): number => 2 * round - Number(rater_id === EDITOR.rater_id);
  return [...Map.groupBy(votes, rank)]
    .sort(([a], [b]) => a - b)
    .map(([, equals]) => [...Map.groupBy(equals, raterKey).values()].map((own) => own.reduce(later)));
}

/** The ratings that people gave without sight of each other, grouped by the answer that they are about. */
export function groupBallots(row: Row): Vote[][] {
  return [...Map.groupBy(readVotes(row).filter(isRated), answerKey).values()].flatMap(byRank);
}

/** The ratings that decide on one answer. */
export function decidingBallot(row: Row, key = ownKey(row)): Vote[] {
  return groupBallots(row).findLast(([vote = {}]) => answerKey(vote) === key) ?? [];
}

/** What a rating comes to. A 4 and a 5 on a scale both say "pass". */
export function ballotSide({ human_rating, pass_mark }: Vote, passMark = pass_mark): string {
  if (typeof human_rating === 'number' && passMark !== undefined) return human_rating >= passMark ? 'pass' : 'fail';
  return human_rating === 'better_than_baseline' ? 'pass' : asText(human_rating);
}

/** Undefined when the raters disagree: a majority of two to one is too weak to measure a judge by. */
export function agreedRating(ballot: readonly Vote[]): string | number | undefined {
  const passMark = ballot.find(({ pass_mark }) => pass_mark !== undefined)?.pass_mark;
  const sides = new Set(ballot.map((vote) => ballotSide(vote, passMark)));
  if (sides.size !== 1) return undefined;
  const ratings = ballot.map(({ human_rating }) => human_rating);
  const numbers = ratings.filter((rating) => typeof rating === 'number');
  if (numbers.length > 0) return quantile(numbers, 0.5);
  return new Set(ratings).size === 1 ? ratings[0] : [...sides][0];
}

/** The votes that keep the row from having a rating. */
export function findDispute(row: Row): Vote[] | undefined {
  if (row.human_rating !== undefined && row.human_rating !== 'needs_review') return undefined;
  const ballot = decidingBallot(row);
  return ballot.length > 0 && agreedRating(ballot) === undefined ? ballot : undefined;
}

/** Whether the votes compare the answers of two runs. Those are labels of their own, and not the row's rating. */
export function isOfRuns([vote]: readonly Pick<Vote, 'sample'>[], { item }: Row): boolean {
  const own = { sample: { output_a: asText(item.output_a), output_b: asText(item.output_b) } };
  return vote !== undefined && isOfPair(vote) && (item.output_a === undefined || answerKey(vote) !== answerKey(own));
}

/** The comparisons of two runs' answers on which the raters disagree. */
export function findPairDisputes(row: Row): Vote[][] {
  const keys = new Set(
    readVotes(row)
      .filter((vote) => isOfRuns([vote], row))
      .map(answerKey),
  );
  return [...keys]
    .map((key) => decidingBallot(row, key))
    .filter((ballot) => ballot.length > 0 && agreedRating(ballot) === undefined);
}

/** A comment on a pair, with the order that its writer saw. */
export function describeComment({ output_feedback, shown_first }: Vote): string | undefined {
  return output_feedback && shown_first ? `${output_feedback} [${shown_first} was shown first]` : output_feedback;
}

export function describeVotes(ballot: readonly Vote[]): string {
  return ballot.map((vote) => `${raterName(vote)}: ${vote.human_rating}`).join(', ');
}
