import type { Caps } from '../model/spend.ts';
import type { TermFlags } from '../store/terms.ts';

/** What every command that draws trials takes. */
export interface RunOptions extends Caps {
  /** The folder for the journal and the results. */
  out: string;
  suites: readonly string[];
  maxConcurrency?: number;
  resume?: boolean;
}

export interface CheckOptions extends RunOptions, TermFlags {
  /** A label in the suite, another suite, or stored results. */
  baseline?: string;
  candidate?: string;
  /** The candidate is the baseline's provider with this model. */
  model?: string;
  against?: string;
  tag?: string;
  shard?: [index: number, count: number];
  repeat?: number;
  history?: string;
  /** Only the cases with these ids, or only those that held up the last check in `out`. */
  case?: readonly string[];
  failed?: boolean;
  onlyChanged?: boolean;
  blame?: boolean;
  expectBetter?: boolean;
}
