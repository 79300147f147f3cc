// The product's own decision code on simulated suites, with the shipped defaults unless a row says otherwise.
import {
  airline,
  allAt,
  badRounds,
  between,
  dropTo,
  firstSlice,
  flakyCase,
  graded,
  hiddenMetric,
  highRisk,
  judgeNoise,
  reference,
  scaled,
  sliced,
} from './scenarios.mjs';
import { simulateCheck, simulateGate } from './simulation.mjs';
import { seeded, table } from './tools.mjs';

/** For a quick look while working: BENCH_SHARE=0.1 makes a tenth of the runs, and BENCH_ROWS picks rows by a pattern. */
const [SHARE, ROWS] = [Number(process.env.BENCH_SHARE ?? 1), new RegExp(process.env.BENCH_ROWS ?? '')];
const MANY = { runs: 20_000 };
const FLOOR_OFF = { policy: { minPassRate: 0 } };
const BY_SLICE = { policy: { slices: 'group' } };
/** A block counts only when it names the case that fell. */
const NAMED = { named: true };

const CHECKS = {
  Unchanged: [reference(), MANY],
  'Unchanged, with history': [reference(), { ...MANY, history: true }],
  'One case drops to 0.2': [reference(dropTo(0.2)), { ...MANY, ...NAMED }],
  'One case drops to 0.5': [reference(dropTo(0.5)), { ...MANY, ...NAMED }],
  'One case drops to 0.5, with history': [reference(dropTo(0.5)), { ...NAMED, history: true }],
  'One of six steady cases drops to 0': [between([1, 1, 1, 1, 1, 1], [0, 1, 1, 1, 1, 1]), NAMED],
  'All × 0.9 (floor off)': [reference(scaled(0.9)), FLOOR_OFF],
  'Graded, unchanged': [graded(0)],
  'Graded, all to 0.55': [graded(50)],
  'Graded, one to 0.55': [graded(1), NAMED],
  'Hidden metric (floor off)': [hiddenMetric, FLOOR_OFF],
  'Five slices, unchanged': [sliced(), BY_SLICE],
  'Slice × 0.75': [sliced(firstSlice(0.75)), BY_SLICE],
  'High-risk, unchanged': [highRisk(0.95)],
  'High-risk, drops to 0.5 alone': [highRisk(0.5), NAMED],
  'Judge noise, unchanged': [judgeNoise],
  'All at 0.92, unchanged': [allAt(0.92)],
  'All at 0.85, unchanged': [allAt(0.85)],
  'τ, unchanged (floor off)': [airline(1), FLOOR_OFF],
  '1,000 cases, unchanged': [reference(undefined, { size: 1000 }), { runs: 2000 }],
  'Flaky case, 0.9 → 0.5': [flakyCase(0.9, 0.5), NAMED],
  'Flaky case, 0.8 → 0.2': [flakyCase(0.8, 0.2), NAMED],
  'All × 0.97 (floor off)': [reference(scaled(0.97)), FLOOR_OFF],
  'Slice × 0.85': [sliced(firstSlice(0.85)), BY_SLICE],
  'τ × 0.9 (floor off)': [airline(0.9), FLOOR_OFF],
  'τ × 0.9, maxFall 0.04 (floor off)': [airline(0.9), { runs: 2000, policy: { minPassRate: 0, maxFall: 0.04 } }],
  'Bad rounds on both sides': [badRounds(true)],
  'Bad rounds on one side': [badRounds(false)],
};

const PLAIN = {
  Unchanged: [reference()],
  'One case drops to 0.5': [reference(dropTo(0.5)), NAMED],
  'Graded, all to 0.55': [graded(50)],
};

async function measure(decide, scenario, { runs = 4000, named, ...options } = {}) {
  // Each row has its own seed, so that it gives the same figure when it is run alone.
  const random = seeded(20_261_226);
  const count = Math.ceil(runs * SHARE);
  const totals = { blocked: 0, held: 0, calls: 0 };
  for (let run = 0; run < count; run++) {
    const { verdict, columns, calls } = await decide(scenario(random), options);
    totals.blocked +=
      verdict === 'block' && (!named || columns[0].cases.find(({ id }) => id === 'c0').effect === 'block');
    totals.held += verdict !== 'pass';
    totals.calls += calls;
  }
  const share = (total) => `${((100 * total) / count).toFixed(2)}%`;
  return [share(totals.blocked), share(totals.held), Math.round(totals.calls / count), count];
}

async function report(title, rows, decide) {
  const lines = [];
  for (const [name, row] of Object.entries(rows))
    if (ROWS.test(name)) lines.push([name, ...(await measure(decide, ...row))]);
  if (lines.length > 0) table(title, [['', 'blocked', 'not passed', 'calls', 'runs'], ...lines]);
}

await report('check', CHECKS, simulateCheck);
await report('gate on ten plain repeats', PLAIN, (world) => simulateGate(world, 10));
await report('gate --strict on one plain trial', PLAIN, (world) =>
  simulateGate(world, 1, { policy: { strict: true } }),
);
