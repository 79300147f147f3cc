import { betaQuantile } from './distributions.ts';

export interface Tally {
  passes: number;
  trials: number;
}

export type Interval = [low: number, high: number];

export interface Estimate {
  rate: number;
  interval: Interval;
}

export function sum(values: readonly number[]): number {
  return values.reduce((total, value) => total + value, 0);
}

/** Unknown as soon as one term is: a partial sum would pass for the whole. */
export function sumKnown(values: readonly (number | undefined)[]): number | undefined {
  return values.every((value) => value !== undefined) ? sum(values) : undefined;
}

export function mean(values: readonly number[]): number {
  return sum(values) / values.length;
}

/** Nearest rank, so the result is always a value that was seen. */
export function quantile(values: readonly number[], q: number): number | undefined {
  return Float64Array.from(values).sort()[Math.max(0, Math.ceil(q * values.length) - 1)];
}

export function rateOf({ passes, trials }: Tally): number {
  return passes / trials;
}

/** The 95% Clopper-Pearson interval. `passes` may be fractional: it is then a sum of per-case rates. */
export function estimate(passes: number, trials: number): Estimate {
  const low = passes <= 0 ? 0 : betaQuantile(0.025, passes, trials - passes + 1);
  const high = passes >= trials ? 1 : betaQuantile(0.975, passes + 1, trials - passes);
  return { rate: passes / trials, interval: [low, high] };
}

/** The chance that k trials of a case all pass, averaged over cases that each have at least k trials. */
export function passPowerK(tallies: readonly Tally[], k: number): number {
  const allPass = ({ passes, trials }: Tally): number => {
    let chance = 1;
    for (let i = 0; i < k; i++) chance *= Math.max(0, passes - i) / (trials - i);
    return chance;
  };
  return mean(tallies.map(allPass));
}

/** The first mean less the second, for values in [0, 1] from unpaired trials, with Newcombe's 95% interval. */
export function differenceOfMeans(first: readonly number[], second: readonly number[]): Estimate {
  const [a, b] = [estimate(sum(first), first.length), estimate(sum(second), second.length)];
  const rate = a.rate - b.rate;
  return {
    rate,
    interval: [
      rate - Math.hypot(a.rate - a.interval[0], b.interval[1] - b.rate),
      rate + Math.hypot(a.interval[1] - a.rate, b.rate - b.interval[0]),
    ],
  };
}

export function sampleVariance(values: readonly number[]): number {
  const centre = mean(values);
  return sum(values.map((value) => (value - centre) ** 2)) / Math.max(1, values.length - 1);
}

/** The normal distribution's point for a 95% interval. */
const Z_95 = 1.96;

/**
 * The mean, over strata, of the first mean less the second. The noise is taken from both samples of each stratum
 * together, as an exact test takes it, so the interval is wide where the difference is large.
 */
export function stratifiedDifference(
  strata: readonly (readonly [first: readonly number[], second: readonly number[]])[],
): Estimate {
  const rate = mean(strata.map(([first, second]) => mean(first) - mean(second)));
  const variance = sum(
    strata.map(([first, second]) => sampleVariance([...first, ...second]) * (1 / first.length + 1 / second.length)),
  );
  const margin = (Z_95 * Math.sqrt(variance)) / strata.length;
  return { rate, interval: [Math.max(-1, rate - margin), Math.min(1, rate + margin)] };
}

/** Sums of fractions differ in their last digits, so a limit is compared with this much room. */
export const SLACK = 1e-9;
