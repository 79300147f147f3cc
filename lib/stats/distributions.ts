import { createRequire } from 'node:module';

/** The package has types, but its `exports` hide them. */
interface Cephes {
  erfc(x: number): number;
  incbet(a: number, b: number, x: number): number;
  incbi(a: number, b: number, p: number): number;
  lgam(x: number): number;
}

// The package's ES module is for browsers, and cannot be called until a promise settles. This build is ready at once.
const { erfc, incbet, incbi, lgam }: Cephes = createRequire(import.meta.url)('cephes');

/** A normal variable lies within this many standard deviations of its mean 95 times in 100. */
export const Z_95 = 1.959963984540054;

/** Beyond this many standard deviations a normal tail is too small for a double, and Cephes throws. */
const MAX_Z = 37;

/** Cephes throws as a quantile nears the smallest double, so one below this is given as 0. */
const MIN_QUANTILE = 1e-100;

export function betaQuantile(p: number, a: number, b: number): number {
  if (Number.isNaN(p + a + b)) return Number.NaN;
  // For a small `a`, such as a tiny fraction of one pass, the quantile is about p^(1/a).
  return p ** (1 / a) < MIN_QUANTILE ? 0 : incbi(a, b, p);
}

export function normalCdf(z: number): number {
  if (Math.abs(z) > MAX_Z) return z < 0 ? 0 : 1;
  return erfc(-z / Math.SQRT2) / 2;
}

/** P(X ≤ k) for X ~ Binomial(n, p). */
export function binomialCdf(k: number, n: number, p: number): number {
  if (k < 0) return 0;
  return k >= n ? 1 : incbet(n - k, k + 1, 1 - p);
}

/** The logarithm of the number of ways to choose k of n things. */
function logChoices(n: number, k: number): number {
  return lgam(n + 1) - lgam(k + 1) - lgam(n - k + 1);
}

/** P(X = k) when `draws` are taken from `total` things, of which `marked` count. */
export function hypergeometricPmf(k: number, total: number, marked: number, draws: number): number {
  if (k < Math.max(0, draws + marked - total) || k > Math.min(marked, draws)) return 0;
  return Math.exp(logChoices(marked, k) + logChoices(total - marked, draws - k) - logChoices(total, draws));
}

function centred(values: readonly number[]): number[] {
  const mean = values.reduce((total, value) => total + value, 0) / values.length;
  return values.map((value) => value - mean);
}

function dot(a: readonly number[], b: readonly number[]): number {
  return a.reduce((total, value, index) => total + value * (b[index] ?? 0), 0);
}

export function pearson(a: readonly number[], b: readonly number[]): number {
  const [x, y] = [centred(a), centred(b)];
  return dot(x, y) / Math.sqrt(dot(x, x) * dot(y, y));
}
