// Takes ratings into a dataset one at a time, so that it makes no difference which of them are imported together.

import { isDeepStrictEqual } from 'node:util';
import { problemList } from '../core/errors.ts';
import { type JsonObject, mapValues, withoutUndefined } from '../core/json.ts';
import { compileSchema } from '../core/user-schema.ts';
import { problemsUnder } from '../core/validate.ts';
import type { RowEdit } from '../dataset/edit/edit.ts';
import type { DatasetCase } from '../dataset/identity.ts';
import { type Row, RowSchema } from '../dataset/row.ts';
import {
  answerKey,
  ballotSide,
  decidingBallot,
  describeVotes,
  isRated,
  nextRound,
  ownKey,
  raterKey,
  readVotes,
  type Vote,
} from '../dataset/votes.ts';
import { quote } from '../text/display.ts';
import { sameText } from '../text/fold.ts';
import { foldName } from '../text/names.ts';
import { casesById, type DatasetReading, noSuchCase, pinnedId } from './apply.ts';
import { correctedItem } from './corrections.ts';
import { isStamped, readDecision } from './decisions.ts';
import { withOutcome } from './outcome.ts';
import { preserved, withEntry } from './preserve.ts';
import type { Rating } from './said.ts';
import { questionFingerprint } from './saved-page.ts';
import { ratingIn } from './words.ts';

export interface Merged {
  edits: RowEdit[];
  /** Every row as it will be. */
  rows: { id: string; row: Row }[];
  /** What was not applied. The raters are not at hand to fix it, so it does not stop the rest. */
  warnings: string[];
}

/** Problems stop the import, and warnings do not. */
type Report = Record<'problems' | 'warnings', string[]>;

/** A vote, and the one of the same rater that it replaces. */
type Incoming = { vote?: Vote; old?: Vote };

/** A rater's later word replaces their own. An empty vote is kept, so that an older file cannot undo it. */
function pageVote(row: Row, { rating, feedback, cells }: Rating, page: NonNullable<Rating['page']>): Incoming {
  const { asked: _, expected, ...who } = page;
  const old = readVotes(row).find(
    (each) =>
      each.rater_id === who.rater_id &&
      answerKey(each) === answerKey(who) &&
      // Under another name it is another person's, unless it is the very same mark.
      (raterKey(each) === raterKey(who) || !each.rater || !who.rater || each.rated_at === who.rated_at),
  );
  if (old && (old.rated_at ?? '') >= (who.rated_at ?? '')) return {};
  // A newer page shows the rater's own correction as the expected answer, and to leave that is not to take it back.
  const carried = Object.entries(old?.corrections ?? {}).filter(([name, text]) =>
    sameText(expected[name] ?? text, text),
  );
  const corrections = { ...Object.fromEntries(carried), ...cells };
  const corrected_from = mapValues(corrections, (_text, name) =>
    carried.some(([each]) => each === name) ? old?.corrected_from?.[name] : expected[name],
  );
  const vote = withoutUndefined({
    ...who,
    rater: who.rater || (old?.rater ?? ''),
    human_rating: rating === undefined ? undefined : (ratingIn(rating) as Vote['human_rating']),
    output_feedback: feedback,
    ...(Object.keys(corrections).length > 0 && {
      corrections,
      corrected_from: withoutUndefined(corrected_from) as Record<string, string>,
    }),
  });
  return { vote, old };
}

/** The row with the vote in its history and all that follows from it, and why a correction was not applied. */
function withVote(
  row: Row,
  vote: Vote,
  old: Vote | undefined,
  rating: Rating,
  target: DatasetReading,
): [Row, string[]] {
  const whole = preserved(row, vote, rating.page?.expected ?? {}, target);
  const reviews = whole.earlier_reviews?.map((entry) => (entry === old ? vote : entry));
  const voted = old ? { ...whole, earlier_reviews: reviews } : withEntry(whole, vote);
  const { item, warnings } = correctedItem(voted, target);
  const next = withOutcome({ ...voted, item });
  const lacking = next.added_after_incident ? compileSchema(target.itemSchema, 'The schema', 'dataset')(item) : [];
  if (lacking.length === 0) return [next, warnings];
  if (next.human_rating !== 'needs_review')
    warnings.push(`it still waits for its expected answer: ${lacking.join('; ')}`);
  return [{ ...next, human_rating: 'needs_review' }, warnings];
}

/** Says so when a decision keeps a new rating from counting. */
function overruled(row: Row, added: readonly Vote[]): string[] {
  const ballot = decidingBallot(row);
  const [decision] = ballot;
  const others = added.filter(
    (vote) =>
      isRated(vote) &&
      answerKey(vote) === ownKey(row) &&
      vote.round !== decision?.round &&
      ballot.every((each) => ballotSide(each, vote.pass_mark) !== ballotSide(vote)),
  );
  return decision?.round !== undefined && others.length > 0
    ? [`its decision (${describeVotes(ballot)}) stands against ${describeVotes(others)}. A new queue can change it`]
    : [];
}

