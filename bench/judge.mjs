import { correctedRate } from '../dist/lib/stats/correction.js';
import { percent, seeded, table } from './tools.mjs';

const [RUNS, CASES, LABELS_A_CLASS] = [10_000, 50, 50];
const RATES = [0.3, 0.5, 0.7, 0.9, 0.97];
const random = seeded(20_261_225);
const tally = (trials, chance) => ({
  trials,
  passes: Array.from({ length: trials }, random).filter((value) => value < chance).length,
});

function coverage(rate, sensitivity, specificity) {
  const covered = Array.from({ length: RUNS }, () => {
    const judged = tally(CASES, rate * sensitivity + (1 - rate) * (1 - specificity)).passes / CASES;
    const corrected = correctedRate(judged, CASES, {
      sensitivity: tally(LABELS_A_CLASS, sensitivity),
      specificity: tally(LABELS_A_CLASS, specificity),
    });
    return corrected !== undefined && corrected.interval[0] <= rate && rate <= corrected.interval[1];
  });
  return percent(covered.filter(Boolean).length / RUNS);
}

table(
  `How often the corrected 95% interval holds the true rate: ${CASES} cases, ${2 * LABELS_A_CLASS} labels, ${RUNS} runs each`,
  [
    ['sensitivity, specificity', ...RATES.map((rate) => `true rate ${rate}`)],
    ...[
      [0.95, 0.95],
      [0.9, 0.85],
      [0.9, 0.7],
    ].map((judge) => [judge.join(', '), ...RATES.map((rate) => coverage(rate, ...judge))]),
  ],
);
