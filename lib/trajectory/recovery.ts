import { isObject, toList, tryJson } from '../core/json.ts';
import type { NumberedCall, Transcript } from '../model/transcript.ts';
import { quote } from '../text/display.ts';
import { matchesFolded } from '../text/fold.ts';
import { admitsFailure } from '../text/wording.ts';
import { overRepeated, userTurns } from './conduct.ts';
import { describeCall, type Expectation, failedUnder } from './expectation.ts';

/** A first try and two retries are usual. More identical failing calls are a loop, unless `maxRepeats` says otherwise. */
const RETRIES = 3;
/** Fields that wrap a tool's result and are no part of it. */
const ENVELOPE = /^(status|ok|success|errors?|warnings?|message|query|page)$/;

function isEmptyResult(result: string | undefined): boolean {
  if (result === undefined) return false;
  const parsed = tryJson(result);
  const value = parsed === undefined ? result : parsed;
  const hollow = (entry: unknown): boolean =>
    entry === '' || entry === null || (Array.isArray(entry) && entry.length === 0);
  if (!isObject(value)) return hollow(value);
  // {"flights": [], "count": 0} is empty. {"balance": 0} is an answer.
  const entries = Object.entries(value).flatMap(([key, entry]) => (ENVELOPE.test(key) ? [] : [entry]));
  return (
    Object.keys(value).length === 0 || (entries.some(hollow) && entries.every((entry) => hollow(entry) || entry === 0))
  );
}

/** Whether two tools do the same job: they are one tool, or stand in one entry of `fallbacks`. */
function doSameJob(a: string, b: string, { fallbacks = {} }: Expectation): boolean {
  const groups = Object.entries(fallbacks).map(([tool, others]) => [tool, ...toList(others)]);
  return a === b || groups.some((group) => group.includes(a) && group.includes(b));
}

/** Each error or empty result that the agent neither made good nor told the user of, and each loop on one. */
export function recoveryFaults(transcript: Transcript, expectation: Expectation): string[] {
  const { recovers, maxRepeats = RETRIES, normalize } = expectation;
  const failed = failedUnder(expectation);
  const isSetback = (call: NumberedCall): boolean => failed(call) || isEmptyResult(call.result);
  const saysSo = (answer: string): boolean =>
    typeof recovers === 'string' ? matchesFolded(recovers, answer) : admitsFailure(answer);
  const makesGood = (setback: NumberedCall, success: NumberedCall): boolean => {
    // A tool such as `think` never returns any text, so going on from it is enough.
    const silent = setback.result === '' && !failed(setback);
    return success.turn > setback.turn && (silent || doSameJob(setback.name, success.name, expectation));
  };
  return userTurns(transcript).flatMap(({ calls, answer }) => {
    const setbacks = calls.filter(isSetback);
    const loops = overRepeated(setbacks, maxRepeats, normalize);
    if (setbacks.length === 0 || saysSo(answer)) return loops;
    const successes = calls.filter((call) => call.result !== undefined && !isSetback(call));
    const lastOfEachTool = new Map(setbacks.map((call) => [call.name, call])).values();
    const left = [...lastOfEachTool].filter((setback) => !successes.some((call) => makesGood(setback, call)));
    return [
      ...loops,
      ...left.map((setback) => {
        const next = successes.find((call) => call.turn > setback.turn);
        const hint = next ? ` (if ${next.name} does the same job, list it in "fallbacks")` : '';
        return `${describeCall(setback)} gave ${quote(setback.result)}, and the agent neither found another way nor said so${hint}: ${quote(answer)}`;
      }),
    ];
  });
}
