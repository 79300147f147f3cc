import type { CaseResult, ColumnPair } from '../../model/comparison.ts';
import type { Finding, Remedy } from '../../model/finding.ts';
import { DEFAULT_FLOOR, type Policy } from '../../model/policy.ts';
import type { Side } from '../../model/trial.ts';
import { mean, rateOf, SLACK, sum, type Tally } from '../../stats/summary.ts';
import { tally } from '../compare.ts';
import { askForTrials, type Need } from './rule.ts';

/** A rate this many standard errors under the floor is there by chance less than one time in a hundred. */
const MARGIN = 2.5;
/** A rate that nine more sweeps cannot place is as good as on the floor, and a person should decide. */
export const MAX_SWEEPS = 9;

function screenTallies({ cases }: ColumnPair, side: Side): Tally[] {
  return cases.map((result) => result[side].screen).filter(({ trials }) => trials > 0);
}

/**
 * The noise is that within cases, so a steady suite is decided at once. It is read from `noisy`, which has a tally for
 * each of the same cases. One trial of a case shows no noise.
 */
function standing(
  tallies: readonly Tally[],
  floor: number,
  noisy = tallies,
): { rate: number; under: boolean; farUnder: boolean } {
  const rate = mean(tallies.map(rateOf));
  const ofOneTrial = (each: Tally): number =>
    (rateOf(each) * (1 - rateOf(each)) * each.trials) / Math.max(1, each.trials - 1);
  const variance = sum(tallies.map(({ trials }, index) => ofOneTrial(noisy[index] as Tally) / trials));
  const margin = (MARGIN * Math.sqrt(variance)) / tallies.length;
  return { rate, under: rate < floor - SLACK, farUnder: rate < floor - margin - SLACK };
}

/** A block, or with a remedy an open question. */
function floorFinding(column: ColumnPair, rate: number, floor: number, remedy?: Remedy): Finding[] {
  const baseline = standing(screenTallies(column, 'baseline'), floor);
  const baselineRate = baseline.under ? baseline.rate : undefined;
  return [
    {
      rule: 'floor',
      effect: remedy ? 'inconclusive' : 'block',
      rate,
      floor,
      baselineRate,
      remedy,
      column: column.name,
    },
  ];
}

/** Any rate under the floor blocks. */
export function plainFloor(column: ColumnPair, { minPassRate = DEFAULT_FLOOR }: Policy): Finding[] {
  const { rate, under } = standing(screenTallies(column, 'candidate'), minPassRate);
  return under ? floorFinding(column, rate, minPassRate) : [];
}

/** Where no more trials can be drawn, a rate within noise of the floor stays open. */
export function fixedFloor(column: ColumnPair, { minPassRate = DEFAULT_FLOOR }: Policy, remedy: Remedy): Finding[] {
  // The baseline's noise is used where it has several trials, so that the candidate cannot widen its own margin by failing.
  const noisy = column.cases
    .filter(({ candidate }) => candidate.screen.trials > 0)
    .map(({ baseline, candidate }) => (baseline.screen.trials > 1 ? baseline.screen : candidate.screen));
  const { rate, under, farUnder } = standing(screenTallies(column, 'candidate'), minPassRate, noisy);
  return under ? floorFinding(column, rate, minPassRate, farUnder ? undefined : remedy) : [];
}

/** Whether the column would reach the floor if these cases, which block on their own, passed as they did before. */
export function explainsFloor(
  blocking: ReadonlySet<CaseResult>,
  { cases }: ColumnPair,
  { minPassRate = DEFAULT_FLOOR }: Policy,
): boolean {
  const mended = cases.map((result) => result[blocking.has(result) ? 'baseline' : 'candidate'].screen);
  const graded = mended.filter(({ trials }) => trials > 0);
  return cases.some((result) => blocking.has(result)) && !standing(graded, minPassRate).under;
}

/** While the rate is under the floor, sweeps the candidate once more, until it is back above or surely below. */
export function sweptFloor(
  column: ColumnPair,
  { minPassRate = DEFAULT_FLOOR }: Policy,
): { findings: Finding[]; needs: Need[] } {
  let tallies = screenTallies(column, 'candidate');
  let now = standing(tallies, minPassRate);
  if (!now.under) return { findings: [], needs: [] };
  const cases = column.cases.filter(({ candidate }) => candidate.screen.trials > 0);
  const drawn = cases.map(({ candidate }) => candidate.all.filter(({ purpose }) => purpose === 'floor'));
  const rounds = [...new Set(drawn.flat().map(({ round }) => round))].sort((a, b) => a - b);
  for (const round of rounds) {
    const sweep = drawn.map((trials) => tally(trials.filter((trial) => trial.round === round)));
    tallies = tallies.map(({ passes, trials }, index) => ({
      passes: passes + (sweep[index]?.passes ?? 0),
      trials: trials + (sweep[index]?.trials ?? 0),
    }));
    now = standing(tallies, minPassRate);
    if (!now.under) return { findings: [], needs: [] };
    // The latest sweep must be under the floor by itself, so that one bad round at the start cannot block.
    const latest = standing(
      sweep.filter(({ trials }) => trials > 0),
      minPassRate,
    );
    if (now.farUnder && latest.under) return { findings: floorFinding(column, now.rate, minPassRate), needs: [] };
  }
  const open = rounds.length < MAX_SWEEPS;
  return {
    findings: floorFinding(column, now.rate, minPassRate, open ? 'resume' : 'read_trials'),
    needs: open ? cases.flatMap((result) => askForTrials(result, 'candidate', 'floor', 1)) : [],
  };
}
