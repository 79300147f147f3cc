import { problemList } from '../core/errors.ts';
import { canonicalJson } from '../core/hash.ts';
import { asObject, asText, type JsonObject, withoutUndefined } from '../core/json.ts';
import { didYouMean } from '../core/nearest.ts';
import { compileSchema, problemsUnder } from '../core/validate.ts';
import { conform, nameIn } from '../dataset/conform.ts';
import type { Edit } from '../dataset/edit.ts';
import { type Case, formerVersionOf, NO_ID_FIELD } from '../dataset/identity.ts';
import { twoReadings } from '../dataset/numbers.ts';
import { answerOf, awaitsReview, type Row, RowSchema, sampleOf } from '../dataset/row.ts';
import { quote } from '../text/display.ts';
import { sameText } from '../text/fold.ts';
import { TOO_LONG, toCell } from './cells.ts';
import type { Rating } from './ratings.ts';
import { ratingIn } from './words.ts';

/** What Excel saves in place of text that it took for a formula, such as "- see above". */
const SPREADSHEET_ERROR = /^#(NAME\?|VALUE!|REF!|DIV\/0!|NUM!|N\/A)$/;

/** How the dataset that takes the ratings is read. */
export interface Target {
  itemSchema: JsonObject;
  idField?: string;
}

/** With no schema, a field keeps the type that it has. */
export function schemaOf(name: string, { row }: Case, itemSchema: JsonObject): JsonObject {
  const now = row.item[name];
  return asObject(asObject(itemSchema.properties)[name] ?? { type: Array.isArray(now) ? 'array' : typeof (now ?? '') });
}

export function correctedFields(entry: Case, { cells }: Pick<Rating, 'cells'>, itemSchema: JsonObject): JsonObject {
  const corrected = Object.entries(cells).flatMap(([name, text]) => {
    const now = entry.row.item[name];
    // A space that a reviewer leaves around a label is not part of it.
    const value = conform(text.trim(), schemaOf(name, entry, itemSchema), true);
    return sameText(text, asText(now)) || canonicalJson(value) === canonicalJson(now) ? [] : [[name, value]];
  });
  return Object.fromEntries(corrected);
}

export function correctionFaults(entry: Case, item: JsonObject, { itemSchema, idField }: Target): string[] {
  return Object.entries(item).flatMap(([name, value]) => {
    if (idField !== undefined && idField !== NO_ID_FIELD && nameIn([idField], name))
      return [`"${name}" is the id of the case. Put it back as it was, and change it in the dataset`];
    if (typeof value !== 'string') return [];
    if (SPREADSHEET_ERROR.test(value))
      return [`"${name}" holds the spreadsheet's error ${value}. Type the value, with ' before it`];
    // Words may replace a number on purpose, but digits that stay text would change its type without a word.
    if (schemaOf(name, entry, itemSchema).type !== 'number' || !/\p{Nd}/u.test(value)) return [];
    return [`"${name}" must be number, and ${twoReadings(value) ?? `${quote(value)} is none. Write it as in 1250.5`}`];
  });
}

export function ratedFields(
  { row }: Case,
  { rating, feedback, output }: Pick<Rating, 'rating' | 'feedback' | 'output'>,
): JsonObject {
  const said =
    feedback !== undefined && !sameText(feedback, row.output_feedback ?? '') ? { output_feedback: feedback } : {};
  if (rating === undefined) return said;
  const rated = {
    ...said,
    human_rating: ratingIn(rating),
    labelled_by: 'human',
  };
  const recorded = answerOf(row);
  const same =
    output === TOO_LONG ? toCell(recorded) === TOO_LONG : recorded !== undefined && sameText(output ?? '', recorded);
  if (output === undefined || same) return rated;
  // The rating is of a new answer. The old one moves aside, with what was said about it.
  const { human_rating, output_feedback, grader_score, grader_reason } = row;
  const old =
    sampleOf(row) &&
    withoutUndefined({ sample: sampleOf(row), human_rating, output_feedback, grader_score, grader_reason });
  const aside = old
    ? {
        earlier_reviews: [...(row.earlier_reviews ?? []), old],
        ...withoutUndefined({ output_feedback: output_feedback && '', grader_reason: grader_reason && '' }),
        ...(grader_score === undefined ? {} : { grader_score: null }),
      }
    : {};
  return { ...aside, ...rated, sample: output === TOO_LONG ? {} : { output_text: output } };
}

/** A queue or a run from before an id moved still names its case. */
export function casesById(cases: readonly Case[]): Map<string, Case> {
  return new Map(cases.flatMap((entry) => [entry.id, entry.formerId ?? entry.id].map((id) => [id, entry])));
}

export function noSuchCase(id: string, byId: ReadonlyMap<string, Case>): string {
  return `the dataset has no case "${id}". ${didYouMean(id, byId.keys()) || 'Check --into, and keep case_id as it was exported'}`;
}

/** A row with no id is known by a hash of its item. A correction would change that, so the id is written down. */
export function pinnedId({ id, row }: Case, corrected: JsonObject, { idField = NO_ID_FIELD }: Target): JsonObject {
  const isHashed = idField === NO_ID_FIELD && row.case_id === undefined && row.id === undefined;
  return isHashed && Object.keys(corrected).length > 0 ? { case_id: id } : {};
}

/** The changes that the ratings make, or one error that lists every rating that cannot be taken. */
export function editsFor(cases: readonly Case[], ratings: readonly Rating[], target: Target): Edit[] {
  const { itemSchema } = target;
  const byId = casesById(cases);
  const validateItem = compileSchema(itemSchema, 'The schema');
  const seen = new Set<string>();
  const problems: string[] = [];
  const edits = ratings.flatMap((rating): Edit[] => {
    const report = (problem: string): number => problems.push(`${rating.where}: ${problem}`);
    const entry = byId.get(rating.id);
    if (!entry || seen.has(entry.id)) {
      report(entry ? `"${rating.id}" is there twice. Keep one row` : noSuchCase(rating.id, byId));
      return [];
    }
    seen.add(entry.id);
    const item = correctedFields(entry, rating, itemSchema);
    const fields = Object.fromEntries(
      Object.entries(ratedFields(entry, rating)).filter(([name, value]) => value !== asObject(entry.row)[name]),
    );
    const corrects = Object.keys(item).length > 0;
    if (!corrects && Object.keys(fields).length === 0) return [];

    const row = { ...entry.row, ...fields, item: { ...entry.row.item, ...item } } as Row;
    const versions = [entry.version, formerVersionOf(entry)];
    if (corrects && rating.version && !versions.includes(rating.version))
      report(`"${entry.id}" has changed since this queue was exported. Export it again`);
    const faults = correctionFaults(entry, item, target);
    if (faults.length === 0 && !awaitsReview(row)) faults.push(...validateItem(row.item));
    for (const problem of [...problemsUnder(RowSchema, row), ...faults]) report(problem);
    return [{ index: cases.indexOf(entry), item, fields: { ...pinnedId(entry, item, target), ...fields } }];
  });
  if (problems.length > 0) throw problemList('Nothing was imported. Fix these first:', problems);
  return edits;
}
