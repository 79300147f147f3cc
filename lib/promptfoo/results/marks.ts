// What the pack writes into a test or a response while it runs, and reads back from the results.
import { asNumber, asObject } from '../../core/json.ts';

/** In an assertion's config: the turn whose answer it grades, from 1. */
export const TURN_MARK = 'avalai_turn';
/** In an assertion's config: it only makes sure that the later turns were sent, and is no check of the user's. */
export const GUARD_MARK = 'avalai_turns_sent';
/** In a test's metadata: the names of the variables that it has from the suite's `defaultTest`. */
export const DEFAULT_VARS_MARK = 'avalai_default_vars';
/** In a response's metadata: its output before any `transform`, kept when the test has one. */
export const RAW_OUTPUT_MARK = 'avalai_raw_output';

export function readTurnMark(assertion: unknown): number | undefined {
  return asNumber(asObject(asObject(assertion).config)[TURN_MARK]);
}

export function isGuard(assertion: unknown): boolean {
  return asObject(asObject(assertion).config)[GUARD_MARK] === true;
}

/** In the metadata of a stand-in for an answer. An assertion then calls no model, and throws what it cannot grade by. */
export const REHEARSAL_MARK = 'avalai_rehearsal';
