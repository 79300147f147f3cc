// What a row of a queue decides. A queue repeats the row's fields and feedback, so only its changes count.

import { fingerprint } from '../core/hash.ts';
import { asObject, asText, type JsonObject, mapValues, withoutUndefined } from '../core/json.ts';
import { compileSchema } from '../core/user-schema.ts';
import { caseVersion, type DatasetCase, formerCaseVersion } from '../dataset/identity.ts';
import { awaitsReview, type Row } from '../dataset/row.ts';
import { answerKey, isOfPair, isRowsOwn, nextRound, ownSample, readVotes, type Vote } from '../dataset/votes.ts';
import { sameText } from '../text/fold.ts';
import { correctedFields, correctionFaults, type DatasetReading } from './apply.ts';
import { TOO_LONG, toCell } from './cells.ts';
import { originalItem } from './corrections.ts';
import type { Rating } from './said.ts';
import { ratingIn } from './words.ts';

function feedbackMark(text = ''): string {
  return fingerprint(text.replace(/\r\n?/g, '\n').trim(), 6);
}

/** The queue's `case_version`. It also says which decisions and feedback its reader saw. */
export function decisionStamp({ version, row }: DatasetCase): string {
  return [version, nextRound(row), feedbackMark(row.output_feedback)].join(':');
}

function parseStamp(stamp = ''): { version?: string; round?: number; feedback?: string } {
  const [, version, round = 0, feedback] = /^(.+?)(?::(\d{1,9}):(\w+))?$/.exec(stamp) ?? [];
  return version ? { version, round: Number(round), feedback } : {};
}

export function isStamped({ version }: Rating): boolean {
  return parseStamp(version).version !== undefined;
}

/** The item as the queue showed it, which may be before corrections that have come since. */
function shownItem(
  entry: DatasetCase,
  version: string | undefined,
  cells: Rating['cells'],
  { itemSchema }: DatasetReading,
): JsonObject | undefined {
  const { row } = entry;
  if (version === undefined || version === formerCaseVersion(entry)) return row.item;
  const earlier = readVotes(row).map(({ corrected_from = {} }) =>
    correctedFields(row.item, corrected_from, itemSchema),
  );
  const original = originalItem(row);
  // A correction that its rater has taken back since is in no vote, and only the queue's own cell still has it.
  const takenBack = Object.entries(cells).filter(([name]) => Object.hasOwn(original, name));
  return [{}, original, ...earlier, correctedFields(row.item, Object.fromEntries(takenBack), itemSchema)]
    .map((values) => withoutUndefined({ ...row.item, ...values }))
    .find((item) => caseVersion({ ...row, item }) === version);
}

function ratedSample(row: Row, { output, baselineOutput }: Rating): JsonObject | undefined {
  const sample = ownSample(row);
  const isShown = (text: unknown, cell = ''): boolean =>
    sameText(toCell(text) === TOO_LONG ? TOO_LONG : asText(text), cell);
  const pair = readVotes(row).findLast(
    (vote) =>
      baselineOutput !== undefined &&
      isOfPair(vote) &&
      isShown(vote.sample?.output_a, baselineOutput) &&
      isShown(vote.sample?.output_b, output),
  );
  if (pair) return pair.sample;
  if (output === undefined || isOfPair({ sample })) return sample;
  if (output !== TOO_LONG) return { output_text: output };
  return toCell(sample?.output_text) === TOO_LONG ? sample : {};
}

function newFeedback(row: Row, { feedback }: Rating, shownMark: string | undefined): string | undefined {
  if (feedback === undefined) return undefined;
  if (shownMark !== undefined) return feedbackMark(feedback) === shownMark ? undefined : feedback;
  const own = [row, ...(row.earlier_reviews ?? []).filter(isRowsOwn)];
  return own.some(({ output_feedback }) => sameText(asText(output_feedback), feedback)) ? undefined : feedback;
}

export interface Decided {
  /** Undefined when the queue says nothing that it has not said before. */
  vote?: Vote;
  faults: string[];
}

/** `handRound` is the round of a table that was not exported, and so does not say what its writer had seen. */
export function readDecision(entry: DatasetCase, rating: Rating, handRound: number, target: DatasetReading): Decided {
  const { row } = entry;
  const { version, round = handRound, feedback: shownMark } = parseStamp(rating.version);
  const who = { rater: rating.file, rater_id: rating.fileId, round, sample: ratedSample(row, rating) };
  const before = readVotes(row).filter(
    (vote) => vote.rater_id === who.rater_id && vote.round !== undefined && (!version || vote.round === round),
  );
  const lastCorrection = (name: string): string | undefined =>
    before.findLast(({ corrections }) => corrections?.[name] !== undefined)?.corrections?.[name];
  const lastSaid = (name: string): unknown =>
    asObject(before.findLast((vote) => Object.hasOwn(vote, name) && answerKey(vote) === answerKey(who)))[name];
  const shown = shownItem(entry, version, rating.cells, target);
  const changed = correctedFields(shown ?? row.item, rating.cells, target.itemSchema);
  // A cell that is put back as it was exported takes back the queue's own correction.
  const cells = Object.entries(rating.cells).filter(
    ([name]) => Object.hasOwn(changed, name) || lastCorrection(name) !== undefined,
  );
  const corrections = Object.fromEntries(cells.filter(([name, text]) => text !== lastCorrection(name)));
  const review = withoutUndefined({
    human_rating: rating.rating === undefined ? undefined : (ratingIn(rating.rating) as Vote['human_rating']),
    output_feedback: newFeedback(row, rating, shownMark),
  });
  const corrects = Object.keys(corrections).length > 0;
  const isRepeat = Object.entries(review).every(([name, value]) => value === lastSaid(name));
  if (isRepeat && !corrects) return { faults: [] };

  const values = correctedFields(row.item, corrections, target.itemSchema);
  const faults = correctionFaults(row.item, values, target);
  if (faults.length === 0 && !awaitsReview({ ...row, ...review } as Row))
    faults.push(...compileSchema(target.itemSchema, 'The schema', 'dataset')({ ...row.item, ...values }));
  if (corrects && !shown) faults.unshift(`"${entry.id}" has changed since this queue was exported. Export it again`);
  const corrected_from = mapValues(corrections, (_, name) => asText(row.item[name]));
  return { vote: withoutUndefined({ ...who, ...review, ...(corrects && { corrections, corrected_from }) }), faults };
}
