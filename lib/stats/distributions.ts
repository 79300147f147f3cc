import jStat from 'jstat';

export const Z_95 = 1.959963984540054;

export function betaQuantile(p: number, a: number, b: number): number {
  return jStat.beta.inv(p, a, b);
}

export function normalCdf(z: number): number {
  return jStat.normal.cdf(z, 0, 1);
}

/** P(X ≤ k) for X ~ Binomial(n, p). */
export function binomialCdf(k: number, n: number, p: number): number {
  if (k < 0) return 0;
  return k >= n ? 1 : jStat.ibeta(1 - p, n - k, k + 1);
}

/** P(X = k) when `draws` are taken from `total` things, of which `marked` count. */
export function hypergeometricPmf(k: number, total: number, marked: number, draws: number): number {
  if (k < Math.max(0, draws + marked - total) || k > Math.min(marked, draws)) return 0;
  const log = jStat.combinationln;
  return Math.exp(log(marked, k) + log(total - marked, draws - k) - log(total, draws));
}

export function pearson(a: readonly number[], b: readonly number[]): number {
  return jStat.corrcoeff(a, b);
}
