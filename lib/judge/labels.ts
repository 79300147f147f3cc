import { announceOnce } from '../core/announce.ts';
import { InputError, problemList } from '../core/errors.ts';
import { canonicalJson } from '../core/hash.ts';
import { asText, type JsonObject, withoutUndefined } from '../core/json.ts';
import { type DatasetCase, loadDataset } from '../dataset/load.ts';
import { type Row, recordedSample, rowAnswer } from '../dataset/row.ts';
import { agreedRating, findDispute, groupBallots, isOfRuns } from '../dataset/votes.ts';
import { recordedTranscript } from '../model/messages.ts';
import { plural } from '../text/display.ts';
import { fold } from '../text/fold.ts';
import type { Choice } from './judgement.ts';
import { judgeContext, judgeInput, type Material } from './prompt.ts';
import type { Rubric } from './rubric.ts';

/** A rated row. Null stands for a verdict that could not be read. */
export interface Label extends DatasetCase {
  /** The same for all the answers to one question. */
  asked: string;
  score?: number | null;
  choices?: [original: Choice | null, swapped: Choice | null];
}

function isPair({ row }: DatasetCase): boolean {
  return ['a', 'b', 'tie'].includes(String(row.human_rating));
}

export function humanPasses({ row }: DatasetCase, passMark: number): boolean {
  return typeof row.human_rating === 'number' ? row.human_rating >= passMark : row.human_rating !== 'fail';
}

export function labelMaterial(label: DatasetCase, rubric: Pick<Rubric, 'input'> = {}): Material {
  const { row } = label;
  const { output_a, output_b, output_text } = row.item;
  const answers: Material['answers'] = isPair(label)
    ? [asText(output_a), asText(output_b)]
    : [rowAnswer(row) ?? asText(output_text)];
  return {
    ...judgeContext(row.item, judgeInput(row.item, rubric) ?? '', row.follow_ups),
    answers,
    transcript: recordedTranscript(recordedSample(row) ?? {}),
    criteria: row.rubric,
  };
}

function askedIn(label: DatasetCase, rubric: Rubric | undefined): string {
  return fold(labelMaterial(label, rubric).input);
}

/** A question is most often the longest text that is no answer. */
function likelyInput(item: JsonObject): string {
  const fields = Object.entries(item).filter(([name]) => !/^(output_|reference|expected|correct|answer)/.test(name));
  return fields.sort(([, a], [, b]) => asText(b).length - asText(a).length)[0]?.[0] ?? 'question';
}

/** What the row lacks for its part in this calibration. */
function lack(label: DatasetCase, pairs: boolean, rubric: Rubric | undefined): string | false {
  const { row } = label;
  if (isPair(label) !== pairs)
    return `"human_rating" must be ${pairs ? 'a, b or tie' : 'pass, fail or a number'}, as in the ${rubric ? 'rubric' : 'first row'}`;
  if (!rubric) {
    const recorded = pairs
      ? row.grader_choice !== undefined && row.grader_choice_swapped !== undefined
      : row.grader_score !== undefined;
    return (
      !recorded &&
      `no recorded verdict. Add ${pairs ? '"grader_choice" and "grader_choice_swapped"' : '"grader_score"'}, or give --rubric`
    );
  }
  if (judgeInput(row.item, rubric) === undefined)
    return `"item" has no "${rubric.input ?? 'input'}", so the judge would not be shown what a check shows it. In the rubric, name the field that holds the question, as in "input: ${likelyInput(row.item)}"`;
  if (pairs)
    return (row.item.output_a === undefined || row.item.output_b === undefined) && '"item" needs output_a and output_b';
  if (rubric.kind === 'pass_fail' && typeof row.human_rating === 'number')
    return 'a pass/fail rubric needs a "human_rating" of pass or fail';
  if (rubric.transcript && !labelMaterial(label).transcript)
    return 'the rubric asks for a transcript, and "sample" has no messages or trace';
  return (
    rowAnswer(row) === undefined &&
    row.item.output_text === undefined &&
    'no answer to judge. Add "sample" with the output_text that was rated'
  );
}

/** People's choices between the answers of two runs, each as a row. One that they dispute has no rating. */
function pairsIn(entry: DatasetCase): DatasetCase[] {
  const { item, rubric, follow_ups } = entry.row;
  const ballots = groupBallots(entry.row).filter((ballot) => isOfRuns(ballot, entry.row));
  return ballots.map((ballot, index) => {
    const id = index === 0 ? entry.id : `${entry.id} #${index + 1}`;
    const rated = { human_rating: agreedRating(ballot), labelled_by: 'human', earlier_reviews: ballot };
    const row = withoutUndefined({
      case_id: id,
      item: { ...item, ...ballot[0]?.sample },
      rubric,
      follow_ups,
      ...rated,
    });
    return { ...entry, id, row: row as Row };
  });
}

/** The rated rows of a file, with their recorded verdicts. */
export async function readLabels(
  path: string,
  rubric: Rubric | undefined,
  idField?: string,
): Promise<{ labels: Label[]; unrated: number; repeated: number }> {
  const rows = await loadDataset(path, {
    idField,
    repeatsAllowed: true,
    columns: [rubric?.input ?? 'input', 'output_a', 'output_b', 'output_text', 'reference_answer'],
  });
  const compared = rubric?.kind === 'pairwise' ? rows.flatMap(pairsIn) : [];
  // Beside such pairs, a row's own rating is of a single answer, and is for another judge.
  const cases = compared.length > 0 ? [...rows.filter(isPair), ...compared] : rows;
  const disputed = cases.filter(({ row }) => findDispute(row)).length;
  if (disputed > 0)
    announceOnce(
      `The raters disagree on ${plural(disputed, 'row')} of ${path}. Until those hard cases are settled, the judge looks better than it is.`,
    );
  const rated = cases.filter(({ row }) => row.human_rating !== undefined && row.human_rating !== 'needs_review');
  if (!rated[0]) throw new InputError(`${path} has no row with a "human_rating". See "avalai-eval review --help".`);
  const pairs = rubric ? rubric.kind === 'pairwise' : isPair(rated[0]);
  const problems = rated.flatMap((label) => {
    const problem = lack(label, pairs, rubric);
    return problem ? [`${path}:${label.line}: ${problem}`] : [];
  });
  if (problems.length > 0) throw problemList(`${path} cannot be used as it is:`, problems);
  // An answer that is there twice counts once, under any id. But two recorded verdicts with no id and no answer can be
  // equal and still be about different answers, so those all count.
  const key = (label: DatasetCase): unknown => {
    const { row, line } = label;
    const { answers, transcript } = labelMaterial(label);
    const shown = [
      askedIn(label, rubric),
      answers.map((answer) => fold(answer)),
      rubric?.transcript && transcript,
      row.human_rating,
    ];
    if (answers.some(Boolean))
      return canonicalJson([shown, rubric ? [] : [row.grader_score, row.grader_choice, row.grader_choice_swapped]]);
    return rubric || row.case_id || row.id ? canonicalJson(row) : line;
  };
  const distinct = [...new Map(rated.map((label) => [key(label), label])).values()];
  const labels = distinct.map((label): Label => {
    const { grader_score, grader_choice = null, grader_choice_swapped = null } = label.row;
    const asked = askedIn(label, rubric) || `line ${label.line} ${label.id}`;
    return {
      ...label,
      asked,
      ...(pairs ? { choices: [grader_choice, grader_choice_swapped] } : { score: grader_score }),
    };
  });
  return { labels, unrated: cases.length - rated.length, repeated: rated.length - distinct.length };
}
