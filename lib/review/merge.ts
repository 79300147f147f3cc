// Takes several people's ratings into a dataset, so that none of them overwrites another.
import { isDeepStrictEqual } from 'node:util';
import { problemList } from '../core/errors.ts';
import { asObject, asString, asText, type JsonObject, withoutUndefined } from '../core/json.ts';
import { compileSchema, problemsUnder } from '../core/validate.ts';
import type { Edit } from '../dataset/edit.ts';
import type { Case } from '../dataset/identity.ts';
import { answerOf, awaitsReview, type Row, RowSchema } from '../dataset/row.ts';
import { quote } from '../text/display.ts';
import { sameText } from '../text/fold.ts';
import {
  casesById,
  correctedFields,
  correctionFaults,
  noSuchCase,
  pinnedId,
  ratedFields,
  type Target,
} from './apply.ts';
import { TOO_LONG } from './cells.ts';
import type { Rating } from './ratings.ts';
import { askedOf } from './saved-page.ts';
import { agreedRating, answerKey, ballotsOf, isOfPair, isOfRuns, isVote, nameOf, type Vote, votesOf } from './votes.ts';
import { ratingIn } from './words.ts';

export interface Merged {
  edits: Edit[];
  /** Every row as it will be. */
  rows: { id: string; row: Row }[];
  /** What was not applied. The raters are not at hand to fix it, so it does not stop the rest. */
  warnings: string[];
}

/** Stands for whoever gave the rating that a row had before any named rater. */
const EARLIER = { rater: 'earlier rating', rater_id: 'earlier' };

/** What the row's own rating is about. */
function ownSample(row: Row): JsonObject | undefined {
  const { output_a, output_b, output_text } = row.item;
  if (output_a !== undefined) return { output_a: asText(output_a), output_b: asText(output_b) };
  const answer = answerOf(row) ?? asString(output_text);
  return answer === undefined ? undefined : { output_text: answer };
}

/** A queue repeats each field and the old feedback, so only its changes count. A page's empty vote takes one back. */
function voteOf(entry: Case, rating: Rating, { itemSchema }: Target): Vote | undefined {
  const { page, output, feedback, file = rating.where } = rating;
  const changed = page ? rating.cells : correctedFields(entry, rating, itemSchema);
  const corrections = Object.fromEntries(Object.keys(changed).map((name) => [name, rating.cells[name] ?? '']));
  const said = withoutUndefined({
    human_rating: rating.rating === undefined ? undefined : (ratingIn(rating.rating) as Vote['human_rating']),
    output_feedback: page || !sameText(feedback ?? '', entry.row.output_feedback ?? '') ? feedback : undefined,
    corrections: Object.keys(corrections).length > 0 ? corrections : undefined,
  });
  if (page) {
    const { asked: _, expected: __, ...who } = page;
    return withoutUndefined({ ...who, ...said });
  }
  if (Object.keys(said).length === 0) return undefined;
  const sample = output === undefined || output === TOO_LONG ? ownSample(entry.row) : { output_text: output };
  return withoutUndefined({ rater: file, rater_id: file, sample, ...said });
}

/** The row's reviews with these votes in them, and the votes that were new. A rater's later word replaces their own. */
function withVotes(row: Row, incoming: readonly Vote[]): { reviews: JsonObject[]; added: Vote[] } {
  const reviews: JsonObject[] = [...(row.earlier_reviews ?? [])];
  const added: Vote[] = [];
  for (const vote of incoming.toSorted((a, b) => (a.rated_at ?? '').localeCompare(b.rated_at ?? ''))) {
    const at = reviews.findIndex(
      (each) => isVote(each) && each.rater_id === vote.rater_id && answerKey(each) === answerKey(vote),
    );
    const old = reviews[at] as Vote | undefined;
    if (!old && (vote.human_rating ?? vote.output_feedback ?? vote.corrections) === undefined) continue;
    // A queue holds only what differs from the dataset, so the second time it lacks what the first one changed.
    const next = old && !vote.rated_at ? { ...old, ...vote } : { ...vote, rater: vote.rater || (old?.rater ?? '') };
    if (old && (isDeepStrictEqual(old, next) || (old.rated_at ?? '') > (vote.rated_at ?? ''))) continue;
    reviews[at < 0 ? reviews.length : at] = next;
    added.push(next);
  }
  return { reviews, added };
}

