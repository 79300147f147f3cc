// A check with no Promptfoo: the product's own rounds and gate, on trials that a function makes up.

import { chooseSampling } from '../dist/lib/gate/drawing/sampling.js';
import { gate } from '../dist/lib/gate/gate.js';
import { drawUntil, untilDecided } from '../dist/lib/run/rounds.js';

const SIDES = ['baseline', 'candidate'];
const COLUMNS = Object.fromEntries(SIDES.map((side) => [side, { provider: side, prompt: '' }]));
const NONE = [];
const CHECKS = Object.fromEntries(
  ['pass', 'fail', 'error'].map((outcome) => [outcome, [{ metric: 'answer', outcome, reason: '' }]]),
);
const SUITE = { name: 'simulated' };

/**
 * A world is `{ cases: [{ risk?, slices? }], trial(side, index, draw) }`, where `trial` gives a trial's `outcome`
 * and, if it has any, its `checks`.
 */
export function simulation(world, { policy = {}, approvals = [], ...options } = {}) {
  const cases = world.cases.map(({ risk = 'low' }, index) => ({
    id: `c${index}`,
    version: '1',
    risk,
    tags: NONE,
    assertions: NONE,
  }));
  const cells = SIDES.flatMap((side) =>
    cases.map(({ risk }, index) => ({ id: `${index} ${side}`, side, highRisk: risk === 'high' })),
  );
  const trialOf = (draw) => {
    const { cell, side, round, purpose, copy } = draw;
    const index = Number.parseInt(cell, 10);
    const { outcome, checks = CHECKS[outcome], cut } = world.trial(side, index, draw);
    return {
      case: cases[index],
      column: COLUMNS[side],
      outcome,
      checks,
      cut,
      slices: world.cases[index].slices,
      cell,
      side,
      round,
      purpose,
      copy,
    };
  };
  const sampling = chooseSampling('drawn', options, policy, options.suites);
  const sidesOf = (trials) => {
    const { baseline = [], candidate = [] } = Object.groupBy(trials, ({ side }) => side);
    return { suite: SUITE, baseline, candidate, sampling };
  };
  return { cells, terms: { policy, approvals }, trialOf, sidesOf };
}

/** With `history`, each baseline case but the first has a stored trial, as `check --history` would find it. */
export async function simulateCheck(world, { history, ...options } = {}) {
  const { cells, terms, trialOf, sidesOf } = simulation(world, options);
  const recall = ({ id }) => ({
    ...trialOf({ cell: id, side: 'baseline', round: 0, purpose: 'screen', copy: 0 }),
    recalled: true,
  });
  const recalled = history
    ? cells
        .filter(({ side }) => side === 'baseline')
        .slice(1)
        .map(recall)
    : [];
  const runner = { draw: async (draws) => ({ trials: draws.map(trialOf) }) };
  const { trials } = await drawUntil(runner, { trials: recalled, next: untilDecided(cells, terms, sidesOf) });
  return {
    ...gate(sidesOf(trials), terms),
    trials,
    calls: trials.length - recalled.length,
    rounds: trials.at(-1).round,
  };
}

/** `gate` on a plain Promptfoo run with this many trials a side. */
export function simulateGate(world, repeat, options) {
  const { cells, terms, trialOf, sidesOf } = simulation(world, options);
  const trials = cells.flatMap(({ id, side }) =>
    Array.from({ length: repeat }, (_, copy) => trialOf({ cell: id, side, round: 0, purpose: 'screen', copy })),
  );
  return { ...gate({ ...sidesOf(trials), sampling: undefined }, terms), calls: trials.length };
}
