import type { Caps, Spend } from '../model/spend.ts';
import type { Destination } from './output.ts';
import type { TermFlags } from './terms.ts';

export interface CheckOptions extends TermFlags, Caps, Destination {
  suites: readonly string[];
  /** A label in the suite, another suite, or stored results. */
  baseline?: string;
  candidate?: string;
  /** The candidate is the baseline's provider with this model. */
  model?: string;
  against?: string;
  tag?: string;
  shard?: [index: number, count: number];
  repeat?: number;
  maxConcurrency?: number;
  resume?: boolean;
  history?: string;
}

/** How a check tells of its progress, and hears that it should stop. */
export interface Watcher {
  signal: AbortSignal;
  onStep(description: string): void;
  onRound(description: string, spent: Spend): void;
  onSpend(spent: Spend): void;
}
