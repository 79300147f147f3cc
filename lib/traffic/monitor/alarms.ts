// The rules that raise an alarm. They are pure, so the benchmark runs this very code.

import {
  type Alarm,
  countsFaults,
  type Example,
  LEAST_REQUESTS,
  type Rate,
  type TrafficMeasure,
} from '../../model/monitoring.ts';
import { betaQuantile, binomialCdf } from '../../stats/distributions.ts';
import { driftAt, likeliestRun } from '../../stats/drift.ts';
import { rateOf, SLACK, sum, type Tally } from '../../stats/summary.ts';
import { dearestFirst, type RequestTally, type SliceTallies, type Traffic } from './cells.ts';
import { type BadStretch, findRuns, type Window } from './runs.ts';

/** The chance of any false alarm in `HORIZON` windows, which is a month of hours. */
const ALPHA = 0.01;
const HORIZON = 720;
/** The part of that chance which the outage rule takes. It needs little, because its evidence is strong. */
const OUTAGE_SHARE = 0.1;
/** A rate may be this much under the usual one, as a steady service is on a slow day. */
const TOLERANCE = 0.02;
/** The low end of a 95% interval. */
const LUCK = 0.025;
/** In an outage at most this share of the requests succeeds. */
export const OUTAGE_RATE = 0.5;
/** An outage must be beyond chance for a service that succeeds this often, so one failure in two is none. */
const WORKING_RATE = 0.9;
/** A smaller rise can come from the mix of requests alone. A jump is told sooner, since it need only be above the usual. */
const [COST_RISE, COST_JUMP] = [1.25, 2];
/** A request is slow when it takes this many times the reference's p95. */
const SLOW = 2;
/** A recovery is shown when a trouble that went on would look so good this seldom. */
const RECOVERY = 0.05;
/** In standard errors. One dear request scores about 1, however dear it is. */
const COST_CERTAINTY = 3.5;
/** Enough to start a review with, in a command that still fits a screen. */
const EXAMPLES_SHOWN = 10;

/** One track, what it is compared with, and its part of the chance of a false alarm. */
export interface Watch {
  slice?: string;
  track: SliceTallies;
  usual?: RequestTally;
  rates: Rate[];
  alpha: number;
}

function pooled(windows: readonly Window[], rate: Rate): Tally {
  const tallies = windows.map(({ cell }) => cell.tallies[rate]);
  return { passes: sum(tallies.map(({ passes }) => passes)), trials: sum(tallies.map(({ trials }) => trials)) };
}

/** A small reference may have been lucky, so the level is never above the low end of its interval. */
function referenceLevel({ passes, trials }: Tally, alpha: number): number {
  // Among many slices one is likely to have been lucky, so their intervals are wider.
  const low = passes > 0 ? betaQuantile(LUCK * Math.min(1, (2 * alpha) / ALPHA), passes, trials - passes + 1) : 0;
  return Math.max(0, Math.min(passes / trials - TOLERANCE, low));
}

function alarmThreshold({ alpha, rates }: Watch): number {
  return (HORIZON * rates.length) / (alpha * (1 - OUTAGE_SHARE));
}

/** One from each window in turn, the newest first, so that they show the whole of the trouble. */
function examplesIn(windows: readonly Window[], measure: TrafficMeasure): Example[] {
  const ranked = windows
    .toReversed()
    .flatMap(({ cell }) => (cell.examples[measure] ?? []).map((example, rank) => ({ example, rank })));
  ranked.sort((a, b) => (measure === 'costPerRequest' ? dearestFirst(a.example, b.example) : a.rank - b.rank));
  return [...new Map(ranked.map(({ example }) => [example.id, example])).values()].slice(0, EXAMPLES_SHOWN);
}

function describeRun({ windows, raised, ongoing }: BadStretch, measure: TrafficMeasure) {
  const [start, end] = [windows[0]?.start, windows.at(-1)?.start];
  return { measure, start, raisedAt: raised?.start, end, ongoing, examples: examplesIn(windows, measure) };
}

function isAbove(after: readonly Window[], rate: Rate, fallen: number): boolean {
  const { passes, trials } = pooled(after, rate);
  return trials >= LEAST_REQUESTS && binomialCdf(trials - passes, trials, 1 - fallen) <= RECOVERY;
}

