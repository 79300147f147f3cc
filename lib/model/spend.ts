export interface Spend {
  /** Requests that reached a gateway, failed ones included. */
  calls: number;
  usd: number;
  /** Answered calls whose cost is unknown, and so is not in `usd`. */
  unpriced: number;
}

export interface Caps {
  maxCalls?: number;
  maxCost?: number;
  /** A call of unknown cost does not stop the run. It is for a cap on cost that nobody asked for. */
  allowsUnpriced?: boolean;
}

/** The caps, and all that counts against them so far. */
export interface Budget {
  caps: Caps;
  spent: Spend;
  /** The most that one call has cost. It is absent until a call has been answered. */
  dearest?: number;
}

export const NO_SPEND: Spend = { calls: 0, usd: 0, unpriced: 0 };

export function addSpend(total: Spend, { calls = 0, usd = 0, unpriced = 0 }: Partial<Spend>): Spend {
  return { calls: total.calls + calls, usd: total.usd + usd, unpriced: total.unpriced + unpriced };
}

/** The dearest call's cost, once this call is counted too. */
export function dearestWith(dearest: number | undefined, { usd, unpriced }: Partial<Spend>): number | undefined {
  return usd === undefined && !unpriced ? dearest : Math.max(dearest ?? 0, usd ?? 0);
}

/** Whether this many calls may be out at once. Each is taken to cost as much as the dearest so far. */
export function canAfford({ caps: { maxCost }, spent, dearest }: Budget, calls: number): boolean {
  if (maxCost === undefined) return true;
  // Nothing is known of the price at first, so the first call goes alone.
  return (dearest !== undefined || calls === 1) && spent.usd + calls * (dearest ?? 0) < maxCost;
}

/** The cap that one more call would break. */
export function findCap(budget: Budget): 'calls' | 'unpriced' | 'cost' | undefined {
  const { caps, spent } = budget;
  if (spent.calls >= (caps.maxCalls ?? Infinity)) return 'calls';
  if (caps.maxCost !== undefined && spent.unpriced > 0 && !caps.allowsUnpriced) return 'unpriced';
  return canAfford(budget, 1) ? undefined : 'cost';
}
