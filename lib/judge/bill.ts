import { Readable } from 'node:stream';
import { sum, sumKnown } from '../stats/summary.ts';
import type { Judge, Judgement } from './judgement.ts';

export interface JudgeBill {
  calls: number;
  /** What these verdicts cost when they were made, cached or not. Null when unknown. */
  costUsd: number | null;
  costPerVerdictUsd: number | null;
  simulated: boolean;
}

/** A judge that keeps count of what it has cost. */
export function metered(inner: Judge): { judge: Judge; bill(): JudgeBill } {
  const judgements: Judgement[] = [];
  return {
    judge: async (material) => {
      const judgement = await inner(material);
      judgements.push(judgement);
      return judgement;
    },
    bill: () => {
      const cost = sumKnown(judgements.map(({ usd }) => usd));
      return {
        calls: sum(judgements.map(({ calls, cached }) => (cached ? 0 : calls))),
        costUsd: cost ?? null,
        costPerVerdictUsd: cost === undefined ? null : cost / Math.max(1, judgements.length),
        simulated: judgements.some(({ simulated }) => simulated),
      };
    },
  };
}

/** Maps in order, a few at a time. */
export function mapFew<T, U>(
  entries: readonly T[],
  concurrency: number,
  change: (entry: T) => Promise<U>,
): Promise<U[]> {
  return Readable.from(entries).map(change, { concurrency }).toArray();
}