function rateFigures(
  run: readonly Window[],
  rate: Rate,
  usual: RequestTally | undefined,
): Pick<Alarm, 'value' | 'reference' | 'requests' | 'faulty'> {
  const shown = (tally: Tally): number => (countsFaults(rate) ? 1 - rateOf(tally) : rateOf(tally));
  const tally = pooled(run, rate);
  return {
    value: shown(tally),
    reference: usual && shown(usual.tallies[rate]),
    requests: tally.trials,
    faulty: tally.trials - tally.passes,
  };
}

function outages({ usual, alpha }: Watch, windows: readonly Window[]): (Alarm & { run: Window[] })[] {
  const level = usual ? referenceLevel(usual.tallies.successRate, alpha) : 0;
  // A reference that was down itself is no excuse.
  const working = level > OUTAGE_RATE ? Math.min(level, WORKING_RATE) : WORKING_RATE;
  const isCertain = (run: readonly Window[]): boolean => {
    const { passes, trials } = pooled(run, 'successRate');
    return binomialCdf(passes, trials, working) <= (alpha * OUTAGE_SHARE) / HORIZON;
  };
  return findRuns(windows, {
    excess: ({ tallies: { successRate } }) => successRate.trials * (OUTAGE_RATE + SLACK) - successRate.passes,
    isCertain,
    hasRecovered: (after) => isAbove(after, 'successRate', OUTAGE_RATE),
  }).map((run) => ({
    rule: 'outage',
    run: run.windows,
    ...describeRun(run, 'successRate'),
    ...rateFigures(run.windows, 'successRate', usual),
  }));
}

function drifts(watch: Watch, rate: Rate, given: readonly Window[]): Alarm[] {
  const usual = (watch.usual as RequestTally).tallies[rate];
  const level = referenceLevel(usual, watch.alpha);
  const windows = given.filter(({ cell }) => cell.tallies[rate].trials > 0);
  const tallies = windows.map(({ cell }) => cell.tallies[rate]);
  const alarms: Alarm[] = [];
  for (let from = 0; ; ) {
    const found = driftAt(tallies.slice(from), level, alarmThreshold(watch));
    if (found === undefined) return alarms;
    const raised = from + found;
    const runBefore = (fallen: number): number =>
      likeliestRun(tallies.slice(from, raised + 1).reverse(), level + TOLERANCE / 2, fallen) || 1;
    // The depth of the fall and its start depend on each other, so a first guess at the start gives the depth.
    const guess = pooled(windows.slice(raised + 1 - runBefore(level * (1 - 2 * TOLERANCE)), raised + 1), rate);
    const fallen = Math.min(level, (guess.passes + 0.5) / (guess.trials + 1));
    const first = raised + 1 - runBefore(fallen);
    from = raised + 1 + likeliestRun(tallies.slice(raised + 1), level + TOLERANCE / 2, fallen);
    const run = windows.slice(first, from);
    alarms.push({
      rule: 'drift',
      ...describeRun(
        { windows: run, raised: windows[raised], ongoing: !isAbove(windows.slice(from), rate, fallen) },
        rate,
      ),
      ...rateFigures(run, rate, watch.usual),
    });
  }
}

function summariseCost(cells: readonly RequestTally[]): { count: number; mean: number; noise: number } {
  const [count = 0, total = 0, squares = 0] = (['count', 'sum', 'squares'] as const).map((part) =>
    sum(cells.map(({ cost }) => cost[part])),
  );
  const mean = total / count;
  return { count, mean, noise: Math.sqrt(Math.max(0, squares / count - mean ** 2) / (count - 1)) };
}

