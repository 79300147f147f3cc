import type { EarlyStop } from '../../../model/draw.ts';
import type { Alarm, LeftOutReason, SkipReason, TrafficMeasure, TrafficStatus } from '../../../model/monitoring.ts';
import type { Spend } from '../../../model/spend.ts';
import { oneLine, plural } from '../../../text/display.ts';
import { describeSpend, list, name, names } from './format.ts';

/** An alarm's figures, ready to show. */
export interface AlarmWords extends Pick<Alarm, 'rule' | 'measure' | 'slice' | 'requests'> {
  value: string;
  reference?: string;
}

const measures: Record<TrafficMeasure, string> = {
  successRate: 'success',
  validRate: 'validity',
  judgedRate: 'judged good',
  refusalRate: 'refusals',
  cutRate: 'cut replies',
  emptyRate: 'empty answers',
  slowRate: 'slow requests',
  costPerRequest: 'cost/request',
};

const rules: Record<Alarm['rule'], string> = { drift: 'Worse', outage: 'Outage', cost: 'Jump in cost' };

const skips: Record<SkipReason, (count: number) => string> = {
  damaged: (count) => `${plural(count, 'record')} with broken JSON or text`,
  unknown: (count) => `${plural(count, 'record')} of no known format`,
  no_call: (count) => `${plural(count, 'trace')} with no model call`,
  empty_file: (count) => plural(count, 'empty file'),
  other_file: (count) => `${plural(count, 'file')} not named like a log`,
  redacted: (count) => `${plural(count, 'request')} whose text is redacted`,
  no_question: (count) => `${plural(count, 'request')} with no message from the user`,
  ungraded: (count) => `${plural(count, 'answer')} that could not be graded, and may have failed`,
};

const leftOut: Record<LeftOutReason, string> = {
  expected: 'it needs the expected answer or another field of a case',
  one_case: 'it belongs to single cases',
  not_recorded: 'it needs more than a recorded answer',
  no_sample: 'a judge runs only with --sample or --max-cost',
  other_grader: "--max-cost cannot hold a grader that is not one of this pack's providers",
};

const judgeStops: Record<EarlyStop['reason'], string> = {
  cost: 'it reached --max-cost',
  calls: 'it reached its cap',
  unpriced: 'the cost of its calls is unknown, so --max-cost cannot be held',
  errors: 'it could not grade',
};

const headlines: Record<Exclude<TrafficStatus, 'alarm'>, string> = {
  no_alarm: 'NO ALARM: the traffic is no worse than its reference',
  no_reference: 'MEASURED ONLY: there is no reference period to compare with',
  too_little_traffic: 'TOO LITTLE TRAFFIC: a fall could not be seen in it',
  incomplete: 'INCOMPLETE: too much of the traffic could not be read, dated or graded',
  silent: 'SILENT: the traffic stopped for a time, so the service or its logging may have been down',
};

const measureList = (some: readonly TrafficMeasure[]): string => list(some.map((measure) => measures[measure]));

