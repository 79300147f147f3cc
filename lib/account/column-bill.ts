import type { Charge } from '../gateway/user-api.ts';
import type { Trial } from '../model/trial.ts';
import { sum, sumKnown } from '../stats/summary.ts';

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
  /** Absent when no row has a simulated user. */
  simulatedUserBilled?: Money;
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
  simulatedUser: string[];
}

/** `check` ran it again only because a later test builds on it, so it was paid for and not graded. */
export function isLeadUp({ side, round }: Trial): boolean {
  return round > 0 && side === undefined;
}

export function listRequestIds(trials: readonly Trial[]): Ids {
  const unique = (ids: (trial: Trial) => readonly string[]): string[] => [...new Set(trials.flatMap(ids))];
  return {
    served: unique((trial) => trial.requestIds ?? []),
    failed: unique((trial) => trial.otherRequests?.failed ?? []),
    judges: unique((trial) => trial.otherRequests?.judges ?? []),
    simulatedUser: unique((trial) => trial.otherRequests?.simulatedUser ?? []),
  };
}

export function totalBill(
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
  const { served, failed, judges, simulatedUser } = listRequestIds(trials);
  const paid = [
    ...new Map(
      trials.filter((trial) => trial.requestIds?.length).map((trial) => [trial.requestIds?.[0], trial]),
    ).values(),
  ];
  const estimate = (some: readonly Trial[]): Money =>
    money(sumKnown(some.map((trial) => trial.costUsd)), sumKnown(some.map((trial) => trial.costToman)));
  const graded = paid.filter((trial) => !isLeadUp(trial));
  const gradedIds = listRequestIds(trials.filter((trial) => !isLeadUp(trial)));
  const pending = [...served, ...judges, ...simulatedUser].filter((id) => !charges.has(id));
  const passes = graded.filter((trial) => trial.outcome === 'pass');
  const perPass = ({ usd, toman }: Money, known = true): Money => {
    const share = (amount: number | null): number | undefined =>
      known && amount !== null && passes.length > 0 ? amount / passes.length : undefined;
    return money(share(usd), share(toman));
  };
  return {
    column,
    requests: served.length,
    estimated: estimate(paid),
    billed: billed([...served, ...failed]),
    judgesBilled: billed(judges),
    ...(simulatedUser.length > 0 && { simulatedUserBilled: billed(simulatedUser) }),
    passingCases: new Set(passes.map((trial) => `${trial.suite} ${trial.case.id}`)).size,
    billedPerPassingCase: perPass(
      billed([...gradedIds.served, ...gradedIds.failed]),
      gradedIds.served.every((id) => charges.has(id)),
    ),
    estimatedPerPassingCase: perPass(estimate(graded)),
    pending,
  };
}
