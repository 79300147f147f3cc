import * as fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { unitHash } from '../../lib/core/hash.ts';
import { diagnose } from '../../lib/gate/history/diagnose.ts';
import { historyHeadline, historyNotes } from '../../lib/report/history/statement.ts';
import { downwardTrend, lineFit, stepFit } from '../../lib/stats/history-trend.ts';
import { readHistory } from '../../lib/store/history-runs.ts';
import { historyFolder, storedRun } from '../support/history.ts';
import { project } from '../support/project.ts';

const SEEDED = { seed: 17, numRuns: 300 };
const times = (count, make) => Array.from({ length: count }, (_, index) => make(index));

/** Runs apart by spaces, each with a letter for a trial. A capital is a cached answer. */
const visits = (text) =>
  text.split(' ').map((letters, run) => ({
    run,
    passes: letters.match(/p/gi)?.length ?? 0,
    trials: letters.match(/[pf]/gi)?.length ?? 0,
    cached: letters !== letters.toLowerCase(),
  }));
const drawn = (seed, rate) => times(3, (trial) => (unitHash([seed, trial]) < rate ? 'p' : 'f')).join('');
const historyOf = (runs) => readHistory([project(historyFolder(runs), { linked: false }).path('history')]);

describe('a case', () => {
  test.each([
    ['ppp ppp ppp', { state: 'steady' }],
    ['fff fff', { state: 'failing' }],
    ['ppp pfp ppp ppf ppp', { state: 'flaky' }],
    ['p f p f p f', { state: 'flaky' }],
    ['p p p f p p p', { state: 'flaky' }],
    ['ppp ppp ppp ppf', { state: 'flaky' }],
    ['ppp ppp ppp fff fff', { state: 'broken', since: 3, confirmed: true }],
    ['ppp ppp ppp ppp fff', { state: 'broken', since: 4, confirmed: true }],
    ['p p p f', { state: 'broken', since: 3, confirmed: false }],
    ['ppp pfp ppp ppp ppf ppp fff fff fff fff', { state: 'broken', since: 6, confirmed: true }],
    ['fff fff ppp ppp', { state: 'fixed', since: 2, confirmed: true }],
    ['f f f p p', { state: 'fixed', since: 3, confirmed: false }],
    ['f f f f p', { state: 'flaky' }],
    ['ppp ppp ppp fff fff fff ppp ppp ppp', { state: 'fixed', since: 6, confirmed: true }],
    ['ppp ppp eee fff fff', { state: 'broken', since: 3, confirmed: true }],
    ['ppp eee ppp', { state: 'steady' }],
    ['eee eee', undefined],
    ['p P P P P P P P f F F F F F F F', { state: 'broken', since: 8, confirmed: false }],
  ])('%s', (runs, expected) => {
    expect(diagnose(visits(runs))).toEqual(expected);
  });

  const anyRuns = fc.array(fc.stringMatching(/^[pfe]{1,4}$/), { minLength: 1, maxLength: 40 });

  test('is never steady after a failure, and never fixed while it fails', () => {
    fc.assert(
      fc.property(anyRuns, (runs) => {
        const { state, since } = diagnose(visits(runs.join(' '))) ?? {};
        const [passed, failed] = [/p/, /f/].map((letter) => letter.test(runs.join('')));
        expect([state === 'steady', state === 'failing']).toEqual([passed && !failed, failed && !passed]);
        expect(since !== undefined).toBe(state === 'broken' || state === 'fixed');
        if (state === 'fixed') expect(runs.findLast((run) => /[pf]/.test(run))).not.toContain('f');
        if (state === 'broken') expect(runs.slice(since).join('')).toContain('f');
      }),
      SEEDED,
    );
  });

  test('keeps its state when a run of errors comes between', () => {
    fc.assert(
      fc.property(anyRuns, (runs) => {
        const [plain, spaced] = [' ', ' ee '].map((gap) => diagnose(visits(runs.join(gap))));
        expect(spaced).toEqual(plain?.since === undefined ? plain : { ...plain, since: plain.since * 2 });
      }),
      SEEDED,
    );
  });

  test('that breaks or is fixed cleanly is placed at its very run', () => {
    const length = fc.integer({ min: 2, max: 60 });
    fc.assert(
      fc.property(length, length, fc.boolean(), (before, after, breaks) => {
        const runs = times(before + after, (run) => (run < before === breaks ? 'ppp' : 'fff'));
        expect(diagnose(visits(runs.join(' ')))).toMatchObject({ state: breaks ? 'broken' : 'fixed', since: before });
      }),
      SEEDED,
    );
  });

  test.each([0.2, 0.5, 0.8])('that is flaky at %d is seldom confirmed as changed', (rate) => {
    const found = times(300, (seed) => diagnose(visits(times(20, (run) => drawn([seed, run], rate)).join(' '))));
    expect(found.filter(({ confirmed }) => confirmed).length).toBeLessThanOrEqual(15);
  });
});

