// Which of a list of edits makes a case fail, from noisy trials. A search only proposes, and fresh pairs confirm.
import { RatesBet } from '../stats/betting.ts';
import { SLACK, sum, type Tally } from '../stats/summary.ts';
import type { Search } from './steps.ts';

/** The belief at which a search has its answer. */
const SURE = 0.9;
/** A confirmation is let go after twelve tied pairs, and after thirty in any case. */
const CONFIRMATION = { pairs: 3, credit: 2.25, toll: 0.2, most: 30 };

/** A case's pass rates with none of the edits, and with all of them. */
export interface Rates {
  good: number;
  bad: number;
}

/** Whether each trial passed, or undefined for one that says nothing. */
export type Outcomes = (boolean | undefined)[];

/** No rate is taken to be certain, so that one odd trial does not end a search. */
export function toRates(good: number, bad: number): Rates {
  const within = (rate: number): number => Math.min(0.97, Math.max(0.03, rate));
  return { good: within(good), bad: within(bad) };
}

export function likelihood(outcomes: Outcomes, rate: number): number {
  return outcomes.reduce((chance: number, passed) => chance * (passed === undefined ? 1 : passed ? rate : 1 - rate), 1);
}

/** The place of the edit after which the case first fails. `tryFirst` runs it with only so many of the edits made. */
export function* locate(
  count: number,
  { good, bad }: Rates,
  mostSteps: number,
  tryFirst: (made: number) => Search<Outcomes>,
): Search<number> {
  let belief = Array<number>(count).fill(1 / count);
  for (let step = 0; step < mostSteps && Math.max(...belief) < SURE; step++) {
    let before = 0;
    const gaps = belief.slice(0, -1).map((share) => {
      before += share;
      return Math.abs(before - 1 / 2);
    });
    const made = gaps.indexOf(Math.min(...gaps)) + 1;
    const outcomes = yield* tryFirst(made);
    const weighed = belief.map((share, place) => share * likelihood(outcomes, place < made ? bad : good));
    const total = sum(weighed);
    belief = weighed.map((share) => share / total);
  }
  return belief.indexOf(Math.max(...belief));
}

export interface Confirmation {
  isConfirmed: boolean;
  better: Tally;
  worse: Tally;
}

/**
 * Whether the first of two versions passes more often. `tryPairs` gives so many trials of the first, and then as many of
 * the second. Where it is no better, the chance of confirming is at most `alpha`.
 */
export function* confirm(alpha: number, tryPairs: (count: number) => Search<Outcomes>): Search<Confirmation> {
  const { pairs, toll, most } = CONFIRMATION;
  const [bet, better, worse] = [new RatesBet(), { passes: 0, trials: 0 }, { passes: 0, trials: 0 }];
  let { credit } = CONFIRMATION;
  for (let drawn = 0; drawn < most && credit > SLACK && bet.wealth < 1 / alpha; drawn += pairs) {
    const outcomes = yield* tryPairs(pairs);
    for (let pair = 0; pair < pairs; pair++) {
      const [first, second] = [outcomes[pair], outcomes[pairs + pair]];
      credit -= toll;
      if (first === undefined || second === undefined) continue;
      bet.add(Number(first), Number(second));
      credit += Number(first) - Number(second);
      Object.assign(better, { passes: better.passes + Number(first), trials: better.trials + 1 });
      Object.assign(worse, { passes: worse.passes + Number(second), trials: worse.trials + 1 });
    }
  }
  return { isConfirmed: bet.wealth >= 1 / alpha, better, worse };
}
