import * as fc from 'fast-check';
import { expect, test } from 'vitest';
import { cohenKappa } from '../../lib/stats/agreement.ts';
import { rateDifference } from '../../lib/stats/betting.ts';
import { correctedRate } from '../../lib/stats/correction.ts';
import { betaQuantile, binomialCdf, hypergeometricPmf, normalCdf, pearson } from '../../lib/stats/distributions.ts';
import { fisher, signTest, stratifiedFall, taroneThreshold } from '../../lib/stats/significance.ts';
import { estimate, passPowerK, quantile } from '../../lib/stats/summary.ts';

const pair = (a, n, b, m = n) => ({ baseline: { passes: a, trials: n }, candidate: { passes: b, trials: m } });
const near = (values, digits = 4) => values.map((value) => expect.closeTo(value, digits));
const tally = fc
  .integer({ min: 1, max: 30 })
  .chain((trials) => fc.record({ trials: fc.constant(trials), passes: fc.nat(trials) }));

test('reference values', () => {
  expect(estimate(36, 40).interval).toEqual(near([0.7634, 0.9721]));
  expect([fisher(pair(5, 5, 0)), fisher(pair(9, 10, 5))]).toEqual(near([0.00397, 0.0704]));
  expect(stratifiedFall(Array(5).fill(pair(1, 1, 0)))).toBeCloseTo(0.03125, 8);
  expect(signTest(0, 12)).toBeCloseTo(0.0004883, 7);
  expect(passPowerK([{ passes: 3, trials: 4 }], 2)).toBeCloseTo(0.5);
  expect(quantile([30, 100, 20], 0.95)).toBe(100);
  expect(cohenKappa([...'aabb'].map((label, index) => [label, 'abbb'[index]]))).toBeCloseTo(0.5);
  const corrected = correctedRate(0.4, 1000, {
    sensitivity: { passes: 180, trials: 200 },
    specificity: { passes: 140, trials: 200 },
  });
  expect([corrected.rate, ...corrected.interval]).toEqual(near([0.1667, 0.0564, 0.2627]));
});

test.each([
  [betaQuantile, [0.025, 100, 901], 0.08210533435558],
  [binomialCdf, [499_999, 1_000_000, 0.5], 0.49960105781933306],
  [normalCdf, [-32.8], 2.944053996406194e-236],
  [hypergeometricPmf, [7868, 20_000, 15_736, 10_000], 0.013774389327535736],
])('distribution %# agrees with SciPy to eight digits', (compute, args, expected) => {
  expect(compute(...args) / expected).toBeCloseTo(1, 8);
});

test('the far ends give a number, not an error', () => {
  expect([-Infinity, -50, 50, Infinity].map(normalCdf)).toEqual([0, 0, 1, 1]);
  expect(estimate(0.005, 1).interval).toEqual([0, expect.closeTo(0.97558, 4)]);
  expect(estimate(48 - 1e-14, 48).interval).toEqual(near([0.926, 1]));
  expect(pearson([1, 2, 3], [2, 4, 7])).toBeCloseTo(0.9934, 4);
});

test('a judge no better than chance gives no corrected rate', () => {
  expect(
    correctedRate(0.5, 50, { sensitivity: { passes: 5, trials: 10 }, specificity: { passes: 5, trials: 10 } }),
  ).toBeUndefined();
});

test('cases that could never be significant do not raise the bar for the others', () => {
  expect(taroneThreshold([pair(5, 5, 0), ...Array(99).fill(pair(5, 5, 4))], 0.03)).toBe(0.03);
  expect(taroneThreshold(Array(3).fill(pair(10, 10, 0)), 0.03)).toBeCloseTo(0.01);
});

test('the suite test agrees with itself across its switch to the normal approximation', () => {
  const suite = (broke, fixed) => [...Array(broke).fill(pair(1, 1, 0)), ...Array(fixed).fill(pair(0, 1, 1))];
  expect(stratifiedFall(suite(1041, 961))).toBeCloseTo(stratifiedFall(suite(1040, 960)), 3);
});

test('an interval holds its rate; one stratum is Fisher; a further failure never raises p', async () => {
  await fc.assert(
    fc.property(tally, tally, (baseline, candidate) => {
      const { rate, interval } = estimate(baseline.passes, baseline.trials);
      expect(interval[0] <= rate && rate <= interval[1]).toBe(true);
      const p = fisher({ baseline, candidate });
      expect(stratifiedFall([{ baseline, candidate }])).toBeCloseTo(p, 8);
      expect(fisher({ baseline, candidate: { ...candidate, trials: candidate.trials + 1 } })).toBeLessThanOrEqual(
        p + 1e-9,
      );
    }),
  );
});

test("the interval on a case's fall holds at every look, and is above zero when six pairs were lost", () => {
  expect(rateDifference(Array(6).fill([1, 0])).interval).toEqual([expect.closeTo(0.32, 1), 1]);
  const draws = fc.sample(fc.noBias(fc.integer({ min: 0, max: 99 })), 100 * 48);
  const missed = Array.from({ length: 100 }, (_, run) => {
    const pairs = Array.from({ length: 24 }, (__, at) =>
      [90, 50].map((rate, side) => Number(draws[run * 48 + at * 2 + side] < rate)),
    );
    return [6, 12, 24]
      .map((seen) => rateDifference(pairs.slice(0, seen)).interval)
      .some(([low, high]) => low > 0.4 || high < 0.4);
  });
  expect(missed.filter(Boolean).length).toBeLessThanOrEqual(5);
});
