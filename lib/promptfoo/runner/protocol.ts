// What the command and its host inside Promptfoo say to each other.

import type { JsonObject } from '../../core/json.ts';
import type { Exchange } from '../../gateway/exchange.ts';
import type { DraftCase, Halt } from '../../model/draw.ts';
import type { AnswerGrade, LiveChecks, RecordedAnswer } from '../../model/monitoring.ts';
import type { ModelRewrite, Rewrite } from '../../model/rewrite.ts';
import type { Budget, Spend } from '../../model/spend.ts';
import type { Trial } from '../../model/trial.ts';
import type { Plan } from './plan.ts';

export const START_VARIABLE = 'AVALAI_EVAL_START';

/** Runs the provider with this label, or a lone provider, once more under each of the rewrites. */
export interface Variants {
  label: string;
  rewrites: readonly ModelRewrite[];
}

export interface Start {
  suite: string;
  /** The checkout that the suite lies in, and the one whose paths its cases should carry. */
  root: string;
  home: string;
  /** A lock to share for as long as the host may write to the journal. */
  lock?: string;
  variants?: Variants;
  /** None of the suite's hooks runs. */
  skipsHooks?: boolean;
  /** Promptfoo takes no orders, and runs the tests with this tag by itself. */
  runsTag?: string;
}

/** One test of a batch: `repeat` times, on these columns. */
export interface Job {
  test: number;
  columns: number[];
  repeat: number;
  /** It runs only so that a later test has its history, and is not graded. */
  leadUp?: boolean;
  draft?: DraftCase;
}

/** A paid answer that belongs to a trial which never finished. */
export interface KeptAnswer {
  request: string;
  /** The trial that made the call. Of a grader's call, all that is known is which trials were running. */
  trials: string[];
  byGrader: boolean;
  exchange: Exchange;
}

/** A line of a batch's log of calls. */
export type CallEntry = Partial<Spend> & { answer?: KeptAnswer };

/** One Promptfoo run. */
export interface Batch extends Budget {
  description: string;
  jobs: Job[];
  /** Each row that it must give, by `rowKey`, with the name under which its answers are kept. */
  trials: Record<string, string>;
  /** The same rows, with the name of their repeat, which both sides of a pair share. A case's first has none. */
  repeats: Record<string, string>;
  /** Those of the same rows whose requests are to be changed. */
  rewrites: Record<string, Rewrite | undefined>;
  /** Its tests depend on each other, so they run one at a time. */
  inOrder: boolean;
  rowsFile: string;
  callsFile: string;
  kept: KeptAnswer[];
  /** No trial of this suite has been graded yet. */
  opening: boolean;
  /** Columns whose model may turn out to be of no use, which must not stop the others. */
  spared: number[];
  maxConcurrency?: number;
}

export interface GradingOrder extends Budget {
  kind: 'free' | 'judges';
  answers: RecordedAnswer[];
  maxConcurrency: number;
}

export interface Graded {
  /** Null for an answer that a halt left without its grade. */
  grades: (AnswerGrade | null)[];
  budget: Budget;
  halt?: Halt;
}

/** An answer of the other side's, for these assertions of one test of this side. */
export interface ForeignAnswer {
  test: number;
  column: number;
  assertions: number[];
  /** The test's `transform` differs between the sides, so it is run again too. */
  withTransform: boolean;
  response: JsonObject;
}

export type Regrade = Pick<Trial, 'outcome' | 'checks' | 'error'>;

export interface RegradeOrder extends Budget, Pick<Batch, 'callsFile' | 'kept'> {
  answers: ForeignAnswer[];
}

export interface Regraded {
  /** Null for an answer that a halt left without its grade. */
  grades: (Regrade | null)[];
  halt?: Halt;
}

/** A test and a column, by their places in the plan. */
export interface PlacedCell {
  test: number;
  column: number;
}

/** What a host can be asked. It answers one question at a time. */
export interface Questions {
  /** It calls no model. */
  plan(): Promise<Plan>;
  /** Why these cells could not be graded, whatever the answer. It calls no model. */
  findFaults(cells: readonly PlacedCell[]): Promise<string[]>;
  run(batch: Batch): Promise<Halt | undefined>;
  regrade(order: RegradeOrder): Promise<Regraded>;
  /** The checks that can grade an answer which has no case. */
  checks(): Promise<LiveChecks>;
  grade(order: GradingOrder): Promise<Graded>;
}

export type Order = { question: keyof Questions; argument?: unknown } | 'interrupt' | 'close';

export type Report = { spent: Spend } | { answered: true; answer?: unknown } | { error: string };

/** A row by Promptfoo's index of its test, and the column's place in the plan. */
export function rowKey(testIndex: unknown, column: number | undefined): string {
  return `${testIndex} ${column}`;
}

/** The providers that a batch hands to Promptfoo. Its columns are each of these with each prompt, in that order. */
export function batchProviders(jobs: readonly Job[], { columns }: Pick<Plan, 'columns'>): number[] {
  return [...new Set(jobs.flatMap((job) => job.columns.map((column) => columns[column]?.place[0] ?? 0)))].sort(
    (a, b) => a - b,
  );
}

/** For each of Promptfoo's column indexes in a batch, the column of the plan. */
export function batchColumns(jobs: readonly Job[], plan: Pick<Plan, 'columns'>): (number | undefined)[] {
  const prompts = [...new Set(plan.columns.map(({ place }) => place[1]))].sort((a, b) => a - b);
  return batchProviders(jobs, plan).flatMap((provider) =>
    prompts.map((prompt) => {
      const index = plan.columns.findIndex(({ place }) => place[0] === provider && place[1] === prompt);
      return index < 0 ? undefined : index;
    }),
  );
}
