// Live traffic in words, as a table and as JSON.
import { mapValues } from '../core/json.ts';
import {
  type Alarm,
  type Figures,
  LEAST_REQUESTS,
  type Monitoring,
  RATES,
  type Series,
  type Skipped,
  type SkipReason,
  type TrafficMeasure,
  type TrafficNote,
} from '../model/monitoring.ts';
import { quote, shellWords } from '../text/display.ts';
import { alignColumns } from './columns.ts';
import { en } from './languages/en/index.ts';
import type { Language } from './languages/index.ts';

/** What fits a terminal's screen or a mail from cron. The page and the JSON have more. */
const PRINTED = { windows: 24, alarms: 10, examples: 3 };
const FIGURES = [
  'inputTokens',
  'outputTokens',
  'costUsd',
  ...RATES,
  'costPerRequest',
  'p50LatencyMs',
  'p95LatencyMs',
] as const;

export function measureText(measure: TrafficMeasure, value: number | undefined, { format }: Language): string {
  return measure === 'costPerRequest' ? format.dollars(value) : format.percent(value);
}

/** Validity has no column unless checks were run. */
export function shownMeasures({ checks }: Monitoring): TrafficMeasure[] {
  const hidden = { validRate: !checks, judgedRate: !checks?.free.length || !checks.judges.length };
  return [...RATES.filter((rate) => !hidden[rate as keyof typeof hidden]), 'costPerRequest'];
}

/** The first row names the columns. */
export function figuresTable(
  report: Monitoring,
  corner: string,
  rows: readonly [string, Figures][],
  language: Language,
): string[][] {
  const { format, page, monitor: words } = language;
  const measures = shownMeasures(report);
  const cells = (figures: Figures): string[] =>
    [
      ...measures.map((measure) => measureText(measure, figures[measure], language)),
      ...[figures.p50LatencyMs, figures.p95LatencyMs].map(format.milliseconds),
    ].map((cell) => (figures.requests === 0 ? '' : cell));
  return [
    [corner, words.requests, ...measures.map((measure) => words.measures[measure]), page.p50, page.p95],
    ...rows.map(([title, figures]) => [title, format.number(figures.requests), ...cells(figures)]),
  ];
}

export function windowRows({ windows }: Series, most: number, { monitor: words }: Language): [string, Figures][] {
  return windows.slice(-most).map((window) => [words.when(window.start), window]);
}

export function totalRows(
  { totals, reference, slices }: Monitoring,
  { monitor: words }: Language,
): [string, Figures][] {
  return [
    [words.total, totals],
    ...slices.map(({ slice, totals: figures }): [string, Figures] => [slice, figures]),
    ...(reference ? [[words.reference, reference] satisfies [string, Figures]] : []),
  ];
}

export function monitorHeadline({ status, alarms }: Monitoring, { monitor: words }: Language): string {
  return status === 'alarm' ? words.alarms(alarms.length) : words.headlines[status];
}

/** What the headline is worth, or how to get a better one. */
export function monitorReasons({ status, detectableFall = 0 }: Monitoring, { monitor: words }: Language): string[] {
  if (status === 'no_alarm') return [words.wouldSee(Math.round(detectableFall * 100))];
  if (status === 'no_reference') return [words.onlyOutage];
  return status === 'too_little_traffic' ? [words.needsMore(LEAST_REQUESTS)] : [];
}

export function alarmSentences(alarm: Alarm, language: Language): [what: string, when: string] {
  const { format, monitor: words } = language;
  const { measure, value, reference, start, end, ongoing } = alarm;
  const write = (figure: number): string => measureText(measure, figure, language);
  return [
    words.alarm({ ...alarm, value: write(value), reference: reference === undefined ? undefined : write(reference) }),
    start === undefined
      ? words.undated
      : words.began(format.dateTime(start), ongoing ? undefined : format.dateTime(end ?? start)),
  ];
}

export function skipSentences(skipped: Skipped, { monitor: words }: Language = en, inReference = false): string[] {
  return Object.entries(skipped).map(([reason, { count, first }]) =>
    words.skipped(reason as SkipReason, count, first, inReference),
  );
}

