import { asNumber, asObject, type JsonObject } from '../../core/json.ts';
import { sum } from '../../stats/summary.ts';
import { gradersOf } from '../results/checks.ts';

export interface Spend {
  calls: number;
  usd: number;
  /** Answered calls whose cost is not in `usd`. */
  unpriced: number;
}

export function addSpend(a: Spend, b: Spend): Spend {
  return { calls: a.calls + b.calls, usd: a.usd + b.usd, unpriced: a.unpriced + b.unpriced };
}

export const NO_SPEND: Spend = { calls: 0, usd: 0, unpriced: 0 };

/** What one row cost, retries and judges included. */
export function spendOf(row: JsonObject): Spend {
  const response = asObject(row.response);
  const metadata = asObject(response.metadata);
  const judges = gradersOf(row).filter((judge) => !judge.cached);
  const calls = asNumber(metadata.attempts) ?? (metadata.route ? 0 : 1);
  const answered = calls > 0 && response.output !== undefined && metadata.stop !== 'blocked';
  const costs = [
    asNumber(response.cost) ?? (answered ? undefined : 0),
    ...judges.filter((judge) => !judge.untold).map((judge) => asNumber(judge.cost)),
  ];
  return {
    calls: calls + sum(judges.map((judge) => asNumber(judge.calls) ?? 0)),
    usd: sum(costs.map((cost) => cost ?? 0)),
    unpriced: costs.filter((cost) => cost === undefined).length,
  };
}