function costJumps({ usual }: Watch, given: readonly Window[]): Alarm[] {
  if (!usual || usual.cost.count < LEAST_REQUESTS) return [];
  const before = summariseCost([usual]);
  const windows = given.filter(({ cell }) => cell.cost.count > 0);
  const costIn = (run: readonly Window[]) => summariseCost(run.map(({ cell }) => cell));
  const isCertain = (run: readonly Window[]): boolean => {
    const { count, mean, noise } = costIn(run);
    const times = mean > COST_JUMP * before.mean * (1 - SLACK) ? 1 : COST_RISE;
    return (
      count >= LEAST_REQUESTS && mean - times * before.mean > COST_CERTAINTY * Math.hypot(noise, times * before.noise)
    );
  };
  const hasRecovered = (after: readonly Window[]): boolean => {
    const { count, mean, noise } = costIn(after);
    return count >= LEAST_REQUESTS && mean + 2 * noise < COST_RISE * before.mean;
  };
  const excess = ({ cost }: RequestTally): number => cost.sum - cost.count * COST_RISE * before.mean;
  return findRuns(windows, { excess, isCertain, hasRecovered }).map((run) => {
    const { mean, count } = costIn(run.windows);
    return {
      rule: 'cost',
      ...describeRun(run, 'costPerRequest'),
      value: mean,
      reference: before.mean,
      requests: count,
      faulty: count,
    };
  });
}

/** Each slice is held to its own past, where it has one. */
export function markSlow(traffic: Traffic, reference: Traffic): void {
  for (const slice of [undefined, ...traffic.slices.keys()]) {
    const [track, past] = [traffic, reference].map(({ all, slices }) =>
      slice === undefined ? all : slices.get(slice),
    );
    const usual = past && past.total.requests >= LEAST_REQUESTS ? past.total : reference.all.total;
    const { p95LatencyMs } = usual.figures();
    for (const cell of track && p95LatencyMs ? [usual, track.total, ...track.windows.values()] : [])
      cell.countSlow(SLOW * Number(p95LatencyMs));
  }
}

/** The total keeps half of the chance of a false alarm, and the slices share the rest. */
export function planWatches(traffic: Traffic, reference: Traffic | undefined, rates: readonly Rate[]): Watch[] {
  const enough = (track: SliceTallies | undefined): RequestTally | undefined =>
    track && track.total.requests >= LEAST_REQUESTS ? track.total : undefined;
  const watch = (track: SliceTallies, alpha: number, slice?: string): Watch => {
    // A new model or prompt has no past of its own, and must be as good as all that it replaces.
    const usual = enough(slice === undefined ? undefined : reference?.slices.get(slice)) ?? enough(reference?.all);
    const known = (rate: Rate): boolean =>
      track.total.tallies[rate].trials > 0 && (usual?.tallies[rate].trials ?? 0) > 0;
    return { slice, track, usual, alpha, rates: rates.filter(known) };
  };
  const { all, slices } = traffic;
  return [
    watch(all, slices.size > 0 ? ALPHA / 2 : ALPHA),
    ...[...slices].map(([slice, track]) => watch(track, ALPHA / 2 / slices.size, slice)),
  ];
}

export function raiseAlarms(watch: Watch): Alarm[] {
  const windows: Window[] = watch.track.timeline();
  const untimed = watch.track.windows.get(undefined);
  const groups = untimed ? [windows, [{ cell: untimed }]] : [windows];
  const down = groups.flatMap((group) => outages(watch, group));
  const inOutage = new Set(down.flatMap(({ run }) => run));
  return [
    ...down.map(({ run: _, ...alarm }) => alarm),
    // An outage is told once, and not again as a fall of the success rate.
    ...watch.rates.flatMap((rate) =>
      drifts(
        watch,
        rate,
        windows.filter((window) => rate !== 'successRate' || !inOutage.has(window)),
      ),
    ),
    ...groups.flatMap((group) => costJumps(watch, group)),
  ].map((alarm) => ({ ...alarm, slice: watch.slice }));
}

/** The least fall, in whole points, that these windows would have shown. Undefined when they would miss a halving. */
export function smallestAlarmingFall(watch: Watch, rate: Rate): number | undefined {
  if (!watch.usual || !watch.rates.includes(rate)) return undefined;
  const usual = watch.usual.tallies[rate];
  const level = referenceLevel(usual, watch.alpha);
  const sizes = watch.track
    .timeline()
    .map(({ cell }) => cell.tallies[rate].trials)
    .filter(Boolean);
  for (let points = 1; points <= 50 * rateOf(usual); points++) {
    const fallen = sizes.map((trials) => ({ passes: trials * (rateOf(usual) - points / 100), trials }));
    if (driftAt(fallen, level, alarmThreshold(watch)) !== undefined) return points / 100;
  }
  return undefined;
}
