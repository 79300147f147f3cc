import type { JsonObject } from '../core/json.ts';
import type { Case } from './case.ts';
import type { Check, Outcome } from './check.ts';
import type { Sent } from './sent.ts';
import type { Stop, Transcript } from './transcript.ts';

export const SIDES = ['baseline', 'candidate'] as const;

export type Side = (typeof SIDES)[number];

/** The two sides of something. Either may be missing. */
export type Pair<T> = Partial<Record<Side, T>>;

/** A provider with a prompt, each by its label. */
export interface Column {
  provider: string;
  prompt: string;
  /** Where the two stand in the suite's lists. Only `check` knows this. */
  place?: [provider: number, prompt: number];
}

/**
 * Why a trial was drawn. Only `screen` trials enter the totals, because the others were drawn where things looked bad:
 * `top_up` adds to the baseline of such a case, `confirm` tests a question, `floor` tests the pass rate,
 * `recheck` tests one side of one case by itself, and `gain` tests whether the candidate is better. A `search` for a cause
 * has a journal of its own.
 */
export type Purpose = 'screen' | 'top_up' | 'confirm' | 'floor' | 'recheck' | 'gain' | 'search';

export interface InputField {
  name: string;
  text: string;
  /** The `data:` URLs that stood in the text. One that was too large to keep is empty. */
  pictures?: string[];
}

/** What a report shows of a trial. In a very large file it is cut down to an excerpt. */
export interface Detail {
  description?: string;
  input?: InputField[];
  output: string;
  transcript?: Transcript;
  /** What `inspect` printed. */
  state?: string;
}

/** All that was asked and answered, uncut, for the commands that pass it on to a judge, a person or a dataset. */
export interface Content {
  vars: JsonObject;
  prompt: string;
  followUps?: string[];
  /** The case's own criteria for a judge. */
  criteria: string[];
  output: string;
  /** The provider gave an answer, so any error is a grader's. */
  answered: boolean;
  stop?: Stop;
  transcript?: Transcript;
  /** What the runner gave as the reason for a failure. */
  reason?: string;
  /** A rating that a person gave in the viewer. */
  thumb?: { pass: boolean; comment?: string };
}

/** Where a cost came from, when not from the gateway: the suite's `prices`, or another provider's own price list. */
export type CostBasis = 'prices' | 'price_list';

/** One graded attempt at one case. */
export interface Trial {
  case: Case;
  column: Column;
  outcome: Outcome;
  checks: readonly Check[];
  /** The reply stopped before its end. */
  cut?: boolean;
  /** Each as `FIELD=VALUE`, for the fields that the policy names. */
  slices?: readonly string[];
  error?: string;
  /** A person's rating of the case or of this answer. */
  review?: 'pass' | 'fail';

  purpose: Purpose;
  /** From 1. It is 0 for a trial that no round of this check drew. */
  round: number;
  /** Tells the trials of one case, side and round apart. Both sides' trials of one number make a pair. */
  copy: number;
  /** The fields below are set by `check` alone. A trial that only led up to another has no side. */
  side?: Side;
  suite?: string;
  shard?: number;
  cell?: string;
  /** When its round began, in milliseconds since 1970. */
  time?: number;
  /** Taken from stored results, so this run paid nothing for it. */
  stored?: boolean;
  /** Taken from an earlier check's history. It may raise a question, and never answers one. */
  recalled?: boolean;

  costUsd?: number;
  costToman?: number;
  costBasis?: CostBasis;
  /** Absent when no judge was called. NaN when one was, at an unknown cost. */
  judgeUsd?: number;
  /** Absent when the row has no simulated user. NaN when it has one, at an unknown cost. */
  simulatedUserUsd?: number;
  /** The simulated user ran out of turns before it called its goal met. */
  outOfTurns?: boolean;
  /** The user's program made no call through the recorder. */
  unrecorded?: boolean;
  /** How many of its calls a rewrite changed, and how many it should have changed and could not. */
  rewritten?: number;
  unrewritten?: number;
  /** The places, among its rewrite's texts, of those that none of its requests held. */
  unmatched?: readonly number[];
  latencyMs?: number;
  cached?: boolean;
  requestIds?: readonly string[];
  /** The requests that failed, those of the judges and of a simulated user, and whether a grader made some that it does not name. */
  otherRequests?: { failed: string[]; judges: string[]; simulatedUser?: string[]; unnamed: boolean };
  /** Model, route, tier and the user's own run labels. */
  labels?: JsonObject;
  sent?: Sent;
  detail?: Detail;
  content?: Content;
}

/** The failed check of a trial in which the user's program crashed, hung or flooded its output. */
export const CRASH_METRIC = 'app_crash';

/** How the program broke, when it did. */
export function findCrash({ checks }: Trial): string | undefined {
  const crash = checks.find(({ metric }) => metric === CRASH_METRIC);
  // A trial from the history keeps no reasons.
  return crash && (crash.reason || CRASH_METRIC);
}
