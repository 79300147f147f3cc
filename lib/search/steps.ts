// A search is a generator that asks for trials. This turns one into the `next` of the draw loop.
import { unfinishedDraws } from '../gate/allocate.ts';
import type { Draw } from '../model/draw.ts';
import type { Trial } from '../model/trial.ts';

/** One trial that a search wants. */
export type Probe = Pick<Draw, 'cell' | 'rewrite' | 'commit' | 'draft'>;

/** It gets a trial for each probe, or none where the case could not be run. */
export type Search<T> = Generator<readonly Probe[], T, readonly (Trial | undefined)[]>;

/** A search depends on its trials alone, so a resumed one is played again over those that its journal holds. */
export function stepwise(
  search: Search<void>,
  firstRound = 1,
): (trials: readonly Trial[]) => { draws: Draw[]; round: number } {
  let [step, round] = [search.next([]), firstRound];
  return (trials) => {
    for (; !step.done; round++) {
      const planned = step.value.map(
        (probe, copy): Draw => ({ ...probe, side: 'candidate', purpose: 'search', round, copy, attempt: 0 }),
      );
      // In another commit's tree, a cell has another id.
      const drawn = trials.flatMap((trial) =>
        trial.round === round && trial.side ? { ...trial, cell: planned[trial.copy]?.cell } : [],
      );
      const draws = unfinishedDraws(planned, drawn);
      if (draws.length > 0) return { draws, round };
      step = search.next(
        planned.map(({ copy }) => drawn.find((trial) => trial.copy === copy && trial.outcome !== 'error')),
      );
    }
    return { draws: [], round };
  };
}
