// The decision code by itself, on made-up trials.
import * as fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { allAt, reference } from '../../bench/scenarios.mjs';
import { simulateCheck, simulateGate, simulation } from '../../bench/simulation.mjs';
import { unitHash } from '../../lib/core/hash.ts';
import { gate } from '../../lib/gate/gate.ts';
import { pickShard } from '../../lib/model/case.ts';
import { NO_SPEND } from '../../lib/model/spend.ts';
import { jsonReport } from '../../lib/report/verdict/json.ts';
import { drawUntil, untilDecided } from '../../lib/run/rounds.ts';
import { Bet, meanDifference } from '../../lib/stats/betting.ts';

const NO_FLOOR = { policy: { minPassRate: 0 } };
const SEEDED = { seed: 1, numRuns: 25 };
const passes = (pass) => ({ outcome: pass ? 'pass' : 'fail' });
const worldOf = (size, trial, describeCase = () => ({})) => ({
  cases: Array.from({ length: size }, (_, index) => describeCase(index)),
  trial,
});
const breaking = (size, broken) => worldOf(size, (side, index) => passes(side === 'baseline' || index >= broken));
const stated = (suite) => [...jsonReport({ verdict: suite.verdict, spend: NO_SPEND, suites: [suite] })].join('');
const rules = ({ findings }) => findings.map(({ effect, rule }) => `${effect} ${rule}`);

describe('the sequential rule', () => {
  test('nine lost pairs are odds of 122 to one, and on 50 cases a break is blocked in 214 calls', async () => {
    const bet = new Bet();
    for (let pair = 0; pair < 9; pair++) bet.add(1);
    expect(bet.wealth).toBeCloseTo(122.1, 1);
    expect(await simulateCheck(breaking(50, 1))).toMatchObject({ verdict: 'block', calls: 214 });
  });

  test('a steady suite costs four calls a case, and seven where the risk is high', async () => {
    const world = worldOf(
      10,
      () => passes(true),
      (index) => ({ risk: index === 0 ? 'high' : 'low' }),
    );
    expect(await simulateCheck(world)).toMatchObject({ verdict: 'pass', calls: 43, rounds: 1 });
  });

  test.each([2, 5, 10])('each of %i broken cases is named', async (broken) => {
    const { findings } = await simulateCheck(breaking(50, broken), NO_FLOOR);
    expect(findings.find(({ rule }) => rule === 'case').cases).toHaveLength(broken);
  });

  test('one lost trial is let go after three tied pairs, and stays out of nothing but the verdict', async () => {
    const slip = worldOf(50, (side, index, { round, copy }) =>
      passes(!(side === 'candidate' && index === 0 && round === 1 && copy === 0)),
    );
    const { verdict, calls, columns } = await simulateCheck(slip);
    expect([verdict, calls, columns[0].totals.candidate.passRate.rate]).toEqual([
      'pass',
      208,
      expect.closeTo(149 / 150),
    ]);
  });

  test('a question whose fresh trials only err is never a pass', async () => {
    const world = worldOf(200, (side, index, { purpose }) =>
      purpose === 'confirm' ? { outcome: 'error' } : passes(side === 'baseline' || index > 0),
    );
    expect(rules(await simulateCheck(world))).toEqual(['inconclusive case']);
  });

  test('history can raise a question, and only fresh trials answer it', async () => {
    const bothBroke = worldOf(50, (_, index, { round }) => passes(index !== 5 || round === 0));
    expect((await simulateCheck(bothBroke, { history: true })).verdict).toBe('pass');
  });

  test('suites divide the chance of a false block, so each needs more evidence', async () => {
    expect((await simulateCheck(breaking(50, 1), { suites: 20 })).calls).toBeGreaterThan(214);
  });

  test('maxFall buys trials only while in doubt', async () => {
    const flaky = worldOf(50, (side, index, draw) => passes(unitHash([side, index, draw.round, draw.copy]) < 0.6));
    const [usual, keen] = await Promise.all(
      [{}, { maxFall: 0.03 }].map((policy) => simulateCheck(flaky, { policy: { minPassRate: 0, ...policy } })),
    );
    expect([keen.calls > 2 * usual.calls, keen.columns[0].detectableFall]).toEqual([true, 0.03]);
  });
});

describe('the floor', () => {
  test('a steady rate under it blocks, and says that the baseline is under it too', async () => {
    const verdict = await simulateCheck(worldOf(50, (_, index) => passes(index >= 6)));
    expect([rules(verdict), verdict.calls]).toEqual([['block floor'], 262]);
    expect(stated(verdict)).toMatch(/baseline is under it too, at 88.0%.*minPassRate: 0.85/);
  });

  test('one bad first round on both sides does not block', async () => {
    expect((await simulateCheck(worldOf(50, (_, index, { round }) => passes(round > 1 || index >= 7)))).verdict).toBe(
      'pass',
    );
  });
});

test('on noise alone hardly any check blocks', async () => {
  let count = 0;
  const random = () => unitHash(count++);
  const verdicts = [];
  for (const scenario of [reference(), allAt(0.92)])
    for (let run = 0; run < 15; run++) verdicts.push((await simulateCheck(scenario(random))).verdict);
  expect(verdicts).not.toContain('block');
});

