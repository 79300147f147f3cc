import { escapeUTF8 } from 'entities';
import type { CaseResult } from '../../model/comparison.ts';
import type { SuiteVerdict, Verdict } from '../../model/verdict.ts';
import { shorten } from '../../text/display.ts';
import { loggable, masked } from '../../text/logged.ts';
import { tallies } from '../languages/en/format.ts';
import { en } from '../languages/en/index.ts';
import { postedExamples, status } from './cases.ts';
import { stateNotes, stateReasons } from './statement.ts';

interface Test {
  suite: string;
  name: string;
  fault?: { kind: 'failure' | 'error'; message: string; body: string };
}

function xml(text: string): string {
  return escapeUTF8(loggable(text));
}

function caseTest(result: CaseResult, index: number, prefix: string): Test {
  // Two ids may differ only in their personal data, and a reader of this file keeps one test of each name.
  const name = masked(result.id) === result.id ? result.id : `${masked(result.id)} (${index + 1})`;
  const test = { suite: prefix + result.column, name };
  if (!result.effect) return test;
  const body = postedExamples(result).flatMap(({ side, output, scores, faults }) =>
    [`${side}: ${shorten(output, 1000)}`, scores || [], faults].flat(),
  );
  return {
    ...test,
    fault: {
      kind: result.effect === 'block' ? 'failure' : 'error',
      message: `${status(result)}: ${tallies(result)}`,
      body: body.join('\n'),
    },
  };
}

function counts(tests: readonly Test[]): string {
  const having = (kind: string): number => tests.filter((test) => test.fault?.kind === kind).length;
  return `tests="${tests.length}" failures="${having('failure')}" errors="${having('error')}"`;
}

/**
 * One test a case: a failure when it blocks, an error when it is unsettled. When a suite is held by no case of its
 * own, a test named "verdict" carries that, so that the file is never all green beside a failed gate.
 */
function buildTests(suite: SuiteVerdict, verdict: Verdict): Test[] {
  const prefix = verdict.suites.length > 1 ? `${suite.name} / ` : '';
  const tests = suite.columns.flatMap(({ cases }) => cases.map((result, index) => caseTest(result, index, prefix)));
  const kind = suite.verdict === 'block' ? 'failure' : 'error';
  if (suite.verdict === 'pass' || tests.some((test) => test.fault?.kind === kind)) return tests;
  const body = stateReasons({ ...verdict, suites: [suite] }).join('\n');
  return [
    ...tests,
    { suite: `${prefix}release`, name: 'verdict', fault: { kind, message: en.verdict.headlines[suite.verdict], body } },
  ];
}

export function* junitReport(verdict: Verdict): Generator<string> {
  const tests = verdict.suites.flatMap((suite) => buildTests(suite, verdict));
  yield `<?xml version="1.0" encoding="UTF-8"?>\n<testsuites name="avalai-eval" ${counts(tests)}>\n`;
  const notes = `    <system-out>${xml(stateNotes(verdict).join('\n'))}</system-out>\n`;
  for (const [suite, members] of Map.groupBy(tests, (test) => test.suite)) {
    yield `  <testsuite name="${xml(suite)}" ${counts(members)}>\n`;
    for (const { name, fault } of members) {
      const inside = fault ? `<${fault.kind} message="${xml(fault.message)}">${xml(fault.body)}</${fault.kind}>` : '';
      yield `    <testcase classname="${xml(suite)}" name="${xml(name)}">${inside}</testcase>\n`;
    }
    yield `${notes}  </testsuite>\n`;
  }
  yield '</testsuites>\n';
}
