// Suites that could show nothing, whatever the models said. They are refused before any call.
import { Refusal } from '../model/verdict.ts';
import type { Plan, PlannedTest } from '../promptfoo/runner/plan.ts';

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