test('the interval of a fall holds the true one at least 95 times in 100', () => {
  const holds = Array.from({ length: 200 }, (_, run) => {
    const differences = Array.from(
      { length: 30 },
      (_, pair) => Number(unitHash([run, pair, 0]) < 0.9) - Number(unitHash([run, pair, 1]) < 0.5),
    );
    const [low, high] = meanDifference(differences).interval;
    return low <= 0.4 && high >= 0.4;
  });
  expect(holds.filter(Boolean).length).toBeGreaterThanOrEqual(190);
});

describe('properties', () => {
  const RATES = fc.array(fc.tuple(fc.constantFrom(1, 1, 0.8, 0.3), fc.constantFrom(1, 1, 1, 0.8, 0.3, 0)), {
    minLength: 2,
    maxLength: 8,
  });
  /** The same draw always gives the same trial, however the check is cut up. `spoil` fails one more check. */
  const WORLDS = fc.tuple(RATES, fc.nat(), fc.constantFrom(0, 0.03)).map(
    ([rates, seed, errors]) =>
      (spoil?) =>
        worldOf(
          rates.length,
          (side, index, draw) => {
            const chance = (what) =>
              unitHash([seed, what, side, index, draw.round, draw.purpose, draw.copy, draw.attempt]);
            if (chance('error') < errors) return { outcome: 'error' };
            const spoilt =
              side === 'candidate' && spoil?.index === index && spoil.copy === draw.copy ? spoil.metric : undefined;
            const checks = ['a', 'b'].map((metric) => ({
              metric,
              reason: '',
              ...passes(metric !== spoilt && chance(metric) < rates[index][Number(side === 'candidate')] ** 0.5),
            }));
            return { ...passes(checks.every(({ outcome }) => outcome === 'pass')), checks };
          },
          (index) => ({ slices: [`half=${index % 2}`], risk: index === 1 ? 'high' : 'low' }),
        ),
  );
  const OPTIONS = { policy: { minPassRate: 0.5, maxErrorRate: 0.2, slices: 'half' } };
  const shuffled = (trials, seed) =>
    trials
      .map((trial, index) => [unitHash([seed, index]), trial])
      .sort(([a], [b]) => a - b)
      .map(([, trial]) => trial);

  test('the order of trials never changes a verdict', () =>
    fc.assert(
      fc.asyncProperty(WORLDS, fc.nat(), async (world, seed) => {
        const verdict = await simulateCheck(world(), OPTIONS);
        const { sidesOf, terms } = simulation(world(), OPTIONS);
        expect(stated(gate(sidesOf(shuffled(verdict.trials, seed)), terms))).toBe(stated(verdict));
      }),
      SEEDED,
    ));

  test('nor does the order of shards, and a shard that blocks still blocks among the others', () =>
    fc.assert(
      fc.asyncProperty(WORLDS, async (world) => {
        const { cells, sidesOf, terms, trialOf } = simulation(world(), { ...OPTIONS, shard: [1, 2] });
        const shards = [];
        for (const shard of [1, 2]) {
          const own = cells.filter(({ id }) => pickShard(id.split(' ')[0], 2) === shard);
          const runner = { draw: async (draws) => ({ trials: draws.map((draw) => ({ ...trialOf(draw), shard })) }) };
          shards.push((await drawUntil(runner, { trials: [], next: untilDecided(own, terms, sidesOf) })).trials);
        }
        const whole = gate(sidesOf(shards.flat()), terms);
        expect(stated(gate(sidesOf(shards.toReversed().flat()), terms))).toBe(stated(whole));
        if (shards.some((trials) => gate({ ...sidesOf(trials), oneShard: true }, terms).verdict === 'block'))
          expect(whole.verdict).toMatch(/block|invalid/);
      }),
      SEEDED,
    ));

  test('an interrupted and resumed check equals an uninterrupted one', () =>
    fc.assert(
      fc.asyncProperty(WORLDS, fc.integer({ min: 5, max: 40 }), async (world, cap) => {
        const { cells, sidesOf, terms, trialOf } = simulation(world(), OPTIONS);
        let state = { trials: [], halt: true };
        while (state.halt) {
          const runner = {
            draw: async (draws) => ({
              trials: shuffled(draws, cap).slice(0, cap).map(trialOf),
              halt: draws.length >= cap && { reason: 'calls' },
            }),
          };
          state = await drawUntil(runner, { trials: state.trials, next: untilDecided(cells, terms, sidesOf) });
        }
        expect(stated(gate(sidesOf(state.trials), terms))).toBe(stated(await simulateCheck(world(), OPTIONS)));
      }),
      SEEDED,
    ));

  test('failing one more check on the candidate never improves a verdict', () => {
    const SPOILS = fc.record({ index: fc.nat(1), copy: fc.nat(2), metric: fc.constantFrom('a', 'b') });
    const rank = ({ verdict }) => ['pass', 'inconclusive', 'block', 'invalid'].indexOf(verdict);
    return fc.assert(
      fc.property(WORLDS, SPOILS, fc.constantFrom(3, 10), (world, spoil, repeat) => {
        expect(rank(simulateGate(world(spoil), repeat, OPTIONS))).toBeGreaterThanOrEqual(
          rank(simulateGate(world(), repeat, OPTIONS)),
        );
      }),
      { ...SEEDED, numRuns: 120 },
    );
  });
});
