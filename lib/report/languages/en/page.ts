// What every page may say.
import type { CostBasis } from '../../../model/trial.ts';

const costBases: Record<CostBasis, string> = { prices: 'by your prices', price_list: "by its provider's price list" };

export const page = {
  commit: (id: string): string => `commit ${id.slice(0, 10)}`,
  costBases,
  notes: 'Notes',
  copy: 'Copy',
  copied: 'Copied',
  needsScript: 'This part of the page needs JavaScript.',
  passRate: 'pass rate',
  costOfOnePass: 'cost of one pass',
  p50: 'p50',
  p95: 'p95',
};