/** The rating that the row has for this answer, when no vote records it. A person's still counts, and a model's does not. */
function standingRating(row: Row, vote: Vote): JsonObject[] {
  const { human_rating, output_feedback, labelled_by } = row;
  const sample = ownSample(row);
  const same = (other: Pick<Vote, 'sample'>): boolean => answerKey(other) === answerKey(vote);
  const recorded = votesOf(row).some((each) => same(each) && each.human_rating !== undefined);
  const isRated = human_rating !== undefined && human_rating !== 'needs_review';
  // Feedback alone is kept too: on a mined row it is the user's own complaint.
  if (!(isRated || output_feedback) || recorded || !same({ sample })) return [];
  const who = isRated && labelled_by === 'human' ? EARLIER : { labelled_by };
  return [withoutUndefined({ ...who, sample, human_rating, output_feedback })];
}

/** The fields that the votes on one answer give the row. */
function ballotFields(entry: Case, ballot: readonly Vote[]): JsonObject {
  const { row } = entry;
  const rated = ballot.filter(({ human_rating }) => human_rating !== undefined);
  const feedback = [...new Set(ballot.flatMap(({ output_feedback }) => output_feedback ?? []))].join('\n') || undefined;
  const [first] = rated;
  const sample = first && !isOfPair(first) ? first.sample : undefined;
  const isOwn = answerKey({ sample: ownSample(row) }) === answerKey(ballot[0] ?? {});
  // A comment alone, on another answer than the row's, stays with its vote.
  if (!first && !isOwn) return {};
  const agreed = agreedRating(rated);
  const fields = ratedFields(entry, {
    rating: first && String(agreed ?? 'needs_review'),
    feedback,
    output: isOwn ? undefined : asString(sample?.output_text),
  });
  if (fields.sample || (sample?.messages && !row.sample?.messages && !row.sample?.trace && !row.trace))
    fields.sample = isOwn ? { ...row.sample, ...sample } : sample;
  if (feedback) fields.output_feedback = feedback;
  // "needs_review" would take an incident's case out of every run, so a dispute leaves it with no rating.
  if (fields.human_rating === 'needs_review' && row.added_after_incident && !awaitsReview(row))
    fields.human_rating = '';
  return fields;
}

/** The corrections that no rater contradicts, and that undo nobody's edit of the dataset. */
function agreedCorrections(
  entry: Case,
  votes: readonly Vote[],
  ratings: readonly Rating[],
  warn: (message: string) => void,
): Record<string, string> {
  const valuesIn = (some: readonly Vote[], name: string): string[] =>
    some.flatMap(({ corrections }) => corrections?.[name] ?? []);
  const names = new Set(votes.flatMap(({ corrections }) => Object.keys(corrections ?? {})));
  const agreed = [...names].flatMap((name) => {
    const [value = '', ...others] = valuesIn(votes, name);
    if (others.some((other) => !sameText(other, value))) {
      const who = votes.flatMap((vote) => valuesIn([vote], name).map((text) => `${nameOf(vote)}: ${quote(text, 40)}`));
      warn(`its raters corrected "${name}" in different ways (${who.join(', ')}). Write the right one in the dataset`);
      return [];
    }
    const now = asText(entry.row.item[name]);
    const known = [...ratings.flatMap(({ page }) => page?.expected[name] ?? []), ...valuesIn(votesOf(entry.row), name)];
    const unchanged = ratings.some(({ version, page }) => !page && (version ?? entry.version) === entry.version);
    if (unchanged || [value, ...known].some((text) => sameText(text, now))) return [[name, value]];
    warn(`"${name}" has changed since it was rated, so the correction ${quote(value, 40)} was not applied`);
    return [];
  });
  return Object.fromEntries(agreed);
}

