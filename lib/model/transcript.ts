import { isLongNumber, isObject, isTooDeep, leaves, parseExact, repeatedKey, tryJson } from '../core/json.ts';

/**
 * Why a run ended. `blocked` is a prompt the gateway would not take, and `filtered` is a reply it withheld.
 * `broken_off` is a reply that the vendor ended early for any other reason.
 */
export const STOPS = ['completed', 'refusal', 'filtered', 'blocked', 'truncated', 'max_steps', 'broken_off'] as const;

export type Stop = (typeof STOPS)[number];

export interface MessageStep {
  type: 'message';
  role: 'system' | 'user' | 'assistant';
  text: string;
  history?: true;
  /** Stands for a part of a recording that was not understood. `text` says which. */
  unread?: true;
  /** A model wrote this turn of the user's. */
  simulated?: true;
  /** A model said this to the user's program, which did not give it as its answer. */
  inner?: true;
}

export interface CallStep {
  type: 'call';
  name: string;
  /** An object, or the raw text when the model wrote something else. */
  arguments: unknown;
  /** The whole numbers in the arguments that are kept as text, because a double would round them. */
  long_numbers?: string[];
  /** Calls made in parallel share a turn. */
  turn: number;
  /** Absent when the run ended before the tool answered. */
  result?: string;
  failed?: true;
  /** What is wrong with the arguments. */
  invalid?: string;
  /** The call was part of the prompt: it is not this run's doing. */
  history?: true;
}

export type Step = MessageStep | CallStep;

/** What happened in a run, the same on every route: no ids and no wire detail. */
export interface Transcript {
  version: 1;
  steps: Step[];
  stop: Stop;
  /** What `inspect` printed after the last turn. */
  state?: string;
}

/** A call with its 1-based place in the transcript, which is how reasons and reports name it. */
export type NumberedCall = CallStep & { step: number };

export function toolCalls(transcript: Transcript): NumberedCall[] {
  return transcript.steps.flatMap((step, index) =>
    step.type === 'call' && !step.history ? [{ ...step, step: index + 1 }] : [],
  );
}

export function isUnread(step: Step): step is MessageStep & { unread: true } {
  return step.type === 'message' && step.unread === true;
}

/** What the assistant said after the last call or user message. */
export function finalAnswer({ steps }: Transcript): string {
  const last = steps.findLast((step) => !isUnread(step));
  return last?.type === 'message' && last.role === 'assistant' ? last.text : '';
}

export function callStep(name: string, raw: unknown, turn: number): CallStep {
  const invalid = (why: string): CallStep => ({ type: 'call', name, arguments: String(raw), turn, invalid: why });
  const parsed = typeof raw === 'string' ? tryJson(raw.trim() || '{}') : (raw ?? {});
  if (!isObject(parsed) || isTooDeep(parsed)) return invalid('the arguments are not a JSON object');
  const text = typeof raw === 'string' ? raw.trim() || '{}' : JSON.stringify(parsed);
  const twice = repeatedKey(text);
  if (twice !== undefined) return invalid(`the arguments have the key ${JSON.stringify(twice)} twice`);
  const exact = parseExact(text);
  const rounded = leaves(JSON.parse(text));
  const long = leaves(exact).filter((leaf, at): leaf is string => isLongNumber(leaf) && leaf !== rounded[at]);
  return { type: 'call', name, arguments: exact, turn, ...(long.length > 0 && { long_numbers: long }) };
}

const UNFINISHED: Partial<Record<string, string>> = {
  truncated: 'the reply was cut off at the token limit',
  filtered: 'the reply was withheld by a content filter',
  blocked: 'the prompt was blocked by a content policy',
  broken_off: 'the vendor ended the reply early, as it does after a malformed tool call',
  max_steps: 'the agent reached its step limit without answering',
};

/** Why the output is not the model's whole answer, when it is not. */
export function unfinished(stop: string | undefined): string | undefined {
  return UNFINISHED[stop ?? ''];
}
