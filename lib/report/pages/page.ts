import { hash } from 'node:crypto';
import { Eta } from 'eta';
import type { Totals } from '../../gate/totals.ts';
import type { ColumnResult, Verdict } from '../../model/verdict.ts';
import type { Estimate } from '../../stats/summary.ts';
import { printable, shorten } from '../../text/display.ts';
import {
  changeCounts,
  costTable,
  HEADLINES,
  labelChanges,
  metricNames,
  metricOf,
  metricTitle,
  SIDES,
  sideTitle,
  withInterval,
  worstFirst,
} from '../view.ts';
import { SCRIPT, STYLE } from './assets.ts';
import { caseView } from './case-view.ts';
import { CASE, COLUMN, PAGE, TABLE } from './templates.ts';

const MAX_CASES = 10_000;
const OPEN_CASES = 3;

function columnView(column: ColumnResult, named: boolean): object {
  const series = (title: string, pick: (totals: Totals) => Estimate | undefined) => ({
    title,
    bars: SIDES.map((side) => ({
      side,
      value: pick(column.totals[side]),
      text: withInterval(pick(column.totals[side])),
    })),
  });
  const chart = [
    series('all checks', (totals) => totals.passRate),
    ...metricNames(column).flatMap((name) => [
      series(metricTitle(column, name), (totals) => metricOf(totals, name)),
      series(`${name}, corrected for judge error`, (totals) => metricOf(totals, name)?.corrected),
    ]),
  ];
  const changes = labelChanges(column).map((row) => row.map((cell) => shorten(cell, 1000)));
  return {
    title: named ? column.name : 'Totals',
    sides: SIDES.map((name) => ({ name, title: sideTitle(column, name) })),
    chart: chart.filter(({ bars }) => bars.some((bar) => bar.value)),
    tables: [
      { rows: costTable(column) },
      ...(changes.length > 0 ? [{ kind: 'labels', rows: [['what changed', ...SIDES], ...changes] }] : []),
    ],
  };
}

/** One page that needs nothing else. Its content security policy allows its own script and no request at all. */
export function htmlReport(verdict: Verdict): string {
  const eta = new Eta({ autoFilter: true, filterFunction: (value) => printable(String(value)) });
  for (const [name, template] of Object.entries({ '@table': TABLE, '@column': COLUMN, '@case': CASE }))
    eta.loadTemplate(name, template);
  const cases = worstFirst(verdict);
  const named = verdict.columns.length > 1;
  return eta.renderString(PAGE, {
    ...verdict,
    headline: HEADLINES[verdict.verdict],
    columns: verdict.columns.map((column) => columnView(column, named)),
    filters: [
      ['all', `all (${cases.length})`],
      ...changeCounts(cases).map(([change, count]) => [change, `${change} (${count})`]),
      ['failing', 'failing on the candidate'],
      ['risky', 'high risk'],
    ],
    cases: cases.slice(0, MAX_CASES).map((result, index) => ({
      ...caseView(result),
      named,
      open: index < OPEN_CASES && result.effect !== undefined,
    })),
    omitted: cases.length - MAX_CASES,
    style: STYLE,
    script: SCRIPT,
    scriptHash: hash('sha256', SCRIPT, 'base64'),
  });
}
