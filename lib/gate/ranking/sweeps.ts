import { asString } from '../../core/json.ts';
import type { Draw } from '../../model/draw.ts';
import type { Entrant, EntrantFigures } from '../../model/ranking.ts';
import type { Side, Trial } from '../../model/trial.ts';
import { mean, quantile, sumKnown } from '../../stats/summary.ts';
import { unfinishedDraws } from '../allocate.ts';
import { findCostBasis } from '../totals.ts';

/** For each case, every attempt at one trial of it. */
export type Sweep = Trial[][];

/** A reply that was cut off is no pass, whatever it holds. */
function isPass({ outcome, cut }: Trial): boolean {
  return outcome === 'pass' && !cut;
}

/** An error must never help an entrant: its own is a failure even if a retry passed, and production's is a pass. */
export function passed(attempts: readonly Trial[], side: Side): boolean {
  return side === 'candidate'
    ? attempts.every(isPass)
    : attempts.every((trial) => trial.outcome === 'error' || isPass(trial));
}

/** For each case that got no grade in any attempt, its last error. */
export function errorsIn(sweep: Sweep): string[] {
  return sweep
    .filter((attempts) => attempts.length > 0 && attempts.every(({ outcome }) => outcome === 'error'))
    .map((attempts) => attempts.at(-1)?.error ?? '');
}

/** One contender's trials in one round, and the draws that it still lacks there. */
export function sweepsIn(
  trials: readonly Trial[],
  { cells }: Entrant,
  { side, round, count }: { side: Side; round: number; count: number },
): { sweeps: Sweep[]; missing: Draw[] } {
  const own = new Set(cells);
  const drawn = trials.filter(({ cell }) => own.has(cell));
  const byCell = Map.groupBy(drawn, ({ cell }) => cell);
  const copies = Array.from({ length: count }, (_, copy) => copy);
  const purpose = round === 1 ? 'screen' : 'confirm';
  const planned = copies.flatMap((copy) =>
    cells.map((cell = ''): Draw => ({ cell, side, round, purpose, copy, attempt: 0 })),
  );
  // An entrant's errors are retried only to tell a passing fault from a case that it cannot take.
  const retries = (side === 'baseline' || round === 1) && drawn.some(({ outcome }) => outcome !== 'error');
  return {
    sweeps: copies.map((copy) => cells.map((cell) => byCell.get(cell)?.filter((trial) => trial.copy === copy) ?? [])),
    missing: unfinishedDraws(planned, drawn).filter(({ attempt }) => attempt === 0 || retries),
  };
}

/** A sweep that a cap cut short gives no figures, because it lacks the suite's last cases. */
export function measureEntrant(name: string, sweeps: readonly Sweep[], side: Side): Omit<EntrantFigures, 'trials'> {
  const first = sweeps[0]?.map((attempts) => attempts.find(({ outcome }) => outcome !== 'error')) ?? [undefined];
  const graded = first.filter((trial) => trial !== undefined);
  if (graded.length < first.length) return { name };
  const times = graded.flatMap(({ latencyMs }) => latencyMs ?? []);
  return {
    name,
    model: asString(graded[0]?.labels?.model),
    passRate: mean(sweeps.flat().map((attempts) => Number(passed(attempts, side)))),
    costUsd: sumKnown(graded.map(({ costUsd }) => costUsd)),
    costToman: sumKnown(graded.map(({ costToman }) => costToman)),
    costBasis: findCostBasis(graded),
    p50LatencyMs: quantile(times, 0.5),
    p95LatencyMs: quantile(times, 0.95),
  };
}
