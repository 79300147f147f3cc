import type { Standing } from '../../model/ranking.ts';
import { Bet, meanDifference } from '../../stats/betting.ts';
import { type Estimate, SLACK } from '../../stats/summary.ts';

/** The chance of choosing a model that is worse by the margin or more. The entrants share it. */
const ALPHA = 0.05;
/** An entrant is given up only once it has lost about four pairs more than half the margin allows. */
const LEAST_DEBT = 3.75;
/** Wald's boundary for letting an equal model go one time in 30 (3.4 = ln 30). It applies on a flaky suite. */
const WALD = 3.4;
/** A model that is half the margin worse is never decided. At a margin of 0.05 this stops after 1,000 pairs. */
const MOST_PAIRS_TIMES_MARGIN = 50;

/** One entrant against production, on pairs of trials. It may be looked at after each whole sweep. */
export class Duel {
  readonly #margin: number;
  readonly #entrants: number;
  readonly #bet = new Bet();
  readonly #gains: number[] = [];
  #wins = 0;
  #losses = 0;

  constructor(margin: number, entrants: number) {
    this.#margin = margin;
    this.#entrants = entrants;
  }

  add(productionPassed: boolean, entrantPassed: boolean): void {
    const gain = Number(entrantPassed) - Number(productionPassed);
    this.#bet.add(this.#margin + gain);
    this.#gains.push(gain);
    if (gain > 0) this.#wins++;
    if (gain < 0) this.#losses++;
  }

  get difference(): Estimate {
    return meanDifference(this.#gains);
  }

  /** Undefined while it needs more pairs. */
  get status(): Standing['status'] | undefined {
    const [margin, pairs] = [this.#margin, this.#gains.length];
    // The interval is asked too, so that the table never shows an adequate model whose interval crosses the margin.
    if (this.#bet.wealth >= this.#entrants / ALPHA && this.difference.interval[0] >= -margin) return 'adequate';
    // Noise wins as many pairs as it loses, so the rarer of the two measures it.
    const variance = (2 * Math.min(this.#wins, this.#losses)) / pairs;
    const debt = this.#losses - this.#wins - (pairs * margin) / 2;
    if (debt > Math.max(LEAST_DEBT, (WALD * variance) / margin) + SLACK) return 'worse';
    return pairs * margin >= MOST_PAIRS_TIMES_MARGIN - SLACK ? 'undecided' : undefined;
  }
}
