import { type Estimate, mean } from './summary.ts';

/** 0.9 suits a steady case and 0.2 a noisy suite. Averaging the three costs at most a factor of three. */
export const STAKES = [0.2, 0.5, 0.9];
/** An interval must also be narrow on hundreds of pairs, which takes smaller stakes. */
const INTERVAL_STAKES = [0.03, 0.08, ...STAKES];
/** Each end of a 95% interval may be wrong one time in forty. */
const ODDS_AGAINST_AN_END = 40;

/**
 * Bets that differences in [-1, 1] are above zero on average. While they are not, the wealth ever reaches 1/a with a
 * chance of at most a (Ville's inequality), so it may be looked at after every round.
 */
export class Bet {
  readonly #stakes: readonly number[];
  readonly #wealth: number[];

  constructor(stakes: readonly number[] = STAKES) {
    this.#stakes = stakes;
    this.#wealth = stakes.map(() => 1);
  }

  add(before: number, after = 0): void {
    const difference = before - after;
    for (const [index, stake] of this.#stakes.entries())
      this.#wealth[index] = (this.#wealth[index] ?? 0) * (1 + stake * difference);
  }

  get wealth(): number {
    return mean(this.#wealth);
  }
}

type MeasuredPair = readonly [before: number, after: number];

/** Guesses at the two sides' rates, from an outright break to a mild one. */
const GUESSES = [
  [0.98, 0.02],
  [0.98, 0.4],
  [0.8, 0.2],
  [0.6, 0.02],
  [0.95, 0.65],
] as const;

/**
 * As `Bet`, for pairs of one case, on both rates at once (Turner, Ly and Grünwald, 2021). A pair that the first side wins
 * multiplies the wealth by nearly 4, and not by 1.9. docs/method.md shows why Ville's inequality still holds.
 */
export class RatesBet {
  readonly pairs: MeasuredPair[] = [];
  readonly #wealth = GUESSES.map(() => 1);

  add(before: number, after: number): void {
    this.pairs.push([before, after]);
    for (const [index, [high, low]] of GUESSES.entries()) {
      const middle = (high + low) / 2;
      const stake = (high - low) / (2 * middle * (1 - middle));
      this.#wealth[index] =
        (this.#wealth[index] ?? 0) * (1 + stake * (before - middle)) * (1 - stake * (after - middle));
    }
  }

  get wealth(): number {
    return mean(this.#wealth);
  }
}

function greatestRuledOut(wealthAbove: (level: number) => number, seen: number): number {
  let [low, high] = [-1, seen];
  while (high - low > 1e-4) {
    const middle = (low + high) / 2;
    if (wealthAbove(middle) >= ODDS_AGAINST_AN_END) low = middle;
    else high = middle;
  }
  return low;
}

/** The greatest mean that a bet on these differences rules out. */
function lowerEnd(differences: readonly number[]): number {
  const counts = [...Map.groupBy(differences, (value) => value)];
  const wealthAbove = (level: number): number =>
    mean(
      INTERVAL_STAKES.map((stake) => {
        let log = 0;
        for (const [value, same] of counts) log += same.length * Math.log1p((stake * (value - level)) / (1 + level));
        return Math.exp(log);
      }),
    );
  return greatestRuledOut(wealthAbove, mean(differences));
}

/** The mean of differences in [-1, 1], with a 95% interval that holds whenever the drawing stopped. */
export function meanDifference(differences: readonly number[]): Estimate {
  return {
    rate: mean(differences),
    interval: [lowerEnd(differences), -lowerEnd(differences.map((value) => -value))],
  };
}

/** Stakes on one case's two rates, and how finely the rates that a level allows are tried. */
const [RATE_STAKES, RATE_STEPS] = [[0.3, 0.65, 0.98], 40];

/** A level is ruled out when every two rates that differ by it are. */
function lowerEndOfRates(pairs: readonly MeasuredPair[]): number {
  const kinds = [...Map.groupBy(pairs, String).values()];
  const wealthAt = (high: number, low: number): number =>
    mean(
      RATE_STAKES.map((stake) => {
        let log = 0;
        for (const same of kinds) {
          const [before, after] = same[0] as MeasuredPair;
          log += same.length * Math.log1p((stake * (before - high)) / high);
          log += same.length * Math.log1p((stake * (low - after)) / (1 - low));
        }
        return Math.exp(log);
      }),
    );
  const wealthAbove = (level: number): number => {
    const [least, span] = [Math.max(0, level), 1 - Math.abs(level)];
    const highs = Array.from(
      { length: RATE_STEPS + 1 },
      (_, step) => least + (span * (step + 1e-3)) / (RATE_STEPS + 2e-3),
    );
    return Math.min(...highs.map((high) => wealthAt(high, high - level)));
  };
  return greatestRuledOut(wealthAbove, mean(pairs.map(([before, after]) => before - after)));
}

/** As `meanDifference`, for the pairs of one case. It is narrower there, as `RatesBet` is sharper. */
export function rateDifference(pairs: readonly MeasuredPair[]): Estimate {
  return {
    rate: mean(pairs.map(([before, after]) => before - after)),
    interval: [lowerEndOfRates(pairs), -lowerEndOfRates(pairs.map(([before, after]) => [after, before]))],
  };
}