export const monitor = {
  measures,
  headlines,
  alarms: (count: number): string => `ALARM: ${plural(count, 'problem')} in the traffic`,
  window: 'window (UTC)',
  /** A window's start, short enough for a table or an axis. */
  when: (time: number): string => new Date(time).toISOString().slice(0, 16).replace('T', ' '),
  requests: 'requests',
  latency: 'p95 latency (ms)',
  total: 'total',
  reference: 'reference',
  totals: 'In total',
  trends: 'Window by window',
  trendKey: 'The band is the 95% interval, and the dashed level is the reference. Red points are in an alarm.',
  latest: (count: number): string => `The last ${plural(count, 'window')}`,
  earlier: (count: number): string => `${plural(count, 'earlier window')}: see the page or --json.`,
  moreAlarms: (count: number): string => `${count} more: see the JSON.`,
  period: (first: string, last: string): string => `${first} to ${last}`,
  size: (requests: number, calls: number): string => `${plural(requests, 'request')}, ${plural(calls, 'model call')}`,
  alarm: ({ rule, measure, slice, value, reference, requests }: AlarmWords): string =>
    `${rules[rule]}: ${measures[measure]}${slice ? ` for ${name(slice)}` : ''} ${value} in ${plural(requests, 'request')}${reference ? `, against ${reference}` : ''}`,
  began: (start: string, lastWindow: string | undefined): string =>
    `It began at ${start}, and ${lastWindow ? `was last seen in the window of ${lastWindow}` : 'goes on'}.`,
  alsoIn: (slices: readonly [slice: string, value: string][]): string =>
    `Seen in: ${list(slices.map(([slice, value]) => `${name(slice)} ${value}`))}.`,
  undated: 'These requests have no time.',
  examples: 'Example requests',
  makeCases: (count: number, all: number): string =>
    count < all
      ? `Turn ${count} of the ${all} into cases. For more, give mine --select or --where in place of the ids:`
      : 'Turn them into cases:',
  wouldSee: (points: number): string =>
    `A lasting fall of about ${plural(points, 'point')} would have raised an alarm.`,
  silence: (from: string, to: string): string =>
    `No request came from ${from} to ${to}. The reference was never so quiet for so long.`,
  onlyOutage: 'Only an outage raises an alarm without one. Give the logs of a good period with --against.',
  needsMore: (least: number): string =>
    `Each period needs at least ${least} requests, and the traffic must fill four windows or more. Give a longer log, or a shorter --window.`,
  skipped: (reason: SkipReason, count: number, first: string, inReference: boolean): string =>
    `Skipped ${skips[reason](count)}${inReference ? ' in the reference' : ''} (first: ${oneLine(first, 200)}).`,
  checked: (checks: readonly string[]): string => `Checked on every recorded answer: ${names(checks)}.`,
  judged: (checks: readonly string[], answers: number, inReference: number | undefined, spend: Spend): string =>
    `Judged on a sample of ${plural(answers, 'answer')}${inReference ? `, and ${inReference} of the reference` : ''}: ${names(checks)}. The judge made ${describeSpend(spend)}.`,
  failures: (counts: readonly [check: string, count: number][]): string =>
    `Failed checks: ${list(counts.map(([check, count]) => `${name(check)} ${count}`))}.`,
  leftOut: (check: string, reason: LeftOutReason, needs: string | undefined): string =>
    `Left out ${name(check)}: ${leftOut[reason]}${needs ? ` (${name(needs)})` : ''}.`,
  counts: {
    empty_windows: (count: number): string =>
      `${plural(count, 'window')} had no requests, so nothing is known about that time. The service or its logging may have been down.`,
    untimed: (count: number): string =>
      `${plural(count, 'request')} had no time that could be read: in the total, and in no window. Log "time" in ISO 8601, or give --map time=PATH.`,
    unpriced: (count: number): string =>
      `The cost of ${plural(count, 'request')} is unknown. Cost/request is that of the others.`,
    no_text: (count: number): string =>
      `The answer to ${plural(count, 'request')} is redacted or not recorded, and could not be read.`,
  },
  ungraded: (count: number, reason: string): string =>
    `${plural(count, 'answer')} could not be graded. The first: ${reason}`,
  unwatched: (some: readonly TrafficMeasure[]): string => `Too little is recorded to compare: ${measureList(some)}.`,
  poorReference: (some: readonly TrafficMeasure[]): string =>
    `Half of the reference or more is bad already, so it sets a low bar for: ${measureList(some)}.`,
  thinSlices: (slices: readonly string[]): string => `Too little traffic to see a fall in: ${names(slices)}.`,
  newSlices: (slices: readonly string[]): string =>
    `Compared with the whole reference, which has too little of them: ${names(slices)}.`,
  judgeStopped: (reason: EarlyStop['reason'], count: number): string =>
    `The judge stopped with ${plural(count, 'answer')} left, because ${judgeStops[reason]}.`,
  advisoryJudge: 'The judge is advisory, so it raises no alarm. See "avalai-eval calibrate --help".',
  overlap:
    'The reference shares files with the traffic, which can hide a fall. Give --against the logs of another period.',
};
