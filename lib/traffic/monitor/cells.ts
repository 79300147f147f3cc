// Requests added up by window and slice. No request is kept, apart from a few examples.
import { InputError } from '../../core/errors.ts';
import { mapValues } from '../../core/json.ts';
import {
  countsFaults,
  type Example,
  type Figures,
  RATES,
  type Rate,
  type TrafficMeasure,
  type TrafficSeries,
} from '../../model/monitoring.ts';
import { quantile, rateOf, type Tally } from '../../stats/summary.ts';

/** Enough to see what the failures of one window have in common. */
const EXAMPLES_KEPT = 5;
/** More values than this are ids, and no slices. */
const MAX_SLICES = 200;
/** Over a year of hours, and a page that still opens. */
const MAX_WINDOWS = 10_000;
/** A longer gap is only counted, so that one request with a wrong clock does not add years of empty rows. */
const LONGEST_LISTED_GAP = 72;
const SUMS = ['inputTokens', 'outputTokens', 'costUsd'] as const;

export type RequestUsage = Partial<Record<(typeof SUMS)[number] | 'latencyMs', number>> & {
  calls: number;
  failed: boolean;
};

/** The requests of one window, or of all. In each tally a pass is the good outcome. */
export class RequestTally {
  requests = 0;
  calls = 0;
  readonly tallies = Object.fromEntries(RATES.map((rate) => [rate, { passes: 0, trials: 0 }])) as Record<Rate, Tally>;
  /** Of the requests whose cost is known. */
  readonly cost = { count: 0, sum: 0, squares: 0 };
  readonly examples: Partial<Record<TrafficMeasure, Example[]>> = {};
  /** NaN once a term is unknown, because a partial sum would pass for the whole. */
  readonly #sums: Partial<Record<(typeof SUMS)[number], number>> = {};
  readonly #latencies: number[] = [];

  add(usage: RequestUsage, example: () => Example): void {
    const { costUsd, latencyMs, failed } = usage;
    this.requests++;
    this.calls += usage.calls;
    for (const name of SUMS)
      if (usage[name] !== undefined || !failed)
        this.#sums[name] = (this.#sums[name] ?? 0) + (usage[name] ?? Number.NaN);
    // A request that fails at once would make an outage look fast.
    if (latencyMs !== undefined && !failed) {
      this.#latencies.push(latencyMs);
      const slowest = this.examples.slowRate ?? [];
      if (latencyMs > (slowest[EXAMPLES_KEPT - 1]?.latencyMs ?? 0))
        this.examples.slowRate = [...slowest, example()]
          .sort((a, b) => Number(b.latencyMs) - Number(a.latencyMs))
          .slice(0, EXAMPLES_KEPT);
    }
    this.count('successRate', !failed, example);
    if (costUsd === undefined || (failed && costUsd === 0)) return;
    this.cost.count++;
    this.cost.sum += costUsd;
    this.cost.squares += costUsd ** 2;
    const dearest = this.examples.costPerRequest ?? [];
    if (costUsd > (dearest[EXAMPLES_KEPT - 1]?.costUsd ?? 0))
      this.examples.costPerRequest = [...dearest, example()].sort(dearestFirst).slice(0, EXAMPLES_KEPT);
  }

  count(rate: Rate, good: boolean, example: () => Example): void {
    this.tallies[rate].trials++;
    this.tallies[rate].passes += Number(good);
    const kept = this.examples[rate] ?? [];
    if (!good && kept.length < EXAMPLES_KEPT) this.examples[rate] = [...kept, example()];
  }

  /** What is slow is known only once the reference has been read. */
  countSlow(limitMs: number): void {
    this.tallies.slowRate = {
      passes: this.#latencies.filter((time) => time <= limitMs).length,
      trials: this.#latencies.length,
    };
    this.examples.slowRate = this.examples.slowRate?.filter(({ latencyMs = 0 }) => latencyMs > limitMs);
  }

