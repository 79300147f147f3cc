import type { Caps } from '../model/spend.ts';
import type { TermFlags } from '../store/terms.ts';

export interface CheckOptions extends TermFlags, Caps {
  /** The folder for the journal and the results. */
  out: string;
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
