import { expect, test } from 'vitest';
import { problemsIn } from '../../lib/report/monitor/problems.ts';
import { assess } from '../../lib/traffic/monitor/assess.ts';
import { Traffic } from '../../lib/traffic/monitor/cells.ts';
import { HOUR } from '../support/traces.ts';

const repeat = (count, window = {}) => Array.from({ length: count }, () => window);

/** Each window is an hour, or several parts of one. By default 5 of its 100 requests fail. */
function observed(windows) {
  const traffic = new Traffic(HOUR);
  for (const [hour, parts] of windows.entries())
    for (const { size = 100, failed = size / 20, cost = (_index) => 1, slice } of [parts].flat())
      for (let index = 0; index < size; index++)
        for (const cell of traffic.cellsFor(hour * HOUR, slice ? [slice] : []))
          cell.add({ calls: 1, failed: index < failed, costUsd: cost(index) }, () => ({ id: `${hour}-${index}` }));
  return { traffic, skipped: {}, textless: 0 };
}

const assessed = (windows, reference = repeat(24)) =>
  assess(observed(windows), observed(reference), { rates: [], sampled: [] }, HOUR);
const told = ({ alarms }) => alarms.map(({ rule, start, end }) => `${rule} ${start / HOUR}-${end / HOUR}`);

test.each([
  ['a steady month', repeat(720), []],
  ['one bad hour', [...repeat(5), { failed: 40 }, ...repeat(5)], []],
  ['one failure in a quiet hour', [...repeat(5), { size: 1, failed: 1 }], []],
  ['one very dear request', [...repeat(5), { cost: (index) => (index === 50 ? 1e4 : 1) }], []],
  ['a fall that ends', [...repeat(5), ...repeat(8, { failed: 15 }), ...repeat(8)], ['drift 5-12']],
  ['an outage, told once', [...repeat(5), ...repeat(6, { failed: 90 }), ...repeat(2)], ['outage 5-10']],
  ['an outage at two requests an hour', repeat(5, { size: 2, failed: 2 }), ['outage 0-4']],
  ['three times the cost', [...repeat(5), { cost: () => 3 }], ['cost 5-5']],
])('%s', (_, windows, expected) => expect(told(assessed(windows))).toEqual(expected));

test('a fall from 0.95 to 0.85 is seen within six windows', () => {
  const [{ start, raisedAt }] = assessed([...repeat(50), ...repeat(10, { failed: 15 })]).alarms;
  expect([start / HOUR, raisedAt / HOUR < 56]).toEqual([50, true]);
});

test('the fall that is said to be detectable is, and a smaller one is not', () => {
  const points = Math.round(assessed(repeat(8)).detectableFall * 100);
  expect([points, points - 1].map((fall) => assessed(repeat(8, { failed: 5 + fall })).status)).toEqual([
    'alarm',
    'no_alarm',
  ]);
});

test('a reference that was down excuses no outage, and a tiny one allows no all-clear', () => {
  const down = repeat(6, { failed: 90 });
  expect(told(assessed(down, down))).toEqual(['outage 0-5']);
  expect(assessed(repeat(24), [{ size: 5 }]).status).toBe('too_little_traffic');
});

test('a silence counts unless the reference was as quiet for as long', () => {
  const day = (quiet, size = 0) => [...repeat(8), ...repeat(quiet, { size }), ...repeat(8)];
  const pairs = [
    [day(1), day(0)],
    [day(6), day(6)],
    [day(6), day(6, 2)],
    [day(9), day(6)],
  ];
  expect(pairs.map(([now, before]) => assessed(now, before).status)).toEqual([
    'silent',
    'no_alarm',
    'no_alarm',
    'silent',
  ]);
});

test('a slice that is still down is a problem of its own, and one that is no longer served is over', () => {
  const down = (slice, size) => ({ slice, size, failed: size });
  const problems = (later) =>
    problemsIn({ ...assessed([[down('m=a', 100), down('m=b', 20)], ...repeat(3, later)]), slices: [], windowMs: HOUR })
      .filter(({ rule }) => rule === 'outage')
      .map(({ slice, ongoing, alsoIn }) => [slice, ongoing, alsoIn.length]);
  expect(problems([{ slice: 'm=a' }])).toEqual([[undefined, false, 2]]);
  expect(problems([{ slice: 'm=a' }, down('m=b', 20)])).toEqual([
    ['m=b', true, 0],
    [undefined, false, 1],
  ]);
});
