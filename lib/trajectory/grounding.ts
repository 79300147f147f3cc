// Whether what the agent used and cited had really been given to it.
import { asText, leaves, toList, tryExact, valueAt } from '../core/json.ts';
import { finalAnswer, type NumberedCall, type Step, type Transcript, toolCalls } from '../model/transcript.ts';
import { citationsIn, possibleCitations } from '../text/citations.ts';
import { quote } from '../text/display.ts';
import { foldWords, hasTerm, withLevelDigits, withoutEmphasis } from '../text/fold.ts';
import { respellNumbers, withoutIdleZeros } from '../text/numbers.ts';
import { holdsPhrase } from '../text/phrases.ts';
import { abstains, admitsFailure } from '../text/wording.ts';
import { argumentsMatch } from './arguments.ts';
import { withIsoDates } from './dates.ts';
import { type Carry, describeCall, type Expectation, failedUnder } from './expectation.ts';

function resultText(result: string | undefined): string {
  return leaves(tryExact(result ?? '') ?? result)
    .map(asText)
    .join('\n');
}

/** Tells whether a value stands whole in this text, in any spelling. */
export function valuesIn(text: string, withDates: boolean): (value: unknown) => boolean {
  // A sign becomes a word, so that 7 is not a whole term of -7.
  const spell = (written: string): string =>
    (withDates ? withIsoDates : foldWords)(
      respellNumbers(withLevelDigits(written), ({ value }) => withoutIdleZeros(value).replace(/^-/, 'minus')),
    );
  const given = spell(text);
  const isCopied = (value: string): boolean => hasTerm(foldWords(text), foldWords(value)) && holdsPhrase(text, value);
  return (value) => hasTerm(given, spell(asText(value))) || (typeof value === 'string' && isCopied(value));
}

function carryFault(
  call: NumberedCall,
  earlier: readonly Step[],
  { argument, from, field, value }: Carry,
  expectation: Expectation,
): string | undefined {
  const { normalize = false } = expectation;
  const used = valueAt(call.arguments, argument);
  const fault = (expected: string): string =>
    `${describeCall(call)}: ${argument} is ${quote(used)}, expected ${expected}`;
  const equal = (expected: unknown): boolean => argumentsMatch(expected, used, { mode: 'exact', normalize });
  if (value !== undefined) return equal(value) ? undefined : fault(quote(value));

  // A result of the same turn had not come back when the call was written.
  const results = earlier.flatMap((step) =>
    step.type === 'call' &&
    !failedUnder(expectation)(step) &&
    step.turn < call.turn &&
    (from === undefined || from === step.name)
      ? [step.result]
      : [],
  );
  if (field !== undefined) {
    const given = results
      .map((result) => valueAt(tryExact(result ?? ''), field))
      .findLast((entry) => entry !== undefined);
    if (given === undefined) return fault(`"${field}" from ${from ?? 'a tool'}, which had not given it`);
    return equal(given) ? undefined : fault(`${quote(given)} from ${from ?? 'a tool'}`);
  }
  const said = earlier.flatMap((step) =>
    step.type === 'message' && step.role === 'user' && (from ?? 'user') === 'user' ? [step.text] : [],
  );
  const wasGiven = valuesIn([...said, ...results.map(resultText)].join('\n'), normalize);
  const traced = used !== undefined && leaves(used).length > 0 && leaves(used).every(wasGiven);
  return traced
    ? undefined
    : fault(`a value given earlier by ${from === 'user' ? 'the user' : (from ?? 'the user or a tool')}`);
}

export function stateFaults(transcript: Transcript, expectation: Expectation): string[] {
  return toList(expectation.carries).flatMap((carry) => {
    const calls = toolCalls(transcript).filter((call) => call.name === carry.tool);
    if (calls.length === 0) return [`${carry.tool} was never called, so ${carry.argument} was not carried`];
    return calls.flatMap(
      (call) => carryFault(call, transcript.steps.slice(0, call.step - 1), carry, expectation) ?? [],
    );
  });
}

export function evidenceFaults(transcript: Transcript, expectation: Expectation, output: string): string[] {
  const { cites } = expectation;
  const required = typeof cites === 'boolean' ? [] : toList(cites);
  const answer = finalAnswer(transcript) || output;
  const results = transcript.steps.flatMap((step) =>
    step.type === 'call' && !failedUnder(expectation)(step) ? (step.result ?? []) : [],
  );
  // Each result is searched as raw JSON too, because a source's id may be a key and not a value.
  const returned = foldWords(results.flatMap((result) => [result, resultText(result)]).join('\n'));
  const said = [answer, withoutEmphasis(answer)].map(foldWords).join('\n');
  const uncited = required.filter((source) => !hasTerm(said, foldWords(source)));
  const cited = new Set([
    ...citationsIn(answer, required.map(foldWords)),
    ...required.filter((source) => !uncited.includes(source)).map(foldWords),
  ]);
  // `citationsIn` skips what may be no citation, such as [Handbook]. If a tool returned it, it is a source all the same.
  const citesByTitle = possibleCitations(answer).some((title) => hasTerm(returned, title));
  const bare = cites === true && cited.size === 0 && !citesByTitle && !abstains(answer) && !admitsFailure(answer);
  const where = `the answer at step ${transcript.steps.length}`;
  return [
    ...(bare ? [`${where} cites no source: ${quote(answer)}`] : []),
    ...uncited.map((source) => `${where} does not cite ${quote(source)}: ${quote(answer)}`),
    ...[...cited]
      .filter((source) => !hasTerm(returned, source))
      .map((source) => `${where} cites ${quote(source)}, which no tool returned`),
  ];
}
