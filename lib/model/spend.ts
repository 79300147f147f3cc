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

export const NO_SPEND: Spend = { calls: 0, usd: 0, unpriced: 0 };

export function addSpend(total: Spend, { calls = 0, usd = 0, unpriced = 0 }: Partial<Spend>): Spend {
  return { calls: total.calls + calls, usd: total.usd + usd, unpriced: total.unpriced + unpriced };
}
