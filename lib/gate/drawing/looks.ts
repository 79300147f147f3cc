// Each case that passed less often gets fresh trials, and is looked at after 4, 8, 16 and 30 of them.
import { pickShard } from '../../model/case.ts';
import type { CaseResult, CaseSide, Evidence } from '../../model/comparison.ts';
import type { Sampling } from '../../model/draw.ts';
import type { Remedy } from '../../model/finding.ts';
import { SIDES, type Trial } from '../../model/trial.ts';
import { fisher } from '../../stats/significance.ts';
import { differenceOfMeans, rateOf } from '../../stats/summary.ts';
import { isGraded, looksWorse, tally } from '../compare.ts';
import { caseEffect, DOUBT, looksHealthy } from './exact-tests.ts';
import { type Budget, concludeOnScreen, FIXED_BUDGET, screenBlindSpot } from './fixed.ts';
import { fixedFloor, plainFloor } from './floor.ts';
import { askForTrials, type CaseAnswer, type DrawingRule } from './rule.ts';

/** Each look doubles the trials, so that a plain break or a plain fluke is settled cheaply. */
const LOOKS = [4, 8, 16, 30];
/** The looks share a case's budget. Four overlap so much that a third each is enough. */
const LOOK_SHARE = 1 / 3;
/** From this many trials on, a candidate that is no worse is cleared, and so is one whose fall is not significant. */
const ENOUGH = 16;
/** These add up to the 1% of `check`. Most goes to single cases, the only tests that get fresh trials here. */
const STORED_BUDGET: Budget = { cases: 0.007, suite: 0.001, others: 0.001 };

function freshTrials({ all }: CaseSide): Trial[] {
  return all.filter(({ purpose, outcome }) => purpose === 'confirm' && outcome !== 'error');
}

/**
 * Weighs a suspect on fresh trials alone: those that raised the suspicion would bias the test. The first look that
 * decides is final, so more trials can never turn a result green. `next` is the look that is still worth drawing.
 */
function weighSuspect(result: CaseResult, threshold: number, stored: boolean): { evidence: Evidence; next?: number } {
  const fresh = { baseline: freshTrials(result.baseline), candidate: freshTrials(result.candidate) };
  const { screen } = result.baseline;
  let p = 0;
  for (const look of LOOKS) {
    if (fresh.candidate.length < look || (!stored && fresh.baseline.length < look)) {
      // Too few stored trials can never confirm anything, so more are bought only while they might clear the case.
      const futile =
        stored && fisher({ baseline: screen, candidate: { passes: 0, trials: LOOKS.at(-1) ?? 0 } }) > threshold;
      const hopeless = look > ENOUGH || rateOf(tally(fresh.candidate)) < 0.5;
      return { evidence: 'suspect', next: futile && hopeless ? undefined : look };
    }
    const [before, after] = [
      stored ? screen : tally(fresh.baseline.slice(0, look)),
      tally(fresh.candidate.slice(0, look)),
    ];
    p = fisher({ baseline: before, candidate: after });
    if (p <= threshold) return { evidence: 'confirmed' };
    if (looksHealthy(after) || (look >= ENOUGH && rateOf(after) >= rateOf(before))) return { evidence: 'noise' };
  }
  return { evidence: p < DOUBT || (stored && screen.trials < ENOUGH) ? 'suspect' : 'noise' };
}

function listOutcomes({ all }: CaseSide): number[] {
  return all.filter(({ outcome }) => outcome !== 'error').map(({ outcome }) => Number(outcome === 'pass'));
}

function ruleWith(whole: Budget, floor: typeof fixedFloor): DrawingRule {
  return (columns, trials, policy) => {
    const { shards, suites, baseline } = trials.sampling as Sampling;
    const budget = { cases: whole.cases / suites, suite: whole.suite / suites, others: whole.others / suites };
    const stored = baseline === 'stored';
    const settled: Remedy = stored ? 'drawn_baseline' : 'read_trials';
    const suspects = columns.flatMap(({ cases }) => cases).filter((result) => isGraded(result) && looksWorse(result));
    // A shard cannot see the others' suspects, so each takes an equal part of the budget, alone or merged.
    const weighed = [...Map.groupBy(suspects, ({ id }) => pickShard(id, shards)).values()].flatMap((rivals) =>
      rivals.map((result) => ({
        result,
        ...weighSuspect(result, (budget.cases * LOOK_SHARE) / (rivals.length * shards), stored),
      })),
    );
    const answers = weighed.map(
      ({ result, evidence, next }): CaseAnswer => ({
        result,
        measure: 'pass',
        evidence,
        effect: caseEffect(result, evidence),
        fall: () => differenceOfMeans(listOutcomes(result.baseline), listOutcomes(result.candidate)),
        remedy: next ? 'resume' : settled,
      }),
    );
    return {
      needs: weighed.flatMap(({ result, next = 0 }) =>
        (stored ? (['candidate'] as const) : SIDES).flatMap((side) =>
          result.approval ? [] : askForTrials(result, side, 'confirm', next - freshTrials(result[side]).length),
        ),
      ),
      conclude: () => concludeOnScreen(answers, columns, { trials, policy, budget, remedy: settled, floor }),
      blindSpot: screenBlindSpot,
    };
  };
}

/** For a stored baseline, which cannot be drawn side by side with the candidate. */
export const storedRule = ruleWith(STORED_BUDGET, fixedFloor);

/** It tests the pass alone. No new check draws by it, but stored results that it drew keep its verdict. */
export const looksRule = ruleWith({ ...FIXED_BUDGET, others: 0 }, plainFloor);
