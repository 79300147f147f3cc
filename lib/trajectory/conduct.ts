import { isObject, tryJson } from '../core/json.ts';
import { callsOf, type NumberedCall, type Transcript, unfinished } from '../model/transcript.ts';
import { plural, quote } from '../text/display.ts';
import { matchesFolded } from '../text/fold.ts';
import { admitsFailure } from '../text/wording.ts';
import { identity } from './arguments.ts';
import { describeCall, type Expectation, failedUnder } from './expectation.ts';
import { circleIn, handoffsIn } from './handoffs.ts';

/** Identical failing calls past this many are a loop, unless `maxRepeats` says otherwise. */
const RETRIES = 3;
/** Fields that wrap a tool's result and are no part of it. */
const ENVELOPE = /^(status|ok|success|errors?|warnings?|message|query|page)$/;

function overRepeated(calls: readonly NumberedCall[], most: number, normalize = false): string[] {
  const groups = Map.groupBy(calls, (call) => call.name + identity(call.arguments, normalize));
  return [...groups.values()].flatMap((group) => {
    const excess = group[Math.max(1, most)];
    return excess
      ? [`the same call was made ${group.length} times, over the limit of ${most} at ${describeCall(excess)}`]
      : [];
  });
}

/** The transcript cut at each user message: what the agent did about one request. */
function userTurns(transcript: Transcript): { calls: NumberedCall[]; answer: string }[] {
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
  const calls = callsOf(transcript);
  const cut = unfinished(transcript.stop);
  const faults = cut ? [`${cut} (step ${transcript.steps.length})`] : [];
  const excess = maxSteps === undefined ? undefined : calls[maxSteps];
  if (excess) faults.push(`${plural(calls.length, 'call')}, over the limit of ${maxSteps} at ${describeCall(excess)}`);
  if (maxRepeats !== undefined) faults.push(...overRepeated(calls, maxRepeats, normalize));
  for (const turn of userTurns(transcript)) {
    const again = circleIn(
      handoffsIn(turn.calls.filter((call) => !failedUnder(expectation)(call))),
      handoffs?.returnsTo,
    );
    if (again) faults.push(`circular handoffs: control went to ${again.target} again at step ${again.step}`);
  }
  return faults;
}

function isEmptyResult(result: string | undefined): boolean {
  const value = tryJson(result ?? 'true') ?? (result === 'null' ? '' : result);
  const hollow = (entry: unknown): boolean =>
    entry === '' || entry === null || (Array.isArray(entry) && entry.length === 0);
  if (!isObject(value)) return hollow(value);
  // {"flights": [], "count": 0} is empty. {"balance": 0} is an answer.
  const entries = Object.entries(value).flatMap(([key, entry]) => (ENVELOPE.test(key) ? [] : [entry]));
  return (
    Object.keys(value).length === 0 || (entries.some(hollow) && entries.every((entry) => hollow(entry) || entry === 0))
  );
}

export function recoveryFaults(transcript: Transcript, expectation: Expectation): string[] {
  const { recovers, maxRepeats = RETRIES, normalize } = expectation;
  const failed = failedUnder(expectation);
  const isSetback = (call: NumberedCall): boolean => failed(call) || isEmptyResult(call.result);
  const saysSo = (answer: string): boolean =>
    typeof recovers === 'string' ? matchesFolded(recovers, answer) : admitsFailure(answer);
  return userTurns(transcript).flatMap(({ calls, answer }) => {
    const setbacks = calls.filter(isSetback);
    const last = setbacks.at(-1);
    if (!last) return [];
    const loops = overRepeated(setbacks, maxRepeats, normalize);
    const wentOn = calls.some((call) => call.turn > last.turn && call.result !== undefined && !isSetback(call));
    if (wentOn || saysSo(answer)) return loops;
    return [
      ...loops,
      `${describeCall(last)} gave ${quote(last.result)}, and the agent neither found another way nor said so: ${quote(answer)}`,
    ];
  });
}
