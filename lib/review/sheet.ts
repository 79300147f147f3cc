// Chooses what a rating page shows.

import { basename } from 'node:path';
import { InputError } from '../core/errors.ts';
import { canonicalJson, fingerprint } from '../core/hash.ts';
import { asObject, asString, asStrings, asText, leaves, toList } from '../core/json.ts';
import { suggest } from '../core/nearest.ts';
import type { DatasetCase } from '../dataset/identity.ts';
import { looksLikeLabel } from '../dataset/lint/lint.ts';
import { awaitsReview, recordedSample, rowAnswer } from '../dataset/row.ts';
import { looksWorse } from '../gate/compare.ts';
import { examples } from '../gate/examples.ts';
import type { Rubric } from '../judge/rubric.ts';
import { formerName } from '../model/case.ts';
import type { CaseResult, CaseSide } from '../model/comparison.ts';
import { recordedTranscript } from '../model/messages.ts';
import type { RatingSheet } from '../model/rating.ts';
import type { Content } from '../model/trial.ts';
import { isPicture, listSome, plural } from '../text/display.ts';
import { sameText } from '../text/fold.ts';
import type { Dataset } from './dataset.ts';
import { chosenCases, type QueueSources } from './queue.ts';
import { isSwapped } from './saved-page.ts';
import { buildScreen, type Shown } from './screen.ts';

export interface SheetOptions extends Omit<QueueSources, 'fields' | 'results' | 'sample'> {
  /** Absent when the dataset's own recorded answers are rated. */
  results?: readonly CaseResult[];
  rubric?: Rubric;
  pairwise?: boolean;
  /** With it, only the review queue is shown. */
  sample?: number;
  label?: readonly string[];
}

/** Why a row is not on the page. */
const LEFT_OUT = {
  unanswered: 'with no answer to rate',
  edited: 'whose input is not the one in the run',
  same: 'whose two answers are the same',
};

type Choice = Shown | keyof typeof LEFT_OUT;

function recorded({ row }: DatasetCase, pairwise: boolean): Choice {
  const { output_a, output_b, output_text } = row.item;
  if (pairwise)
    return output_a === undefined || output_b === undefined
      ? 'unanswered'
      : { answers: [output_a, output_b].map(asText) };
  const answer = rowAnswer(row) ?? asString(output_text);
  return answer === undefined
    ? 'unanswered'
    : { answers: [answer], transcript: recordedTranscript(recordedSample(row) ?? {}) };
}

/** A rating of an answer to another question would be a false label. Another suite of the run may use the same id. */
function askedOtherwise({ row }: DatasetCase, { vars }: Content, expected: readonly string[]): boolean {
  const inputs = Object.entries(asObject(vars.item)).filter(([name]) => !expected.includes(name));
  const shared = inputs.filter(([name]) => Object.hasOwn(row.item, name));
  // A run holds a picture in place of its name, and Promptfoo hides what looks like a secret.
  const isRewritten = (text: unknown): boolean => isPicture(String(text)) || String(text).includes('[REDACTED]');
  const differs = ([name, then]: [string, unknown]): boolean =>
    !leaves(then).some(isRewritten) && canonicalJson(then) !== canonicalJson(row.item[name]);
  return shared.length === 0 ? inputs.length > 0 : shared.some(differs);
}

function fromRun(entry: DatasetCase, result: CaseResult, pairwise: boolean, expected: readonly string[]): Choice {
  const first = ({ all }: CaseSide): Content | undefined => all.find(({ content }) => content?.answered)?.content;
  // A pair is each side's first answer: the best of one against the worst of the other would be no fair contest.
  const contents = pairwise ? [first(result.baseline), first(result.candidate)] : [examples(result).candidate?.content];
  if (!contents.every((content): content is Content => content?.answered === true)) return 'unanswered';
  if (contents.some((content) => askedOtherwise(entry, content, expected))) return 'edited';
  return { answers: contents.map(({ output }) => output), transcript: pairwise ? undefined : contents[0]?.transcript };
}

