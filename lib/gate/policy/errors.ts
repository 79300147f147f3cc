import type { ColumnPair } from '../../model/comparison.ts';
import type { Finding } from '../../model/finding.ts';
import { DEFAULT_ERROR_RATE, type Policy } from '../../model/policy.ts';
import { SIDES } from '../../model/trial.ts';
import { SLACK } from '../../stats/summary.ts';
import { byText } from '../compare.ts';

/** Every drawn trial counts, also one that was drawn again: users would have met that error. */
export function errorFindings(
  { cases, name }: ColumnPair,
  { maxErrorRate: limit = DEFAULT_ERROR_RATE }: Policy,
): Finding[] {
  return SIDES.flatMap((side): Finding[] => {
    const drawn = cases.flatMap((result) => result[side].all).filter((trial) => !trial.recalled);
    const errors = drawn.filter((trial) => trial.outcome === 'error');
    if (errors.length <= limit * drawn.length + SLACK) return [];
    const [[commonest = ''] = []] = [...Map.groupBy(errors, (trial) => trial.error ?? '')]
      .sort(byText(([text]) => text))
      .sort(([, a], [, b]) => b.length - a.length);
    const figures = { errors: errors.length, total: drawn.length, limit, commonest };
    return [{ rule: 'errors', kind: 'rate', effect: 'invalid', side, ...figures, column: name }];
  });
}
