// The real model's kept outcomes, replayed through the product's own decision code. It needs no model.
import { max, mean, range, shuffler, sum } from 'd3-array';
import { CASES } from './real/task.mjs';
import { fallsIn, KEPT, ON_MAIN, rateOf } from './real/truth.mjs';
import { simulateCheck } from './simulation.mjs';
import { percent, seeded, table } from './tools.mjs';

const SHARE = Number(process.env.BENCH_SHARE ?? 1);
const RUNS = { unchanged: 10_000 * SHARE, other: 2000 * SHARE };
const SHUFFLES = 2000;
const random = seeded(21);
const anyPlace = (outcomes) => Math.floor(random() * outcomes.length);

/** How a check reads one case's outcomes on one side. Each gives the function that finds the next trial's place. */
const READERS = {
  anyOrder: (outcomes) => () => anyPlace(outcomes),
  // Runs of luck, if the server has them, stay together.
  keptOrder: (outcomes) => {
    let place = anyPlace(outcomes);
    return () => place++ % outcomes.length;
  },
  copies: (outcomes) => {
    const place = anyPlace(outcomes);
    return () => place;
  },
};

function worldOf(sides, reader) {
  const next = { baseline: sides.baseline.map(reader), candidate: sides.candidate.map(reader) };
  return {
    cases: CASES.map(() => ({})),
    trial: (side, index) => ({ outcome: sides[side][index][next[side][index]()] === '1' ? 'pass' : 'fail' }),
  };
}

async function replay(name, candidate, runs, reader = READERS.anyOrder) {
  const seen = [];
  while (seen.length < runs) {
    const world = worldOf({ baseline: ON_MAIN, candidate }, reader);
    const { verdict, calls } = await simulateCheck(world, { policy: { minPassRate: 0 } });
    seen.push({ verdict, calls });
  }
  const share = (decision) =>
    `${((100 * seen.filter(({ verdict }) => verdict === decision).length) / runs).toFixed(2)}%`;
  const rate = percent(mean(candidate, rateOf));
  const calls = Math.round(mean(seen, (each) => each.calls));
  return [name, rate, Math.round(100 * max(fallsIn(candidate))), runs, share('block'), share('inconclusive'), calls];
}

const rows = [
  await replay('Unchanged', ON_MAIN, RUNS.unchanged),
  await replay('Unchanged, in the order drawn', ON_MAIN, RUNS.unchanged, READERS.keptOrder),
  await replay('Unchanged, if repeats shared one seed', ON_MAIN, RUNS.other, READERS.copies),
];
for (const [name, outcomes] of Object.entries(KEPT.changes)) rows.push(await replay(name, outcomes, RUNS.other));
table("The real model's outcomes, replayed", [
  ['', 'pass rate', 'largest fall of a case', 'runs', 'block', 'inconclusive', 'calls'],
  ...rows,
]);

/** The share of shuffles within each case that give a figure at least as far from their mean as the real order does. */
function chanceOf(figure, cases) {
  const shuffle = shuffler(random);
  const drawn = range(SHUFFLES).map(() => figure(cases.map((outcomes) => shuffle([...outcomes]).join(''))));
  const [centre, real] = [mean(drawn), figure(cases)];
  const p = mean(drawn, (value) => Number(Math.abs(value - centre) >= Math.abs(real - centre)));
  return [real.toFixed(3), centre.toFixed(3), p.toFixed(2)];
}

/** How often two trials of a case agree, over the pairs of places that `pairsIn` gives for that many trials. */
const agreement = (pairsIn) => (cases) =>
  mean(cases.flatMap((outcomes) => pairsIn(outcomes.length).map(([a, b]) => Number(outcomes[a] === outcomes[b]))));
const neighbours = agreement((trials) => range(1, trials).map((place) => [place - 1, place]));
const batchMates = agreement((trials) => range(trials).flatMap((a) => range(a - (a % 4), a).map((b) => [a, b])));
/** The mean squared gap between a case's rate on its first trials and on its others. */
const gapAfter = (first) => (cases) =>
  mean(cases, (outcomes) => (rateOf(outcomes.slice(0, first)) - rateOf(outcomes.slice(first))) ** 2);

const { inRows, together } = KEPT.main;
const withBatches = ON_MAIN.map((outcomes, index) => outcomes + together[index]);
table(`Are the real trials independent? ${sum(withBatches, ({ length }) => length)} trials`, [
  ['', 'seen', 'if independent', 'p'],
  ['A trial agrees with the one before it', ...chanceOf(neighbours, inRows)],
  ['Trials of one batch agree', ...chanceOf(batchMates, together)],
  ['Squared gap in rate: case by case, or shuffled', ...chanceOf(gapAfter(inRows[0].length), ON_MAIN)],
  ['Squared gap in rate: alone, or in a batch', ...chanceOf(gapAfter(ON_MAIN[0].length), withBatches)],
]);
