import { correctedRate } from '../dist/lib/stats/correction.js';
import { estimate } from '../dist/lib/stats/summary.js';
import { percent, seeded, table } from './tools.mjs';

const RUNS = 10_000;
const RATES = [0.3, 0.5, 0.7, 0.9, 0.97, 1];
const JUDGES = [
  [0.95, 0.95],
  [0.9, 0.85],
  [0.9, 0.7],
];
const random = seeded(20_261_225);
const tally = (trials, chance) => ({
  trials,
  passes: Array.from({ length: trials }, random).filter((value) => value < chance).length,
});
const width = ({ interval: [low, high] }) => high - low;

function simulate(cases, labelsAClass, rate, [sensitivity, specificity]) {
  const runs = Array.from({ length: RUNS }, () => {
    const { passes } = tally(cases, rate * sensitivity + (1 - rate) * (1 - specificity));
    const errors = { sensitivity: tally(labelsAClass, sensitivity), specificity: tally(labelsAClass, specificity) };
    return { raw: estimate(passes, cases), corrected: correctedRate(passes / cases, cases, errors) };
  }).filter(({ corrected }) => corrected);
  const share = (holds) => percent(runs.filter(holds).length / runs.length);
  const covered = share(({ corrected: { interval } }) => interval[0] <= rate && rate <= interval[1]);
  return `${covered} / ${share(({ raw, corrected }) => width(corrected) < width(raw) - 1e-9)}`;
}

for (const [cases, labelsAClass] of [
  [50, 50],
  [12, 15],
  [200, 15],
])
  table(
    `How often the corrected 95% interval holds the true rate / is narrower than the raw one: ${cases} cases, ${2 * labelsAClass} labels, ${RUNS} runs each`,
    [
      ['sensitivity, specificity', ...RATES.map((rate) => `true rate ${rate}`)],
      ...JUDGES.map((judge) => [judge.join(', '), ...RATES.map((rate) => simulate(cases, labelsAClass, rate, judge))]),
    ],
  );
