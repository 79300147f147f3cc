// What `backtest` found, as data.
import type { Halt } from './draw.ts';
import type { Skipped } from './monitoring.ts';
import type { Spend } from './spend.ts';
import type { Pair } from './trial.ts';
import { EXIT_CODES } from './verdict.ts';

export type Likeness = 'same' | 'changed' | 'undecided';

export const LIKENESS_CODES: Record<Likeness, number> = {
  same: EXIT_CODES.pass,
  changed: EXIT_CODES.block,
  undecided: EXIT_CODES.inconclusive,
};

export const ASPECT_KINDS = [
  'tool',
  'argument',
  'label',
  'json',
  'field',
  'numbers',
  'refusal',
  'language',
  'cut',
  'error',
  'text',
] as const;

export type AspectKind = (typeof ASPECT_KINDS)[number];

/** Why a recorded call is not sent again. One that is `untouched` could be, but no edit of the prompt fits it. */
export type Obstacle =
  'redacted' | 'continues' | 'hosted_tool' | 'no_tools' | 'no_request' | 'no_answer' | 'refused' | 'untouched';

export interface AspectResult {
  name: string;
  status: Likeness;
  /** How often production agreed with its recording, and how often the candidate did. */
  selfAgreement: number | null;
  agreement: number | null;
  /** The category in which it changed, when that was not all the traffic. */
  category?: string;
}

export interface ChangeExample {
  id: string;
  question: string;
  baseline: string;
  candidate: string;
}

/** Requests that changed in one way. */
export interface ChangeGroup {
  aspect: string;
  from: string;
  to: string;
  count: number;
  /** Its aspect has changed beyond production's own noise. */
  confirmed: boolean;
  examples: ChangeExample[];
  /** The words of the command that makes cases of it. */
  mine: string[];
}

export interface Backtest {
  verdict: Likeness;
  startedAt?: string;
  models: Pair<string[]>;
  within: number;
  /** The calls in the logs, those that stand for them (one for each conversation), and those that were sent. */
  calls: number;
  sampled: number;
  sent: number;
  aspects: AspectResult[];
  changes: ChangeGroup[];
  skipped: Partial<Record<Obstacle, number>>;
  unread: Skipped;
  /** Why the verdict cannot be `same`. */
  doubts: ('mostly_skipped' | 'tools_unknown' | 'free_text' | 'too_few')[];
  halted?: Halt['reason'];
  /** For one call: the mean, and the median. */
  costUsd: Pair<number>;
  latencyMs: Pair<number>;
  spend: Spend;
  simulated: boolean;
}
