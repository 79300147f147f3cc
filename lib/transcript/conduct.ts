import { asText, isObject, leaves, toList, tryJson, valueAt } from '../core/json.ts';
import { citationsIn } from '../text/citations.ts';
import { plural, quote } from '../text/display.ts';
import { foldWords, hasTerm, matchesFolded } from '../text/fold.ts';
import { admitsFailure } from '../text/wording.ts';
import { argumentsMatch, identity } from './arguments.ts';
import { withIsoDates } from './dates.ts';
import { type Carry, describeCall, type Expectation, failedUnder } from './expectation.ts';
import { type Handoff, handoffsIn } from './handoffs.ts';
import { callsOf, finalAnswer, type NumberedCall, type Step, type Transcript, unfinished } from './transcript.ts';

/** Identical failing calls past this many are a loop, unless `maxRepeats` says otherwise. */
const RETRIES = 3;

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

export function stoppingFaults(transcript: Transcript, { maxSteps, maxRepeats, normalize }: Expectation): string[] {
  const calls = callsOf(transcript);
  const cut = unfinished(transcript.stop);
  const faults = cut ? [`${cut} (step ${transcript.steps.length})`] : [];
  const excess = maxSteps === undefined ? undefined : calls[maxSteps];
  if (excess) faults.push(`${plural(calls.length, 'call')}, over the limit of ${maxSteps} at ${describeCall(excess)}`);
  if (maxRepeats !== undefined) faults.push(...overRepeated(calls, maxRepeats, normalize));
  for (const turn of userTurns(transcript)) {
    const handoffs = handoffsIn(turn.calls);
    // A hub may get control back from each agent it hands to. Any other target named twice is a circle.
    const isRepeat = ({ target }: Handoff, index: number): boolean =>
      handoffs.findIndex((other) => other.target === target) < index;
    const again = handoffs.find(
      (handoff, index) => isRepeat(handoff, index) && !(index % 2 === 1 && handoff.target === handoffs[1]?.target),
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
  const entries = Object.values(value);
  return entries.length === 0 || (entries.some(hollow) && entries.every((entry) => hollow(entry) || entry === 0));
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

function resultText(result: string | undefined): string {
  return leaves(tryJson(result ?? '') ?? result)
    .map(asText)
    .join('\n');
}

function carryFault(
  call: NumberedCall,
  earlier: readonly Step[],
  { argument, from, field, value }: Carry,
  normalize: boolean,
): string | undefined {
  const used = valueAt(call.arguments, argument);
  const fault = (expected: string): string =>
    `${describeCall(call)}: ${argument} is ${quote(used)}, expected ${expected}`;
  const equal = (expected: unknown): boolean => argumentsMatch(expected, used, { mode: 'exact', normalize });
  if (value !== undefined) return equal(value) ? undefined : fault(quote(value));

  // A result of the same turn had not come back when the call was written.
  const results = earlier.flatMap((step) =>
    step.type === 'call' && !step.failed && step.turn < call.turn && (from === undefined || from === step.name)
      ? [step.result]
      : [],
  );
  if (field !== undefined) {
    const given = results
      .map((result) => valueAt(tryJson(result ?? ''), field))
      .findLast((entry) => entry !== undefined);
    if (given === undefined) return fault(`"${field}" from ${from ?? 'a tool'}, which had not given it`);
    return equal(given) ? undefined : fault(`${quote(given)} from ${from ?? 'a tool'}`);
  }
  const said = earlier.flatMap((step) =>
    step.type === 'message' && step.role === 'user' && (from ?? 'user') === 'user' ? [step.text] : [],
  );
  const spell = normalize ? withIsoDates : foldWords;
  const given = spell([...said, ...results.map(resultText)].join('\n'));
  const traced = used !== undefined && leaves(used).every((leaf) => hasTerm(given, spell(asText(leaf))));
  return traced
    ? undefined
    : fault(`a value given earlier by ${from === 'user' ? 'the user' : (from ?? 'the user or a tool')}`);
}

export function stateFaults(transcript: Transcript, { carries, normalize = false }: Expectation): string[] {
  return toList(carries).flatMap((carry) => {
    const calls = callsOf(transcript).filter((call) => call.name === carry.tool);
    if (calls.length === 0) return [`${carry.tool} was never called, so ${carry.argument} was not carried`];
    return calls.flatMap((call) => carryFault(call, transcript.steps.slice(0, call.step - 1), carry, normalize) ?? []);
  });
}

export function evidenceFaults(transcript: Transcript, required: readonly string[], output: string): string[] {
  const answer = finalAnswer(transcript) || output;
  const returned = foldWords(
    transcript.steps.map((step) => (step.type === 'call' && !step.failed ? resultText(step.result) : '')).join('\n'),
  );
  const uncited = required.filter((source) => !hasTerm(foldWords(answer), foldWords(source)));
  const cited = new Set([
    ...citationsIn(answer),
    ...required.filter((source) => !uncited.includes(source)).map(foldWords),
  ]);
  const where = `the answer at step ${transcript.steps.length}`;
  return [
    ...uncited.map((source) => `${where} does not cite ${quote(source)}: ${quote(answer)}`),
    ...[...cited]
      .filter((source) => !hasTerm(returned, source))
      .map((source) => `${where} cites ${quote(source)}, which no tool returned`),
  ];
}
