// A name that fits no tool makes `forbidden`, `only` and `handoffs` look at nothing, and so pass.
import { InputError } from '../core/errors.ts';
import { toList } from '../core/json.ts';
import type { NumberedCall } from '../model/transcript.ts';
import { quote } from '../text/display.ts';
import { isSlipFor } from '../text/slips.ts';
import { type Expectation, wantedCalls } from './expectation.ts';
import { agentName, handoffsIn } from './handoffs.ts';

const stem = (name: string): string => name.replace(/\d|s$/g, '');

/** Unless the provider lists its tools, get_order and get_orders, or search_v1 and search_v2, may both exist. */
function mayBeSiblings(a: string, b: string, allKnown: boolean): boolean {
  return !allKnown && stem(a) === stem(b);
}

function refuseSlips(option: string, names: readonly string[], known: readonly string[], allKnown: boolean): void {
  for (const name of names.filter((entry) => !known.includes(entry))) {
    if (name.trim() === '' || /[,،;|\n]/.test(name))
      throw new InputError(`"${option}" has ${quote(name)}, which is not one name. Write a list as ["a", "b"].`);
    const meant = known.find(
      (real) => !names.includes(real) && isSlipFor(name, real) && !mayBeSiblings(name, real, allKnown),
    );
    if (meant)
      throw new InputError(
        `"${option}" has ${quote(name)}, which nothing else names. Did you mean ${quote(meant)}? If both are real, list both in the provider's "tools".`,
      );
  }
}

/** Refuses a name that is no known tool's, and is a slip of the hand away from one. `declared` are the provider's tools. */
export function refuseMisspeltNames(
  expectation: Expectation,
  calls: readonly NumberedCall[],
  declared: readonly string[],
): void {
  const { only, forbidden, handoffs = {} } = expectation;
  const allKnown = declared.length > 0;
  const tools = [...new Set([...declared, ...[...calls, ...wantedCalls(expectation)].map(({ name }) => name)])];
  refuseSlips('only', toList(only), tools, allKnown);
  refuseSlips('forbidden', toList(forbidden), tools, allKnown);
  refuseSlips('handoffs.tools', toList(handoffs.tools), tools, allKnown);
  if (typeof handoffs.forbidden === 'boolean') return;
  const agents = [...handoffsIn(calls, handoffs).map(({ target }) => target), ...declared.map(agentName)];
  refuseSlips('handoffs.forbidden', toList(handoffs.forbidden).map(agentName), agents, false);
}
