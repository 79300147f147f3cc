import type { JsonObject } from '../core/json.ts';
import type { JudgeErrors } from '../stats/correction.ts';
import type { Check, Outcome } from './check.ts';
import type { Transcript } from './transcript.ts';

export type SideName = 'baseline' | 'candidate';

/** A provider with a prompt. Trials of one column share one object. */
export interface Column {
  provider: string;
  prompt: string;
  /** Set in the results of `check`, which knows its sides. */
  side?: SideName;
}

export interface TrialCheck extends Check {
  judge?: { fingerprint: string; errors?: JudgeErrors };
}

/** What a report shows of a trial. In a very large file it is cut down to an excerpt. */
export interface Detail {
  description?: string;
  input?: [name: string, value: string][];
  output: string;
  transcript?: Transcript;
}

/** One graded attempt at one case. */
export interface Trial {
  caseId: string;
  caseVersion: string;
  risk: string;
  column: Column;
  outcome: Outcome;
  checks: readonly TrialCheck[];
  /** Drawn by `check` to confirm or clear a suspect. It stays out of the totals, because it was chosen for failing. */
  fresh: boolean;
  error?: string;
  /** A person's rating of the case or of this answer. */
  review?: 'pass' | 'fail';
  costUsd?: number;
  costToman?: number;
  /** Absent when no judge was called. NaN when one was, at an unknown cost. */
  judgeUsd?: number;
  latencyMs?: number;
  cached?: boolean;
  requestIds?: readonly string[];
  /** Model, route, tier and the user's labels. */
  label?: JsonObject;
  detail?: Detail;
  /** Promptfoo's whole row, for the commands that ask for it. */
  row?: JsonObject;
}

/** How `check` drew its trials. Absent for plain Promptfoo results, whose number of trials was fixed beforehand. */
export interface Sampling {
  repeat: number;
  /** The baseline came from a file, so it has no fresh trials. */
  storedBaseline: boolean;
  shards: number;
  /** Only some of the suite is here: a tag, or one shard. */
  subset?: 'tag' | 'shard';
}

/** Everything that a verdict is made from. */
export interface Evidence {
  baseline: readonly Trial[];
  candidate: readonly Trial[];
  sampling?: Sampling;
  /** What is known to be missing. Any entry rules out a pass. */
  gaps?: readonly string[];
  notes?: readonly string[];
}
