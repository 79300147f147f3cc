import { hash } from 'node:crypto';
import { Eta } from 'eta';
import type { ColumnResult, Totals } from '../../model/comparison.ts';
import { SIDES } from '../../model/trial.ts';
import type { Verdict } from '../../model/verdict.ts';
import type { Estimate } from '../../stats/summary.ts';
import { printable } from '../../text/display.ts';
import { changeCounts, placeIn, worstFirst } from '../cases.ts';
import { commitsLine, shownChanges } from '../changes.ts';
import { HEADLINES, notesOf, reasonsOf, suiteTable } from '../statement.ts';
import { metricNames, metricOf, metricTitle, sideTitle, sliceNames, totalTables, withInterval } from '../totals.ts';
import { SCRIPT, STYLE } from './assets.ts';
import { caseView } from './case-view.ts';
import { CASE, CHANGES, COLUMN, PAGE, TABLE } from './templates.ts';

const MAX_CASES = 10_000;
const OPEN_CASES = 3;

function columnView(column: ColumnResult, verdict: Verdict): object {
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
    ...sliceNames(column).map((name) => series(name, (totals) => totals.slices?.[name])),
  ];
  return {
    title: placeIn(verdict, column.suite, column.name) || 'Totals',
    sides: SIDES.map((name) => ({ name, title: sideTitle(column, name) })),
    chart: chart.filter(({ bars }) => bars.some((bar) => bar.value)),
    tables: totalTables(column, { rates: false }),
  };
}

/** One page that needs nothing else. Its content security policy allows its own script and no request at all. */
export function htmlReport(verdict: Verdict): string {
  const eta = new Eta({ autoFilter: true, filterFunction: (value) => printable(String(value)) });
  for (const [name, template] of Object.entries({
    '@table': TABLE,
    '@column': COLUMN,
    '@case': CASE,
    '@changes': CHANGES,
  }))
    eta.loadTemplate(name, template);
  const cases = worstFirst(verdict);
  const { suites } = verdict;
  return eta.renderString(PAGE, {
    verdict: verdict.verdict,
    reasons: reasonsOf(verdict),
    notes: notesOf(verdict),
    suites: suiteTable(verdict),
    changes: suites
      .map((suite) => ({
        suite: suites.length > 1 && suite.name,
        commits: commitsLine(suite),
        changes: shownChanges(suite),
      }))
      .filter(({ commits, changes }) => commits || changes.length > 0),
    headline: HEADLINES[verdict.verdict],
    columns: suites.flatMap(({ columns }) => columns.map((column) => columnView(column, verdict))),
    filters: [
      ['all', `all (${cases.length})`],
      ...changeCounts(cases).map(([change, count]) => [change, `${change} (${count})`]),
      ['failing', 'failing on the candidate'],
      ['risky', 'high risk'],
    ],
    cases: cases.slice(0, MAX_CASES).map((result, index) => ({
      ...caseView(result),
      place: placeIn(verdict, result.suite, result.column),
      open: index < OPEN_CASES && result.effect !== undefined,
    })),
    omitted: cases.length - MAX_CASES,
    style: STYLE,
    script: SCRIPT,
    scriptHash: hash('sha256', SCRIPT, 'base64'),
  });
}
