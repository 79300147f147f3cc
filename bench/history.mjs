// How often `history` misreads a case or a suite, and what it needs for a long history.
import { mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { diagnose } from '../dist/lib/gate/history/diagnose.js';
import { fallsIn } from '../dist/lib/gate/history/falls.js';
import { caseLines } from '../dist/lib/gate/history/follow.js';
import { columnRun } from '../dist/lib/gate/history/run.js';
import { MAIN, measure, percent, scratch, seeded, table } from './tools.mjs';

const [CASE_SAMPLES, SUITE_SAMPLES] = [4000, 500];
const random = seeded(17);
const times = (count, make) => Array.from({ length: count }, (_, index) => make(index));
const share = (list, holds) => percent(list.filter(holds).length / list.length);
const dayOf = (run) => new Date(Date.UTC(2026, 0, 1 + run)).toISOString();

/** Each gives a case's true pass rate in a run, counted from the end: the last run is 1. */
const CASES = {
  'always passes': () => 1,
  'steady at 0.99': () => 0.99,
  'flaky at 0.9': () => 0.9,
  'flaky at 0.7': () => 0.7,
  'flaky at 0.5': () => 0.5,
  'flaky at 0.2': () => 0.2,
  '1 to 0, last run': (left) => (left > 1 ? 1 : 0),
  '1 to 0, last 3': (left) => (left > 3 ? 1 : 0),
  '1 to 0.2, last 5': (left) => (left > 5 ? 1 : 0.2),
  '0.8 to 0, last 5': (left) => (left > 5 ? 0.8 : 0),
  '0 to 1, last 3': (left) => (left > 3 ? 0 : 1),
};
const SHAPES = [
  [10, 3],
  [30, 3],
  [30, 1],
];

function caseFigures(rateIn, runs, trials) {
  const found = times(CASE_SAMPLES, () =>
    diagnose(
      times(runs, (run) => ({
        run,
        trials,
        passes: times(trials, random).filter((x) => x < rateIn(runs - run)).length,
      })),
    ),
  );
  const called = (state, sure) => share(found, (each) => each.state === state && (!sure || each.confirmed));
  return ['broken', 'fixed'].map((state) => `${called(state, true)} / ${called(state, false)}`);
}

for (const [runs, trials] of SHAPES)
  table(`History of one case: ${runs} runs of ${trials} trials, ${CASE_SAMPLES} times. Confirmed / called at all`, [
    ['true pass rate', 'broken', 'fixed'],
    ...Object.entries(CASES).map(([name, rateIn]) => [name, ...caseFigures(rateIn, runs, trials)]),
  ]);

const trialAt = (rate) => ({ outcome: random() < rate ? 'pass' : 'fail', checks: [] });
const NAMES = times(100, (index) => ({ id: `case-${index}`, version: '1' }));

/** Each gives the factor on every case's rate in a run, where `along` goes from 0 to 1, and which cases run. */
const SUITES = {
  steady: {},
  'steady, one run in ten is bad (× 0.8)': { factor: () => (random() < 0.1 ? 0.8 : 1) },
  'steady, and hard cases are added': { count: (along) => 50 + Math.round(20 * along) },
  'steady, and most runs are of 10 cases': { count: () => (random() < 0.7 ? 10 : 50) },
  'slides by 3 points in all': { factor: (along) => 1 - 0.031 * along },
  'slides by 5 points in all': { factor: (along) => 1 - 0.052 * along },
  'slides by 10 points in all': { factor: (along) => 1 - 0.104 * along },
  'drops by 10 points halfway': { factor: (along) => (along < 0.5 ? 1 : 0.896) },
};

/** Of the first 50 cases, 40 always pass and 10 pass at 0.7 to 0.95. Any later one passes at 0.3. */
function suiteRuns({ factor = () => 1, count = () => 50 }, runs) {
  const rates = NAMES.map((_, index) => (index >= 50 ? 0.3 : index % 5 ? 1 : 0.7 + 0.25 * random()));
  return times(runs, (run) => {
    const [scale, size] = [factor, count].map((of) => of(run / (runs - 1)));
    const cases = times(size, (index) => ({
      case: NAMES[index],
      trials: times(3, () => trialAt(rates[index] * scale)),
    }));
    return { run, parts: [columnRun({ provider: 'model', prompt: '' }, cases)] };
  });
}

const fallOf = (stages) => fallsIn(stages, ['pass'], caseLines(stages))[0]?.kind;

table(`History of a suite: 50 cases of 3 trials, ${SUITE_SAMPLES} times. Called a slide / a drop`, [
  ['suite', '10 runs', '30 runs'],
  ...Object.entries(SUITES).map(([name, suite]) => [
    name,
    ...[10, 30].map((runs) => {
      const kinds = times(SUITE_SAMPLES, () => fallOf(suiteRuns(suite, runs)));
      return ['slide', 'drop'].map((kind) => share(kinds, (each) => each === kind)).join(' / ');
    }),
  ]),
]);

const watched = times(SUITE_SAMPLES, () => suiteRuns({}, 30));
const everFlagged = share(watched, (runs) => runs.some((_, last) => fallOf(runs.slice(0, last + 1))));
console.log(`\nA steady suite, looked at after each of its 30 runs, is flagged at least once in ${everFlagged}.`);

/** A history file as `check` writes it: both sides, three metrics, and a fifth of the cases flaky. */
function storedRun(run, size) {
  const trial = (index) => {
    const { outcome } = trialAt(index % 5 ? 1 : 0.7);
    const checks = [
      { metric: 'answer', outcome },
      { metric: 'format', outcome: 'pass' },
      { metric: 'tone', outcome: 'pass', score: 0.6 + 0.4 * random() },
    ];
    return {
      outcome,
      checks,
      costUsd: 0.002 * random(),
      costToman: 500 * random(),
      latencyMs: Math.round(2000 * random()),
    };
  };
  const column = (side, trials) => ({
    ...{ suite: 'suite.yaml', side, provider: 'production', prompt: '0123456789abcdef' },
    labels: { model: 'gpt-5.5', served_model: 'gpt-5.5-2026-01-01' },
    cases: times(size, (index) => ({
      ...{
        id: `support-case-${index}`,
        version: String(index).padStart(16, '0'),
        key: String(index).padStart(16, 'f'),
      },
      trials: times(trials, () => trial(index)),
    })),
  });
  const commit = String(run).padEnd(40, 'a');
  return { version: 1, startedAt: dayOf(run), commit, columns: [column('candidate', 3), column('baseline', 1)] };
}

const rows = [['runs × cases', 'seconds', 'peak MB']];
for (const runs of [50, 500]) {
  const folder = join(scratch, `history-${runs}`);
  mkdirSync(folder);
  for (let run = 0; run < runs; run++)
    writeFileSync(join(folder, `${dayOf(run).replace(/[:.]/g, '-')}-0.json`), JSON.stringify(storedRun(run, 500)));
  const { seconds, mb } = await measure([MAIN, 'history', folder]);
  rows.push([`${runs} × 500`, seconds.toFixed(1), mb.toFixed(0)]);
}
table('The whole history command, with its page', rows);
