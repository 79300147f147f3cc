// Suites that could show nothing, whatever the models said. They are refused before any call.
import { problemList } from '../core/errors.ts';
import { Refusal } from '../model/verdict.ts';
import type { Plan, PlannedCell, PlannedTest } from '../promptfoo/runner/plan.ts';
import { oneLine } from '../text/display.ts';
import type { Loaded } from './hosts.ts';

/** A hook may give a test its assertions as it runs. */
export function mayBeChecked(test: PlannedTest, { hasHooks }: Plan): boolean {
  return hasHooks || test.case.assertions.length > 0;
}

export function refuseUnchecked(name: string, tests: readonly PlannedTest[], plan: Plan): void {
  if (tests.length > 0 && !tests.some((test) => mayBeChecked(test, plan)))
    throw new Refusal(
      'unchecked',
      `No case of ${name} has an assertion, so any answer would pass. Add one, to each test or under defaultTest.assert.`,
    );
}

/** A fault on the baseline is left to its trials, so that a branch can mend a row. */
export function refuseFaultyCases({ name, plan }: Loaded, cells: readonly PlannedCell[]): void {
  const problems = cells.flatMap(({ side, test, column }) => {
    const fault = side === 'candidate' && test.faults[test.columns.indexOf(plan.columns.indexOf(column))];
    return fault ? `${oneLine(test.case.title ?? test.case.id, 80)}: ${fault}` : [];
  });
  if (problems.length > 0)
    throw problemList(`No call was made, because these cases of ${name} cannot run:`, [...new Set(problems)]);
}
