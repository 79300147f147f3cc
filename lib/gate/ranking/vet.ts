// An entrant whose total is adequate must still pass an ordinary check, so that no case or language is lost behind it.
import type { Cell, Draw } from '../../model/draw.ts';
import type { Terms } from '../../model/policy.ts';
import { SIDES, type Side, type Trial } from '../../model/trial.ts';
import type { SuiteVerdict } from '../../model/verdict.ts';
import { nextDraws } from '../allocate.ts';
import { chooseSampling } from '../drawing/sampling.ts';
import { gate } from '../gate.ts';
import type { Sweep } from './sweeps.ts';

/**
 * The sweeps of the duel are the check's first trials, and its own rounds begin at `firstRound`. It gives the draws that
 * it still needs, or its verdict and the round after its last.
 */
export function vet(
  sweeps: Record<Side, readonly Sweep[]>,
  rounds: ReadonlyMap<number, readonly Trial[]>,
  firstRound: number,
  { policy: given, approvals }: Terms,
): { draws: Draw[] } | { verdict: SuiteVerdict; nextRound: number } {
  // Nobody can have rated the answers of a model that was only just tried.
  const terms = { policy: { ...given, requireReview: undefined }, approvals };
  const asFirst = (side: Side): Trial[] =>
    sweeps[side].flatMap((sweep, copy) =>
      sweep.flat().map((trial): Trial => ({ ...trial, round: 0, purpose: 'screen', copy })),
    );
  const sides = { baseline: asFirst('baseline'), candidate: asFirst('candidate') };
  const cells = SIDES.flatMap((side) =>
    (sweeps[side][0] ?? []).flatMap(([trial]): Cell[] =>
      trial?.cell ? [{ id: trial.cell, side, highRisk: trial.case.risk === 'high' }] : [],
    ),
  );
  const trials = { suite: { name: '' }, ...sides, sampling: chooseSampling('drawn', {}, terms.policy) };
  for (let round = 1, draws = nextDraws(trials, cells, terms); ; round++) {
    if (draws.length === 0) return { verdict: gate(trials, terms), nextRound: firstRound + round - 1 };
    const drawn = draws[0]?.round === round ? rounds.get(firstRound + round - 1) : undefined;
    if (!drawn) return { draws: draws.map((draw) => ({ ...draw, round: firstRound + draw.round - 1 })) };
    for (const trial of drawn) sides[trial.side ?? 'candidate'].push({ ...trial, round });
    draws = nextDraws(trials, cells, terms, draws);
  }
}