/** A table that was not exported has the last word, though its writer may not know of the decision before it. */
function replaced(row: Row, vote: Vote): string[] {
  const others = decidingBallot(row, answerKey(vote)).filter(
    (each) =>
      (each.round ?? vote.round) !== vote.round &&
      each.rater_id !== vote.rater_id &&
      ballotSide(each) !== ballotSide(vote),
  );
  return isRated(vote) && others.length > 0 ? [`this replaces an earlier decision (${describeVotes(others)})`] : [];
}

function withRatings(entry: DatasetCase, ratings: readonly Rating[], target: DatasetReading, report: Report): Row {
  let { row } = entry;
  let unapplied: string[] = [];
  let handRound: number | undefined;
  const added: Vote[] = [];
  for (const rating of ratings) {
    const { where, id, page } = rating;
    if (page && page.asked !== questionFingerprint(row, Object.keys(page.expected))) {
      report.warnings.push(
        `${where}: the input of "${id}" was edited after the page was made, so its rating was left out`,
      );
      continue;
    }
    if (!page && !isStamped(rating)) handRound ??= nextRound(row);
    const {
      vote,
      old,
      faults = [],
    }: Incoming & { faults?: string[] } = page
      ? pageVote(row, rating, page)
      : readDecision({ ...entry, row }, rating, handRound ?? 0, target);
    report.problems.push(...faults.map((fault) => `${where}: ${fault}`));
    if (!vote) continue;
    if (!page && !isStamped(rating)) report.warnings.push(...replaced(row, vote).map((text) => `${where}: ${text}`));
    [row, unapplied] = withVote(row, vote, old, rating, target);
    added.push(vote);
  }
  report.warnings.push(...[...unapplied, ...overruled(row, added)].map((warning) => `"${entry.id}": ${warning}`));
  return row;
}

/** A value that is gone is undefined. */
function changedValues(before: JsonObject, after: JsonObject): JsonObject {
  const names = Object.keys({ ...after, ...before }).filter((name) => !isDeepStrictEqual(before[name], after[name]));
  return Object.fromEntries(names.map((name) => [name, after[name]]));
}

/** A page that let a second person type over the name gave them the first one's ratings too. */
function sharedBrowsers(ratings: readonly Rating[]): string[] {
  const raters = ratings.flatMap(({ page }) => (page?.rater ? page : []));
  return [...Map.groupBy(raters, ({ rater_id }) => rater_id).values()].flatMap((same) => {
    const names = [...new Map(same.map(({ rater }) => [foldName(rater), quote(rater, 40)])).values()];
    return names.length > 1
      ? `${names.join(' and ')} rated in one browser, and what both files hold counts once. Make the page again, so that it asks who is rating`
      : [];
  });
}

/** The changes that the ratings make together, or one error that lists every rating that cannot be taken. */
export function merged(cases: readonly DatasetCase[], ratings: readonly Rating[], target: DatasetReading): Merged {
  const byId = casesById(cases);
  const report: Report = { problems: [], warnings: sharedBrowsers(ratings) };
  const { problems, warnings } = report;
  const anyKnown = ratings.some(({ id }) => byId.has(id));
  const seen = new Set<string>();
  const usable = ratings.filter(({ where, id, rating, page, file, fileId, output, baselineOutput }) => {
    const entry = byId.get(id);
    const human_rating = rating === undefined ? undefined : ratingIn(rating);
    const faults = problemsUnder(RowSchema, { human_rating });
    const place = `${fileId} ${file}\n${entry?.id ?? id}${baselineOutput === undefined ? '' : JSON.stringify([baselineOutput, output])}`;
    if (!page && seen.has(place)) faults.push(`"${id}" is there twice. Keep one row`);
    seen.add(place);
    problems.push(...faults.map((fault) => `${where}: ${fault}`));
    if (!entry) (page && anyKnown ? warnings : problems).push(`${where}: ${noSuchCase(id, byId)}`);
    return entry && faults.length === 0;
  });

  const byCase = Map.groupBy(usable, ({ id }) => byId.get(id));
  const edits: RowEdit[] = [];
  const rows = cases.map((entry, index) => {
    const row = withRatings(entry, byCase.get(entry) ?? [], target, report);
    const item = changedValues(entry.row.item, row.item);
    const { item: _, ...fields } = changedValues(entry.row, row);
    if (row !== entry.row) edits.push({ index, item, fields: { ...pinnedId(entry, item, target), ...fields } });
    return { id: entry.id, row };
  });
  if (problems.length > 0) throw problemList('Nothing was imported. Fix these first:', problems);
  return { edits, rows, warnings };
}
