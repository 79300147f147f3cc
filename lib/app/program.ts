// What the two ways to run a program, as a command and as a service, have in common.

import type { CallApiContextParams } from 'promptfoo';
import type { JsonObject } from '../core/json.ts';
import type { TrialState } from '../promptfoo/plugin/trial-state.ts';
import type { Tape } from './recorder/tape.ts';

/** An agent may make many calls in one turn, and a reasoning model can think for minutes. */
export const DEFAULT_TIMEOUT_MS = 300_000;
/** Several times the longest reply of any model. A trial's results hold the answer more than once. */
export const MAX_ANSWER_BYTES = 2 * 2 ** 20;

export interface ProgramInput {
  /** The rendered prompt, or a later turn. */
  text: string;
  /** The conversation so far, with this turn, as Chat messages. */
  messages: readonly JsonObject[];
}

/** A turn as the program took it. `broke` says how it crashed, hung or flooded. */
export type Taken = { tape: Tape; latencyMs: number } & (
  | { output: unknown; firstOutputMs?: number }
  | { broke: string }
);

export type Ask = (question: ProgramInput) => Promise<Taken>;

export interface Occasion {
  context?: CallApiContextParams;
  signal?: AbortSignal;
  state: TrialState;
}

export interface Program {
  /** Runs one trial, whose turns are put through `ask`. It may run `converse` a second time, from the start. */
  trial<T>(occasion: Occasion, converse: (ask: Ask) => Promise<T>): Promise<T>;
  stop(): Promise<void>;
}

export function tooSlow(timeoutMs: number): string {
  return `gave no answer within ${timeoutMs} ms (see "timeoutMs"), and was stopped`;
}

export const TOO_LONG = `gave an answer of over ${MAX_ANSWER_BYTES / 2 ** 20} MB`;
