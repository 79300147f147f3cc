// Each named rater's rating is kept in the row's `earlier_reviews`, and the row's own rating is what they agree on.
import { canonicalJson } from '../core/hash.ts';
import { asObject, asString, asText, type JsonObject } from '../core/json.ts';
import type { Row } from '../dataset/row.ts';
import { quantile } from '../stats/summary.ts';

export type Vote = {
  rater: string;
  /** Who it is. The name is only a label, so fixing a typo in it makes no second rater. */
  rater_id: string;
  rated_at?: string;
  /** The answer that was rated, or `output_a` and `output_b`. */
  sample?: JsonObject;
  human_rating?: string | number;
  pass_mark?: number;
  output_feedback?: string;
  corrections?: Record<string, string>;
};

export function isVote(entry: JsonObject): entry is Vote {
  return typeof entry.rater_id === 'string' && typeof entry.rater === 'string';
}

export function votesOf(row: Row): Vote[] {
  return (row.earlier_reviews ?? []).filter(isVote);
}

export function nameOf({ rater, rater_id }: Pick<Vote, 'rater' | 'rater_id'>): string {
  return rater || `unnamed ${rater_id.slice(0, 4)}`;
}

export function isOfPair({ sample }: Pick<Vote, 'sample'>): boolean {
  return sample?.output_a !== undefined;
}

/** Equal for votes on one answer, whatever a spreadsheet did to its line ends. */
export function answerKey({ sample }: Pick<Vote, 'sample'>): string {
  const { output_text, output_a, output_b } = asObject(sample);
  return canonicalJson([output_text, output_a, output_b].map((text) => asString(text)?.replace(/\r\n?/g, '\n').trim()));
}

/** The votes that hold a rating, grouped by the answer that they are about. */
export function ballotsOf(row: Row): Vote[][] {
  const rated = votesOf(row).filter(({ human_rating }) => human_rating !== undefined);
  return [...Map.groupBy(rated, answerKey).values()];
}

/** What a rating comes to. A 4 and a 5 on a scale both say "pass". */
export function sideOf({ human_rating, pass_mark }: Vote, passMark = pass_mark): string {
  if (typeof human_rating === 'number' && passMark !== undefined) return human_rating >= passMark ? 'pass' : 'fail';
  return human_rating === 'better_than_baseline' ? 'pass' : asText(human_rating);
}

/** Undefined when the raters disagree: a majority of two to one is too weak to measure a judge by. */
export function agreedRating(ballot: readonly Vote[]): string | number | undefined {
  const passMark = ballot.find(({ pass_mark }) => pass_mark !== undefined)?.pass_mark;
  const sides = new Set(ballot.map((vote) => sideOf(vote, passMark)));
  if (sides.size !== 1) return undefined;
  const ratings = ballot.map(({ human_rating }) => human_rating);
  const numbers = ratings.filter((rating) => typeof rating === 'number');
  if (numbers.length > 0) return quantile(numbers, 0.5);
  return new Set(ratings).size === 1 ? ratings[0] : [...sides][0];
}

/** The votes that keep the row from having a rating. */
export function disputeOf(row: Row): Vote[] | undefined {
  if (row.human_rating !== undefined && row.human_rating !== 'needs_review') return undefined;
  return ballotsOf(row).findLast((ballot) => agreedRating(ballot) === undefined && !isOfRuns(ballot, row));
}

/** Whether the votes compare the answers of two runs. Those are labels of their own, and not the row's rating. */
export function isOfRuns([vote]: readonly Pick<Vote, 'sample'>[], { item }: Row): boolean {
  const own = { sample: { output_a: asText(item.output_a), output_b: asText(item.output_b) } };
  return vote !== undefined && isOfPair(vote) && (item.output_a === undefined || answerKey(vote) !== answerKey(own));
}

export function describeVotes(ballot: readonly Vote[]): string {
  return ballot.map((vote) => `${nameOf(vote)}: ${vote.human_rating}`).join(', ');
}
