// The checks on a row's turns, as ordinary assertions of its test. So Promptfoo runs them, and the gate compares them.
import { InputError } from '../../core/errors.ts';
import { asObject, asObjects, asString, type JsonObject } from '../../core/json.ts';
import type { Row } from '../../dataset/row.ts';
import { followUpTexts } from '../../dataset/turns.ts';
import { unfinished } from '../../model/transcript.ts';
import { type TurnRecord, turnsIn } from '../../model/turns.ts';
import { GUARD_MARK, TURN_MARK } from '../results/marks.ts';
import { parseMessages } from './conversation.ts';

/** What Promptfoo gives to an assertion's `transform`. The prompt's label is its rendered text. */
interface Seen {
  metadata?: JsonObject;
  prompt?: { label?: string };
}

const SENT = 'sent';
const TAKERS = 'Use App, Chat, Responses, Messages or Gemini';

/** Throws when the provider did not take the row's later turns. */
export function answeredTurns({ metadata = {}, prompt }: Seen, later: number): TurnRecord[] {
  const users = parseMessages(prompt?.label ?? '').filter(({ role }) => role === 'user').length;
  const turns = turnsIn(metadata, later, metadata.route === 'replay' ? 1 : users);
  if (turns) return turns;
  throw new InputError(
    metadata.route === 'replay'
      ? 'This row checks its turns, and its "sample" does not hold them. Record each turn in sample.messages.'
      : `This row has "follow_ups", and this provider cannot take later turns, so they were never sent. ${TAKERS}, or have your provider send them and return the whole conversation as metadata.messages.`,
  );
}

export function neverReached(turns: readonly TurnRecord[]): string {
  return `The conversation ended at turn ${turns.length}, before this turn: ${unfinished(turns.at(-1)?.stop)}`;
}

const HELPERS = {
  /** The pack's own assertions fail a turn that was never reached. Any other might pass an empty answer. */
  answer(seen: Seen, turn: number, later: number, isOwn: boolean): string {
    const turns = answeredTurns(seen, later);
    const answer = turns[turn - 1]?.output ?? (isOwn ? '' : undefined);
    if (answer === undefined) throw new InputError(neverReached(turns));
    return answer;
  },
  /** A recording is the answer to the row's last turn, so it needs none to be sent. */
  guard(seen: Seen, later: number, isSimulated: boolean): string {
    if (seen.metadata?.route === 'replay') return SENT;
    if (isSimulated && !seen.metadata?.simulator)
      throw new InputError(`This row has a "simulated_user", and this provider cannot take later turns. ${TAKERS}.`);
    answeredTurns(seen, later);
    return SENT;
  },
};

// Promptfoo stores a test to resume it, so a transform must be text. The global object is all that such text can reach.
const SLOT = 'promptfoo-avalai.turns';
Object.assign(globalThis, { [Symbol.for(SLOT)]: HELPERS });

function helperCall(name: keyof typeof HELPERS, ...figures: (number | boolean)[]): string {
  return `globalThis[Symbol.for('${SLOT}')].${name}(context, ${figures.join(', ')})`;
}

function atTurn(assertion: JsonObject, turn: number, later: number, where: string): JsonObject {
  const { type, value, config, transform } = assertion;
  const marked = { ...assertion, config: { ...asObject(config), [TURN_MARK]: turn } };
  if (type === 'assert-set')
    return { ...marked, assert: asObjects(assertion.assert).map((member) => atTurn(member, turn, later, where)) };
  if (type === 'select-best' || type === 'max-score')
    throw new InputError(`${where}: "${type}" compares last answers. Move it from "follow_ups" to the row's "assert".`);
  const own = asString(transform);
  if (own?.startsWith('file://'))
    throw new InputError(`${where}: a check in "follow_ups" cannot take its "transform" from a file. Write it inline.`);
  const answer = helperCall('answer', turn, later, String(value).startsWith('package:promptfoo-avalai:'));
  // Promptfoo takes one line for an expression, and more lines for the body of a function.
  return { ...marked, transform: own ? `output = ${answer};\n${own.includes('\n') ? '' : 'return '}${own}` : answer };
}

/** The checks of each turn, and one with no weight that ends the trial in an error when the turns were never sent. */
export function turnAssertions({ follow_ups = [], simulated_user }: Row, where: string): JsonObject[] {
  const later = followUpTexts(follow_ups).length;
  const checks = follow_ups.flatMap((entry, index) => {
    if (typeof entry === 'string') return [];
    if (entry.user === undefined && (index > 0 || !entry.assert))
      throw new InputError(`${where}: entry ${index + 1} of "follow_ups" has no "user". Write what the user says.`);
    const turn = 1 + followUpTexts(follow_ups.slice(0, index + 1)).length;
    return (entry.assert ?? []).map((assertion) => atTurn(assertion, turn, later, where));
  });
  if (later === 0 && !simulated_user) return checks;
  const transform = helperCall('guard', later, simulated_user !== undefined);
  return [...checks, { type: 'equals', value: SENT, weight: 0, transform, config: { [GUARD_MARK]: true } }];
}
