// The product's own search for guarded rules, on simulated suites with the shipped defaults.
import { drawUntil } from '../dist/lib/run/rounds.js';
import { Cover } from '../dist/lib/search/cover.js';
import { stepwise } from '../dist/lib/search/steps.js';
import { referenceRates } from './scenarios.mjs';
import { percent, seeded, table } from './tools.mjs';

const RUNS = Math.ceil(200 * Number(process.env.BENCH_SHARE ?? 1));
const [CASES, WITHOUT_ITS_RULE] = [50, 0.1];

/** One rule holds up every case, `guarded` less one hold up one to three cases each, and the rest none. */
async function coverOnce(count, guarded, random) {
  const pick = (size) => Math.floor(random() * size);
  const rules = Array.from({ length: count }, (_, index) => `r${index}`);
  const needed = new Set();
  while (needed.size < guarded) needed.add(rules[pick(count)]);
  const [general, ...particular] = needed;
  const needs = Array.from({ length: CASES }, () => [general]);
  for (const rule of particular) for (let left = 1 + pick(3); left > 0; left--) needs[pick(CASES)].push(rule);
  const rates = referenceRates(random);
  const trialOf = (draw) => {
    const { cell, rewrite } = draw;
    const lacks = rewrite?.texts.some(({ find }) => needs[cell].includes(find));
    const outcome = random() < (lacks ? WITHOUT_ITS_RULE : rates[cell]) ? 'pass' : 'fail';
    const found = { id: `c${cell}`, version: '1', risk: 'low', tags: [], assertions: [] };
    return {
      ...draw,
      case: found,
      column: COLUMN,
      outcome,
      checks: [{ metric: 'a', outcome, reason: '' }],
      unmatched: [],
    };
  };
  const cases = rates.map((_, cell) => ({ first: trialOf({ cell: `${cell}`, purpose: 'screen', copy: 0 }), rules }));
  const cover = new Cover(cases, {});
  const runner = { draw: async (draws) => ({ trials: draws.map(trialOf) }) };
  const { trials } = await drawUntil(runner, { trials: [], next: stepwise(cover.search()) });
  const share = (some, statuses) =>
    some.filter((rule) => statuses.includes(cover.found.get(rule)?.status)).length / some.length;
  const idle = rules.filter((rule) => !needed.has(rule));
  return [
    share([...needed], ['guarded']),
    share([...needed], ['unguarded']),
    share(idle, ['guarded', 'together']),
    share(rules, [undefined]),
    CASES + trials.length,
  ];
}

const COLUMN = { provider: 'p', prompt: '' };
const rows = [];
for (const [count, guarded] of [
  [30, 18],
  [300, 18],
  [300, 60],
]) {
  const [random, means] = [seeded(20_261_231), [0, 0, 0, 0, 0]];
  for (let run = 0; run < RUNS; run++)
    for (const [index, value] of (await coverOnce(count, guarded, random)).entries()) means[index] += value / RUNS;
  rows.push([`${count} rules, ${guarded} guarded`, ...means.slice(0, -1).map(percent), Math.round(means.at(-1))]);
}
table(`coverage on ${CASES} cases, ten of them flaky, ${RUNS} runs a row`, [
  ['', 'guarded found', 'guarded called unguarded', 'unguarded called guarded', 'undecided', 'calls'],
  ...rows,
]);
