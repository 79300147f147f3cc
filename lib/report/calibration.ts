import type { Calibration } from '../judge/calibrate.ts';
import type { Interval } from '../stats/summary.ts';
import { alignColumns } from '../text/columns.ts';
import { dollars, percent, quote } from '../text/display.ts';
import { format } from './languages/en/format.ts';

export const SIMULATED_JUDGE = 'SIMULATED: the judge was the sandbox. This says nothing about any real model.';

function figures(result: Calibration): string[][] {
  const ranged = (rate: number | undefined, interval: Interval | undefined): string =>
    format.estimate(rate === undefined || !interval ? undefined : { rate, interval });
  const pairs = result.kind === 'pairwise';
  const rows = [
    ['labels', `${result.n}, ${result.labelledBy === 'human' ? 'by people' : 'model-labelled'}`],
    [pairs ? 'accuracy, mean of both orders' : 'accuracy', ranged(result.accuracy, result.accuracyInterval)],
    ["Cohen's κ", result.kappa?.toFixed(3) ?? 'n/a'],
    [pairs ? 'agreement where a is better' : 'sensitivity', ranged(result.sensitivity, result.sensitivityInterval)],
    [pairs ? 'agreement where b is better' : 'specificity', ranged(result.specificity, result.specificityInterval)],
    result.spearman !== undefined && [
      'Spearman / Kendall τ-b / Pearson',
      [result.spearman, result.kendall, result.pearson].map((value) => value?.toFixed(3)).join(' / '),
    ],
    result.passMark !== undefined && [
      'pass mark',
      `${result.passMark}${result.tunedOn ? `, chosen on ${result.tunedOn} other rows; put it in the rubric` : ''}`,
    ],
    pairs && ['position agreement', percent(result.positionAgreement)],
    pairs && [
      'prefers the longer answer',
      `${percent(result.longerPreference)} (the labels: ${percent(result.humanLongerPreference)})`,
    ],
    result.calls !== undefined && [
      'cost',
      `${dollars(result.costUsd ?? undefined)}, ${dollars(result.costPerVerdictUsd ?? undefined)} a verdict; ${result.calls} calls now`,
    ],
    ...(result.probes ?? []).map(({ name, held, tried, passed, decides }) => [
      name,
      `${held} of ${tried}${decides ? (passed ? '' : ', FAILED') : ', which decides nothing'}`,
    ]),
  ];
  return rows.filter((row) => row !== false);
}

function confusionTable({ confusion }: Calibration): string[][] {
  const said = [...new Set(Object.values(confusion).flatMap(Object.keys))].sort();
  const rows = Object.keys(confusion)
    .sort()
    .map((human) => [`label ${human}`, ...said.map((name) => String(confusion[human]?.[name] ?? 0))]);
  return [['', ...said.map((name) => `judge ${name}`)], ...rows];
}

/** Of each probe, the answers that the judge got wrong, or else the first. `--json` has them all, uncut. */
function probeLines({ probes = [] }: Calibration): string[] {
  return probes.flatMap(({ name, answers }) => {
    const missed = answers.filter(({ held }) => !held);
    const shown = missed.length > 0 ? missed : answers.slice(0, 1);
    return [
      `  ${name}:`,
      ...shown.map(({ text, held }) => `    ${held ? 'held against' : 'did not hold against'} ${quote(text, 400)}`),
    ];
  });
}

export function calibrationLines(result: Calibration): string[] {
  const advice =
    result.moreLabels === null
      ? 'More labels would not help at this level of agreement: fix the rubric, or try a stronger judge.'
      : `About ${result.moreLabels} more labels would help, in the smaller class first.`;
  return [
    result.model ? `Judge ${result.model}` : 'Recorded verdicts',
    ...alignColumns(figures(result)),
    '',
    ...alignColumns(confusionTable(result)),
    '',
    ...(result.probes?.length ? ['Probes', ...probeLines(result), ''] : []),
    result.trusted ? 'TRUSTED' : 'NOT TRUSTED',
    ...[...result.reasons, ...(result.moreLabels === 0 ? [] : [advice])].map((reason) => `  - ${reason}`),
    ...(result.simulated ? [SIMULATED_JUDGE] : []),
    '',
  ];
}

export function comparisonLines(results: readonly Calibration[], cheapest: string | undefined): string[] {
  const rows = results.map(({ model = '', accuracy, kappa, costPerVerdictUsd, trusted }) => [
    model,
    percent(accuracy),
    kappa?.toFixed(3) ?? 'n/a',
    dollars(costPerVerdictUsd ?? undefined),
    trusted ? 'yes' : 'no',
  ]);
  return [
    ...alignColumns([['judge', 'accuracy', 'κ', 'cost a verdict', 'trusted'], ...rows]),
    cheapest ? `The cheapest trusted judge is ${cheapest}.` : 'None of these judges is trusted.',
  ];
}
