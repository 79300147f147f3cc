// A ranking with no Promptfoo: the product's own sweeps and decisions, on trials that functions make up.
import { replay } from '../dist/lib/gate/ranking/rank.js';
import { drawUntil } from '../dist/lib/run/rounds.js';

const NONE = [];

/** `production` and each of `entrants` is a function from a case's index and the draw to that trial's fields. */
export async function simulateRank(
  production,
  entrants,
  { cases = 50, within = 0.05, by = 'cost', policy = {}, describe = () => ({}) } = {},
) {
  const makers = { production, ...entrants };
  const entrantOf = (name) => ({ name, cells: Array.from({ length: cases }, (_, index) => `${index} ${name}`) });
  const contest = { production: entrantOf('production'), entrants: Object.keys(entrants).map(entrantOf), within, by };
  let calls = 0;
  const trialOf = (draw) => {
    const [index, name] = draw.cell.split(' ');
    calls++;
    const { risk = 'low', slices } = describe(Number(index));
    const made = makers[name](Number(index), draw);
    const own = { id: `c${index}`, version: '1', risk, tags: NONE, assertions: NONE };
    const checks = [{ metric: 'answer', outcome: made.outcome, reason: '' }];
    return { case: own, column: { provider: name, prompt: '' }, slices, checks, ...draw, ...made };
  };
  const runner = { draw: async (draws) => ({ trials: draws.map(trialOf) }) };
  const { ranking } = await drawUntil(runner, {
    trials: [],
    next: (trials) => replay(trials, contest, { policy, approvals: [] }),
  });
  return { ...ranking(), calls };
}
