import type { Spend } from './spend.ts';

/** How a run tells of its progress, and hears that it should stop. */
export interface Watcher {
  signal: AbortSignal;
  onStep(description: string): void;
  onRound(description: string, spent: Spend): void;
  onSpend(spent: Spend): void;
}
