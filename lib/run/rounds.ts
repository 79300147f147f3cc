import { InputError } from '../core/errors.ts';
import { nextDraws } from '../gate/allocate.ts';
import type { Cell, Draw, EarlyStop, Halt, Runner } from '../model/draw.ts';
import type { Terms } from '../model/policy.ts';
import type { Trial } from '../model/trial.ts';
import type { SuiteTrials } from '../model/verdict.ts';

export interface Rounds {
  cells: readonly Cell[];
  terms: Terms;
  /** The trials that are there already. */
  trials: readonly Trial[];
  /** The two sides that these trials make. */
  sidesOf(trials: readonly Trial[]): SuiteTrials;
  onRound?(draws: readonly Draw[]): void;
}

/** Draws what the gate asks for, until it asks for nothing or the runner halts. `left` is what it still wanted. */
export async function drawRounds(
  runner: Runner,
  { cells, terms, trials: earlier, sidesOf, onRound }: Rounds,
): Promise<{ trials: readonly Trial[]; halt?: Halt; left: Draw[] }> {
  let trials = earlier;
  let halt: Halt | undefined;
  let draws: Draw[] = [];
  for (;;) {
    draws = nextDraws(sidesOf(trials), cells, terms, draws);
    if (halt || draws.length === 0) return { trials, halt, left: draws };
    onRound?.(draws);
    const drawn = await runner.draw(draws);
    trials = trials.concat(drawn.trials);
    halt = drawn.halt;
  }
}

export function refuseStop(halt: Halt | undefined): asserts halt is EarlyStop | undefined {
  if (halt?.reason === 'fatal') throw new InputError(`${halt.message} The trials so far are kept for --resume.`);
  if (halt?.reason === 'interrupted') throw new InputError('Promptfoo was stopped. Go on with --resume.');
}
