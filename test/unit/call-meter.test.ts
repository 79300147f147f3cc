// The cap on cost, whatever the order in which calls start and come back.

import { devNull } from 'node:os';
import { setImmediate as tick } from 'node:timers/promises';
import * as fc from 'fast-check';
import { expect, test } from 'vitest';
import { NO_SPEND } from '../../lib/model/spend.ts';
import { CallMeter } from '../../lib/promptfoo/runner/host/call-meter.ts';

const ticks = async (count) => {
  for (let done = 0; done < count; done++) await tick();
};

/** Runs all trials at once. A trial is a list of calls, each with its cost in whole dollars and the ticks that it takes. */
async function play(trials, budget) {
  const meter = new CallMeter({ spent: NO_SPEND, kept: [], callsFile: devNull, ...budget }, () => {});
  const sent = [];
  const call = ({ usd, takes }) =>
    meter.call({}, (admit) =>
      admit(
        () => ticks(sent.push(usd) && takes),
        () => ({ reached: true, answer: { usd } }),
      ),
    );
  async function run({ kind, startsAfter = 0, calls }, index) {
    const answer = async () => {
      await ticks(startsAfter);
      for (const each of calls) await call(each);
    };
    await meter.beginRow(String(index));
    await meter[kind](String(index), answer, () => false);
    meter.endRow(String(index));
  }
  const halt = await meter.watch(() => Promise.all(trials.map(run)), new AbortController().signal);
  return { halt, sent, spent: meter.budget.spent };
}

const DEAREST = 10;
const anyTrial = fc.record({
  kind: fc.constantFrom('metered', 'program', 'unmetered'),
  startsAfter: fc.nat(6),
  calls: fc.array(fc.record({ usd: fc.constantFrom(1, 1, DEAREST), takes: fc.nat(4) }), { minLength: 1, maxLength: 3 }),
});

test('both caps hold, the count is what was sent, and a run that has room is never stopped', () =>
  fc.assert(
    fc.asyncProperty(
      fc.array(anyTrial, { minLength: 1, maxLength: 8 }),
      fc.record({ maxCost: fc.nat(120), maxCalls: fc.nat(30) }),
      async (trials, caps) => {
        const { halt, sent, spent } = await play(trials, { caps, dearest: DEAREST });
        const costs = trials.flatMap(({ calls }) => calls.map(({ usd }) => usd));
        const total = (list) => list.reduce((sum, usd) => sum + usd, 0);
        expect(spent).toEqual({ calls: sent.length, usd: total(sent), unpriced: 0 });
        expect(spent.usd).toBeLessThanOrEqual(caps.maxCost);
        expect(spent.calls).toBeLessThanOrEqual(caps.maxCalls);
        if (total(costs) + DEAREST <= caps.maxCost && costs.length <= caps.maxCalls) expect(halt).toBeUndefined();
      },
    ),
    { seed: 1, numRuns: 500 },
  ));

test.for(['metered', 'program', 'unmetered'])('the first call goes alone, to learn the price: %s', async (kind) => {
  const trials = Array(16).fill({ kind, calls: [{ usd: 4, takes: 3 }] });
  expect(await play(trials, { caps: { maxCost: 10 } })).toMatchObject({ halt: { reason: 'cost' }, sent: [4, 4] });
});
