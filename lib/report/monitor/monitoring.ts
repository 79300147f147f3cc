// Live traffic in words, and as a table.
import {
  type Alarm,
  type Figures,
  LEAST_REQUESTS,
  type Monitoring,
  RATES,
  type Skipped,
  type SkipReason,
  type TrafficMeasure,
  type TrafficNote,
  type TrafficSeries,
} from '../../model/monitoring.ts';
import { alignColumns } from '../../text/columns.ts';
import { quote, shellWords } from '../../text/display.ts';
import { en } from '../languages/en/index.ts';
import type { Language } from '../languages/index.ts';
import { type Problem, problemsIn } from './problems.ts';

/** What fits a terminal's screen or a mail from cron. The page and the JSON have more. */
const PRINTED = { windows: 24, alarms: 10, examples: 3 };

export function measureText(measure: TrafficMeasure, value: number | undefined, { format }: Language): string {
  return measure === 'costPerRequest' ? format.dollars(value) : format.percent(value);
}

/** Validity has no column unless checks were run, and the rarer faults none unless they were seen. */
export function shownMeasures({ checks, totals }: Monitoring): TrafficMeasure[] {
  const hidden = {
    emptyRate: !totals.emptyRate,
    slowRate: !totals.slowRate,
    validRate: !checks,
    judgedRate: !checks?.free.length || !checks.judges.length,
  };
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

export function windowRows(
  { windows }: TrafficSeries,
  most: number,
  { monitor: words }: Language,
): [string, Figures][] {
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

export function monitorHeadline(report: Monitoring, { monitor: words }: Language): string {
  return report.status === 'alarm' ? words.alarms(problemsIn(report).length) : words.headlines[report.status];
}

/** What the headline is worth, or how to get a better one. */
export function monitorReasons(
  { status, silence, detectableFall = 0 }: Monitoring,
  { format, monitor: words }: Language,
): string[] {
  if (silence) return [words.silence(format.dateTime(silence[0]), format.dateTime(silence[1]))];
  if (status === 'no_alarm') return [words.wouldSee(Math.round(detectableFall * 100))];
  if (status === 'no_reference') return [words.onlyOutage];
  return status === 'too_little_traffic' ? [words.needsMore(LEAST_REQUESTS)] : [];
}

export function alarmSentences(alarm: Alarm & Partial<Problem>, language: Language): [what: string, ...more: string[]] {
  const { format, monitor: words } = language;
  const { measure, value, reference, start, end, ongoing, alsoIn = [] } = alarm;
  const write = (figure: number): string => measureText(measure, figure, language);
  return [
    words.alarm({ ...alarm, value: write(value), reference: reference === undefined ? undefined : write(reference) }),
    start === undefined
      ? words.undated
      : words.began(format.dateTime(start), ongoing ? undefined : format.dateTime(end ?? start)),
    ...(alsoIn.length > 0
      ? [
          words.alsoIn(
            alsoIn.map((other) => [
              [other.slice ?? words.total, other.measure === measure ? [] : words.measures[other.measure]]
                .flat()
                .join(', '),
              measureText(other.measure, other.value, language),
            ]),
          ),
        ]
      : []),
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

function checkSentences({ checks, totals, reference }: Monitoring, { monitor: words }: Language): string[] {
  if (!checks) return [];
  const { free, judges, leftOut, failures, spend } = checks;
  const rate = free.length > 0 ? 'judgedRate' : 'validRate';
  const failed = Object.entries(failures).sort(([, a], [, b]) => b - a);
  return [
    free.length > 0 && words.checked(free),
    judges.length > 0 && words.judged(judges, totals.counted[rate], reference?.counted[rate], spend),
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

function alarmLines(alarm: Problem): string[] {
  const [what, ...more] = alarmSentences(alarm, en);
  const examples = alarm.examples.slice(0, PRINTED.examples);
  return [
    `  - ${what}.`,
    ...more.map((sentence) => `    ${sentence}`),
    ...examples.map(
      ({ id, time, language, question, detail }) =>
        `      ${[id, time && en.monitor.when(time), language].filter(Boolean).join('  ')}  ${quote(question, 60)} → ${quote(detail, 100)}`,
    ),
    `    ${en.monitor.makeCases(alarm.examples.length, alarm.faulty)}`,
    `      ${shellWords(alarm.mine)}`,
  ];
}

export function monitorLines(report: Monitoring): string[] {
  const { monitor: words } = en;
  const rows = [...windowRows(report, PRINTED.windows, en), ...totalRows(report, en)];
  const problems = problemsIn(report);
  const [windowsLeft, alarmsLeft] = [report.windows.length - PRINTED.windows, problems.length - PRINTED.alarms];
  const notes = [...(windowsLeft > 0 ? [words.earlier(windowsLeft)] : []), ...monitorNotes(report, en)];
  return [
    ...alignColumns(figuresTable(report, words.window, rows, en)),
    '',
    ...(notes.length > 0 ? [...notes, ''] : []),
    monitorHeadline(report, en),
    ...problems.slice(0, PRINTED.alarms).flatMap(alarmLines),
    ...(alarmsLeft > 0 ? [`  - ${words.moreAlarms(alarmsLeft)}`] : []),
    ...monitorReasons(report, en).map((reason) => `  - ${reason}`),
  ];
}
