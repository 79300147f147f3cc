import { asObject, asText, isObject, toList, tryJson } from '../core/json.ts';
import type { NumberedCall, Transcript } from '../model/transcript.ts';
import { quote } from '../text/display.ts';
import { fold, matchesFolded, withoutEmphasis } from '../text/fold.ts';
import { admitsFailure } from '../text/wording.ts';
import { overRepeated, userTurns } from './conduct.ts';
import { describeCall, type Expectation, failedUnder } from './expectation.ts';
import { valuesIn } from './grounding.ts';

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

/** An argument names one thing, such as a booking, by its key or by a value such as BK-1. */
const ID_KEY = /(?:^|_)(?:id|ref|reference|code|number|no|pnr)$|[a-z](?:Id|ID|Ref|Code|Number)$/;
const ID_VALUE = /^[a-z]{1,8}[-_#]?\d[\w-]*$/i;

/** The ids that a later call has in place of those of the call that failed. Another spelling is the same id. */
function swappedIds(setback: NumberedCall, success: NumberedCall): [old: string, next: string][] {
  const bare = (id: string): string => fold(id).replace(/[^\p{L}\p{N}]/gu, '');
  return Object.entries(asObject(setback.arguments)).flatMap(([key, value]): [string, string][] => {
    const [old, next] = [asText(value), asText(asObject(success.arguments)[key] ?? value)];
    const isId = /\p{N}/u.test(old) && (ID_KEY.test(key) || ID_VALUE.test(old));
    return isId && bare(old) !== bare(next) ? [[old, next]] : [];
  });
}

/** Each error or empty result that the agent neither made good nor told the user of, and each loop on one. */
export function recoveryFaults(transcript: Transcript, expectation: Expectation): string[] {
  const { recovers, maxRepeats = RETRIES, normalize } = expectation;
  const failed = failedUnder(expectation);
  const isSetback = (call: NumberedCall): boolean => failed(call) || isEmptyResult(call.result);
  const saysSo = (answer: string): boolean =>
    typeof recovers === 'string' ? matchesFolded(recovers, answer) : admitsFailure(answer);
  const userGave = valuesIn(
    transcript.steps.flatMap((step) => (step.type === 'message' && step.role === 'user' ? step.text : [])).join('\n'),
    false,
  );
  const makesGood = (setback: NumberedCall, success: NumberedCall, named: (id: string) => boolean): boolean => {
    if (success.turn <= setback.turn) return false;
    // A tool such as `think` never returns any text, so going on from it is enough.
    if (setback.result === '' && !failed(setback)) return true;
    // Success with another booking mends nothing, unless the user is told of that one in its place.
    const standsIn = ([old, next]: [string, string]): boolean =>
      userGave(old) ? !userGave(next) && named(next) && !named(old) : named(next) || !named(old);
    return doSameJob(setback.name, success.name, expectation) && swappedIds(setback, success).every(standsIn);
  };
  return userTurns(transcript).flatMap(({ calls, answer }) => {
    const setbacks = calls.filter(isSetback);
    const loops = overRepeated(setbacks, maxRepeats, normalize);
    if (setbacks.length === 0 || saysSo(answer)) return loops;
    const successes = calls.filter((call) => call.result !== undefined && !isSetback(call));
    const named = valuesIn(withoutEmphasis(answer), false);
    const unmended = setbacks.filter((setback) => !successes.some((call) => makesGood(setback, call, named)));
    const left = [...new Map(unmended.map((call) => [call.name, call])).values()];
    return [
      ...loops,
      ...left.map((setback) => {
        const next = successes.find((call) => call.turn > setback.turn);
        const hint =
          next && !doSameJob(setback.name, next.name, expectation)
            ? ` (if ${next.name} does the same job, list it in "fallbacks")`
            : '';
        return `${describeCall(setback)} gave ${quote(setback.result)}, and the agent neither found another way nor said so${hint}: ${quote(answer)}`;
      }),
    ];
  });
}
