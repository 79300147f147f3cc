// The tables of totals, as plain text.
import type { ColumnResult, MetricTotal, Totals } from '../../model/comparison.ts';
import { SIDES, type Side } from '../../model/trial.ts';
import { en } from '../languages/en/index.ts';
import type { Language } from '../languages/index.ts';

/** A field with more values than this, such as an id, would bury the report. The JSON has them all. */
const MAX_SLICES = 30;

export function metricNames({ totals }: ColumnResult): string[] {
  return [...new Set(SIDES.flatMap((side) => Object.keys(totals[side].metrics)))];
}

function findMetric(totals: Totals, name: string): MetricTotal | undefined {
  return Object.hasOwn(totals.metrics, name) ? totals.metrics[name] : undefined;
}

export function metricTitle({ totals }: ColumnResult, name: string, { verdict, format }: Language): string {
  const isAdvisory = SIDES.some((side) => findMetric(totals[side], name)?.advisory);
  return isAdvisory ? verdict.totals.advisory(format.name(name)) : format.name(name);
}

export function scoredMetrics(column: ColumnResult): string[] {
  return metricNames(column).filter((name) =>
    SIDES.some((side) => findMetric(column.totals[side], name)?.score !== undefined),
  );
}

export function sliceNames({ totals }: ColumnResult): string[] {
  return [...new Set(SIDES.flatMap((side) => Object.keys(totals[side].slices ?? {})))].sort().slice(0, MAX_SLICES);
}

function sideTitle(column: ColumnResult, side: Side, { verdict, format }: Language): string {
  const provider = column[side]?.provider ?? verdict.totals.none;
  return verdict.sides[side] + (provider === side ? '' : ` (${format.name(provider)})`);
}

export function costCell(
  { costUsd, costToman, costBasis }: Pick<Totals, 'costUsd' | 'costToman' | 'costBasis'>,
  { format, page }: Language,
): string {
  return format.money(costUsd, costToman, costBasis && page.costBases[costBasis]);
}

type Field = [title: string, cell: (totals: Totals) => string];

function rateFields(column: ColumnResult, language: Language): Field[] {
  const [words, { estimate, percent, name: shown }] = [language.verdict.totals, language.format];
  const k = column.totals.candidate.passK.length;
  const powers = (k <= 4 ? [2, 3, 4] : [2, 4, k]).filter((power) => power <= k);
  const metrics = metricNames(column).flatMap((name): Field[] => {
    const own: Field = [metricTitle(column, name, language), (totals) => estimate(findMetric(totals, name))];
    const corrected = SIDES.some((side) => findMetric(column.totals[side], name)?.corrected);
    return corrected
      ? [own, [words.corrected(shown(name)), (totals) => estimate(findMetric(totals, name)?.corrected)]]
      : [own];
  });
  return [
    [words.passRate, (totals) => estimate(totals.passRate)],
    ...powers.map((power): Field => [words.passPower(power), (totals) => percent(totals.passK[power - 1])]),
    ...metrics,
  ];
}

function scoreFields(column: ColumnResult, language: Language): Field[] {
  const { verdict, format } = language;
  return scoredMetrics(column).map((name) => [
    verdict.totals.meanScore(metricTitle(column, name, language)),
    (totals) => {
      const metric = findMetric(totals, name);
      return metric ? format.number(metric.score ?? metric.rate, 2) : format.estimate(undefined);
    },
  ]);
}

function costFields(column: ColumnResult, language: Language): Field[] {
  const { verdict, page, format } = language;
  const apart = (
    used: 'judged' | 'simulatedUser',
    title: string,
    cost: 'judgeCostUsd' | 'simulatedUserCostUsd',
  ): Field[] =>
    SIDES.some((side) => column.totals[side][used]) ? [[title, (totals) => format.dollars(totals[cost])]] : [];
  return [
    [page.costOfOnePass, (totals) => costCell(totals, language)],
    ...apart('judged', verdict.totals.judgeCost, 'judgeCostUsd'),
    ...apart('simulatedUser', verdict.totals.simulatedUserCost, 'simulatedUserCostUsd'),
    [page.p50, (totals) => format.milliseconds(totals.p50LatencyMs)],
    [page.p95, (totals) => format.milliseconds(totals.p95LatencyMs)],
    ...(['cases', 'trials', 'errors'] as const).map(
      (count): Field => [verdict.totals[count], (totals) => format.number(totals[count])],
    ),
  ];
}

/** Each table has a row for each side. */
export function totalTables(column: ColumnResult, language = en): string[][][] {
  const { format } = language;
  const slices = sliceNames(column).map(
    (name): Field => [format.name(name), (totals) => format.estimate(totals.slices?.[name])],
  );
  return [rateFields(column, language), slices, scoreFields(column, language), costFields(column, language)]
    .filter((fields) => fields.length > 0)
    .map((fields) => [
      ['', ...fields.map(([title]) => title)],
      ...SIDES.map((side) => [
        sideTitle(column, side, language),
        ...fields.map(([, cell]) => cell(column.totals[side])),
      ]),
    ]);
}
