import type { JsonObject } from '../core/json.ts';
import type { Rewrite } from './rewrite.ts';
import type { Purpose, Side, Trial } from './trial.ts';

/** One case in one column: the thing that a trial is drawn from. */
export interface Cell {
  id: string;
  side: Side;
  highRisk: boolean;
  /** The number of trials that the case itself asks for. */
  repeat?: number;
}

/** An order for one trial. */
export interface Draw {
  cell: string;
  side: Side;
  round: number;
  purpose: Purpose;
  copy: number;
  /** How often this same draw has ended in an error. */
  attempt: number;
  /** A search draws a cell with its requests changed, or in the tree of another commit. */
  rewrite?: Rewrite;
  commit?: string;
  draft?: DraftCase;
}

/** A case that is in no dataset yet. It is drawn in the place of its cell's case, with the suite's default checks too. */
export interface DraftCase {
  item: JsonObject;
  assert: JsonObject[];
}

/** Why drawing stopped with work left. `fatal` is a fault that every later call would meet too. */
export type Halt = EarlyStop | { reason: 'interrupted' } | { reason: 'fatal'; message: string };

/** A halt that leaves trials to judge by. */
export interface EarlyStop {
  reason: 'calls' | 'cost' | 'unpriced' | 'errors';
}

export interface Runner {
  /** Exactly one trial for each draw, unless it halts. */
  draw(draws: readonly Draw[]): Promise<{ trials: Trial[]; halt?: Halt }>;
}

/** How `check` drew its trials. Plain Promptfoo results have none: their number of trials was fixed beforehand. */
export interface Sampling {
  /** The drawing rule. Trials are always weighed by the rule that drew them. */
  rule: 'rates' | 'sequential' | 'stored' | 'looks';
  /** The candidate's first trials of each case. */
  repeat: number;
  /** The baseline gets as many first trials as the candidate. */
  balanced: boolean;
  /** `none` is a suite that is new on the branch. */
  baseline: 'drawn' | 'stored' | 'none';
  /** The shards, and the suites of one verdict, divide the chance of a false block among them. */
  shards: number;
  suites: number;
  /** Only the cases with this tag were drawn. */
  tag?: string;
  /** Only so many of the cases were drawn: those that a person chose, or those that the change can have touched. */
  part?: { kind: 'chosen' | 'changed'; cases: number; of: number };
  /** A pass also needs a confirmed gain. */
  expectBetter?: boolean;
}
