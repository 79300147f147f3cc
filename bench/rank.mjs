// `rank`'s own decision code on the reference suite, with the shipped margin of five points.
import { simulateRank } from './rank-simulation.mjs';
import { AIRLINE, referenceRates } from './scenarios.mjs';
import { percent, seeded, table } from './tools.mjs';

const [RUNS, MARGIN] = [500, 5];
/** The points by which each model is worse than production, cheapest first. */
const ROWS = [
  [referenceRates, [0, 0, 0, 0, 0, 0]],
  [referenceRates, [30, 15, 8, 0, 0, 0]],
  [referenceRates, [30, 15, 8, 2, 0, 0]],
  [referenceRates, [5, 5, 5, 5, 5, 5]],
  [referenceRates, [5]],
  [() => AIRLINE, [30, 15, 8, 0, 0, 0], 'τ: '],
];

async function measure(ratesOf, falls) {
  const random = seeded(20_261_226);
  const totals = { cheapest: 0, dearer: 0, inadequate: 0, none: 0, calls: 0 };
  for (let run = 0; run < RUNS; run++) {
    const rates = ratesOf(random);
    const points = (100 * rates.reduce((sum, rate) => sum + rate)) / rates.length;
    const model = (fall, place) => (index) => ({
      outcome: random() < rates[index] * (1 - fall / points) ? 'pass' : 'fail',
      costUsd: 1 + place,
    });
    const { models, calls } = await simulateRank(
      model(0, falls.length),
      { ...falls.map(model) },
      { policy: { minPassRate: 0 } },
    );
    const chosen = models.findIndex(({ status }) => status === 'adequate');
    if (chosen < 0) totals.none++;
    else if (falls[chosen] >= MARGIN) totals.inadequate++;
    else totals[chosen === falls.findIndex((fall) => fall < MARGIN) ? 'cheapest' : 'dearer']++;
    totals.calls += calls;
  }
  const { calls, ...choices } = totals;
  return [...Object.values(choices).map((count) => percent(count / RUNS)), Math.round(calls / RUNS)];
}

const lines = [];
for (const [ratesOf, falls, title = ''] of ROWS)
  lines.push([title + falls.join(', '), ...(await measure(ratesOf, falls))]);
table(`rank, ${RUNS} runs a row`, [
  ['falls', 'cheapest adequate', 'dearer adequate', 'inadequate', 'none', 'calls'],
  ...lines,
]);
