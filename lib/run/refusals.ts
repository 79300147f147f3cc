// Suites that could show nothing, whatever the models said. They are refused before any call.

import { InputError, problemList } from '../core/errors.ts';
import { suggest } from '../core/nearest.ts';
import type { Case } from '../model/case.ts';
import { Refusal } from '../model/verdict.ts';
import type { Plan, PlannedCell, PlannedTest } from '../promptfoo/runner/plan.ts';
import type { HostProcess } from '../promptfoo/runner/process.ts';
import { parseCellId } from '../promptfoo/runner/runner.ts';
import type { Hosts, Loaded } from './hosts.ts';
import { isCalled } from './selection.ts';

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

export function refuseUnknownCases(names: readonly string[] = [], cases: readonly Case[]): void {
  const unknown = names.find((name) => !cases.some((found) => isCalled(found, name)));
  if (unknown !== undefined)
    throw new InputError(
      `There is no case "${unknown}". ${suggest(
        unknown,
        cases.map(({ id }) => id),
      )}`,
    );
}

/** A fault on the baseline is left to its trials, so that a branch can mend a row. */
export async function refuseFaultyCases(
  { name, index }: Loaded,
  hosts: Hosts,
  cells: readonly PlannedCell[],
): Promise<void> {
  const own = cells.filter(({ side }) => side === 'candidate').map(({ id }) => parseCellId(id));
  const problems = await (hosts.all[index] as HostProcess).findFaults(own);
  if (problems.length > 0) throw problemList(`No call was made, because these cases of ${name} cannot run:`, problems);
}
