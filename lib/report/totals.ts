// The tables of totals, as plain text.
import type { ColumnResult, MetricTotal, Totals } from '../model/comparison.ts';
import { SIDES, type Side } from '../model/trial.ts';
import type { Estimate } from '../stats/summary.ts';
import { dollars, milliseconds, percent, toman } from '../text/display.ts';

/** A field with more values than this, such as an id, would bury the report. The JSON has them all. */
const MAX_SLICES = 30;

export function withInterval(value: Estimate | undefined): string {
  return value ? `${percent(value.rate)} [${value.interval.map((end) => Math.round(end * 100)).join(', ')}]` : 'n/a';
}

export function metricNames({ totals }: ColumnResult): string[] {
  return [...new Set(SIDES.flatMap((side) => Object.keys(totals[side].metrics)))];
}

export function metricOf(totals: Totals, name: string): MetricTotal | undefined {
  return Object.hasOwn(totals.metrics, name) ? totals.metrics[name] : undefined;
}

export function metricTitle({ totals }: ColumnResult, name: string): string {
  return SIDES.some((side) => metricOf(totals[side], name)?.advisory) ? `${name} (advisory)` : name;
}

export function sliceNames({ totals }: ColumnResult): string[] {
  return [...new Set(SIDES.flatMap((side) => Object.keys(totals[side].slices ?? {})))].sort().slice(0, MAX_SLICES);
}

export function sideTitle(column: ColumnResult, side: Side): string {
  const provider = column[side]?.provider ?? 'none';
  return provider === side ? side : `${side} (${provider})`;
}

type Field = [title: string, cell: (totals: Totals) => string];

function table(column: ColumnResult, fields: readonly Field[]): string[][] {
  return [
    ['', ...fields.map(([title]) => title)],
    ...SIDES.map((side) => [sideTitle(column, side), ...fields.map(([, cell]) => cell(column.totals[side]))]),
  ];
}

function rateFields(column: ColumnResult): Field[] {
  const k = column.totals.candidate.passK.length;
  const powers = (k <= 4 ? [2, 3, 4] : [2, 4, k]).filter((power) => power <= k);
  const metrics = metricNames(column).flatMap((name): Field[] => {
    const own: Field = [metricTitle(column, name), (totals) => withInterval(metricOf(totals, name))];
    const corrected = SIDES.some((side) => metricOf(column.totals[side], name)?.corrected);
    return corrected
      ? [own, [`${name}, corrected for judge error`, (totals) => withInterval(metricOf(totals, name)?.corrected)]]
      : [own];
  });
  return [
    ['pass rate [95%]', (totals) => withInterval(totals.passRate)],
    ...powers.map((power): Field => [`pass^${power}`, (totals) => percent(totals.passK[power - 1])]),
    ...metrics,
  ];
}

function scoreFields(column: ColumnResult): Field[] {
  const scored = metricNames(column).filter((name) =>
    SIDES.some((side) => metricOf(column.totals[side], name)?.score !== undefined),
  );
  return scored.map((name) => [
    `mean score of ${metricTitle(column, name)}`,
    (totals) => {
      const metric = metricOf(totals, name);
      return (metric?.score ?? metric?.rate)?.toFixed(2) ?? 'n/a';
    },
  ]);
}

const COST_BASES = { prices: 'by your prices', price_list: "by its provider's price list" };

export function costCell({
  costUsd,
  costToman,
  costBasis,
}: Pick<Totals, 'costUsd' | 'costToman' | 'costBasis'>): string {
  const more = [costToman !== undefined && toman(costToman), costBasis && COST_BASES[costBasis]].filter(Boolean);
  return dollars(costUsd) + (costUsd !== undefined && more.length > 0 ? ` (${more.join(', ')})` : '');
}

function costFields(column: ColumnResult): Field[] {
  const judged = SIDES.some((side) => column.totals[side].judged);
  return [
    ['cost of one pass', costCell],
    ...(judged ? [['judge cost', (totals) => dollars(totals.judgeCostUsd)] satisfies Field] : []),
    ['p50', (totals) => milliseconds(totals.p50LatencyMs)],
    ['p95', (totals) => milliseconds(totals.p95LatencyMs)],
    ['cases', (totals) => String(totals.cases)],
    ['trials', (totals) => String(totals.trials)],
    ['errors', (totals) => String(totals.errors)],
  ];
}

/** Each table has a row for each side. The page draws the rates as a chart, and so asks for the rest alone. */
export function totalTables(column: ColumnResult, { rates = true } = {}): string[][][] {
  const slices = sliceNames(column).map((name): Field => [name, (totals) => withInterval(totals.slices?.[name])]);
  return [...(rates ? [rateFields(column), slices] : []), scoreFields(column), costFields(column)]
    .filter((fields) => fields.length > 0)
    .map((fields) => table(column, fields));
}
