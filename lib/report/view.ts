import type { CaseResult, CaseSide } from '../gate/compare.ts';
import type { MetricTotal, Totals } from '../gate/totals.ts';
import type { SideName, Trial } from '../model/trial.ts';
import type { ColumnResult, Verdict, VerdictName } from '../model/verdict.ts';
import type { Estimate } from '../stats/summary.ts';
import { dollars, percent, toman } from '../text/display.ts';

// What every format shows, as plain text. Each format does its own escaping.

export const HEADLINES: Record<VerdictName, string> = {
  pass: 'PASS: safe to ship, as far as this suite can tell',
  block: 'BLOCK: do not ship',
  inconclusive: 'INCONCLUSIVE: not shown to be safe',
  invalid: 'INVALID: these results cannot support a verdict',
};

export const SIDES = ['baseline', 'candidate'] as const;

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

export function sideTitle(column: ColumnResult, side: SideName): string {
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

/** A row for each side. Each metric has a column of its own. */
export function scoreTable(column: ColumnResult): string[][] {
  const k = Math.min(...SIDES.map((side) => column.totals[side].passK.length));
  const powers = (k <= 4 ? [2, 3, 4] : [2, 4, k]).filter((power) => power <= k);
  const metrics = metricNames(column).flatMap((name): Field[] => {
    const own: Field = [metricTitle(column, name), (totals) => withInterval(metricOf(totals, name))];
    const corrected = SIDES.some((side) => metricOf(column.totals[side], name)?.corrected);
    return corrected
      ? [own, [`${name}, corrected for judge error`, (totals) => withInterval(metricOf(totals, name)?.corrected)]]
      : [own];
  });
  return table(column, [
    ['pass rate [95%]', (totals) => withInterval(totals.passRate)],
    ...powers.map((power): Field => [`pass^${power}`, (totals) => percent(totals.passK[power - 1])]),
    ...metrics,
  ]);
}

export function costTable(column: ColumnResult): string[][] {
  const ms = (value: number | undefined): string => (value === undefined ? 'unknown' : `${Math.round(value)} ms`);
  const judged = SIDES.some((side) => column.totals[side].judged);
  return table(column, [
    [
      'cost of one pass',
      ({ costUsd, costToman }) =>
        costToman === undefined ? dollars(costUsd) : `${dollars(costUsd)} (${toman(costToman)})`,
    ],
    ...(judged ? [['judge cost', (totals) => dollars(totals.judgeCostUsd)] satisfies Field] : []),
    ['p50', (totals) => ms(totals.p50LatencyMs)],
    ['p95', (totals) => ms(totals.p95LatencyMs)],
    ['cases', (totals) => String(totals.cases)],
    ['trials', (totals) => String(totals.trials)],
    ['errors', (totals) => String(totals.errors)],
  ]);
}

/** The run labels that differ, as name, baseline, candidate. */
export function labelChanges({ totals, baseline, candidate }: ColumnResult): [string, string, string][] {
  if (!baseline || !candidate) return [];
  const names = new Set(SIDES.flatMap((side) => Object.keys(totals[side].labels)));
  const rows = [...names].map((name): [string, string, string] => [
    name,
    totals.baseline.labels[name] ?? 'not set',
    totals.candidate.labels[name] ?? 'not set',
  ]);
  rows.push(['prompt', baseline.prompt, candidate.prompt]);
  return rows.filter(([, before, after]) => before !== after);
}

const CHANGE_ORDER = ['worse', 'removed', 'errored', 'edited', 'added', 'better', 'same'];

function severity({ effect, change, evidence, risk, candidate }: CaseResult): number {
  const ranks = [
    ['block', 'inconclusive', undefined].indexOf(effect),
    CHANGE_ORDER.indexOf(change),
    ['confirmed', 'suspect', 'noise'].indexOf(evidence),
    Number(risk !== 'high'),
    Number(candidate.passes === candidate.trials),
  ];
  return ranks.reduce((total, rank) => total * 10 + rank);
}

export function worstFirst(verdict: Verdict): CaseResult[] {
  const bySeverity = Map.groupBy(
    verdict.columns.flatMap((column) => column.cases),
    severity,
  );
  return [...bySeverity].sort(([a], [b]) => a - b).flatMap(([, cases]) => cases);
}

export function isNotable(result: CaseResult): boolean {
  return result.change !== 'same' || result.effect !== undefined;
}

export function changeCounts(cases: readonly CaseResult[]): [change: string, count: number][] {
  const groups = Map.groupBy(cases, (result) => result.change as string);
  return CHANGE_ORDER.flatMap((change) => (groups.has(change) ? [[change, groups.get(change)?.length ?? 0]] : []));
}

export function changeSummary(cases: readonly CaseResult[]): string {
  return `Cases: ${changeCounts(cases)
    .map(([change, count]) => `${count} ${change}`)
    .join(', ')}`;
}

export function status({ change, evidence, risk, approval }: CaseResult): string {
  const weighed = change === 'worse' || (change === 'edited' && evidence !== 'noise');
  return [change, weighed && evidence, risk === 'high' && 'high risk', approval && 'accepted']
    .filter(Boolean)
    .join(', ');
}

function isFaulty(trial: Trial): boolean {
  return trial.outcome === 'fail' || trial.checks.some((check) => check.outcome === 'fail');
}

/** The trial of each side that shows the change best: a failure against a pass. */
export function examples({ baseline, candidate, change }: CaseResult): Partial<Record<SideName, Trial>> {
  const pick = ({ all }: CaseSide, faulty: boolean): Trial | undefined =>
    all.find((trial) => trial.outcome !== 'error' && isFaulty(trial) === faulty) ??
    all.find((trial) => trial.outcome !== 'error') ??
    all[0];
  return { baseline: pick(baseline, change === 'better'), candidate: pick(candidate, change !== 'better') };
}

/** Why a trial did not pass, a line for each check. */
export function faultsOf(trial: Trial | undefined): string[] {
  const checks = trial?.checks.filter((check) => check.outcome !== 'pass' && check.reason !== '') ?? [];
  const lines = checks.map(({ metric, advisory, reason }) => `${metric}${advisory ? ' (advisory)' : ''}: ${reason}`);
  return lines.length === 0 && trial?.error ? [`error: ${trial.error}`] : lines;
}

/** An approvals file that would accept what an approval can: a worse, edited or removed case. */
export function approvalTemplate(cases: readonly CaseResult[]): string | undefined {
  const entries = cases
    .filter((result) => result.effect && !result.approval && ['worse', 'edited', 'removed'].includes(result.change))
    .slice(0, 10)
    .map(
      ({ id, version }) =>
        `  - { case_id: ${JSON.stringify(id)}, case_version: "${version}", by: <who>, reason: <why> }`,
    );
  return entries.length > 0 ? ['approvals:', ...new Set(entries)].join('\n') : undefined;
}
