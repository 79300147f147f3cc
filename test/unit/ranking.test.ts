import * as fc from 'fast-check';
import { expect, test } from 'vitest';
import { simulateRank } from '../../bench/rank-simulation.mjs';
import { unitHash } from '../../lib/core/hash.ts';
import { rankJson, rankLines } from '../../lib/report/rank/ranking.ts';

const statuses = ({ models }) => models.map(({ name, status }) => `${name} ${status}`);
const reportOf = (ranking) => ({
  ...ranking,
  suite: 's',
  spend: { calls: 1, usd: 0, unpriced: 0 },
  checkFor: (name) => ['check', name],
});
const costing =
  (costUsd, more = () => ({})) =>
  (...given) => ({ outcome: 'pass', costUsd, ...more(...given) });
const failing = (count) => (index) => ({ outcome: index < count ? 'fail' : 'pass' });
const rank = (entrants, { production = costing(0.01), ...options } = {}) => simulateRank(production, entrants, options);

test('models are tried cheapest first, and the dearer ones get only the first sweep', async () => {
  const ranking = await rank({ dear: costing(0.005), good: costing(0.002), bad: costing(0.001, failing(15)) });
  expect(statuses(ranking)).toEqual(['bad worse', 'good adequate', 'dear not_needed']);
  expect(ranking.models.at(-1).trials).toBe(50);
  expect(rankJson(reportOf(ranking))).toMatchObject({
    choice: 'good',
    savingPerThousand: { usd: expect.closeTo(8), toman: null },
    next: 'check good',
  });
});

test('--by latency orders by speed, and an unknown figure goes last and is said', async () => {
  const timed = (cost, latencyMs) => costing(cost, () => ({ latencyMs }));
  const entrants = { unpriced: timed(undefined, 50), slow: timed(0.001, 900) };
  expect(statuses(await rank(entrants, { by: 'latency' }))).toEqual(['unpriced adequate', 'slow not_needed']);
  const byCost = await rank(entrants);
  expect(statuses(byCost)).toEqual(['slow adequate', 'unpriced not_needed']);
  expect(rankLines(reportOf(byCost)).join('\n')).toContain(
    'The cost of unpriced is unknown, so the order may be wrong.',
  );
});

test('models of one price are both tested, and shown as a tie', async () => {
  const ranking = await rank({ a: costing(0.001), b: costing(0.001), c: costing(0.002) });
  expect(statuses(ranking)).toEqual(['a adequate', 'b adequate', 'c not_needed']);
  expect(rankLines(reportOf(ranking)).join('\n')).toMatch(/=1\. a.*=1\. b.*It ties on cost with b/s);
});

test.each([
  ['is cut off', () => ({ cut: true }), 'worse'],
  [
    'gives an error after the first sweep',
    (index, { round }) => (round > 1 && index < 10 ? { outcome: 'error' } : {}),
    'worse',
  ],
  ['cannot take one case', (index) => (index === 0 ? { outcome: 'error', error: 'No images.' } : {}), 'undecided'],
])('a model that %s is not chosen, and the rest go on', async (_, more, status) => {
  const ranking = await rank({ cheap: costing(0.001, more), good: costing(0.002) });
  expect(statuses(ranking).sort()).toEqual([`cheap ${status}`, 'good adequate']);
});

test("production's errors do not make a worse model look good", async () => {
  const production = costing(0.01, (_, { round }) => (round > 1 ? { outcome: 'error' } : {}));
  expect(statuses(await rank({ bad: costing(0.001, failing(3)) }, { production }))).toEqual(['bad worse']);
});

test.each([
  ['errors', (index) => (index === 0 ? { outcome: 'error', error: 'down' } : {})],
  ['failing', failing(50)],
  ['unchecked', () => ({ checks: [] })],
])('nothing is chosen against a production that is %s', async (kind, more) => {
  const ranking = await rank({ same: costing(0.001, more) }, { production: costing(0.01, more) });
  expect([ranking.noYardstick.kind, rankJson(reportOf(ranking)).choice]).toEqual([kind, null]);
});

test('whatever the rates, a choice is the first adequate model, and its interval is inside the margin', async () => {
  const rates = fc.array(fc.double({ min: 0.7, max: 1, noNaN: true }), { minLength: 2, maxLength: 5 });
  await fc.assert(
    fc.asyncProperty(
      rates,
      fc.integer({ min: 1, max: 1e6 }),
      fc.integer({ min: 3, max: 60 }),
      async ([ours, ...theirs], seed, cases) => {
        let count = 0;
        const random = () => unitHash([seed, count++]);
        const at = (rate, place) => costing(1 + place, () => ({ outcome: random() < rate ? 'pass' : 'fail' }));
        const { models, noYardstick } = await rank(
          { ...theirs.map(at) },
          { production: at(ours, 9), cases, within: 0.1 },
        );
        fc.pre(!noYardstick);
        expect(models.map(({ status }) => status).join(' ')).toMatch(
          /^((worse|blocked|undecided) ?)*(adequate( not_needed)*)?$/,
        );
        for (const { difference } of models.filter(({ status }) => status === 'adequate'))
          expect(difference.interval[0]).toBeGreaterThanOrEqual(-0.1);
      },
    ),
    { seed: 15, numRuns: 40 },
  );
});

test('production competes too, and when nothing cheaper is good enough the advice is to stay', async () => {
  const report = reportOf(await rank({ dear: costing(0.033), equal: costing(0.01), bad: costing(0.001, failing(15)) }));
  expect(statuses(report)).toEqual(['bad worse', 'equal no_gain', 'dear no_gain']);
  expect(rankJson(report)).toMatchObject({ choice: null, reasons: [expect.stringMatching(/^STAY on production/)] });
});

test.each([
  ['the one high-risk case', 1, { describe: (index) => ({ risk: index === 0 ? 'high' : 'low' }) }],
  [
    'every Arabic case',
    3,
    { describe: (index) => ({ slices: [`language=${index < 3 ? 'ar' : 'fa'}`] }), policy: { slices: 'language' } },
  ],
])('a model that always fails %s is passed over, with the reason', async (_, lost, options) => {
  const report = reportOf(
    await rank({ cheap: costing(0.001, failing(lost)), good: costing(0.002) }, { ...options, within: 0.2 }),
  );
  expect(statuses(report)).toEqual(['cheap blocked', 'good adequate']);
  expect(rankJson(report).reasons).toContainEqual(
    expect.stringMatching(/^cheap has an adequate total.*Confirmed regression.*c0/),
  );
});
