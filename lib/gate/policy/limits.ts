import type { ColumnResult } from '../../model/comparison.ts';
import type { Finding } from '../../model/finding.ts';
import type { Policy } from '../../model/policy.ts';
import { SIDES } from '../../model/trial.ts';
import { binomialCdf } from '../../stats/distributions.ts';
import { quantile, SLACK } from '../../stats/summary.ts';
import { comparable } from '../compare.ts';
import { costOfOnePass, latencies } from '../totals.ts';

type Option = Extract<Finding, { rule: 'limit' }>['option'];

/** One call in twenty is over a p95 by definition. More than that must be unlikely, at the usual 5%, to block. */
const [OVER_P95, SLOW_CALLS_ALPHA] = [0.05, 0.05];

function ceiling(option: Option, limit: number | undefined, value: number | undefined): Finding[] {
  if (limit === undefined || (value !== undefined && value <= limit + SLACK)) return [];
  return [{ rule: 'limit', option, limit, value, effect: value === undefined ? 'inconclusive' : 'block' }];
}

function rise(option: Option, limit: number, [before, value]: readonly (number | undefined)[], sure = true): Finding[] {
  if (before === undefined || value === undefined) return [{ rule: 'limit', option, limit, effect: 'inconclusive' }];
  if (value <= before * (1 + limit + SLACK)) return [];
  return [{ rule: 'limit', option, limit, before, value, effect: sure ? 'block' : 'inconclusive' }];
}

function costRise({ cases }: ColumnResult, limit: number | undefined): Finding[] {
  const common = limit === undefined ? [] : comparable(cases);
  if (limit === undefined || common.length === 0) return [];
  const costs = SIDES.map((side) =>
    costOfOnePass(
      common.map((result) => result[side]),
      (trial) => trial.costUsd,
    ),
  );
  return rise('maxCostIncrease', limit, costs);
}

function latencyRise({ cases }: ColumnResult, limit: number | undefined): Finding[] {
  const common = limit === undefined ? [] : comparable(cases);
  if (limit === undefined || common.length === 0) return [];
  const [before = [], after = []] = SIDES.map((side) => latencies(common.map((result) => result[side])));
  const p95s = [quantile(before, 0.95), quantile(after, 0.95)];
  const slow = after.filter((time) => time > (p95s[0] ?? 0) * (1 + limit) + SLACK).length;
  return rise(
    'maxLatencyIncrease',
    limit,
    p95s,
    1 - binomialCdf(slow - 1, after.length, OVER_P95) <= SLOW_CALLS_ALPHA + SLACK,
  );
}

/** Trials that could not be added to may be too few to see `maxFall`. */
function blindness({ detectableFall: value }: ColumnResult, limit: number | undefined): Finding[] {
  if (limit === undefined || value === undefined || value <= limit + SLACK) return [];
  return [{ rule: 'limit', option: 'maxFall', limit, value, effect: 'inconclusive' }];
}

export function limitFindings(column: ColumnResult, policy: Policy): Finding[] {
  const { passRate, costUsd, p95LatencyMs } = column.totals.candidate;
  if (!passRate) return [];
  return [
    ...ceiling('maxCostUsd', policy.maxCostUsd, costUsd),
    ...costRise(column, policy.maxCostIncrease),
    ...ceiling('maxP95LatencyMs', policy.maxP95LatencyMs, p95LatencyMs),
    ...latencyRise(column, policy.maxLatencyIncrease),
    ...blindness(column, policy.maxFall),
  ].map((finding) => ({ ...finding, column: column.name }));
}
