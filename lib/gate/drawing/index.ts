import type { ColumnPair } from '../../model/comparison.ts';
import type { Policy } from '../../model/policy.ts';
import type { SuiteTrials } from '../../model/verdict.ts';
import { checkedOnly } from '../compare.ts';
import { fixedRule } from './fixed.ts';
import { looksRule, storedRule } from './looks.ts';
import type { Weighing } from './rule.ts';
import { sequentialRule } from './sequential.ts';

export const DRAWING_RULES = { fixed: fixedRule, sequential: sequentialRule, stored: storedRule, looks: looksRule };

export function weigh(columns: readonly ColumnPair[], trials: SuiteTrials, policy: Policy): Weighing {
  const weighing = DRAWING_RULES[trials.sampling?.rule ?? 'fixed'](columns.map(checkedOnly), trials, policy);
  // Under the strict policy whatever looks worse blocks already, and no trial could clear it.
  return policy.strict ? { ...weighing, needs: [] } : weighing;
}
