// The real command beside the simulation. Both get the same answers, so they must agree run by run.
import { dropTo, reference } from './scenarios.mjs';
import { realCheck, withGateway, writeSuite } from './scripted.mjs';
import { simulateCheck } from './simulation.mjs';
import { seeded, table } from './tools.mjs';

const RUNS = 40;
/** More trials than the rule ever draws of one case on one side. */
const DEPTH = 100;
const SCENARIOS = { Unchanged: reference(), 'One case drops to 0.5': reference(dropTo(0.5)) };

/** Fixes a world's answers beforehand, and gives a function that starts to read them from the top. */
function scriptOf(world) {
  const outcomes = (side) =>
    world.cases.map((_, index) => Array.from({ length: DEPTH }, () => world.trial(side, index).outcome));
  const script = { baseline: outcomes('baseline'), candidate: outcomes('candidate') };
  return () => {
    const left = structuredClone(script);
    return (side, index) => left[side][index].shift();
  };
}

const random = seeded(20_261_226);
const rows = [];
for (const [name, scenario] of Object.entries(SCENARIOS)) {
  const runs = [];
  while (runs.length < RUNS) {
    const world = scenario(random);
    const answers = scriptOf(world);
    const next = answers();
    const simulated = await simulateCheck({ ...world, trial: (side, index) => ({ outcome: next(side, index) }) });
    // One call at a time, so that each trial gets the answer that it got in the simulation.
    const real = await withGateway(answers(), 0, (url) =>
      realCheck(writeSuite('agreement.json', world.cases.length), url, ['-j', '1']),
    );
    runs.push({ ...real, agrees: real.verdict === simulated.verdict && real.spend.calls === simulated.calls });
  }
  const count = (test) => `${runs.filter(test).length} of ${RUNS}`;
  const calls = Math.round(runs.reduce((total, { spend }) => total + spend.calls, 0) / RUNS);
  rows.push([name, count(({ verdict }) => verdict === 'block'), calls, count(({ agrees }) => agrees)]);
}
table('avalai-eval check, end to end', [['', 'blocked', 'calls', 'same verdict and calls as the simulation'], ...rows]);
