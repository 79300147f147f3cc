// The one loop that draws trials. Each command gives it a pure function from the trials so far to the next draws.
import { InputError } from '../core/errors.ts';
import { nextDraws } from '../gate/allocate.ts';
import type { Cell, Draw, EarlyStop, Halt, Runner } from '../model/draw.ts';
import type { Terms } from '../model/policy.ts';
import type { Trial } from '../model/trial.ts';
import type { SuiteTrials } from '../model/verdict.ts';

/** What a command makes of the trials so far. It has enough when it asks for no draw. */
export interface Wanted {
  draws: readonly Draw[];
}

export interface Rounds<Next extends Wanted> {
  /** The trials that are there already. */
  trials: readonly Trial[];
  /** `asked` are the draws of the round before. */
  next(trials: readonly Trial[], asked: readonly Draw[]): Next;
  onRound?(step: Next): void;
}

/** Draws until `next` asks for nothing or the runner halts. The `draws` that it returns were still wanted. */
export async function drawUntil<Next extends Wanted>(
  runner: Runner,
  { trials: earlier, next, onRound }: Rounds<Next>,
): Promise<Next & { trials: readonly Trial[]; halt?: Halt }> {
  let trials = earlier;
  let halt: Halt | undefined;
  for (let step = next(trials, []); ; step = next(trials, step.draws)) {
    if (halt || step.draws.length === 0) return { ...step, trials, halt };
    onRound?.(step);
    const drawn = await runner.draw(step.draws);
    trials = trials.concat(drawn.trials);
    halt = drawn.halt;
  }
}

/** The `next` of a check. `splitSides` gives the two sides that some trials make. */
export function untilDecided(
  cells: readonly Cell[],
  terms: Terms,
  splitSides: (trials: readonly Trial[]) => SuiteTrials,
): Rounds<Wanted>['next'] {
  return (trials, asked) => ({ draws: nextDraws(splitSides(trials), cells, terms, asked) });
}

export function refuseStop(halt: Halt | undefined): asserts halt is EarlyStop | undefined {
  if (halt?.reason === 'fatal') throw new InputError(`${halt.message} The trials so far are kept for --resume.`);
  if (halt?.reason === 'interrupted') throw new InputError('Promptfoo was stopped. Go on with --resume.');
}