function editOf(
  entry: Case,
  ratings: readonly Rating[],
  target: Target,
  warn: (message: string) => void,
): Edit | undefined {
  const incoming = ratings.flatMap((rating) => voteOf(entry, rating, target) ?? []);
  const { reviews, added } = withVotes(entry.row, incoming);
  if (added.length === 0) return undefined;
  const latest = added.findLast((vote) => !isOfRuns([vote], entry.row));
  if (latest?.human_rating !== undefined) reviews.unshift(...standingRating(entry.row, latest));
  const votes = reviews.filter(isVote);
  const row = { ...entry.row, earlier_reviews: reviews };
  const ballot = latest ? votes.filter((vote) => answerKey(vote) === answerKey(latest)) : [];
  const fields: JsonObject = { earlier_reviews: reviews, ...(latest && ballotFields({ ...entry, row }, ballot)) };
  const hadRating = ballotsOf(entry.row).some(([vote = {}]) => latest && answerKey(vote) === answerKey(latest));
  const isOwn = latest && answerKey(latest) === answerKey({ sample: ownSample(row) });
  // The last rating of the row's own answer was taken back.
  if (hadRating && isOwn && ballot.every(({ human_rating }) => human_rating === undefined)) fields.human_rating = '';

  const current = votes.filter((vote) => added.some((each) => answerKey(each) === answerKey(vote)));
  const cells = agreedCorrections(entry, current, ratings, warn);
  const validate = compileSchema(target.itemSchema, 'The schema');
  let item = correctedFields(entry, { cells }, target.itemSchema);
  const before = validate(row.item);
  const faults = [
    ...correctionFaults(entry, item, target),
    ...validate({ ...row.item, ...item }).filter((fault) => !before.includes(fault)),
  ];
  if (faults.length > 0) item = {};
  for (const fault of faults) warn(`its correction was not applied: ${fault}`);
  const lacking = validate({ ...row.item, ...item });
  if (awaitsReview(entry.row) && lacking.length > 0 && fields.human_rating !== undefined) {
    fields.human_rating = 'needs_review';
    warn(`it still waits for its expected answer: ${lacking.join('; ')}`);
  }
  const changed = Object.entries(fields).filter(
    ([name, value]) => !isDeepStrictEqual(value, asObject(entry.row)[name]),
  );
  return { index: 0, item, fields: { ...pinnedId(entry, item, target), ...Object.fromEntries(changed) } };
}

/** A second person who only typed over the name has replaced the first one's ratings. */
function sharedBrowsers(ratings: readonly Rating[]): string[] {
  const raters = ratings.flatMap(({ page }) => (page?.rater ? page : []));
  return [...Map.groupBy(raters, ({ rater_id }) => rater_id).values()].flatMap((same) => {
    const names = [...new Set(same.map(({ rater }) => rater))].map((name) => quote(name, 40));
    return names.length > 1
      ? `${names.join(' and ')} rated in one browser, and count as one person. A second person must first press "Another person" on the page`
      : [];
  });
}

/** The changes that the ratings make together, or one error that lists every rating that cannot be read. */
export function merged(cases: readonly Case[], ratings: readonly Rating[], target: Target): Merged {
  const byId = casesById(cases);
  const [problems, warnings]: [string[], string[]] = [[], sharedBrowsers(ratings)];
  const anyKnown = ratings.some(({ id }) => byId.has(id));
  const usable = ratings.filter(({ where, id, rating, page, file }, index) => {
    const entry = byId.get(id);
    const human_rating = rating === undefined ? undefined : ratingIn(rating);
    problems.push(...problemsUnder(RowSchema, { human_rating }).map((problem) => `${where}: ${problem}`));
    if (!page && ratings.findIndex((other) => other.file === file && other.id === id) < index)
      problems.push(`${where}: "${id}" is there twice. Keep one row`);
    if (!entry) {
      (page && anyKnown ? warnings : problems).push(`${where}: ${noSuchCase(id, byId)}`);
      return false;
    }
    if (!page || page.asked === askedOf(entry.row, Object.keys(page.expected))) return true;
    warnings.push(`${where}: the input of "${id}" was edited after the page was made, so its rating was left out`);
    return false;
  });
  if (problems.length > 0) throw problemList('Nothing was imported. Fix these first:', problems);

  const byCase = Map.groupBy(usable, ({ id }) => byId.get(id));
  const edits: Edit[] = [];
  const rows = cases.map((entry, index) => {
    const { id, row } = entry;
    const edit = editOf(entry, byCase.get(entry) ?? [], target, (message) => warnings.push(`"${id}": ${message}`));
    if (edit) edits.push({ ...edit, index });
    const after = { ...row, ...edit?.fields, item: { ...row.item, ...edit?.item } } as Row;
    return { id, row: edit?.fields.human_rating === '' ? { ...after, human_rating: undefined } : after };
  });
  return { edits, rows, warnings };
}
