// Finds the cheapest entrant that is no worse than production. It is a replay of the trials, round by round.

import type { Draw } from '../../model/draw.ts';
import type { Terms } from '../../model/policy.ts';
import type { Contest, Entrant, NoYardstick, Ranking, Standing } from '../../model/ranking.ts';
import type { Side, Trial } from '../../model/trial.ts';
import { Duel } from './duel.ts';
import { errorsIn, measureEntrant, passed, type Sweep, sweepsIn } from './sweeps.ts';
import { vet } from './vet.ts';

/** Each round is a Promptfoo run, so a small suite is swept several times in one. */
const LEAST_PAIRS_A_ROUND = 25;
/** One sweep cannot tell apart figures that are closer than this share. */
const TIE = { cost: 0.02, latency: 0.1 };

/** An entrant's sweeps so far, each beside production's from the same round. */
interface Progress extends Pick<Standing, 'status' | 'place' | 'unusable' | 'findings'> {
  entrant: Entrant;
  own: Sweep[];
  theirs: Sweep[];
  duel: Duel;
}

export interface RankingStep {
  /** What to draw next. There is nothing once the ranking is final. */
  draws: Draw[];
  /** The entrant that those draws test. It is absent for the first sweep, which runs them all. */
  testing?: string;
  ranking(): Ranking;
}

function addSweeps(progress: Progress, own: readonly Sweep[], theirs: readonly Sweep[]): void {
  progress.own.push(...own);
  progress.theirs.push(...theirs);
  for (const [copy, sweep] of own.entries())
    for (const [index, attempts] of sweep.entries())
      progress.duel.add(passed(theirs[copy]?.[index] ?? [], 'baseline'), passed(attempts, 'candidate'));
}

function toStanding(progress: Progress): Omit<Standing, 'trials'> {
  const { entrant, own, duel, status, place, unusable, findings } = progress;
  const difference = own.length > 0 ? duel.difference : undefined;
  return {
    ...measureEntrant(entrant.name, own, 'candidate'),
    status,
    place,
    difference,
    unusable,
    findings,
  };
}

function noYardstickIn(sweep: Sweep, within: number): NoYardstick | undefined {
  const [error] = errorsIn(sweep);
  if (error !== undefined) return { kind: 'errors', error };
  if (sweep.flat().every(({ checks }) => checks.every(({ advisory }) => advisory))) return { kind: 'unchecked' };
  const passes = sweep.filter((attempts) => passed(attempts, 'baseline')).length;
  return passes <= within * sweep.length ? { kind: 'failing' } : undefined;
}

function readFigure(sweeps: readonly Sweep[], side: Side, by: Contest['by']): number | undefined {
  const { costUsd, p50LatencyMs } = measureEntrant('', sweeps, side);
  return by === 'cost' ? costUsd : p50LatencyMs;
}

/** Sorts the entrants and gives each its place. Those whose figure is unknown go last, and have none. */
function putInOrder(all: Progress[], by: Contest['by']): void {
  const figures = new Map(all.map((progress) => [progress, readFigure(progress.own, 'candidate', by)]));
  const sortKey = (progress: Progress): number => figures.get(progress) ?? Number.MAX_VALUE;
  all.sort((a, b) => Number(Boolean(a.unusable)) - Number(Boolean(b.unusable)) || sortKey(a) - sortKey(b));
  let leader: Progress | undefined;
  for (const [index, progress] of all.entries()) {
    if (figures.get(progress) === undefined) break;
    if (!leader || sortKey(progress) > sortKey(leader) * (1 + TIE[by])) leader = progress;
    progress.place = leader.place ?? index + 1;
  }
}

export function replay(
  trials: readonly Trial[],
  { production, entrants, within, by }: Contest,
  terms: Terms,
): RankingStep {
  const cases = production.cells.length;
  const rounds = Map.groupBy(trials, ({ round }) => round);
  const sweep = (who: Entrant, round: number): ReturnType<typeof sweepsIn> =>
    sweepsIn(rounds.get(round) ?? [], who, {
      side: who === production ? 'baseline' : 'candidate',
      round,
      count: round === 1 ? 1 : Math.ceil(LEAST_PAIRS_A_ROUND / cases),
    });
  const all = entrants.map((entrant): Progress => {
    const notRun = entrant.cells.filter((cell) => cell === undefined).length;
    const unusable = notRun > 0 ? { cases: notRun } : undefined;
    return { entrant, own: [], theirs: [], duel: new Duel(within, entrants.length), status: 'undecided', unusable };
  });
  const { sweeps: ours, missing } = sweep(production, 1);
  const noYardstick = missing.length > 0 ? undefined : noYardstickIn(ours[0] ?? [], within);
  const countTrials = ({ cells }: Entrant): number => {
    const own = new Set(cells);
    return trials.filter(({ cell }) => own.has(cell)).length;
  };
  const result = (draws: Draw[], testing?: string): RankingStep => ({
    draws,
    testing,
    ranking: () => ({
      ...{ within, by, cases, noYardstick },
      production: { ...measureEntrant(production.name, ours, 'baseline'), trials: countTrials(production) },
      models: all.map((progress) => ({ ...toStanding(progress), trials: countTrials(progress.entrant) })),
      simulated: trials.some(({ labels }) => labels?.simulated),
    }),
  });
  if (noYardstick) return result([]);

  const opening = all
    .filter(({ unusable }) => !unusable)
    .map((progress) => ({ progress, ...sweep(progress.entrant, 1) }));
  const first = [...missing, ...opening.flatMap((each) => each.missing)];
  if (first.length > 0) return result(first);
  for (const { progress, sweeps } of opening) {
    const errors = errorsIn(sweeps[0] ?? []);
    if (errors.length > 0) progress.unusable = { cases: errors.length, error: errors[0] };
    else addSweeps(progress, sweeps, ours);
  }
  putInOrder(all, by);

  const bar = Number(readFigure(ours, 'baseline', by)) / (1 + TIE[by]);
  let round = 2;
  let choice: Progress | undefined;
  for (const progress of all.filter(({ unusable }) => !unusable)) {
    // Production competes too. A figure that is unknown rules nothing out.
    if (Number(readFigure(progress.own, 'candidate', by)) >= bar) {
      progress.status = 'no_gain';
      continue;
    }
    // One that ties with the choice is tested too, since neither has a better claim.
    if (choice && (choice.place === undefined || progress.place !== choice.place)) {
      progress.status = 'not_needed';
      continue;
    }
    for (; progress.duel.status === undefined; round++) {
      const [own, theirs] = [sweep(progress.entrant, round), sweep(production, round)];
      const draws = [...theirs.missing, ...own.missing];
      if (draws.length > 0) return result(draws, progress.entrant.name);
      addSweeps(progress, own.sweeps, theirs.sweeps);
      ours.push(...theirs.sweeps);
    }
    if (progress.duel.status !== 'adequate') {
      progress.status = progress.duel.status;
      continue;
    }
    const vetted = vet({ baseline: progress.theirs, candidate: progress.own }, rounds, round, terms);
    if ('draws' in vetted) return result(vetted.draws, progress.entrant.name);
    round = vetted.nextRound;
    progress.findings = vetted.verdict.findings;
    progress.status = vetted.verdict.verdict === 'pass' ? 'adequate' : 'blocked';
    if (progress.status === 'adequate') choice ??= progress;
  }
  return result([]);
}
