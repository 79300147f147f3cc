import type { CaseResult, ColumnComparison } from '../gate/compare.ts';
import type { Totals } from '../gate/totals.ts';

export const EXIT_CODES = { pass: 0, block: 1, invalid: 2, inconclusive: 3 } as const;

export type VerdictName = keyof typeof EXIT_CODES;

/** Something that stands in the way of a pass. */
export interface Finding {
  effect: Exclude<VerdictName, 'pass'>;
  reason: string;
  cases?: readonly CaseResult[];
}

export interface ColumnResult extends ColumnComparison {
  totals: { baseline: Totals; candidate: Totals };
  /** The smallest fall of the total that these trials would catch four times in five. */
  detectableFall?: number;
}

export interface Verdict {
  verdict: VerdictName;
  reasons: string[];
  /** Worth knowing, whatever the verdict. */
  notes: string[];
  columns: ColumnResult[];
}

export function invalid(reason: string): Verdict {
  return { verdict: 'invalid', reasons: [reason], notes: [], columns: [] };
}
