import type { ColumnPair } from '../../model/comparison.ts';
import type { Sampling } from '../../model/draw.ts';
import { DEFAULT_FLOOR, type Policy } from '../../model/policy.ts';
import type { SuiteTrials } from '../../model/verdict.ts';
import { checkedOnly } from '../compare.ts';
import { fixedRule } from './fixed.ts';
import { looksRule, storedRule } from './looks.ts';
import type { Weighing } from './rule.ts';
import { ratesRule, sequentialRule } from './sequential.ts';

export const DRAWING_RULES = {
  fixed: fixedRule,
  rates: ratesRule,
  sequential: sequentialRule,
  stored: storedRule,
  looks: looksRule,
};

/** A part of a suite is under the floor only when the whole would be, even if every other case passed. */
function withFloorOfPart(policy: Policy, part: Sampling['part']): Policy {
  if (!part) return policy;
  const { minPassRate = DEFAULT_FLOOR } = policy;
  return { ...policy, minPassRate: Math.max(0, 1 - ((1 - minPassRate) * part.of) / Math.max(1, part.cases)) };
}

export function weigh(columns: readonly ColumnPair[], trials: SuiteTrials, policy: Policy): Weighing {
  const weighing = DRAWING_RULES[trials.sampling?.rule ?? 'fixed'](
    columns.map(checkedOnly),
    trials,
    withFloorOfPart(policy, trials.sampling?.part),
  );
  // Under the strict policy whatever looks worse blocks already, and no trial could clear it.
  return policy.strict ? { ...weighing, needs: [] } : weighing;
}