  figures(): Figures {
    const { requests, calls, tallies, cost } = this;
    const rates = mapValues(tallies, ({ passes, trials }, rate) =>
      trials === 0 ? undefined : rateOf({ passes: countsFaults(rate as Rate) ? trials - passes : passes, trials }),
    );
    const known = (value: number | undefined): number | undefined => (Number.isNaN(value) ? undefined : value);
    return {
      requests,
      calls,
      ...Object.fromEntries(SUMS.map((name) => [name, known(this.#sums[name])])),
      ...rates,
      costPerRequest: known(cost.sum / cost.count),
      p50LatencyMs: quantile(this.#latencies, 0.5),
      p95LatencyMs: quantile(this.#latencies, 0.95),
      counted: { ...mapValues(tallies, ({ trials }) => trials), costPerRequest: cost.count } as Figures['counted'],
    };
  }
}

export function dearestFirst(a: Example, b: Example): number {
  return (b.costUsd ?? 0) - (a.costUsd ?? 0);
}

/** All of the traffic, or one slice of it. */
export class SliceTallies {
  readonly total = new RequestTally();
  /** By the time at which each starts. Requests with no time are under `undefined`. */
  readonly windows = new Map<number | undefined, RequestTally>();

  cellAt(start: number | undefined): RequestTally {
    const cell = this.windows.get(start) ?? new RequestTally();
    this.windows.set(start, cell);
    return cell;
  }

  /** The windows that have requests, oldest first. */
  timeline(): { start: number; cell: RequestTally }[] {
    return [...this.windows]
      .flatMap(([start, cell]) => (start === undefined ? [] : { start, cell }))
      .sort((a, b) => a.start - b.start);
  }

  /** With `windowMs`, the empty windows in between are listed too. */
  series(windowMs?: number): TrafficSeries {
    const windows = this.timeline().flatMap(({ start, cell }, index, all) => {
      const gap = windowMs ? ((all[index + 1]?.start ?? start) - start) / windowMs - 1 : 0;
      const empty = Array.from({ length: gap > LONGEST_LISTED_GAP ? 0 : gap }, (_, step) => ({
        start: start + (step + 1) * (windowMs ?? 0),
        ...new RequestTally().figures(),
      }));
      return [{ start, ...cell.figures() }, ...empty];
    });
    return { totals: this.total.figures(), windows };
  }
}

/** One period of traffic. */
export class Traffic {
  readonly all = new SliceTallies();
  readonly slices = new Map<string, SliceTallies>();
  period: [first: number, last: number] | undefined;
  readonly #windowMs: number;
  readonly #zoneMs: number;

  /** `zoneMs` is how far the reader's clock is ahead of UTC, so that a day begins at their midnight. */
  constructor(windowMs: number, zoneMs = 0) {
    this.#windowMs = windowMs;
    this.#zoneMs = zoneMs;
  }

  windowStart(time: number): number {
    return Math.floor((time + this.#zoneMs) / this.#windowMs) * this.#windowMs - this.#zoneMs;
  }

  /** Every cell that a request at this time and in these slices counts in. */
  cellsFor(time: number | undefined, slices: readonly string[] = []): RequestTally[] {
    const start = time === undefined ? undefined : this.windowStart(time);
    if (time !== undefined)
      this.period = [Math.min(time, this.period?.[0] ?? time), Math.max(time, this.period?.[1] ?? time)];
    for (const slice of slices) if (!this.slices.has(slice)) this.slices.set(slice, new SliceTallies());
    if (this.slices.size > MAX_SLICES)
      throw new InputError(`--by gives more than the limit of ${MAX_SLICES} slices. Choose a field with fewer values.`);
    if (this.all.windows.size > MAX_WINDOWS)
      throw new InputError(
        `The traffic fills more than the limit of ${MAX_WINDOWS} windows. Give a longer --window, or --since.`,
      );
    return [this.all, ...slices.map((slice) => this.slices.get(slice) as SliceTallies)].flatMap((track) => [
      track.total,
      track.cellAt(start),
    ]);
  }
}
