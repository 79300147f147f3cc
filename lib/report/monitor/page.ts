import type { Alarm, Monitoring, TrafficMeasure, TrafficSeries, TrafficStatus } from '../../model/monitoring.ts';
import { estimate } from '../../stats/summary.ts';
import { shellWords } from '../../text/display.ts';
import { type Html, type HtmlContent, html } from '../html/html.ts';
import { page, type Tone } from '../html/page.ts';
import { bullets, copyable, notes, prose, section, table } from '../html/parts.ts';
import { type Axis, linePlot, type PlotPoint } from '../html/plots.ts';
import type { Language } from '../languages/index.ts';
import {
  alarmSentences,
  figuresTable,
  measureText,
  monitorHeadline,
  monitorNotes,
  monitorReasons,
  shownMeasures,
  totalRows,
  windowRows,
} from './monitoring.ts';
import { type Problem, problemsIn } from './problems.ts';

/** A week of hours, and more alarms than anyone reads. The JSON has them all. */
const SHOWN = { windows: 168, alarms: 30 };
/** As many dates as fit under a plot on a phone. */
const TIME_LABELS = 3;

const TONES: Record<TrafficStatus, Tone> = {
  alarm: 'bad',
  no_alarm: 'good',
  no_reference: 'plain',
  too_little_traffic: 'warn',
  incomplete: 'warn',
  silent: 'warn',
};

type Window = TrafficSeries['windows'][number];

interface Trend {
  title: string;
  y: Axis;
  level?: number;
  toPoint(window: Window): Pick<PlotPoint, 'y' | 'interval' | 'tone'>;
}

function trendPlot(
  { windows }: TrafficSeries,
  windowMs: number,
  { toPoint, ...trend }: Trend,
  { monitor: words }: Language,
): HtmlContent {
  const points = windows.flatMap((window, index): PlotPoint[] => {
    const { start: x } = window;
    const point = toPoint(window);
    // The line must not cross a time in which nothing was seen.
    const gap = (windows[index + 1]?.start ?? x) > x + windowMs ? [{ x: x + windowMs, title: '' }] : [];
    return [{ x, ...point, title: point.y === undefined ? '' : `${words.when(x)}: ${trend.y.write(point.y)}` }, ...gap];
  });
  const [first = 0, last = 0] = [windows[0]?.start, windows.at(-1)?.start];
  const steps = Array.from({ length: TIME_LABELS }, (_, step) =>
    Math.round((step * (last - first)) / windowMs / (TIME_LABELS - 1)),
  );
  const x = { write: words.when, labelsAt: [...new Set(steps)].map((step) => first + step * windowMs) };
  return windows.length > 1 && points.some(({ y }) => y !== undefined) && linePlot({ ...trend, x, points });
}

function measureTrend(
  measure: TrafficMeasure,
  level: number | undefined,
  alarms: readonly Alarm[],
  language: Language,
): Trend {
  const isCost = measure === 'costPerRequest';
  return {
    title: language.monitor.measures[measure],
    y: { write: (value) => measureText(measure, value, language), includes: isCost ? [0] : [] },
    level,
    toPoint({ start, counted, [measure]: y }) {
      const inAlarm = alarms.some(
        (alarm) => alarm.measure === measure && start >= Number(alarm.start) && start <= Number(alarm.end),
      );
      const interval =
        y === undefined || isCost ? undefined : estimate(y * counted[measure], counted[measure]).interval;
      return { y, interval, tone: inAlarm ? 'bad' : undefined };
    },
  };
}

function trends(report: Monitoring, language: Language): HtmlContent {
  const { format, monitor: words } = language;
  const { reference, windowMs } = report;
  const alarms = report.alarms.filter(({ slice }) => slice === undefined);
  const plots = [
    {
      title: words.requests,
      y: { write: (value) => format.number(value), includes: [0] },
      toPoint: ({ requests }) => ({ y: requests }),
    } satisfies Trend,
    ...shownMeasures(report).map((measure) => measureTrend(measure, reference?.[measure], alarms, language)),
    {
      title: words.latency,
      y: { write: (value) => format.number(value), includes: [0] },
      level: reference?.p95LatencyMs,
      toPoint: ({ p95LatencyMs }) => ({ y: p95LatencyMs }),
    } satisfies Trend,
  ].map((trend) => trendPlot(report, windowMs, trend, language));
  return (
    plots.some(Boolean) &&
    section(words.trends, html`<p class="soft">${words.trendKey}</p><div class="trends">${plots}</div>`)
  );
}

function alarmView(alarm: Problem, report: Monitoring, language: Language): Html {
  const { monitor: words, format } = language;
  const [what, ...more] = alarmSentences(alarm, language);
  const series = report.slices.find(({ slice }) => slice === alarm.slice) ?? report;
  const examples = alarm.examples.map(
    ({ id, place, time, language: spoken, question, detail, costUsd }) =>
      html`<div class="example"><p class="facts"><bdi class="code">${id}</bdi>${[time && format.dateTime(time), spoken, place].map((fact) => Boolean(fact) && html`<bdi>${fact}</bdi>`)}${alarm.rule === 'cost' && html`<bdi>${format.dollars(costUsd)}</bdi>`}</p>
        ${[question, detail].filter(Boolean).map((text) => prose(text))}</div>`,
  );
  return section(
    what,
    html`<p>${more.join(' ')}</p>${trendPlot(series, report.windowMs, measureTrend(alarm.measure, alarm.reference, [alarm], language), language)}
      <details><summary>${words.examples}</summary>${examples}</details><p>${words.makeCases(alarm.examples.length, alarm.faulty)}</p>${copyable(shellWords(alarm.mine), language)}`,
  );
}

export function monitorPage(report: Monitoring, language: Language): string {
  const { format, monitor: words } = language;
  const { period, totals, status } = report;
  const alarms = problemsIn(report);
  const toTable = ([header = [], ...rows]: string[][]): Html => table(header, rows);
  const windows = windowRows(report, SHOWN.windows, language);
  const more = alarms.length > SHOWN.alarms ? [words.moreAlarms(alarms.length - SHOWN.alarms)] : [];
  const shown = alarms.slice(0, SHOWN.alarms);
  return page({
    language,
    headline: monitorHeadline(report, language),
    facts: [
      period && words.period(format.dateTime(period[0]), format.dateTime(period[1])),
      words.size(totals.requests, totals.calls),
    ],
    tone: TONES[status],
    style: 'monitor',
    lead: bullets([
      ...shown.map((alarm) => alarmSentences(alarm, language)[0]),
      ...more,
      ...monitorReasons(report, language),
    ]),
    body: [
      shown.map((alarm) => alarmView(alarm, report, language)),
      section(words.totals, toTable(figuresTable(report, '', totalRows(report, language), language))),
      notes(monitorNotes(report, language), language),
      trends(report, language),
      windows.length > 0 &&
        html`<section><details><summary>${words.latest(windows.length)}</summary>${toTable(figuresTable(report, words.window, windows, language))}</details></section>`,
    ],
  });
}
