// The product's own decision code on simulated suites. The floor on the pass rate is off, so only the evidence blocks.
import { gate } from '../dist/lib/gate/gate.js';
import { nextReruns } from '../dist/lib/gate/reruns.js';
import { percent, seeded, table } from './tools.mjs';

const RUNS = 2000;
const RULES = { policy: { minPassRate: 0 }, approvals: [] };
const SAMPLING = { repeat: 3, storedBaseline: false, shards: 1 };
const SIDES = ['baseline', 'candidate'];
const COLUMNS = Object.fromEntries(SIDES.map((side) => [side, { provider: side, prompt: '', side }]));
const NO_CHECKS = [];
const random = seeded(20_261_225);

const reference = (size) => () =>
  Array.from({ length: size }, (_, index) => (index < size * 0.8 ? 1 : 0.7 + 0.25 * random()));
// Of τ-bench's 50 airline tasks, gpt-4o passes 10, 4, 10, 12 and 14 in four, three, two, one and none of four trials.
const airline = () => [10, 4, 10, 12, 14].flatMap((tasks, misses) => Array(tasks).fill(1 - misses / 4));

const dropTo = (rate) => (rates) => rates.map((before, index) => (index === 0 ? rate : before >= 0.7 ? 1 : before));
const SCENARIOS = {
  unchanged: (rates) => rates,
  'one case drops to 0': dropTo(0),
  'one case drops to 0.2': dropTo(0.2),
  'one case drops to 0.5': dropTo(0.5),
  'all fall by a tenth': (rates) => rates.map((rate) => rate * 0.9),
};

function draw(rates, side, index, count, fresh = false) {
  const trial = () => ({
    caseId: String(index),
    caseVersion: '',
    risk: 'low',
    column: COLUMNS[side],
    outcome: random() < rates[side][index] ? 'pass' : 'fail',
    checks: NO_CHECKS,
    fresh,
  });
  return Array.from({ length: count }, trial);
}

function firstPass(rates, count) {
  return Object.fromEntries(
    SIDES.map((side) => [side, rates[side].flatMap((_, index) => draw(rates, side, index, count))]),
  );
}

function outcomeOf(evidence, policy = {}) {
  const { verdict, columns } = gate(evidence, { ...RULES, policy: { ...RULES.policy, ...policy } });
  return {
    verdict,
    named: columns[0].cases[0].effect === 'block',
    calls: evidence.baseline.length + evidence.candidate.length,
  };
}

const GATES = {
  check(rates) {
    const evidence = { ...firstPass(rates, SAMPLING.repeat), sampling: SAMPLING };
    for (let reruns = nextReruns(evidence, RULES); reruns.length > 0; reruns = nextReruns(evidence, RULES)) {
      for (const { like, count } of reruns)
        evidence[like.column.side].push(...draw(rates, like.column.side, Number(like.caseId), count, true));
    }
    return outcomeOf(evidence);
  },
  'usual gate': (rates) => outcomeOf(firstPass(rates, 1), { strict: true }),
  'ten fixed repeats': (rates) => outcomeOf(firstPass(rates, 10)),
};

for (const [title, suite] of Object.entries({
  'Reference suite, 50 cases': reference(50),
  'Reference suite, 200 cases': reference(200),
  'τ-bench airline pass rates': airline,
})) {
  const rows = Object.entries(SCENARIOS).map(([scenario, change]) => {
    const cells = Object.values(GATES).map((decide) => {
      const runs = Array.from({ length: RUNS }, () => {
        const baseline = suite();
        return decide({ baseline, candidate: change(baseline) });
      });
      const share = (test) => percent(runs.filter(test).length / RUNS);
      const blocked = share((run) => run.verdict === 'block' && (run.named || !scenario.startsWith('one')));
      return `${blocked} / ${share((run) => run.verdict !== 'pass')} / ${Math.round(runs.reduce((total, run) => total + run.calls, 0) / RUNS)}`;
    });
    return [scenario, ...cells];
  });
  table(`${title}, ${RUNS} runs each: blocked (and named, where one case drops) / anything but pass / calls`, [
    ['', ...Object.keys(GATES)],
    ...rows,
  ]);
}
