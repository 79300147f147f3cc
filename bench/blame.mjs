// The product's own search for a cause, and its test of a gain, on simulated suites with the shipped defaults.
import { drawUntil } from '../dist/lib/run/rounds.js';
import { blame } from '../dist/lib/search/blame.js';
import { stepwise } from '../dist/lib/search/steps.js';
import { listTargets } from '../dist/lib/search/targets.js';
import { airline, allAt, between, reference } from './scenarios.mjs';
import { simulateCheck } from './simulation.mjs';
import { percent, seeded, table } from './tools.mjs';

const RUNS = Math.ceil(2000 * Number(process.env.BENCH_SHARE ?? 1));
const FLOOR_OFF = { minPassRate: 0 };

const SCENARIOS = {
  'One of 16 takes a case from 1 to 0': { edits: 16, good: 1, bad: 0 },
  'From 1 to 0.2': { edits: 16, good: 1, bad: 0.2 },
  'From 1 to 0.2, among 64': { edits: 64, good: 1, bad: 0.2 },
  'From 0.95 to 0.5': { edits: 16, good: 0.95, bad: 0.5 },
  'Each of two is enough (1 to 0.1)': { edits: 16, good: 1, bad: 0.1, guilty: 2 },
  'Two only together (1 to 0.1)': { edits: 16, good: 1, bad: 0.1, guilty: 2, together: true },
  'No edit matters (1 to 0.6)': { edits: 16, good: 1, bad: 0.6, guilty: 0 },
  'No edit matters (1 to 0.2)': { edits: 16, good: 1, bad: 0.2, guilty: 0 },
};

async function searchOnce({ edits: count, good, bad, guilty: wanted = 1, together }, random) {
  // The search starts from the trials of a check that blocked, as it does in the product.
  let verdict;
  do verdict = await simulateCheck(between([good, 1, 1, 1, 1, 1], [bad, 1, 1, 1, 1, 1])(random), { policy: FLOOR_OFF });
  while (verdict.verdict !== 'block' || listTargets(verdict).length === 0);
  const names = Array.from({ length: count }, (_, index) => `e${index}`);
  const guilty = new Set();
  while (guilty.size < wanted) guilty.add(names[Math.floor(random() * count)]);
  const edits = names.map((name) => ({ key: name, edit: { name }, undo: { texts: [name] } }));
  const { search, causes } = blame({ targets: listTargets(verdict), commits: [], edits: () => edits });
  const trialOf = (draw) => {
    const made = [...guilty].filter((name) => !draw.rewrite?.texts.includes(name)).length;
    const isBroken = wanted === 0 || made >= (together ? wanted : 1);
    return { ...draw, checks: [], outcome: random() < (isBroken ? bad : good) ? 'pass' : 'fail' };
  };
  const runner = { draw: async (draws) => ({ trials: draws.map(trialOf) }) };
  const { trials } = await drawUntil(runner, { trials: [], next: stepwise(search) });
  const named = causes().flatMap((cause) => cause.edits.map(({ name }) => name));
  const innocent = named.some((name) => !guilty.has(name));
  return { right: !innocent && named.length === (together ? 1 : wanted), innocent, calls: trials.length };
}

async function means(run) {
  const [random, totals] = [seeded(20_261_231), {}];
  for (let done = 0; done < RUNS; done++)
    for (const [name, value] of Object.entries(await run(random))) totals[name] = (totals[name] ?? 0) + value / RUNS;
  return totals;
}

const searches = [];
for (const [name, scenario] of Object.entries(SCENARIOS)) {
  const { right, innocent, calls } = await means((random) => searchOnce(scenario, random));
  searches.push([name, percent(right), percent(innocent), Math.round(calls)]);
}
table(`--blame, ${RUNS} runs a row`, [['', 'right', 'an innocent edit named', 'calls'], ...searches]);

const sixteen = (rate) => Array(16).fill(rate);
const GAINS = {
  '16 cases, each from 0.62 to 1': between(sixteen(0.62), sixteen(1)),
  '6 of 16 cases, from 0 to 1': between(sixteen(1).fill(0, 10), sixteen(1)),
  'One of 50, from 0 to 1': between(Array(50).fill(1).with(0, 0), Array(50).fill(1)),
  '16 cases, each from 0.8 to 0.9': between(sixteen(0.8), sixteen(0.9)),
  'Identical: 16 cases at 0.62': between(sixteen(0.62), sixteen(0.62)),
  'Identical: the usual suite': reference(),
  'Identical: all 50 at 0.85': allAt(0.85),
  'Identical: τ': airline(1),
};
const gains = [];
for (const [name, world] of Object.entries(GAINS)) {
  const cells = [];
  for (const expectBetter of [true, false]) {
    const { confirmed, calls } = await means(async (random) => {
      const { gain, calls } = await simulateCheck(world(random), { policy: FLOOR_OFF, expectBetter });
      return { confirmed: gain.status === 'confirmed', calls };
    });
    cells.push(percent(confirmed), Math.round(calls));
  }
  gains.push([name, ...cells]);
}
table(`A gain, floor off, ${RUNS} runs a row`, [
  ['', '--expect-better: confirmed', 'calls', 'without it: confirmed', 'calls'],
  ...gains,
]);