function noteSentence(note: TrafficNote, { monitor: words }: Language): string {
  switch (note.kind) {
    case 'ungraded':
      return words.ungraded(note.count, note.reason);
    case 'unwatched':
      return words.unwatched(note.measures);
    case 'poor_reference':
      return words.poorReference(note.measures);
    case 'thin_slices':
      return words.thinSlices(note.slices);
    case 'new_slices':
      return words.newSlices(note.slices);
    case 'judge_stopped':
      return words.judgeStopped(note.reason, note.count);
    case 'advisory_judge':
      return words.advisoryJudge;
    case 'overlap':
      return words.overlap;
    default:
      return words.counts[note.kind](note.count);
  }
}

function checkSentences({ checks, totals }: Monitoring, { monitor: words }: Language): string[] {
  if (!checks) return [];
  const { free, judges, leftOut, failures, spend } = checks;
  const failed = Object.entries(failures).sort(([, a], [, b]) => b - a);
  return [
    free.length > 0 && words.checked(free),
    judges.length > 0 && words.judged(judges, totals.counted[free.length > 0 ? 'judgedRate' : 'validRate'], spend),
    failed.length > 0 && words.failures(failed),
    ...leftOut.map(({ name, reason, needs }) => words.leftOut(name, reason, needs)),
  ].filter((sentence) => typeof sentence === 'string');
}

export function monitorNotes(report: Monitoring, language: Language): string[] {
  return [
    ...checkSentences(report, language),
    ...skipSentences(report.skipped, language),
    ...skipSentences(report.skippedInReference, language, true),
    ...report.notes.map((note) => noteSentence(note, language)),
  ];
}

function alarmLines(alarm: Monitoring['alarms'][number]): string[] {
  const [what, when] = alarmSentences(alarm, en);
  const examples = alarm.examples.slice(0, PRINTED.examples);
  return [
    `  - ${what}. ${when}`,
    ...examples.map(({ id, question, detail }) => `      ${id}  ${quote(question, 60)} → ${quote(detail, 100)}`),
    `    ${en.monitor.makeCases}`,
    `      ${shellWords(alarm.mine)}`,
  ];
}

export function monitorLines(report: Monitoring): string[] {
  const { monitor: words } = en;
  const rows = [...windowRows(report, PRINTED.windows, en), ...totalRows(report, en)];
  const [windowsLeft, alarmsLeft] = [report.windows.length - PRINTED.windows, report.alarms.length - PRINTED.alarms];
  const notes = [...(windowsLeft > 0 ? [words.earlier(windowsLeft)] : []), ...monitorNotes(report, en)];
  return [
    ...alignColumns(figuresTable(report, words.window, rows, en)),
    '',
    ...(notes.length > 0 ? [...notes, ''] : []),
    monitorHeadline(report, en),
    ...monitorReasons(report, en).map((reason) => `  - ${reason}`),
    ...report.alarms.slice(0, PRINTED.alarms).flatMap(alarmLines),
    ...(alarmsLeft > 0 ? [`  - ${words.moreAlarms(alarmsLeft)}`] : []),
  ];
}

function isoTime(time: number | undefined): string | null {
  return time === undefined ? null : new Date(time).toISOString();
}

function figuresJson(figures: Figures): object {
  const { requests, calls, counted } = figures;
  const known = Object.fromEntries(FIGURES.map((name) => [name, figures[name]]));
  // A sum of costs has noise in its last digits.
  return {
    requests,
    calls,
    ...mapValues(known, (value) => (value === undefined ? null : Number(value.toFixed(12)))),
    counted,
  };
}

function seriesJson({ totals, windows }: Series): object {
  return {
    totals: figuresJson(totals),
    windows: windows.map((window) => ({ start: isoTime(window.start), ...figuresJson(window) })),
  };
}

export function monitorJson(report: Monitoring): object {
  const { status, windowMs, period, reference, detectableFall = null, checks = null, skipped } = report;
  return {
    version: 1,
    status,
    reasons: [monitorHeadline(report, en), ...monitorReasons(report, en)],
    alarms: report.alarms.map((alarm) => ({
      ...alarm,
      ...mapValues({ start: alarm.start, raisedAt: alarm.raisedAt, end: alarm.end }, isoTime),
      reference: alarm.reference ?? null,
      message: alarmSentences(alarm, en).join('. '),
      mine: shellWords(alarm.mine),
    })),
    ...{ windowMs, from: isoTime(period?.[0]), to: isoTime(period?.[1]), detectableFall },
    ...seriesJson(report),
    slices: report.slices.map((series) => ({ slice: series.slice, ...seriesJson(series) })),
    reference: reference ? figuresJson(reference) : null,
    checks,
    skipped,
    notes: monitorNotes(report, en),
  };
}
