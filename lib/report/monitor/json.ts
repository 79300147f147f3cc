import { mapValues } from '../../core/json.ts';
import { type Figures, type Monitoring, RATES, type TrafficSeries } from '../../model/monitoring.ts';
import { shellWords } from '../../text/display.ts';
import { en } from '../languages/en/index.ts';
import { alarmSentences, monitorHeadline, monitorNotes, monitorReasons } from './monitoring.ts';
import { problemsIn } from './problems.ts';

const FIGURES = [
  'inputTokens',
  'outputTokens',
  'costUsd',
  ...RATES,
  'costPerRequest',
  'p50LatencyMs',
  'p95LatencyMs',
] as const;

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

function seriesJson({ totals, windows }: TrafficSeries): object {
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
    problems: problemsIn(report).map(({ measure, slice, start, end, ongoing }) => ({
      measure,
      slice,
      start: isoTime(start),
      end: ongoing ? null : isoTime(end),
      ongoing,
    })),
    alarms: report.alarms.map((alarm) => ({
      ...alarm,
      examples: alarm.examples.map((example) => ({ ...example, time: isoTime(example.time) })),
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
