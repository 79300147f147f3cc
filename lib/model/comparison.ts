import type { Estimate, Tally } from '../stats/summary.ts';
import type { Case } from './case.ts';
import type { Approval } from './policy.ts';
import type { Column, CostBasis, Pair, Side, Trial } from './trial.ts';

/** How a case moved from the baseline to the candidate. */
export type Shift = 'worse' | 'better' | 'same' | 'added' | 'removed' | 'edited' | 'errored';

/** How sure that is. */
export type Evidence = 'confirmed' | 'suspect' | 'noise';

/** One case on one side. The tally counts every graded trial, and `screen` only the first ones. */
export interface CaseSide extends Tally {
  case?: Case;
  screen: Tally;
  all: readonly Trial[];
}

export interface CaseResult extends Record<Side, CaseSide> {
  id: string;
  version: string;
  suite: string;
  column: string;
  risk: string;
  readonly change: Shift;
  readonly evidence: Evidence;
  /** On each side, its repeats are copies of one answer. */
  readonly copies?: true;
  /** Nothing that can block has checked the candidate's answers, so it is in no rate and no test. */
  readonly unchecked?: true;
  approval?: Approval;
  /** What this case does to the release. */
  readonly effect?: 'block' | 'inconclusive';
}

export interface MetricTotal extends Estimate {
  advisory?: boolean;
  /** The mean score, when that is not just the pass rate again. */
  score?: number;
  /** The rate corrected for a calibrated judge's known errors. */
  corrected?: Estimate;
}

export interface Totals {
  cases: number;
  trials: number;
  errors: number;
  passRate?: Estimate;
  /** pass^1, pass^2 and so on, as far as every case has trials. */
  passK: number[];
  metrics: Record<string, MetricTotal>;
  /** The pass rate of each `FIELD=VALUE`. */
  slices?: Record<string, Estimate>;
  /** For one pass over the cases, however many trials each had. */
  costUsd?: number;
  costToman?: number;
  costBasis?: CostBasis;
  judged: boolean;
  judgeCostUsd?: number;
  /** Set when a row has a simulated user. Its cost is absent when it is unknown. */
  simulatedUser?: true;
  simulatedUserCostUsd?: number;
  p50LatencyMs?: number;
  p95LatencyMs?: number;
  /** Each run label with the values that it took. */
  labels: Record<string, string>;
}

/** A column of the baseline beside its partner in the candidate. */
export interface ColumnPair extends Pair<Column> {
  name: string;
  suite: string;
  cases: CaseResult[];
}

export interface ColumnResult extends ColumnPair {
  totals: Record<Side, Totals>;
  /** The smallest fall of the total that these trials would catch about four times in five. */
  detectableFall?: number;
}

/** A test with no id of its own is shown by its description. */
export function caseTitle({ id, baseline, candidate }: CaseResult): string {
  return (candidate.case ?? baseline.case)?.title ?? id;
}
