import { type NumberedCall, type Transcript, toolCalls, unfinished } from '../model/transcript.ts';
import { plural } from '../text/display.ts';
import { identity } from './arguments.ts';
import { describeCall, type Expectation, failedUnder } from './expectation.ts';
import { circleFaults } from './handoffs.ts';

/** A fault for each call that was made, with the same arguments, more than `most` times. */
export function overRepeated(calls: readonly NumberedCall[], most: number, normalize = false): string[] {
  const groups = Map.groupBy(calls, (call) => call.name + identity(call.arguments, normalize));
  return [...groups.values()].flatMap((group) => {
    const excess = group[Math.max(1, most)];
    return excess
      ? [`the same call was made ${group.length} times, over the limit of ${most} at ${describeCall(excess)}`]
      : [];
  });
}

/** The transcript cut at each user message: what the agent did about one request. */
export function userTurns(transcript: Transcript): { calls: NumberedCall[]; answer: string }[] {
  const turns = [{ calls: [] as NumberedCall[], answer: '' }];
  for (const [index, step] of transcript.steps.entries()) {
    const turn = turns.at(-1) as (typeof turns)[number];
    if (step.type === 'call') {
      if (!step.history) turn.calls.push({ ...step, step: index + 1 });
      turn.answer = '';
    } else if (step.role === 'user') turns.push({ calls: [], answer: '' });
    else if (step.role === 'assistant') turn.answer = step.text;
  }
  return turns;
}

export function stoppingFaults(transcript: Transcript, expectation: Expectation): string[] {
  const { maxSteps, maxRepeats, normalize, handoffs } = expectation;
  const calls = toolCalls(transcript);
  const cut = unfinished(transcript.stop);
  const faults = cut ? [`${cut} (step ${transcript.steps.length})`] : [];
  const excess = maxSteps === undefined ? undefined : calls[maxSteps];
  if (excess) faults.push(`${plural(calls.length, 'call')}, over the limit of ${maxSteps} at ${describeCall(excess)}`);
  if (maxRepeats !== undefined) faults.push(...overRepeated(calls, maxRepeats, normalize));
  const failed = failedUnder(expectation);
  const circles = userTurns(transcript).flatMap((turn) =>
    circleFaults(
      turn.calls.filter((call) => !failed(call)),
      handoffs ?? {},
    ),
  );
  return [...faults, ...circles];
}
