import { toList } from '../core/json.ts';
import { type Check, gradeFaults } from '../model/check.ts';
import { type Transcript, toolCalls } from '../model/transcript.ts';
import { stoppingFaults } from './conduct.ts';
import { type Expectation, failedUnder, isConsidered, wantedCalls } from './expectation.ts';
import { evidenceFaults, stateFaults } from './grounding.ts';
import { handoffFaults } from './handoffs.ts';
import { recoveryFaults } from './recovery.ts';
import { callFaults } from './selection.ts';

/** Enough to see what went wrong, in a reason that still fits a report's cell. */
const MAX_SHOWN = 5;

/** Whether an option that is a switch or a list asks for anything. */
function asks(option: unknown): boolean {
  return option !== false && toList(option).length > 0;
}

/** For each option that makes a check, whether it has anything to look for in this row. */
function demands(expectation: Expectation) {
  const { forbidden, extraCalls, maxSteps, maxRepeats, recovers, carries, handoffs = {}, cites } = expectation;
  const calls = wantedCalls(expectation).some(({ name }) => isConsidered(name, expectation));
  const noToolHandsOff = handoffs.tools !== undefined && !asks(handoffs.tools);
  return {
    calls,
    order: calls && (expectation.order ?? 'any') !== 'any',
    extraCalls: extraCalls === 'forbid',
    forbidden: asks(forbidden),
    maxSteps: asks(maxSteps),
    maxRepeats: asks(maxRepeats),
    recovers: asks(recovers),
    carries: asks(carries),
    handoffs:
      [handoffs.required, handoffs.returnsTo].some(asks) ||
      (handoffs.forbidden === true ? !noToolHandsOff : asks(handoffs.forbidden)),
    cites: asks(cites),
  };
}

/**
 * The options that were given, when not one of them has anything to look for. With none given, the suite asks only
 * that the run ends well, as it does when it only says which tools are handoffs.
 */
export function idleOptions(expectation: Expectation): string[] {
  const asked = demands(expectation);
  if (Object.values(asked).includes(true)) return [];
  const onlyDefines = Object.keys(expectation.handoffs ?? {}).join() === 'tools';
  return Object.keys(expectation).filter(
    (name) => (name in asked || name === 'only' || name === 'fallbacks') && !(name === 'handoffs' && onlyDefines),
  );
}

/** One check for each boundary that the expectation asks about. Stopping is always checked. */
export function gradeTrajectory(transcript: Transcript, expectation: Expectation, output: string): Check[] {
  const asked = demands(expectation);
  const calls = toolCalls(transcript);
  const faults = callFaults(calls, expectation);
  const boundaries = {
    tool_selection: (asked.calls || asked.forbidden || asked.extraCalls) && faults.selection,
    tool_order: asked.order && faults.order,
    tool_arguments: (asked.calls || faults.arguments.length > 0) && faults.arguments,
    stopping: stoppingFaults(transcript, expectation),
    recovery: asked.recovers && recoveryFaults(transcript, expectation),
    state: asked.carries && stateFaults(transcript, expectation),
    handoffs: asked.handoffs && handoffFaults(calls, expectation.handoffs ?? {}, failedUnder(expectation)),
    // With an empty list, what the answer cites must still have come from a tool.
    evidence: expectation.cites && evidenceFaults(transcript, expectation, output),
  };
  return Object.entries(boundaries).flatMap(([metric, found]) => {
    if (!found) return [];
    const shown =
      found.length > MAX_SHOWN ? [...found.slice(0, MAX_SHOWN), `and ${found.length - MAX_SHOWN} more`] : found;
    return [{ metric, ...gradeFaults(shown, 'Holds') }];
  });
}