describe('a suite', () => {
  const fallsOf = async (runs) => (await historyOf(runs)).tracks[0].falls;
  const suiteAt = (run, rate, count = 50) =>
    storedRun(run, Object.fromEntries(times(count, (id) => [id, drawn([run, id], id < 50 ? rate : 0.2)])));

  test('that loses half a point a run slides, and one that falls at once drops', async () => {
    expect(await fallsOf(times(24, (run) => suiteAt(run, 0.98 - 0.005 * run)))).toMatchObject([
      { kind: 'slide', measure: { kind: 'pass' }, to: 23, size: expect.closeTo(0.115, 1) },
    ]);
    expect(await fallsOf(times(24, (run) => suiteAt(run, run < 12 ? 0.98 : 0.8)))).toMatchObject([
      { kind: 'drop', from: 12 },
    ]);
  });

  test.each([
    ['is steady', (run) => suiteAt(run, 0.9)],
    ['has one bad run at the end', (run) => suiteAt(run, run < 23 ? 0.95 : 0.4)],
    ['gains hard cases', (run) => suiteAt(run, 0.95, 50 + run)],
    ['has recovered', (run) => suiteAt(run, run < 21 ? 0.98 - 0.01 * run : 0.98)],
    ['gets better', (run) => suiteAt(run, 0.7 + 0.01 * run)],
  ])('that %s has no fall', async (_, runAt) => {
    expect(await fallsOf(times(24, runAt))).toEqual([]);
  });

  test('whose score slides while all passes is flagged, unless the score is not from 0 to 1', async () => {
    const scored = (top) => times(10, (run) => storedRun(run, { a: 'ppp' }, { score: top - 0.02 * run }));
    expect(await fallsOf(scored(0.9))).toMatchObject([{ kind: 'slide', measure: { kind: 'score', metric: 'tone' } }]);
    expect(await fallsOf(scored(40))).toEqual([]);
  });

  test('has a changed served model only when the request stayed the same', async () => {
    const labels = [{}, { served_model: 'b' }, { model: 'other', served_model: 'c' }];
    const { tracks } = await historyOf(labels.map((each, run) => storedRun(run, { a: 'p' }, { labels: each })));
    expect(tracks[0].marks).toEqual([
      { run: 1, kind: 'served_model', model: 'gpt-5.5', before: 'gpt-5.5-january', after: 'b' },
      { run: 2, kind: 'model', before: 'gpt-5.5', after: 'other' },
    ]);
  });

  test('has one run for all its shards, and is kept apart from another suite', async () => {
    const { runs, tracks } = await historyOf([
      ...[0, 1, 2, 3].map((run) => storedRun(run, { [run % 2 ? 'a' : 'b']: 'ppp' }, { shard: 1 + (run % 2) })),
      storedRun(4, { a: 'fff' }, { suite: 'other.yaml' }),
    ]);
    expect(runs.map(({ sources }) => sources.length)).toEqual([2, 2, 1]);
    expect(tracks.map(({ suite, cases }) => [suite, cases.map(({ id, state }) => `${id} ${state}`)])).toEqual([
      ['desk.yaml', ['a steady', 'b steady']],
      ['other.yaml', ['a failing']],
    ]);
  });

  test('is not called steady on one run, on errors, or without a word about few trials', async () => {
    expect(historyHeadline(await historyOf([storedRun(0, { a: 'ppp' })]))).toContain('too few');
    const outage = await historyOf([storedRun(0, { a: 'ppp', b: 'eee' }), storedRun(1, { a: 'eee', b: 'eee' })]);
    expect([historyHeadline(outage), outage.runs[1].passRate]).toEqual(['History of 2 runs: 2 not graded', undefined]);
    const short = await historyOf(times(2, (run) => storedRun(run, { a: 'p' })));
    expect(historyHeadline(short)).toBe('History of 2 runs: 1 passing on few trials');
    expect(historyNotes(short).join('\n')).toMatch(/fewer than 10 trials: 1 case.*fewer than 6 runs/s);
  });
});

test('the trend test and the fits give the values worked by hand', () => {
  // S = -15 and its variance is 6 × 5 × 17 / 18, so z = -14 / 5.323.
  expect(downwardTrend([6, 5, 4, 3, 2, 1])).toBeCloseTo(0.00427, 4);
  expect(downwardTrend([1, 1, 1])).toBe(1);
  expect(lineFit([4, 3, 2, 1])).toEqual({ fall: 3, error: 0 });
  expect(stepFit([4, 4, 4, 1, 1])).toEqual({ at: 3, fall: 3, error: 0 });
});
