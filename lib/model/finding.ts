import type { Estimate } from '../stats/summary.ts';
import type { Change } from './change.ts';
import type { CaseResult } from './comparison.ts';
import type { DOUBT_RULES, DoubtKind } from './doubt.ts';
import type { EarlyStop } from './draw.ts';
import type { Spend } from './spend.ts';
import type { Side } from './trial.ts';

/** A number from 0 to 1 that a trial yields: its pass, a metric's pass or score, or whether the reply finished. */
export type Measure = { kind: 'pass' | 'finished' } | { kind: 'metric' | 'score'; metric: string };

/** What would settle an open question. */
export type Remedy = 'run_check' | 'resume' | 'drawn_baseline' | 'read_trials';

/** What is known to be missing from a run. It is plain data, so results can store it. */
export type Gap =
  | { kind: 'halted'; reason: EarlyStop['reason']; cases: number; spend: Spend }
  | { kind: 'undrawn'; cases: number }
  | { kind: 'part'; cases: number; of: number }
  | { kind: 'partial_baseline'; path: string; ids: string[] }
  | { kind: 'text'; text: string };

/** With a 95% interval. `copies` says that each case's repeats were copies of one answer, and were counted once. */
export type Fall = Estimate & { copies?: true };

/** Why a suite was refused before any verdict. */
export type RefusalRule = 'input' | 'unchecked' | 'broken_baseline';

type Regression =
  | {
      rule: 'case';
      kind: 'confirmed' | 'unsettled' | 'edited';
      measure: Measure;
      /** Of each case in turn. */
      falls: Fall[];
      remedy: Remedy;
    }
  | { rule: 'case'; kind: 'strict' | 'added' }
  | {
      rule: 'suite' | 'slice';
      kind: 'confirmed' | 'unsettled' | 'edited' | 'strict';
      measure: Measure;
      slice?: string;
      fall: Fall;
      remedy: Remedy;
    };

type Limit =
  | { rule: 'floor'; rate: number; floor: number; baselineRate?: number; remedy?: Remedy }
  | {
      rule: 'limit';
      option: 'maxCostUsd' | 'maxCostIncrease' | 'maxP95LatencyMs' | 'maxLatencyIncrease' | 'maxFall';
      limit: number;
      before?: number;
      /** Absent when it is unknown. */
      value?: number;
    }
  | { rule: 'case_floor'; floor: number }
  | { rule: 'never_fail'; metric: string }
  | { rule: 'review'; kind: 'rejected' | 'missing' }
  | { rule: 'review'; kind: 'not_run'; ids: string[] };

type MissingEvidence =
  | { rule: 'errors'; kind: 'rate'; side: Side; errors: number; total: number; limit: number; commonest: string }
  | { rule: 'errors'; kind: 'ungraded' }
  | { rule: 'errors'; kind: 'crash'; example: string }
  | { rule: (typeof DOUBT_RULES)[DoubtKind]; kind: DoubtKind; changes: Change[]; details: string[] }
  | { rule: 'incomplete'; gap: Gap }
  | { rule: 'removed_case' }
  | { rule: 'gain'; gain?: Estimate }
  | {
      rule: 'removed_check' | 'weakened_case' | 'changed_state' | 'loosened_policy' | 'removed_suite' | 'dependencies';
      changes: Change[];
    }
  | { rule: RefusalRule; kind: 'unreadable'; message: string }
  | { rule: 'input'; kind: 'no_common_case' }
  | { rule: 'input'; kind: 'unknown_metric'; metric: string; known: string[] }
  | { rule: 'input'; kind: 'unknown_slice'; field: string };

/** Something that stands in the way of a pass. Only `report/` turns it into a sentence. */
export type Finding = (Regression | Limit | MissingEvidence) & {
  effect: 'block' | 'inconclusive' | 'invalid';
  cases?: readonly CaseResult[];
  /** Set when the suite has several columns. */
  column?: string;
};

/** A floor that a suite with this pass rate can hold: two points of room for its noise, rounded down to a twentieth. */
export function floorBelow(rate: number): number {
  return Math.max(0, Math.floor((rate - 0.02) * 20) / 20);
}
