import type { EarlyStop } from './draw.ts';
import type { Spend } from './spend.ts';

/** A rule is `together` when it is guarded only if another is deleted with it. */
export const RULE_STATUSES = ['guarded', 'together', 'unguarded', 'undecided'] as const;

export type RuleStatus = (typeof RULE_STATUSES)[number];

export interface RuleCoverage {
  text: string;
  status: RuleStatus;
  /** The ids of cases that were seen to fail without it. */
  cases: string[];
  file?: string;
  line?: number;
}

/** A prompt as it was written, in runs of text. A run that is a rule has that rule's place in the list. */
export type MarkedPrompt = { text: string; rule?: number }[];

export interface Coverage {
  suite: string;
  startedAt?: string;
  commit?: string;
  rules: RuleCoverage[];
  prompts: MarkedPrompt[];
  /** How many cases were used, and how many of them failed their first trial with the whole prompt. */
  cases: number;
  failing: number;
  /** What to call each case, by its id. */
  titles: ReadonlyMap<string, string>;
  spend: Spend;
  halted?: EarlyStop['reason'];
  simulated: boolean;
  /** Set under `--draft`. */
  drafts?: { file: string; tried: number; kept: number };
}

/** The share of the rules that are guarded, alone or together. */
export function coverageScore({ rules }: Coverage): number {
  return rules.filter(({ status }) => status === 'guarded' || status === 'together').length / Math.max(1, rules.length);
}
