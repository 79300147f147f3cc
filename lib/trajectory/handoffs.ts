import { asObject, asString, toList } from '../core/json.ts';
import type { NumberedCall } from '../model/transcript.ts';
import type { Expectation } from './expectation.ts';

interface Handoff {
  target: string;
  step: number;
}

function agentName(name: string): string {
  return name
    .toLowerCase()
    .replace(/^(transfer|hand_?off)_(back_)?to_/, '')
    .replace(/[\s-]+/g, '_');
}

/** A handoff is a call to `transfer_to_X` or `handoff_to_X`, or to `handoff` or `transfer` with the target as an argument. */
export function handoffsIn(calls: readonly NumberedCall[]): Handoff[] {
  return calls.flatMap(({ name, arguments: args, step }) => {
    const { to, target, agent, agent_name } = asObject(args);
    const byArgument = /^(transfer|hand_?off)(_to_agent)?$/i.test(name)
      ? asString(target ?? agent ?? agent_name ?? (name === 'transfer' ? undefined : to))
      : undefined;
    const named = byArgument ?? (/^(transfer|hand_?off)_(back_)?to_./i.test(name) ? name : undefined);
    return named === undefined ? [] : [{ target: agentName(named), step }];
  });
}

/** The first handoff that goes round. Handing control back is none, as long as the run then moves on or is with its hub. */
export function circleIn(handoffs: readonly Handoff[], returnsTo: string | undefined): Handoff | undefined {
  const targets = handoffs.map(({ target }) => target);
  return handoffs.find(({ target }, index) => {
    const visits = targets.slice(0, index).flatMap((earlier, at) => (earlier === target ? [at] : []));
    if (visits.length === 0) return false;
    if (visits.some((at) => targets[at - 1] === targets[index - 1])) return true;
    const isHub = returnsTo === undefined ? visits[0] === 1 || visits.length > 1 : target === agentName(returnsTo);
    return !isHub && !(targets[index - 2] === target && index + 1 < targets.length);
  });
}

export function handoffFaults(
  calls: readonly NumberedCall[],
  { required, forbidden, returnsTo }: NonNullable<Expectation['handoffs']>,
  failed: (call: NumberedCall) => boolean,
): string[] {
  const handoffs = handoffsIn(calls.filter((call) => !failed(call)));
  const seen =
    handoffs.length > 0
      ? `got ${handoffs.map(({ target, step }) => `${target} at step ${step}`).join(', ')}`
      : 'got none';
  const banned = (target: string): boolean =>
    typeof forbidden === 'boolean' ? forbidden : toList(forbidden).map(agentName).includes(target);
  const faults = [
    ...toList(required)
      .filter((name) => !handoffs.some(({ target }) => target === agentName(name)))
      .map((name) => `expected a handoff to ${name}, ${seen}`),
    // An attempt counts, as it does for a forbidden tool.
    ...handoffsIn(calls)
      .filter(({ target }) => banned(target))
      .map(({ target, step }) => `forbidden handoff to ${target} at step ${step}`),
  ];
  const last = handoffs.at(-1);
  if (returnsTo && last && last.target !== agentName(returnsTo)) {
    faults.push(`control stayed with ${last.target} from step ${last.step} and did not return to ${returnsTo}`);
  }
  return faults;
}
