// Whether the candidate is better. It is asked as a fall is, the other way round, and changes no other finding.
import type { CaseResult, ColumnPair } from '../model/comparison.ts';
import { SIDES, type Trial } from '../model/trial.ts';
import type { Gain, SuiteTrials } from '../model/verdict.ts';
import { Bet, meanDifference, RatesBet } from '../stats/betting.ts';
import { stratifiedFall } from '../stats/significance.ts';
import { mean, rateOf, SLACK } from '../stats/summary.ts';
import { checkedOnly, comparable, tally } from './compare.ts';
import { pairedDifference } from './differences.ts';
import { CAPS, freshPairs, PAIRS_A_ROUND } from './drawing/questions.ts';
import { askForTrials, type Need } from './drawing/rule.ts';
import { noticeableFall } from './groups.ts';
import type { Marks } from './marks.ts';

/** The chance of confirming a gain that is not there is 0.01 in all. */
const ALPHA = { firstTrials: 0.004, sweeps: 0.003, cases: 0.003 };
/** A case is asked about when it won more than half a trial in one, and is given up as one that looked worse is. */
const CASE = { least: 1 / 2, credit: 2.25, breakEven: 1 / 4, pairs: 30 };
/** The suite is given up after three sweeps that show no gain. */
const CREDIT_IN_SWEEPS = 3;

interface Asked {
  members: readonly CaseResult[];
  state: 'open' | 'confirmed' | 'closed';
  /** The candidate less the baseline, for each fresh pair. */
  differences: number[];
}

function firstGain({ baseline, candidate }: CaseResult): number {
  return rateOf(candidate.screen) - rateOf(baseline.screen);
}

/** One member is a case, and takes all its pairs. Several are the suite, which takes one pair of each in a round. */
function replay(members: readonly CaseResult[], isSuite: boolean, threshold: number): Asked {
  const breakEven = isSuite ? noticeableFall(members.length) / 2 : CASE.breakEven;
  const [bet, most] = isSuite ? [new Bet(), CAPS.sweeps * members.length] : [new RatesBet(), CASE.pairs];
  const pairs = members.map((result) => freshPairs(result, 'gain'));
  const differences: number[] = [];
  let credit = isSuite ? CREDIT_IN_SWEEPS * breakEven : CASE.credit;
  for (const round of [...(pairs[0]?.keys() ?? [])].sort((a, b) => a - b)) {
    if (!pairs.every((own) => own.has(round))) continue;
    for (const pair of pairs.flatMap((own) => own.get(round)?.slice(0, isSuite ? 1 : undefined) ?? [])) {
      // An error is no evidence of a gain, on either side.
      const [before, after] = [Number(pair[0].outcome !== 'fail'), Number(pair[1].outcome === 'pass')];
      bet.add(after, before);
      differences.push(after - before);
      credit += (after - before - breakEven) / members.length;
    }
    if (bet.wealth >= threshold) return { members, differences, state: 'confirmed' };
    if (credit <= SLACK || differences.length >= most) return { members, differences, state: 'closed' };
  }
  return { members, differences, state: 'open' };
}

function isBetterAtFirst(cases: readonly CaseResult[], alpha: number): boolean {
  const fresh = (trials: readonly Trial[]): Trial[] =>
    trials.filter(({ purpose, recalled }) => purpose === 'screen' && !recalled);
  const swapped = cases.map(({ baseline, candidate }) => ({
    baseline: tally(fresh(candidate.all)),
    candidate: tally(fresh(baseline.all)),
  }));
  return stratifiedFall(swapped.filter((pair) => pair.baseline.trials > 0 && pair.candidate.trials > 0)) <= alpha;
}

export function weighGain(
  columns: readonly ColumnPair[],
  { sampling }: SuiteTrials,
): { gain?: Gain; needs: Need[]; marks: Marks } {
  const cases = columns.flatMap((column) => comparable(checkedOnly(column).cases));
  const first = pairedDifference(cases, { kind: 'pass' });
  if (!first) return { needs: [], marks: [] };
  const shares = sampling?.suites ?? 1;
  const looksBetter = mean(cases.map(firstGain)) > SLACK;
  const isShown = looksBetter && isBetterAtFirst(cases, ALPHA.firstTrials / shares);
  const asks = sampling?.expectBetter === true && sampling.baseline === 'drawn';
  const suite =
    asks && looksBetter && !isShown && cases.length > 1 ? replay(cases, true, shares / ALPHA.sweeps) : undefined;
  const hopeful = asks ? cases.filter((result) => firstGain(result) > CASE.least + SLACK) : [];
  const ofCases = hopeful.map((result) => replay([result], false, (shares * hopeful.length) / ALPHA.cases));

  const better = ofCases.flatMap(({ state, members }) => (state === 'confirmed' ? members : []));
  const isConfirmed = isShown || suite?.state === 'confirmed' || better.length > 0;
  // Once there is a gain, a case is worth naming only while that is cheap.
  const open = ofCases.filter(
    ({ state, differences }) => state === 'open' && (!isConfirmed || differences.every((each) => each === 1)),
  );
  const counts = new Map([
    ...(suite?.state === 'open' && !isConfirmed ? cases : []).map((result) => [result, 1] as const),
    ...open.flatMap(({ members }) => members.map((result) => [result, PAIRS_A_ROUND] as const)),
  ]);
  const { rate: difference, interval } = suite?.state === 'confirmed' ? meanDifference(suite.differences) : first;
  return {
    gain: {
      status: isConfirmed ? 'confirmed' : 'not_confirmed',
      difference,
      interval,
      cases: better.map(({ id }) => id),
      ofTotal: isShown || suite?.state === 'confirmed',
    },
    needs: [...counts].flatMap(([result, count]) => SIDES.flatMap((side) => askForTrials(result, side, 'gain', count))),
    marks: better.map((result) => [result, { change: 'better', evidence: 'confirmed' }]),
  };
}
