import { pairedDifference } from '../../gate/differences.ts';
import { caseSlices } from '../../gate/groups.ts';
import type { ColumnResult, Totals } from '../../model/comparison.ts';
import type { Finding, Measure } from '../../model/finding.ts';
import type { Estimate } from '../../stats/summary.ts';
import { type HtmlContent, html } from '../html/html.ts';
import { bullets, table } from '../html/parts.ts';
import { type Difference, differencePlot } from '../html/plots.ts';
import type { Language } from '../languages/index.ts';
import { costCell, metricNames, metricTitle, scoredMetrics, sliceNames, totalTables } from './totals.ts';

interface Row {
  title: string;
  measure: Measure;
  slice?: string;
}

function buildRows(column: ColumnResult, language: Language): Row[] {
  const words = language.verdict.totals;
  const titleFor = (metric: string): string => metricTitle(column, metric, language);
  return [
    { title: words.allChecks, measure: { kind: 'pass' } },
    ...metricNames(column).map((metric): Row => ({ title: titleFor(metric), measure: { kind: 'metric', metric } })),
    ...scoredMetrics(column).map(
      (metric): Row => ({ title: words.meanScore(titleFor(metric)), measure: { kind: 'score', metric } }),
    ),
    ...sliceNames(column).map(
      (slice): Row => ({ title: language.format.name(slice), measure: { kind: 'pass' }, slice }),
    ),
  ];
}

/** Where a finding speaks of this very row, the plot shows the finding's figures, so that the two never disagree. */
function testedRise(
  { measure, slice }: Row,
  findings: readonly Finding[],
): (Estimate & Pick<Finding, 'effect'>) | undefined {
  for (const finding of findings) {
    if (!('fall' in finding) || finding.kind === 'edited' || finding.slice !== slice) continue;
    if (JSON.stringify(finding.measure) !== JSON.stringify(measure)) continue;
    const {
      rate,
      interval: [low, high],
    } = finding.fall;
    return { rate: -rate, interval: [-high, -low], effect: finding.effect };
  }
  return undefined;
}

function listDifferences(column: ColumnResult, findings: readonly Finding[], language: Language): Difference[] {
  return buildRows(column, language).flatMap((row): Difference[] => {
    const { title, measure, slice } = row;
    const tested = testedRise(row, findings);
    const cases = column.cases.filter((result) => slice === undefined || caseSlices(result).includes(slice));
    const estimate = tested ?? pairedDifference(cases, measure);
    if (!estimate) return [];
    const text = language.format.difference(estimate, measure.kind === 'score');
    if (tested)
      return [
        {
          ...estimate,
          title,
          text: `${text} ${language.verdict.totals.tested}`,
          tone: tested.effect === 'block' ? 'bad' : 'warn',
        },
      ];
    return [{ ...estimate, title, text, tone: 'plain' }];
  });
}

/** The pass rate, the cost and the latency, each from the baseline to the candidate. */
function mainFigures({ totals: { baseline, candidate } }: ColumnResult, language: Language): string[] {
  const { page, verdict, format } = language;
  const move = (title: string, write: (totals: Totals) => string, amount?: 'costUsd' | 'p95LatencyMs'): string => {
    const [before, after] = [amount && baseline[amount], amount && candidate[amount]];
    const change = before && after !== undefined ? format.signed((after / before - 1) * 100, 1) : undefined;
    return verdict.totals.move(title, write(baseline), write(candidate), change);
  };
  return [
    move(page.passRate, ({ passRate }) => format.percent(passRate?.rate)),
    move(page.costOfOnePass, (totals) => costCell(totals, language), 'costUsd'),
    move(verdict.totals.latency, ({ p95LatencyMs }) => format.milliseconds(p95LatencyMs), 'p95LatencyMs'),
  ];
}

/** `findings` are those of this column. */
export function totalsView(column: ColumnResult, findings: readonly Finding[], language: Language): HtmlContent {
  const words = language.verdict.totals;
  const differences = listDifferences(column, findings, language);
  // Turned on its side, a table has three columns, and fits a phone.
  const [header = [], ...rows] = totalTables(column, language).flatMap((each, index) =>
    (each[0] ?? []).map((_, field) => each.map((row) => row[field] ?? '')).slice(index === 0 ? 0 : 1),
  );
  return [
    bullets(mainFigures(column, language)),
    differences.length > 0 &&
      html`<p class="soft">${words.differences}</p>${differencePlot(differences, [words.worse, words.better])}`,
    html`<details><summary>${words.allFigures}</summary>${table(header, rows)}</details>`,
  ];
}
