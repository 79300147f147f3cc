import { type Check, gradeOf } from '../model/check.ts';
import { callsOf, type Transcript } from '../model/transcript.ts';
import { recoveryFaults, stoppingFaults } from './conduct.ts';
import { type Expectation, failedUnder } from './expectation.ts';
import { evidenceFaults, stateFaults } from './grounding.ts';
import { handoffFaults } from './handoffs.ts';
import { callFaults } from './selection.ts';

const MAX_SHOWN = 5;

/** One check for each boundary that the expectation asks about. Stopping is always checked. */
export function gradeTrajectory(transcript: Transcript, expectation: Expectation, output: string): Check[] {
  const { calls: wanted, forbidden, extraCalls, order = 'any', recovers, carries, handoffs, cites } = expectation;
  const calls = callsOf(transcript);
  const faults = callFaults(calls, expectation);
  const boundaries = {
    tool_selection: (wanted !== undefined || forbidden !== undefined || extraCalls === 'forbid') && faults.selection,
    tool_order: order !== 'any' && faults.order,
    tool_arguments: (wanted !== undefined || faults.arguments.length > 0) && faults.arguments,
    stopping: stoppingFaults(transcript, expectation),
    recovery: recovers && recoveryFaults(transcript, expectation),
    state: carries && stateFaults(transcript, expectation),
    handoffs: handoffs && handoffFaults(calls, handoffs, failedUnder(expectation)),
    evidence: cites && evidenceFaults(transcript, expectation, output),
  };
  return Object.entries(boundaries).flatMap(([metric, found]) => {
    if (!found) return [];
    const shown =
      found.length > MAX_SHOWN ? [...found.slice(0, MAX_SHOWN), `and ${found.length - MAX_SHOWN} more`] : found;
    return [{ metric, ...gradeOf(shown, 'Holds') }];
  });
}
