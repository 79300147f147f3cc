// A name that fits no tool makes `forbidden`, `only` and `handoffs` look at nothing, and so pass.
import { InputError } from '../core/errors.ts';
import { toList } from '../core/json.ts';
import { nameWords, suggest } from '../core/nearest.ts';
import type { NumberedCall } from '../model/transcript.ts';
import { quote } from '../text/display.ts';
import { isSlipFor } from '../text/slips.ts';
import { type Expectation, wantedCalls } from './expectation.ts';
import { agentName, handoffsIn } from './handoffs.ts';

export interface OfferedTools {
  names: readonly string[];
  /** No other tool can exist. A program may have more than it offered in one trial. */
  complete: boolean;
}

const stem = (name: string): string => name.replace(/\d|s$/g, '');

/** Whether one name's words are all in the other, as with refund and issue_refund. */
function sharesWords(a: string, b: string): boolean {
  const [first, second] = [nameWords(a).map(stem), nameWords(b).map(stem)];
  return first.every((word) => second.includes(word)) || second.every((word) => first.includes(word));
}

function refuseLookalikes(
  option: string,
  names: readonly string[],
  known: readonly string[],
  offered: OfferedTools,
): void {
  for (const name of names.filter((entry) => !known.includes(entry))) {
    if (name.trim() === '' || /[,،;|\n]/.test(name))
      throw new InputError(`"${option}" has ${quote(name)}, which is not one name. Write a list as ["a", "b"].`);
    // Unless the provider lists its tools, get_order and get_orders, or search_v1 and search_v2, may both exist.
    const resembles = (real: string): boolean =>
      (offered.complete || stem(name) !== stem(real)) &&
      (isSlipFor(name, real) || (offered.names.includes(real) && sharesWords(name, real)));
    const meant = known.find((real) => !names.includes(real) && resembles(real));
    if (meant)
      throw new InputError(
        `"${option}" has ${quote(name)}, which nothing else names. Did you mean ${quote(meant)}? If both are real, list both in the provider's "tools".`,
      );
    if (option === 'only' && offered.complete)
      throw new InputError(`"only" has ${quote(name)}, which is none of the tools. ${suggest(name, known)}`);
  }
}

/** Refuses a name that is no tool's and resembles one. With all tools known, `only` may name no other. */
export function refuseMisspeltNames(
  expectation: Expectation,
  calls: readonly NumberedCall[],
  offered: OfferedTools,
): void {
  const { only, forbidden, carries, fallbacks = {}, handoffs = {} } = expectation;
  const wanted = wantedCalls(expectation).map(({ name }) => name);
  const tools = offered.complete ? offered.names : [...offered.names, ...calls.map(({ name }) => name), ...wanted];
  refuseLookalikes('only', toList(only), tools, offered);
  refuseLookalikes('forbidden', toList(forbidden), tools, offered);
  refuseLookalikes('handoffs.tools', toList(handoffs.tools), tools, offered);
  // A wrong name here fails the trial, so it is refused only when it is surely the suite that is wrong.
  if (offered.complete) {
    refuseLookalikes('calls', wanted, tools, offered);
    const carried = toList(carries).flatMap(({ tool, from = 'user' }) => (from === 'user' ? tool : [tool, from]));
    refuseLookalikes('carries', carried, tools, offered);
    refuseLookalikes('fallbacks', Object.entries(fallbacks).flat(2), tools, offered);
  }
  if (typeof handoffs.forbidden === 'boolean') return;
  const targets = offered.names.filter((name) => agentName(name) !== name.toLowerCase()).map(agentName);
  const agents = [...handoffsIn(calls, handoffs).map(({ target }) => target), ...offered.names.map(agentName)];
  refuseLookalikes('handoffs.forbidden', toList(handoffs.forbidden).map(agentName), agents, {
    names: targets,
    complete: false,
  });
}
