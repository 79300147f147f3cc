// Tests for trials whose number was fixed beforehand.

import type { CaseResult, ColumnPair, Evidence } from '../../model/comparison.ts';
import type { Finding, Remedy } from '../../model/finding.ts';
import { fisher, type Paired, stratifiedFall, taroneThreshold } from '../../stats/significance.ts';
import { mean, SLACK, type Tally } from '../../stats/summary.ts';
import { isGraded, screened } from '../compare.ts';
import { type Group, noticeableFall } from '../groups.ts';
import type { Marks } from '../marks.ts';
import { distinct, fallIn, type Series } from '../measures.ts';
import { type CaseAnswer, groupFinding } from './rule.ts';

/** A p-value below this is never called noise, though it may be too weak to confirm. */
export const DOUBT = 0.02;
/** With this many trials a side, a fall that is still far from significant is taken for noise. */
const PLENTY = 8;
/** What "far" is. A high-risk case has to be farther. */
const FAR = { ordinary: 0.1, high: 0.25 };
/** One case's score may wobble by a sixth. Between that and a quarter, a fall counts only when it is confirmed. */
const SCORE_FALLS = { confirmable: 1 / 6, suspect: 1 / 4 };

/** The trials favour a flaky but working case (0.85) over a broken one (0.3) by e^4, about 55, to one. */
export function looksHealthy({ passes, trials }: Tally): boolean {
  return passes * Math.log(0.3 / 0.85) + (trials - passes) * Math.log(0.7 / 0.15) < -4;
}

/** A trial counts as a pass when it is above the mean of both sides, so that tests for passes serve scores too. */
function asTallies({ baseline, candidate }: Series): Paired {
  const middle = mean([...baseline, ...candidate]) + SLACK;
  const countPasses = (values: readonly number[]): Tally => ({
    passes: values.filter((value) => value > middle).length,
    trials: values.length,
  });
  return { baseline: countPasses(baseline), candidate: countPasses(candidate) };
}

function weighSeries(series: Series, threshold: number): Evidence {
  const isScore = series.measure.startsWith('score:');
  if (series.fall <= (isScore ? SCORE_FALLS.confirmable : 0) + SLACK) return 'noise';
  const pair = asTallies(series);
  const p = fisher(pair);
  if (p <= threshold) return 'confirmed';
  if (p < DOUBT) return 'suspect';
  if (isScore && series.fall <= SCORE_FALLS.suspect + SLACK) return 'noise';
  const far = p > (series.result.risk === 'high' ? FAR.high : FAR.ordinary);
  const plenty = Math.min(pair.baseline.trials, pair.candidate.trials) >= PLENTY;
  return (plenty && far) || looksHealthy(pair.candidate) ? 'noise' : 'suspect';
}

/** A high-risk case blocks until it is cleared. */
export function caseEffect({ risk, change }: CaseResult, evidence: Evidence): CaseAnswer['effect'] {
  return risk === 'high' || (evidence === 'confirmed' && change !== 'edited') ? 'block' : 'inconclusive';
}

/** Fisher's test on each series, with Tarone's allowance for their number. */
export function testCases(series: readonly Series[], alpha: number, remedy: Remedy): CaseAnswer[] {
  const threshold = taroneThreshold(series.map(asTallies), alpha);
  return series
    .filter(({ fall }) => fall > 0)
    .map((each) => {
      const evidence = weighSeries(each, threshold);
      const fall = () => fallIn([each]);
      return {
        result: each.result,
        measure: each.measure,
        evidence,
        effect: caseEffect(each.result, evidence),
        fall,
        remedy,
      };
    });
}

/** A case's measures other than its pass, less those that only repeat one. */
export function besideThePass(series: readonly Series[]): Series[] {
  return distinct(series, (each) => [each]).filter(({ measure }) => measure !== 'pass');
}

/** The exact Cochran-Mantel-Haenszel test on each group, each with an equal share of `alpha`. */
export function testGroups(groups: readonly Group[], alpha: number, remedy: Remedy): Finding[] {
  // Any sure fall of the total pass rate counts. Other falls must also be large enough to matter.
  const least = ({ measure, slice, members }: Group): number =>
    measure === 'pass' && !slice ? 0 : noticeableFall(members.length);
  return groups
    .filter((group) => group.fall > least(group) + SLACK)
    .filter(({ members }) => stratifiedFall(members.map(asTallies)) <= alpha / groups.length)
    .map((group) => groupFinding(group, 'confirmed', fallIn(group.members), remedy));
}

/** The cases that surely got better. That decides nothing. */
export function findImprovements(columns: readonly ColumnPair[], alpha: number): Marks {
  const graded = columns.flatMap((column) => column.cases).filter(isGraded);
  const better = graded.filter((result) => result.change === 'better');
  const threshold = better.length > 0 ? taroneThreshold(graded.map(screened), alpha) : 0;
  return better
    .filter(
      ({ baseline, candidate }) => fisher({ baseline: candidate.screen, candidate: baseline.screen }) <= threshold,
    )
    .map((result) => [result, { evidence: 'confirmed' }]);
}
