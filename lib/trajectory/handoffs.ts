import { asObject, asString, asStrings, toList } from '../core/json.ts';
import type { NumberedCall } from '../model/transcript.ts';
import type { HandoffRules } from './expectation.ts';

interface Handoff {
  target: string;
  step: number;
  /** Only the tool's name says that this is a handoff. The suite does not. */
  guessed: boolean;
  /** The names of its arguments, less those that say where it goes. */
  payload: string[];
}

const TARGET_IN_NAME = /^(transfer|hand_?off)_(back_)?to_(?=.)/i;
const TARGET_IN_ARGUMENT = /^(transfer|hand_?off)(_to_agent)?$/i;
const TARGET_KEYS = ['target', 'agent', 'agent_name', 'agentName'];
const MONEY = /amount|currency|iban|^sum$|مبلغ/i;

export function agentName(name: string): string {
  return name
    .trim()
    .toLowerCase()
    .replace(TARGET_IN_NAME, '')
    .replace(/[\s-]+/g, '_');
}

function handoffTarget({ name, arguments: args }: NumberedCall, listed: boolean): string | undefined {
  // The "to" of a plain `transfer` is more often an account than an agent.
  const keys = name === 'transfer' && !listed ? TARGET_KEYS : [...TARGET_KEYS, 'to'];
  const readsArgument = TARGET_IN_ARGUMENT.test(name) || (listed && !TARGET_IN_NAME.test(name));
  const given = readsArgument ? keys.map((key) => asString(asObject(args)[key])).find(Boolean) : undefined;
  return given ?? (listed || TARGET_IN_NAME.test(name) ? name : undefined);
}

/**
 * The calls that hand control on: those to `rules.tools`, and those to an agent that the rules name. Without
 * `rules.tools`, so does any other call that is named as a handoff is.
 */
export function handoffsIn(calls: readonly NumberedCall[], rules: HandoffRules): Handoff[] {
  const { tools, required, forbidden, returnsTo } = rules;
  const agents = [required, forbidden, returnsTo].flatMap((names) => asStrings(toList<unknown>(names))).map(agentName);
  return calls.flatMap((call) => {
    const listed = toList(tools).includes(call.name);
    const written = handoffTarget(call, listed);
    if (written === undefined) return [];
    const target = agentName(written);
    const guessed = !listed && !agents.includes(target);
    if (guessed && tools !== undefined) return [];
    const payload = Object.keys(asObject(call.arguments)).filter((key) => !TARGET_KEYS.includes(key));
    return [{ target, step: call.step, guessed, payload }];
  });
}

/** Whether a guessed handoff is more likely an ordinary tool: it moves money, or is given new work twice in a row. */
function looksOrdinary({ guessed, payload, target }: Handoff, previous: Handoff | undefined): boolean {
  return guessed && (payload.some((key) => MONEY.test(key)) || (payload.length > 0 && previous?.target === target));
}

/** The first handoff that goes round. Handing control back is none, as long as the run then moves on or is with its hub. */
function circleIn(handoffs: readonly Handoff[], returnsTo: string | undefined): Handoff | undefined {
  const targets = handoffs.map(({ target }) => target);
  return handoffs.find(({ target }, index) => {
    const visits = targets.slice(0, index).flatMap((earlier, at) => (earlier === target ? [at] : []));
    if (visits.length === 0) return false;
    const sameHopAgain = visits.some((at) => targets[at - 1] === targets[index - 1]);
    // Unless the suite names it, the hub is the agent that control first came back to, or keeps coming back to.
    const isHub = returnsTo === undefined ? visits[0] === 1 || visits.length > 1 : target === agentName(returnsTo);
    const backAndOnward = targets[index - 2] === target && index + 1 < targets.length;
    return sameHopAgain || !(isHub || backAndOnward);
  });
}

export function circleFaults(calls: readonly NumberedCall[], rules: HandoffRules): string[] {
  const handoffs = handoffsIn(calls, rules).filter((handoff, index, all) => !looksOrdinary(handoff, all[index - 1]));
  const again = circleIn(handoffs, rules.returnsTo);
  if (!again) return [];
  const hint = again.guessed ? ' (if that is no handoff, list the real ones in "handoffs.tools")' : '';
  return [`circular handoffs: control went to ${again.target} again at step ${again.step}${hint}`];
}

export function handoffFaults(
  calls: readonly NumberedCall[],
  rules: HandoffRules,
  failed: (call: NumberedCall) => boolean,
): string[] {
  const { required, forbidden, returnsTo } = rules;
  const handoffs = handoffsIn(
    calls.filter((call) => !failed(call)),
    rules,
  );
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
    ...handoffsIn(calls, rules)
      .filter(({ target }) => banned(target))
      .map(({ target, step }) => `forbidden handoff to ${target} at step ${step}`),
  ];
  const last = handoffs.at(-1);
  if (returnsTo && last && last.target !== agentName(returnsTo)) {
    faults.push(`control stayed with ${last.target} from step ${last.step} and did not return to ${returnsTo}`);
  }
  return faults;
}
