import type { Tally } from '../stats/summary.ts';

/** One thing that a branch changed. A side that lacks it has no text. */
export interface Edit {
  kind: 'instruction' | 'tool' | 'parameter' | 'model' | 'commit';
  name: string;
  before?: string;
  after?: string;
  /** From the top of the repository. Deleted text has its place on the baseline. */
  file?: string;
  line?: number;
  commit?: string;
}

/** Why some cases broke. Of several edits, each is enough to break them. */
export interface Cause {
  cases: string[];
  status: 'confirmed' | 'not_found';
  edits: Edit[];
  /** The fresh pairs that confirmed it. */
  with?: Tally;
  without?: Tally;
  /** Why none was found. */
  why?: 'no_single_edit' | 'nothing_to_undo' | 'stopped' | 'not_searched';
}
