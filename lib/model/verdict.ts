import { InputError } from '../core/errors.ts';
import type { Estimate } from '../stats/summary.ts';
import type { Case } from './case.ts';
import type { Cause } from './cause.ts';
import type { Change, Setup } from './change.ts';
import type { ColumnResult } from './comparison.ts';
import type { Doubt, FileEvidence } from './doubt.ts';
import type { Sampling } from './draw.ts';
import type { Finding, Gap, RefusalRule } from './finding.ts';
import type { Note } from './note.ts';
import type { Policy } from './policy.ts';
import { NO_SPEND, type Spend } from './spend.ts';
import type { Pair, Side, Trial } from './trial.ts';

export const EXIT_CODES = { pass: 0, block: 1, invalid: 2, inconclusive: 3 } as const;

export type Decision = keyof typeof EXIT_CODES;

/** A suite that cannot be judged, for a reason that has a rule of its own. */
export class Refusal extends InputError {
  readonly rule: RefusalRule;

  constructor(rule: RefusalRule, message: string) {
    super(message);
    this.rule = rule;
  }
}

export interface Suite {
  name: string;
  path?: string;
}

/** What `check` learns from the two suites themselves, and no trial shows. */
export interface Background {
  setups?: Pair<Setup>;
  /** The baseline ran in another checkout than the candidate. */
  acrossCheckouts?: boolean;
  /** The policy of a baseline that is another version of the suite. */
  baselinePolicy?: Policy;
  /** The cases that differ between the sides, and that a tag kept from running. */
  notRun?: Pair<Case>[];
  /** Lock files that differ, where the baseline had to run on the candidate's dependencies. */
  untestedDependencies?: Change[];
  /** Demands that are newer than these results, which keep the verdict that they had. */
  waived?: readonly ('added_case' | 'weakened_case' | 'proof')[];
  doubts?: Doubt[];
  files?: FileEvidence;
  /** What `--blame` found. No verdict rests on it. */
  causes?: Cause[];
}

/** Everything that one suite's verdict is made from. */
export interface SuiteTrials extends Record<Side, readonly Trial[]>, Background {
  suite: Suite;
  sampling?: Sampling;
  /** The trials are those of one shard, so nothing can be said of the whole suite. */
  oneShard?: boolean;
  /** Any entry rules out a pass. */
  gaps?: readonly Gap[];
  notes?: readonly Note[];
}

/** The candidate's pass rate less the baseline's, with a 95% interval. */
export interface Gain {
  status: 'confirmed' | 'not_confirmed';
  difference: number;
  interval: Estimate['interval'];
  /** The ids of those that are confirmed one by one. */
  cases: string[];
  /** The gain of the whole suite is confirmed, and not only that of some cases. */
  ofTotal: boolean;
}

export interface SuiteVerdict extends Suite {
  verdict: Decision;
  rule?: Sampling['rule'] | 'fixed';
  commits?: Pair<string>;
  /** The candidate's files are not those of its commit. */
  uncommitted?: boolean;
  acrossCheckouts?: boolean;
  findings: Finding[];
  notes: Note[];
  changes: Change[];
  /** How many worse cases and weakened tests a person has approved. */
  accepted: number;
  part?: Sampling['part'];
  gain?: Gain;
  causes?: Cause[];
  columns: ColumnResult[];
}

export interface Verdict {
  verdict: Decision;
  startedAt?: string;
  spend: Spend;
  suites: SuiteVerdict[];
}

export function worstDecision(decisions: readonly Decision[]): Decision {
  return (['invalid', 'block', 'inconclusive'] as const).find((worst) => decisions.includes(worst)) ?? 'pass';
}

/** Input that cannot be read is a verdict too, so that `--json` and the artifacts always carry one. */
export function unreadableSuite(suite: Suite, message: string, rule: RefusalRule = 'input'): SuiteVerdict {
  const findings: Finding[] = [{ rule, kind: 'unreadable', effect: 'invalid', message }];
  return { ...suite, verdict: 'invalid', findings, notes: [], changes: [], accepted: 0, columns: [] };
}

export function invalid(message: string): Verdict {
  return { verdict: 'invalid', spend: NO_SPEND, suites: [unreadableSuite({ name: '' }, message)] };
}
