// What the gate makes of a program that crashed, or that went past the recorder.
import { expect, test } from 'vitest';
import { findingsOf } from './support/check.ts';
import { gate, user } from './support/gate.ts';
import { document, row } from './support/results.ts';

const error = 'The program exited with code 1. KeyError: 7\nThe end of its standard error: …';
const crash = (id) => ({ ...row(id, 'e'), response: { error, metadata: { route: 'app', fault: 'app' } } });
const declared = (each) => ({
  ...each,
  testCase: { ...each.testCase, assert: [{ type: 'equals', metric: 'answer' }] },
});
/** `c` is a crash. */
const run = (cases, policy = {}) =>
  document(
    Object.entries(cases).flatMap(([id, trials]) =>
      [...trials].map((each) => declared(each === 'c' ? crash(id) : row(id, each))),
    ),
    { minPassRate: 0, ...policy },
  );

test.each([
  ['always, where the baseline passes', { a: 'pppppppppp' }, { a: 'cccccccccc' }, 'block case a, block suite a'],
  ['once in ten trials', { a: 'pppppppppp' }, { a: 'pppppppppc' }, 'inconclusive errors a'],
  ['where the baseline fails', { a: 'f', b: 'p' }, { a: 'c', b: 'p' }, 'inconclusive errors a'],
  ['on a new case', { b: 'p' }, { a: 'c', b: 'p' }, 'inconclusive errors a'],
  ['on every trial of the baseline', { a: 'c', b: 'c' }, { a: 'p', b: 'f' }, 'inconclusive broken_baseline a b'],
  ['on every trial of both sides', { a: 'c' }, { a: 'c' }, 'inconclusive broken_baseline a'],
])('a program that crashes %s does not pass', async (_, baseline, candidate, finding) => {
  expect(findingsOf(await gate(run(baseline), run(candidate))).join(', ')).toBe(finding);
});

test('a fix of a crash passes', async () => {
  const { verdict, notes } = await gate(run({ a: 'c', b: 'p' }), run({ a: 'p', b: 'p' }));
  expect([verdict, notes.join()]).toEqual(['pass', expect.stringContaining('1 on the baseline, 0 on the candidate')]);
});

test('a crash names its cause, is no fault of the policy, and can be approved', async () => {
  const sides = [run({ a: 'f' }, { neverFail: 'answer' }), run({ a: 'c' }, { neverFail: 'answer' })] as const;
  const { why, of } = await gate(...sides);
  expect(why).toMatch(/^The candidate's program broke.*KeyError: 7$/);
  const approvals = [{ case_id: 'a', case_version: of('a').caseVersion, by: 'Sara', reason: 'Known' }];
  expect((await gate(...sides, '--approvals', user.write('approvals.json', { approvals }))).verdict).toBe('pass');
});

test('a program that made no call through the recorder has no cost, and meets no limit on it', async () => {
  const response = { cost: undefined, metadata: { route: 'app', unrecorded: true, request_ids: [] } };
  const results = document([row('a', 'p', { response })], { maxCostUsd: 1 });
  const verdict = await gate(results, results);
  expect(findingsOf(verdict)).toEqual(['inconclusive limit']);
  expect(verdict.notes.join()).toContain('In 2 trials the program made no call through the recorder');
});