/** The fields that a rater may correct. With none, `reference_answer` is offered, which a judge reads. */
function expectedFields({ cases, fields, itemSchema }: Dataset, given: readonly string[] | undefined): string[] {
  const unknown = given?.find((name) => !fields.includes(name));
  if (unknown) throw new InputError(`No row has the field "${unknown}". ${suggest(unknown, fields)}`);
  const lacking = asStrings(itemSchema.required).filter((name) =>
    cases.some(({ row }) => row.item[name] === undefined),
  );
  const named = given ?? fields.filter(looksLikeLabel);
  const names = [...new Set([...named, ...lacking])];
  return names.length === 0 && itemSchema.additionalProperties !== false ? ['reference_answer'] : names;
}

function nothingToRate(path: string, { results }: SheetOptions, pairwise: boolean, why: readonly string[]): InputError {
  const fix = pairwise
    ? 'Pairs come from --results with a baseline and a candidate, or from output_a and output_b in "item".'
    : results
      ? 'Check that --results is a run of this dataset.'
      : 'Give --results a run of it.';
  return new InputError([`${path} has nothing to rate. ${fix}`, ...why].join('\n'));
}

/** The sheet, and what its maker should know about it. */
export function buildSheet(dataset: Dataset, options: SheetOptions): { sheet: RatingSheet; remarks: string[] } {
  const { path, cases, itemSchema } = dataset;
  const { results, rubric, sample } = options;
  if (options.pairwise && rubric && rubric.kind !== 'pairwise')
    throw new InputError(`--pairwise needs a rubric with "kind: pairwise", and this one has "kind: ${rubric.kind}".`);
  const kind = options.pairwise ? 'pairwise' : (rubric?.kind ?? 'pass_fail');
  const pairwise = kind === 'pairwise';
  const expected = expectedFields(dataset, options.label);
  const byId = Map.groupBy(results ?? [], ({ id }) => id);
  const answered = (entry: DatasetCase): Choice => {
    const found = (byId.get(entry.id) ?? byId.get(formerName(entry).id) ?? [])
      .toSorted((a, b) => Number(looksWorse(b)) - Number(looksWorse(a)))
      .map((result) => fromRun(entry, result, pairwise, expected));
    return found.find((choice) => typeof choice === 'object') ?? found[0] ?? 'unanswered';
  };
  const chooseFor = (entry: DatasetCase): Choice => {
    // A mined row is in no run yet, and its own recorded answer is the one to rate.
    const waits = awaitsReview(entry.row) && !pairwise;
    const choice = results && !waits ? answered(entry) : recorded(entry, pairwise);
    if (typeof choice === 'string') return waits ? { answers: [] } : choice;
    return pairwise && sameText(...(choice.answers as [string, string])) ? 'same' : choice;
  };
  const choices = new Map(cases.map((entry) => [entry, chooseFor(entry)]));
  const casesOnly = !results && !rubric && !pairwise && [...choices.values()].every((each) => each === 'unanswered');
  if (casesOnly) for (const entry of cases) choices.set(entry, { answers: [] });

  const remarks = Object.entries(LEFT_OUT).flatMap(([why, words]) => {
    const ids = cases.filter((entry) => choices.get(entry) === why).map(({ id }) => id);
    return ids.length > 0 ? [`Left out ${plural(ids.length, 'row')} ${words}: ${listSome(ids)}.`] : [];
  });
  if (casesOnly)
    remarks.push(
      'No row has an answer, so the page asks whether each expected answer is right. To rate answers, give --results.',
    );
  const able = cases.filter((entry) => typeof choices.get(entry) === 'object');
  const queue = sample === undefined ? undefined : chosenCases(able, { ...options, sample, results: results ?? [] });
  // In the dataset's order, because the queue's order would tell a rater which answers are in doubt.
  const chosen = queue ? able.filter((entry) => queue.some((each) => each.entry === entry)) : able;
  if (chosen.length === 0) throw nothingToRate(path, options, pairwise, remarks);

  const context = { dataset: path, itemSchema, expected, rubric };
  const screens = chosen.map((entry) => buildScreen(entry, choices.get(entry) as Shown, context));
  const asks = { kind, criteria: toList(rubric?.criteria), anchors: rubric?.anchors, passMark: rubric?.passMark };
  const page = fingerprint([
    asks,
    screens.map(({ subject: { case_id, asked, answers } }) => [case_id, asked, answers]),
  ]);
  for (const { subject } of pairwise ? screens : []) if (isSwapped(page, subject.case_id)) subject.answers.reverse();
  return { sheet: { page, dataset: basename(path), ...asks, screens }, remarks };
}
