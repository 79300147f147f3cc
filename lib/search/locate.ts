// Which of a list of edits makes a case fail, from noisy trials. A search only proposes, and fresh pairs confirm.
import { RatesBet } from '../stats/betting.ts';
import { SLACK, sum, type Tally } from '../stats/summary.ts';
import type { Search } from './steps.ts';

/** The belief at which a search has its answer. */
const SURE = 0.9;
/** A confirmation is given up after twelve tied pairs, and after thirty in any case. */
const CONFIRMATION = { credit: 2.25, breakEven: 0.2, most: 30 };

/** Two edits may each be enough, and a search may miss once. The attempts share a chance of 0.05 of naming a wrong one. */
const ATTEMPTS = 3;
const ALPHA = 0.05 / ATTEMPTS;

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
 * the second. Where it is no better, the chance of confirming is at most `ALPHA`. A round has so many `pairs`.
 */
export function* confirm(pairs: number, tryPairs: (count: number) => Search<Outcomes>): Search<Confirmation> {
  const { breakEven, most } = CONFIRMATION;
  const [bet, better, worse] = [new RatesBet(), { passes: 0, trials: 0 }, { passes: 0, trials: 0 }];
  let { credit } = CONFIRMATION;
  for (let drawn = 0; drawn < most && credit > SLACK && bet.wealth < 1 / ALPHA; drawn += pairs) {
    const outcomes = yield* tryPairs(pairs);
    for (let pair = 0; pair < pairs; pair++) {
      const [first, second] = [outcomes[pair], outcomes[pairs + pair]];
      credit -= breakEven;
      if (first === undefined || second === undefined) continue;
      bet.add(Number(first), Number(second));
      credit += Number(first) - Number(second);
      Object.assign(better, { passes: better.passes + Number(first), trials: better.trials + 1 });
      Object.assign(worse, { passes: worse.passes + Number(second), trials: worse.trials + 1 });
    }
  }
  return { isConfirmed: bet.wealth >= 1 / ALPHA, better, worse };
}

/** Whether taking out `more` and taking out only `fewer` surely give different pass rates, in the way that is looked for. */
export type Differs = (more: readonly string[], fewer: readonly string[]) => Search<Confirmation>;

export interface Needed {
  keys: readonly string[];
  confirmation: Confirmation;
}

/** If taking all of these out makes the difference, those of them that it needs. Each rests on its own fresh pairs. */
export function* settle(all: readonly string[], differs: Differs): Search<Needed | undefined> {
  const confirmation = yield* differs(all, []);
  if (!confirmation.isConfirmed) return undefined;
  let keys = all;
  for (const key of all.length > 1 ? all : []) {
    const others = keys.filter((each) => each !== key);
    if (!(yield* differs(keys, others)).isConfirmed) keys = others;
  }
  return keys.length > 0 ? { keys, confirmation } : undefined;
}

/** `propose` gives the place in `left` of the next suspect, if any. One that is not enough stays out while the next is sought. */
export function* narrow(
  suspects: readonly string[],
  propose: (left: readonly string[], out: readonly string[]) => Search<number | undefined>,
  differs: Differs,
): Search<Needed | undefined> {
  let [left, out]: [readonly string[], string[]] = [suspects, []];
  while (out.length < ATTEMPTS && left.length > 0) {
    const place = yield* propose(left, out);
    if (place === undefined) break;
    [out, left] = [[...out, left[place] as string], left.toSpliced(place, 1)];
    const needed = yield* settle(out, differs);
    if (needed) return needed;
  }
  return undefined;
}
