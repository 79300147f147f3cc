import { normalCdf } from './distributions.ts';
import { mean, sum } from './summary.ts';

/** The one-sided Mann-Kendall p-value for "later values are lower". It uses ranks, so one bad value cannot decide it. */
export function downwardTrend(values: readonly number[]): number {
  let balance = 0;
  for (const [later, value] of values.entries())
    for (let earlier = 0; earlier < later; earlier++) balance += Math.sign(value - (values[earlier] ?? 0));
  const spread = (n: number): number => (n * (n - 1) * (2 * n + 5)) / 18;
  const ties = [...Map.groupBy(values, (value) => value).values()].map(({ length }) => spread(length));
  const variance = spread(values.length) - sum(ties);
  return variance > 0 ? normalCdf((balance + 1) / Math.sqrt(variance)) : 1;
}

export interface Fit {
  /** How far the fitted values go down, from the first to the last. */
  fall: number;
  /** The sum of squares that the fit leaves unexplained. */
  error: number;
}

function squares(values: readonly number[]): number {
  const centre = mean(values);
  return sum(values.map((value) => (value - centre) ** 2));
}

/** The least-squares line through evenly spaced values. */
export function lineFit(values: readonly number[]): Fit {
  const places = values.map((_, index) => index - (values.length - 1) / 2);
  const slope = sum(values.map((value, index) => value * (places[index] ?? 0))) / squares(places);
  return { fall: -slope * (values.length - 1), error: Math.max(0, squares(values) - slope ** 2 * squares(places)) };
}

/** The least-squares fit of one level before the index `at`, and another from there on. */
export function stepFit(values: readonly number[]): Fit & { at: number } {
  const fits = values.slice(1).map((_, index) => {
    const [before, after] = [values.slice(0, index + 1), values.slice(index + 1)];
    return { at: index + 1, fall: mean(before) - mean(after), error: squares(before) + squares(after) };
  });
  return fits.reduce((best, fit) => (fit.error < best.error ? fit : best));
}
