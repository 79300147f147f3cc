// Simulated months of hourly windows, put to the code that decides the alarms of `monitor`.

import { quantile } from '../dist/lib/stats/summary.js';
import { assess } from '../dist/lib/traffic/monitor/assess.js';
import { Traffic } from '../dist/lib/traffic/monitor/cells.js';
import { percent, seeded, table } from './tools.mjs';

const [HOUR, MONTH, CHANGE_AT] = [3_600_000, 720, 100];
const RUNS = { steady: 2000, changed: 1000 };
const USUAL = {
  successRate: 0.98,
  validRate: 0.95,
  refusalRate: 0.97,
  cutRate: 0.99,
  emptyRate: 0.995,
  slowRate: 0.99,
  cost: 1,
};
const random = seeded(20_260_301);
const normal = () => Math.sqrt(-2 * Math.log(random())) * Math.cos(2 * Math.PI * random());
/** Log-normal costs, of which one in a hundred is ten times the median. Drawing each anew would take most of the time. */
const COSTS = Float64Array.from({ length: 2 ** 16 }, () => Math.exp(normal()));

/** A binomial count, by the gaps between failures. */
function failures(size, rate) {
  let count = -1;
  for (let at = 0; at <= size; count++) at += rate >= 1 ? Infinity : Math.ceil(Math.log(random()) / Math.log(rate));
  return count;
}

function fill(cells, size, { cost, ...rates }) {
  const failed = Object.entries(rates).map(([name, rate]) => [name, failures(size, rate)]);
  let [sum, squares] = [0, 0];
  for (let index = 0, from = Math.floor(random() * COSTS.length); index < size; index++) {
    const usd = cost * COSTS[(from + index) % COSTS.length];
    sum += usd;
    squares += usd * usd;
  }
  for (const cell of cells) {
    cell.requests += size;
    for (const [name, count] of failed) {
      cell.tallies[name].trials += size;
      cell.tallies[name].passes += size - count;
    }
    Object.assign(cell.cost, {
      count: cell.cost.count + size,
      sum: cell.cost.sum + sum,
      squares: cell.cost.squares + squares,
    });
  }
}

function period(windows, { size = 100, slices = 1, wobble = 0 }, changeIn = () => ({})) {
  const traffic = new Traffic(HOUR);
  for (let window = 0; window < windows; window++) {
    const validRate = USUAL.validRate + wobble * normal();
    for (let slice = 0; slice < slices; slice++)
      fill(traffic.cellsFor(window * HOUR, slices > 1 ? [`s=${slice}`] : []), size / slices, {
        ...USUAL,
        validRate,
        ...changeIn(window, slice),
      });
  }
  return { traffic, skipped: {}, textless: 0 };
}

function alarmsIn(windows, setting, changeIn) {
  const reference = period(setting.reference ?? 24, setting);
  // Validity is drawn for every request, so it is listed as sampled: no answer lacks its grade.
  return assess(period(windows, setting, changeIn), reference, { rates: ['validRate'], sampled: ['validRate'] }, HOUR)
    .alarms;
}

const steady = Object.entries({
  '100 requests an hour': {},
  '10 requests an hour': { size: 10 },
  'five slices': { slices: 5 },
  'a reference of one hour': { reference: 1 },
  'validity varies by 2 points an hour': { wobble: 0.02 },
  'the same, with 1,000 requests an hour': { wobble: 0.02, size: 1000 },
  'validity varies by 4 points an hour': { wobble: 0.04 },
  'one hour with validity at 0.5': { change: (window) => (window === CHANGE_AT ? { validRate: 0.5 } : {}) },
}).map(([name, setting]) => {
  const months = Array.from({ length: RUNS.steady }, () => alarmsIn(MONTH, setting, setting.change));
  const share = (holds) => percent(months.filter((alarms) => alarms.some(holds)).length / RUNS.steady);
  return [name, share(() => true), ...['drift', 'outage', 'cost'].map((rule) => share((alarm) => alarm.rule === rule))];
});
table(`Steady months with a false alarm, of ${RUNS.steady} each, against one day`, [
  ['', 'any', 'drift', 'outage', 'cost'],
  ...steady,
]);

const changed = [
  ['validity 0.95 → 0.85', {}, { validRate: 0.85 }],
  ['the same, with five slices', { slices: 5 }, { validRate: 0.85 }],
  ['the same, in one slice of five', { slices: 5, only: 0 }, { validRate: 0.85 }],
  ['the same, with 10 requests an hour', { size: 10 }, { validRate: 0.85 }],
  ['the same, against one hour', { reference: 1 }, { validRate: 0.85 }],
  ['validity 0.95 → 0.90', {}, { validRate: 0.9 }],
  ['validity 0.95 → 0.5', {}, { validRate: 0.5 }],
  ['success 0.98 → 0.3', {}, { successRate: 0.3 }],
  ['cost × 3', {}, { cost: 3 }],
  ['cost × 1.5', {}, { cost: 1.5 }],
].map(([name, setting, change]) => {
  const changeIn = (window, slice) => (window >= CHANGE_AT && slice === (setting.only ?? slice) ? change : {});
  const firsts = Array.from({ length: RUNS.changed }, () =>
    alarmsIn(3 * CHANGE_AT, setting, changeIn)
      .filter(({ raisedAt }) => raisedAt >= CHANGE_AT * HOUR)
      .reduce((first, alarm) => (first?.raisedAt <= alarm.raisedAt ? first : alarm), undefined),
  );
  const delays = firsts.map((alarm) => (alarm ? alarm.raisedAt / HOUR - CHANGE_AT + 1 : Infinity));
  const seen = firsts.filter(Boolean);
  const dated = seen.filter(({ start }) => Math.abs(start / HOUR - CHANGE_AT) <= 1).length / seen.length;
  return [
    name,
    percent(seen.length / RUNS.changed),
    ...[0.5, 0.95].map((q) => String(quantile(delays, q)).replace('Infinity', 'never')),
    percent(dated),
  ];
});
table(`Changes at window ${CHANGE_AT + 1} of ${3 * CHANGE_AT}, in ${RUNS.changed} runs each`, [
  ['', 'seen', 'windows, median', '95th percentile', 'start within one window'],
  ...changed,
]);
