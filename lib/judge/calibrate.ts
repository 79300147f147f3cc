import { InputError } from '../core/errors.ts';
import { unitHash } from '../core/hash.ts';
import type { JsonObject } from '../core/json.ts';
import { type JudgeBill, mapFew, metered } from './bill.ts';
import { type Judge, judgeBothOrders } from './judgement.ts';
import { type Label, labelMaterial } from './labels.ts';
import { type Agreement, measure, type PassMarks } from './measure.ts';
import { type JudgeProbe, probe } from './probes.ts';
import { judgeFingerprint } from './prompt.ts';
import type { Rubric } from './rubric.ts';

export interface CalibrationOptions {
  bar: number;
  /** For recorded scores. A rubric has its own. */
  passMark?: number;
  tune?: boolean;
  maxConcurrency: number;
}

export interface Calibration extends Agreement, Partial<JudgeBill> {
  trusted: boolean;
  /** Why not. */
  reasons: string[];
  moreLabels: number | null;
  kind: Rubric['kind'];
  labelledBy: 'human' | 'model';
  bar: number;
  passMark?: number;
  /** The rows that chose the pass mark. They are not among the `n` that measure it. */
  tunedOn?: number;
  model?: string;
  fingerprint?: string;
  probes?: JudgeProbe[];
  /** What the judge was shown in every row, beside the answer. */
  shown?: string[];
}

export interface Calibrated {
  calibration: Calibration;
  disagreements: JsonObject[];
}

function inferKind(labels: readonly Label[]): Rubric['kind'] {
  if (labels[0]?.choices) return 'pairwise';
  return labels.some(({ score, row }) => (score ?? 0) > 1 || Number(row.human_rating) > 1) ? 'scale' : 'pass_fail';
}

/** Chooses the judge's mark on half of the inputs, and leaves the other half to measure it. */
function tuned(
  labels: readonly Label[],
  marks: PassMarks,
  bar: number,
): { marks: PassMarks; heldOut: readonly Label[] } {
  const [tuning = [], heldOut = []] = [true, false].map((half) =>
    labels.filter(({ row }) => unitHash(['tune', row.item]) < 0.5 === half),
  );
  if (tuning.length === 0 || heldOut.length === 0)
    throw new InputError(
      '--tune needs labels for many different inputs, to choose on one half and measure on the other.',
    );
  const balance = (judge: number): number => {
    const { sensitivity = 0, specificity = 0 } = measure(tuning, { ...marks, judge }, bar).agreement;
    return sensitivity + specificity;
  };
  const judge = [2, 3, 4, 5].reduce((best, mark) => (balance(mark) > balance(best) ? mark : best), marks.judge);
  return { marks: { ...marks, judge }, heldOut };
}

function asRow({ id, row, score, choices }: Label): JsonObject {
  const verdict = choices ? { grader_choice: choices[0], grader_choice_swapped: choices[1] } : { grader_score: score };
  return { case_id: row.case_id ?? row.id ?? id, ...row, ...verdict };
}

function conclude(
  labels: readonly Label[],
  kind: Rubric['kind'],
  mark: number | undefined,
  options: CalibrationOptions,
  probes?: JudgeProbe[],
): Calibrated {
  if (options.tune && kind !== 'scale')
    throw new InputError('--tune chooses the pass mark of a 1 to 5 scale, and these verdicts are not on one.');
  const given = mark ?? (kind === 'scale' ? 3 : 0.5);
  const even = { human: given, judge: given };
  const { marks, heldOut } = options.tune ? tuned(labels, even, options.bar) : { marks: even, heldOut: labels };
  const { agreement, shortfalls, moreLabels, disagreements } = measure(heldOut, marks, options.bar);
  const byModel = labels.filter(({ row }) => row.labelled_by === 'model').length;
  const reasons = [
    ...shortfalls,
    ...(probes ?? [])
      .filter(({ passed, decides }) => decides && !passed)
      .map(({ name, held, tried }) => `It failed a probe: "${name}" held in ${held} of ${tried}.`),
    ...(byModel > 0
      ? [`${byModel} of the labels are model-labelled, and only agreement with people earns trust.`]
      : []),
  ];
  const calibration: Calibration = {
    trusted: reasons.length === 0,
    reasons,
    moreLabels: moreLabels && moreLabels * (options.tune ? 2 : 1),
    ...agreement,
    kind,
    labelledBy: byModel > 0 ? 'model' : 'human',
    bar: options.bar,
    passMark: kind === 'scale' ? marks.judge : undefined,
    tunedOn: options.tune ? labels.length - heldOut.length : undefined,
    probes,
  };
  return { calibration, disagreements: disagreements.map(asRow) };
}

export function calibrateRecorded(labels: readonly Label[], options: CalibrationOptions): Calibrated {
  return conclude(labels, inferKind(labels), options.passMark, options);
}

export async function calibrateLive(
  labels: readonly Label[],
  rubric: Rubric,
  inner: Judge,
  options: CalibrationOptions,
): Promise<Calibrated> {
  const { judge, bill } = metered(inner);
  const judged = await mapFew(labels, options.maxConcurrency, async (label): Promise<Label> => {
    if (label.choices) return { ...label, choices: await judgeBothOrders(judge, labelMaterial(label, rubric)) };
    const { score = null, reason } = await judge(labelMaterial(label, rubric));
    return { ...label, score, row: { ...label.row, grader_reason: reason } };
  });
  const { calibration, disagreements } = conclude(
    judged,
    rubric.kind,
    rubric.passMark,
    options,
    await probe(judge, rubric, labels),
  );
  const fingerprint = judgeFingerprint({ ...rubric, passMark: calibration.passMark });
  const shown = labels.every((label) => labelMaterial(label).reference !== undefined)
    ? ['input', 'reference']
    : ['input'];
  return { calibration: { model: rubric.model, fingerprint, shown, ...calibration, ...bill() }, disagreements };
}
