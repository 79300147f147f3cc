// The rule of `backtest`, with the shipped defaults: on simulated traffic, and on recorded runs of real models.
import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { drawTraffic, simulateBacktest } from './backtest-simulation.mjs';
import { ROOT, seeded, table } from './tools.mjs';

const RUNS = 400 * Number(process.env.BENCH_SHARE ?? 1);
const CHANGES = {
  Nothing: () => 0,
  '2% of requests': () => 0.02,
  '5%': () => 0.05,
  '10%': () => 0.1,
  '20%': () => 0.2,
  'Half of a category that is 6% of traffic': (category) => (category === 4 ? 0.5 : 0),
};

function summary(runs) {
  const share = (verdict) => ((100 * runs.filter((run) => run.verdict === verdict).length) / runs.length).toFixed(1);
  return `${share('same')} / ${share('changed')}, ${Math.round(runs.reduce((all, { calls }) => all + calls, 0) / runs.length)}`;
}

const random = seeded(29);
const cell = (agreement, changes) =>
  summary(Array.from({ length: RUNS }, () => simulateBacktest(drawTraffic(random, agreement, changes))));
table(`backtest: % same / % changed, calls. ${RUNS} runs a cell`, [
  ['the candidate changes', 'production agrees with itself 100%', '90%', '65%'],
  ...Object.entries(CHANGES).map(([name, changes]) => [
    name,
    ...[1, 0.9, 0.65].map((agreement) => cell(agreement, changes)),
  ]),
]);

const recorded = join(
  process.env.AVALAI_EVAL_TEST_DATA ?? join(ROOT, '../shared/data'),
  'stability/logical_deduction.json',
);
if (existsSync(recorded)) {
  const models = JSON.parse(readFileSync(recorded, 'utf8'));
  const shuffled = (values) =>
    values
      .map((value) => [random(), value])
      .sort(([a], [b]) => a - b)
      .map(([, value]) => value);
  const compare = (production, candidate) => {
    const own = shuffled(models[production]);
    const runs = [
      ...own.slice(0, 2),
      ...(production === candidate ? own.slice(2, 4) : shuffled(models[candidate]).slice(0, 2)),
    ];
    return simulateBacktest(
      shuffled([...runs[0]].map((category, place) => ({ category, answers: runs.map((run) => run[place]) }))),
    );
  };
  const names = Object.keys(models);
  table('Recorded runs of 250 questions, in 200 orders', [
    ['production', ...names],
    ...names.map((production) => [
      production,
      ...names.map((candidate) => summary(Array.from({ length: 200 }, () => compare(production, candidate)))),
    ]),
  ]);
} else console.log('The recorded runs are skipped, because their data is absent.');
