import { type CaseResult, tallies } from '../gate/compare.ts';
import type { Verdict } from '../model/verdict.ts';
import { printable, shorten } from '../text/display.ts';
import { examples, faultsOf, HEADLINES, SIDES, status } from './view.ts';

interface Test {
  suite: string;
  name: string;
  fault?: { kind: 'failure' | 'error'; message: string; body: string };
}

function xml(text: string): string {
  return printable(text).replace(/[&<>"']/g, (char) => `&#${char.charCodeAt(0)};`);
}

function caseTest(result: CaseResult): Test {
  const test = { suite: result.column, name: result.id };
  if (!result.effect) return test;
  const shown = examples(result);
  const body = SIDES.flatMap((side) =>
    shown[side] ? [`${side}: ${shorten(shown[side].detail?.output ?? '', 1000)}`, ...faultsOf(shown[side])] : [],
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
 * One test a case: a failure when it blocks, an error when it is unsettled. When the release is held by no case of
 * its own, a test named "verdict" carries that, so that the file is never all green beside a failed gate.
 */
export function* junitReport(verdict: Verdict): Generator<string> {
  const tests = verdict.columns.flatMap((column) => column.cases.map(caseTest));
  const kind = verdict.verdict === 'block' ? 'failure' : 'error';
  if (verdict.verdict !== 'pass' && !tests.some((test) => test.fault?.kind === kind)) {
    tests.push({
      suite: 'release',
      name: 'verdict',
      fault: { kind, message: HEADLINES[verdict.verdict], body: verdict.reasons.join('\n') },
    });
  }
  yield `<?xml version="1.0" encoding="UTF-8"?>\n<testsuites name="avalai-eval" ${counts(tests)}>\n`;
  const notes = `    <system-out>${xml(verdict.notes.join('\n'))}</system-out>\n`;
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
