import { stringify } from 'csv-stringify/sync';
import { unitHash } from '../core/hash.ts';
import type { DatasetCase } from '../dataset/load.ts';
import {
  describeComment,
  describeVotes,
  findDispute,
  findPairDisputes,
  ownSample,
  readVotes,
} from '../dataset/votes.ts';
import { looksWorse } from '../gate/compare.ts';
import { examples } from '../gate/examples.ts';
import type { CaseResult } from '../model/comparison.ts';
import { NO_TEXT, toCell } from './cells.ts';
import { decisionStamp } from './decisions.ts';

export interface QueueSources {
  /** A comparison whose trials have their content. */
  results: readonly CaseResult[];
  disagreements: readonly DatasetCase[];
  sample: number;
  seed: number;
  /** The fields of `item`, each of which gets a column. */
  fields: readonly string[];
}

/** A score from 0 to 1 is a pass from here up, as `calibrate` takes it by default. */
const PASS_MARK = 0.5;
const PAIR_HINT = 'a, b or tie';

function judgeDisagrees({
  row: { human_rating, grader_score, grader_choice, grader_choice_swapped },
}: DatasetCase): boolean {
  if (grader_choice !== undefined) return grader_choice !== human_rating || grader_choice_swapped !== human_rating;
  // A score above 1 is on a scale whose pass mark is not known here.
  if (typeof grader_score !== 'number' || grader_score > 1) return false;
  return human_rating === (grader_score >= PASS_MARK ? 'fail' : 'pass');
}

/** Of a case in several columns, one that looks worse. */
function resultsById(results: readonly CaseResult[]): Map<string, CaseResult> {
  return new Map(
    results.toSorted((a, b) => Number(looksWorse(a)) - Number(looksWorse(b))).map((result) => [result.id, result]),
  );
}

/** The rows that most need a person, each with the reason, and then a random sample of the rest. */
export function chosenCases(
  cases: readonly DatasetCase[],
  { results, disagreements, sample, seed }: Omit<QueueSources, 'fields'>,
): { entry: DatasetCase; why?: string }[] {
  const compared = resultsById(results);
  const judgeDisputes = new Set(disagreements.map(({ id }) => id));
  const hasBaseline = results.some(({ baseline }) => baseline.case);
  const reasonToReview = (entry: DatasetCase): string | undefined => {
    const result = compared.get(entry.id);
    if (findDispute(entry.row)) return 'the raters disagree';
    if (entry.row.human_rating === 'needs_review') return entry.row.added_after_incident ? 'mined' : 'needs review';
    if (result?.risk === 'high' && hasBaseline && result.change !== 'same') return `high risk, ${result.change}`;
    if (judgeDisputes.has(entry.id) || judgeDisagrees(entry)) return 'the judge disagrees';
    return result?.risk === 'high' && result.candidate.all.every((trial) => !trial.review)
      ? 'high risk, not yet rated'
      : undefined;
  };
  const chosen = cases.map((entry) => ({ entry, why: reasonToReview(entry) }));
  const rest = chosen
    .filter(({ why }) => !why)
    .map(({ entry }) => ({ entry, why: 'random sample', order: unitHash([seed, entry.id]) }));
  return [...chosen.filter(({ why }) => why), ...rest.sort((a, b) => a.order - b.order).slice(0, sample)];
}

/** What the cell `human_rating` takes, by the ratings that the row has had. */
function ratingHint({ row }: DatasetCase): string {
  if (row.item.output_a !== undefined) return PAIR_HINT;
  return [row, ...readVotes(row)].some(({ human_rating }) => typeof human_rating === 'number')
    ? '1 to 5'
    : 'pass or fail';
}

/** The review queue as a CSV for Excel, how many rows it has, and which ratings they take. */
export function buildQueue(
  cases: readonly DatasetCase[],
  sources: QueueSources,
): { csv: string; rows: number; takes: string[] } {
  const { results, disagreements, fields } = sources;
  const compared = resultsById(results);
  const disputed = new Map(disagreements.map((entry) => [entry.id, entry.row]));
  const queue = chosenCases(cases, sources);
  const header = [
    'case_id',
    'why',
    ...fields.map((name) => `item.${name}`),
    'baseline_output',
    'output',
    'grader_reason',
    'earlier_rating',
    'human_rating',
    'output_feedback',
    'case_version',
  ];
  const rows = queue.map(({ entry, why }) => {
    const { id, row } = entry;
    // A dispute is about the row's own answer, so that is the one to show.
    const result = findDispute(row) ? undefined : compared.get(id);
    const shown = result ? examples(result) : {};
    const [before, after] = [shown.baseline, shown.candidate].map((trial) => trial?.content?.output);
    const dispute = findDispute(row);
    const earlier = dispute ? describeVotes(dispute) : row.human_rating === 'needs_review' ? '' : row.human_rating;
    return [
      id,
      why,
      ...fields.map((name) => row.item[name]),
      before,
      after?.trim() === '' ? NO_TEXT : (after ?? ownSample(row)?.output_text),
      disputed.get(id)?.grader_reason,
      earlier,
      '',
      row.output_feedback,
      decisionStamp(entry),
    ];
  });
  const pairs = cases.flatMap((entry) =>
    findPairDisputes(entry.row).map((ballot) => [
      entry.id,
      'the raters disagree on this pair: baseline_output is a, and output is b',
      ...fields.map((name) => entry.row.item[name]),
      ...['output_a', 'output_b'].map((side) => ballot[0]?.sample?.[side] || NO_TEXT),
      '',
      [describeVotes(ballot), ...ballot.flatMap((vote) => describeComment(vote) ?? [])].join('\n'),
      '',
      '',
      decisionStamp(entry),
    ]),
  );
  // A row that nobody has rated takes what the dataset's other rows take.
  const hints = new Set(
    queue.length > 0
      ? cases
          .filter(({ row }) => (row.human_rating ?? 'needs_review') !== 'needs_review' || readVotes(row).length > 0)
          .map(ratingHint)
      : [],
  );
  const takes = [
    ...new Set([
      ...(hints.size > 0 || queue.length === 0 ? hints : ['pass or fail']),
      ...(pairs.length > 0 ? [PAIR_HINT] : []),
    ]),
  ];
  // The BOM is what makes Excel read the file as UTF-8.
  return {
    csv: stringify(
      [header, ...pairs, ...rows].map((cells) => cells.map(toCell)),
      { bom: true, record_delimiter: 'windows', quoted: true },
    ),
    rows: pairs.length + rows.length,
    takes,
  };
}
