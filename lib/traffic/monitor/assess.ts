// What the traffic allows to be said: its alarms, and why there may be none to see. Pure.
import {
  type Alarm,
  countUnread,
  hasManyUnread,
  LEAST_REQUESTS,
  MOST_UNSEEN,
  type Monitoring,
  RATES,
  type Rate,
  type Skipped,
  type TrafficNote,
  type TrafficStatus,
} from '../../model/monitoring.ts';
import { rateOf, sum } from '../../stats/summary.ts';
import { markSlow, OUTAGE_RATE, planWatches, raiseAlarms, smallestAlarmingFall, type Watch } from './alarms.ts';
import type { Traffic } from './cells.ts';
import { gapsIn, type Silence, unusualSilence } from './silence.ts';

export interface Observed {
  traffic: Traffic;
  skipped: Skipped;
  /** Requests that succeeded, and whose answer was not recorded. */
  textless: number;
}

/** The rates that the user asked checks for, and that may raise an alarm. */
export interface WantedRates {
  rates: readonly Rate[];
  /** Those that are measured on a sample. */
  sampled: readonly Rate[];
  /** The share of that sample which could not be graded. */
  unjudged?: number;
  /** The time up to which the traffic should reach. */
  now?: number;
}

function hasGaps({ traffic, skipped }: Observed, { rates, sampled, unjudged = 0 }: WantedRates): boolean {
  const { requests, tallies } = traffic.all.total;
  const unread = countUnread(skipped);
  const untimed = traffic.all.windows.get(undefined)?.requests ?? 0;
  const answers = tallies.successRate.passes;
  const lacksGrades = (rate: Rate): boolean =>
    sampled.includes(rate)
      ? tallies[rate].trials === 0 || unjudged > MOST_UNSEEN
      : tallies[rate].trials < answers * (1 - MOST_UNSEEN);
  return unread + untimed > MOST_UNSEEN * (requests + unread) || (answers > 0 && rates.some(lacksGrades));
}

function gapNotes({ traffic, textless }: Observed, gaps: readonly Silence[], windowMs: number): TrafficNote[] {
  const { total, windows } = traffic.all;
  const unpriced = total.cost.count > 0 ? total.tallies.successRate.passes - total.cost.count : 0;
  const counts = {
    empty_windows: sum(gaps.map(([from, to]) => to - from)) / windowMs,
    untimed: windows.get(undefined)?.requests ?? 0,
    unpriced,
    no_text: textless,
  };
  return Object.entries(counts).flatMap(([kind, count]) => (count > 0 ? ({ kind, count } as TrafficNote) : []));
}

function comparisonNotes([whole, ...parts]: Watch[], reference: Traffic, rates: readonly Rate[]): TrafficNote[] {
  if (!whole?.usual) return [];
  const { usual, track } = whole;
  const isUnwatched = (rate: Rate): boolean =>
    rate === 'judgedRate' ? smallestAlarmingFall(whole, rate) === undefined : !whole.rates.includes(rate);
  const isPriced = Math.min(usual.cost.count, track.total.cost.count) >= LEAST_REQUESTS;
  const unwatched = [...rates.filter(isUnwatched), ...(isPriced ? [] : ['costPerRequest' as const])];
  const poor = whole.rates.filter((rate) => rateOf(usual.tallies[rate]) <= OUTAGE_RATE);
  const named = (holds: (watch: Watch) => boolean): string[] => parts.filter(holds).map(({ slice = '' }) => slice);
  const notes: TrafficNote[] = [
    { kind: 'unwatched', measures: unwatched },
    { kind: 'poor_reference', measures: poor },
    { kind: 'thin_slices', slices: named((watch) => smallestAlarmingFall(watch, 'successRate') === undefined) },
    { kind: 'new_slices', slices: named((watch) => watch.usual === reference.all.total) },
  ];
  return notes.filter((note) => ('measures' in note ? note.measures : 'slices' in note ? note.slices : []).length > 0);
}

export function assess(
  current: Observed,
  reference: Observed | undefined,
  asked: WantedRates,
  windowMs: number,
): Pick<Monitoring, 'status' | 'detectableFall' | 'silence' | 'notes'> & { alarms: Alarm[] } {
  const rates = RATES.filter((rate) => asked.rates.includes(rate) || (rate !== 'validRate' && rate !== 'judgedRate'));
  if (reference) markSlow(current.traffic, reference.traffic);
  const watches = planWatches(current.traffic, reference?.traffic, rates);
  const latest = current.traffic.all.timeline().at(-1)?.start ?? 0;
  // A slice that is no longer served, such as an old prompt, has a last window of its own.
  const isServed = ({ track }: Watch): boolean => (track.timeline().at(-1)?.start ?? latest) >= latest - windowMs;
  const alarms = watches.flatMap((watch) =>
    raiseAlarms(watch).map((alarm) => ({ ...alarm, ongoing: alarm.ongoing && isServed(watch) })),
  );
  const main = rates.filter((rate) => rate === 'successRate' || rate === 'validRate');
  const falls = main.map((rate) => smallestAlarmingFall(watches[0] as Watch, rate));
  const fall = falls.includes(undefined) ? undefined : Math.max(...(falls as number[]));
  const gaps = gapsIn(
    current.traffic.all,
    windowMs,
    asked.now === undefined ? undefined : current.traffic.windowStart(asked.now),
  );
  const silence = reference && unusualSilence(gaps, reference.traffic.all);
  const holds: [TrafficStatus, boolean][] = [
    ['alarm', alarms.length > 0],
    ['silent', silence !== undefined],
    ['incomplete', hasManyUnread(current.skipped, current.traffic.all.total.requests)],
    ['too_little_traffic', current.traffic.all.total.requests < LEAST_REQUESTS],
    ['incomplete', hasGaps(current, asked) || (reference !== undefined && hasGaps(reference, asked))],
    ['no_reference', !reference],
    ['too_little_traffic', fall === undefined],
  ];
  return {
    status: holds.find(([, isSo]) => isSo)?.[0] ?? 'no_alarm',
    detectableFall: fall,
    silence,
    alarms,
    notes: [
      ...gapNotes(current, gaps, windowMs),
      ...(reference ? comparisonNotes(watches, reference.traffic, rates) : []),
    ],
  };
}
