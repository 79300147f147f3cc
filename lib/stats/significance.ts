import { binomialCdf, hypergeometricPmf, normalCdf } from './distributions.ts';
import { rateOf, sampleVariance, sum, type Tally } from './summary.ts';

export interface Paired {
  baseline: Tally;
  candidate: Tally;
}

/** Past this many trials in cases with mixed results, the normal approximation is as good and far quicker. */
const MAX_EXACT_TRIALS = 2000;

function margins({ baseline, candidate }: Paired): { total: number; passes: number; draws: number } {
  return {
    total: baseline.trials + candidate.trials,
    passes: baseline.passes + candidate.passes,
    draws: candidate.trials,
  };
}

/** How the candidate's passes would be spread if the two sides were alike. */
function nullDistribution(pair: Paired): number[] {
  const { total, passes, draws } = margins(pair);
  return Array.from({ length: draws + 1 }, (_, k) => hypergeometricPmf(k, total, passes, draws));
}

/** Fisher's one-sided p-value for "the candidate passes less often". */
export function fisher(pair: Paired): number {
  return Math.min(1, sum(nullDistribution(pair).slice(0, pair.candidate.passes + 1)));
}

/** Tarone's threshold: Bonferroni over only those cases whose totals would let them reach it. */
export function taroneThreshold(pairs: readonly Paired[], alpha: number): number {
  const smallest = pairs.map((pair) => nullDistribution(pair).find((p) => p > 0) ?? 1).filter((p) => p <= alpha);
  smallest.sort((a, b) => a - b);
  let k = 1;
  while ((smallest[k] ?? 1) <= alpha / k) k++;
  return alpha / k;
}

function convolve(a: readonly number[], b: readonly number[]): number[] {
  const result = new Array<number>(a.length + b.length - 1).fill(0);
  for (const [j, q] of b.entries())
    for (let i = 0; i < a.length; i++) result[i + j] = (result[i + j] ?? 0) + (a[i] ?? 0) * q;
  return result;
}

/**
 * The one-sided Cochran-Mantel-Haenszel test with a stratum for each case, in its exact conditional form.
 * With one trial a side it is the exact McNemar test.
 */
export function stratifiedFall(pairs: readonly Paired[]): number {
  const mixed = pairs.filter((pair) => {
    const { passes, total } = margins(pair);
    return passes > 0 && passes < total;
  });
  const observed = sum(mixed.map((pair) => pair.candidate.passes));
  const strata = mixed.map(margins);
  if (sum(strata.map((stratum) => stratum.draws)) <= MAX_EXACT_TRIALS) {
    return Math.min(
      1,
      sum(
        mixed
          .map(nullDistribution)
          .reduce(convolve, [1])
          .slice(0, observed + 1),
      ),
    );
  }
  const expected = sum(strata.map(({ total, passes, draws }) => (draws * passes) / total));
  const variance = sum(
    strata.map(
      ({ total, passes, draws }) => (draws * (total - draws) * passes * (total - passes)) / (total ** 2 * (total - 1)),
    ),
  );
  return normalCdf((observed + 0.5 - expected) / Math.sqrt(variance));
}

/**
 * The smallest fall of the total that would be caught four times in five: 2.8 standard errors of the paired
 * difference. A suite with no spread still needs about eight failed trials to show anything.
 */
export function detectableFall(pairs: readonly Paired[]): number {
  const differences = pairs.map((pair) => rateOf(pair.candidate) - rateOf(pair.baseline));
  const variance = sampleVariance(differences);
  const floor = 8 / sum(pairs.map((pair) => pair.candidate.trials));
  return Math.min(1, Math.max(floor, 2.8 * Math.sqrt(variance / pairs.length)));
}

/** The exact two-sided sign test. */
export function signTest(wins: number, losses: number): number {
  return Math.min(1, 2 * binomialCdf(Math.min(wins, losses), wins + losses, 0.5));
}
