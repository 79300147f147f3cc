import type { Trial } from '../model/trial.ts';
import { sum, sumKnown } from '../stats/summary.ts';
import type { Charge } from './user-api.ts';

export interface Money {
  usd: number | null;
  toman: number | null;
}

export interface ColumnBill {
  column: string;
  requests: number;
  estimated: Money;
  /** Of the requests that are on record so far, failed attempts included. */
  billed: Money;
  judgesBilled: Money;
  passingCases: number;
  /** What one pass over the suite was billed, over the cases that pass. Unknown while anything is pending. */
  billedPerPassingCase: Money;
  estimatedPerPassingCase: Money;
  pending: string[];
}

export interface Ids {
  served: string[];
  /** Whether a failed call is charged is not documented, so its absence from the record is not waited for. */
  failed: string[];
  judges: string[];
}

export function requestIdsOf(trials: readonly Trial[]): Ids {
  const unique = (ids: (trial: Trial) => readonly string[]): string[] => [...new Set(trials.flatMap(ids))];
  return {
    served: unique((trial) => trial.requestIds ?? []),
    failed: unique((trial) => trial.otherRequests?.failed ?? []),
    judges: unique((trial) => trial.otherRequests?.judges ?? []),
  };
}

export function billOf(
  column: string,
  trials: readonly Trial[],
  charges: ReadonlyMap<string, Charge>,
  tomanPerUsd: number | undefined,
): ColumnBill {
  const money = (usd: number | undefined, toman: number | undefined): Money => ({
    usd: usd ?? null,
    toman: toman ?? null,
  });
  const billed = (ids: readonly string[]): Money => {
    const found = ids.flatMap((id) => charges.get(id) ?? []);
    if (ids.length > 0 && found.length === 0) return money(undefined, undefined);
    return money(
      sum(found.map(({ usd }) => usd)),
      sumKnown(found.map(({ usd, toman }) => toman ?? (tomanPerUsd && usd * tomanPerUsd))),
    );
  };
  const { served, failed, judges } = requestIdsOf(trials);
  const paid = [
    ...new Map(
      trials.filter((trial) => trial.requestIds?.length).map((trial) => [trial.requestIds?.[0], trial]),
    ).values(),
  ];
  const estimated = money(sumKnown(paid.map((trial) => trial.costUsd)), sumKnown(paid.map((trial) => trial.costToman)));
  const total = billed([...served, ...failed]);
  const pending = [...served, ...judges].filter((id) => !charges.has(id));
  const passes = paid.filter((trial) => trial.outcome === 'pass');
  const perPass = ({ usd, toman }: Money, known = true): Money => {
    const share = (amount: number | null): number | undefined =>
      known && amount !== null && passes.length > 0 ? amount / passes.length : undefined;
    return money(share(usd), share(toman));
  };
  return {
    column,
    requests: served.length,
    estimated,
    billed: total,
    judgesBilled: billed(judges),
    passingCases: new Set(passes.map((trial) => trial.case.id)).size,
    billedPerPassingCase: perPass(
      total,
      served.every((id) => charges.has(id)),
    ),
    estimatedPerPassingCase: perPass(estimated),
    pending,
  };
}
