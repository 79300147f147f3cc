import { asObject, asString, toList } from '../core/json.ts';
import type { Expectation } from './expectation.ts';
import type { NumberedCall } from './transcript.ts';

export interface Handoff {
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
  return calls.flatMap(({ name, arguments: args, step, failed }) => {
    const { to, target, agent } = asObject(args);
    const byArgument = /^(transfer|hand_?off)(_to_agent)?$/i.test(name) ? asString(target ?? agent ?? to) : undefined;
    const named = byArgument ?? (/^(transfer|hand_?off)_(back_)?to_./i.test(name) ? name : undefined);
    return named === undefined || failed ? [] : [{ target: agentName(named), step }];
  });
}

export function handoffFaults(
  calls: readonly NumberedCall[],
  { required, forbidden, returnsTo }: NonNullable<Expectation['handoffs']>,
): string[] {
  const handoffs = handoffsIn(calls);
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
    ...handoffs
      .filter(({ target }) => banned(target))
      .map(({ target, step }) => `forbidden handoff to ${target} at step ${step}`),
  ];
  const last = handoffs.at(-1);
  if (returnsTo && last && last.target !== agentName(returnsTo)) {
    faults.push(`control stayed with ${last.target} from step ${last.step} and did not return to ${returnsTo}`);
  }
  return faults;
}
