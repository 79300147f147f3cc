// What many runs of a suite show. Every `run`, `since`, `from` and `to` is an index into `History.runs`.
import type { Estimate, Tally } from '../stats/summary.ts';
import type { Measure } from './finding.ts';

/** Worst first. */
export const CASE_STATES = ['broken', 'failing', 'flaky', 'fixed', 'steady'] as const;

export type CaseState = (typeof CASE_STATES)[number];

/** One case in one run. `trials` counts the graded ones, so it is 0 when all of them were errors. */
export interface Visit extends Tally {
  run: number;
  /** Every answer came from Promptfoo's cache. */
  cached?: boolean;
}

export interface Diagnosis {
  state: CaseState;
  /** The run in which it broke or was fixed. */
  since?: number;
  /** With `since`: false while the trials are too few to tell the change from a flaky case's luck. */
  confirmed?: boolean;
}

/** One version of one case over the runs. It has no state when none of its trials could be graded. */
export interface CaseLine extends Partial<Diagnosis>, Tally {
  id: string;
  title?: string;
  version: string;
  visits: Visit[];
  /** A later run has another version of the case in its place. */
  replaced: boolean;
  /** An earlier run has another version of the case. */
  edited?: boolean;
}

/** What differs from the run before. `setup` is any other option, check, file or code that the suite uses. */
export type SetupMark = { run: number } & (
  | { kind: 'model' | 'commit'; before: string; after: string }
  | { kind: 'served_model'; model: string; before: string; after: string }
  | { kind: 'prompt' | 'setup' }
);

/** A measure that went down on the same cases: little by little (`slide`), or at the run `from` (`drop`). */
export interface Decline {
  kind: 'slide' | 'drop';
  measure: Measure;
  from: number;
  to: number;
  size: number;
}

export interface MetricPoint {
  passRate?: Estimate;
  /** Absent when it only repeats the pass rate in every run, or is not from 0 to 1. */
  score?: Estimate;
}

/** One run's totals for one column. Cost and latency are those of one trial. */
export interface Point {
  run: number;
  cases: number;
  errors: number;
  passRate?: Estimate;
  metrics: Map<string, MetricPoint>;
  costUsd?: number;
  costToman?: number;
  p50LatencyMs?: number;
  p95LatencyMs?: number;
}

/** One column of one suite, followed over the runs. */
export interface Track {
  /** Plain Promptfoo results do not name their suite. */
  suite?: string;
  column: string;
  points: Point[];
  marks: SetupMark[];
  falls: Decline[];
  cases: CaseLine[];
}

export type HistoryNote =
  { kind: 'skipped'; reason: string } | { kind: 'undated' | 'repeated' | 'cached' | 'simulated'; count: number };

/** What git knows of a run's commit. */
export interface Release {
  /** The first tag that holds it. */
  release?: string;
  /** Those that differ from the run before. */
  changedFiles?: string[];
}

export interface History {
  /** Oldest first. */
  runs: (Release & { startedAt: string; commit?: string; passRate?: number; sources: string[] })[];
  tracks: Track[];
  notes: HistoryNote[];
}

/** The cases as they are today, without the versions that an edit replaced. */
export function currentCases({ cases }: Track): CaseLine[] {
  return cases.filter(({ replaced }) => !replaced);
}

/** Its last run graded nothing, so its state is that of earlier runs. */
export function endsInErrors({ visits }: CaseLine): boolean {
  return visits.at(-1)?.trials === 0;
}

export function visitResult(visit: Visit | undefined): 'pass' | 'fail' | 'mixed' | 'error' | 'absent' {
  if (!visit) return 'absent';
  if (visit.trials === 0) return 'error';
  return visit.passes === visit.trials ? 'pass' : visit.passes === 0 ? 'fail' : 'mixed';
}
