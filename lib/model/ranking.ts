import type { Estimate } from '../stats/summary.ts';
import type { Finding } from './finding.ts';
import type { CostBasis } from './trial.ts';

export const RANK_MEASURES = ['cost', 'latency'] as const;

/** Production, or something that could take its place. */
export interface Entrant {
  name: string;
  /** Its cell for each of production's cells, in their order. It is undefined where it does not run that case. */
  cells: (string | undefined)[];
}

export interface Contest {
  production: Entrant;
  entrants: Entrant[];
  /** How far an entrant's pass rate may be under production's. */
  within: number;
  by: (typeof RANK_MEASURES)[number];
}

/** Cost and latency are those of the first sweep, in which all ran side by side. */
export interface EntrantFigures {
  name: string;
  passRate?: number;
  /** For one pass over the cases. */
  costUsd?: number;
  costToman?: number;
  costBasis?: CostBasis;
  p50LatencyMs?: number;
  p95LatencyMs?: number;
  trials: number;
  /** The model that its requests named. */
  model?: string;
}

export interface Standing extends EntrantFigures {
  /** One that is `blocked` has an adequate total, and does not pass a check. One with `no_gain` is no cheaper, or faster. */
  status: 'adequate' | 'worse' | 'blocked' | 'undecided' | 'not_needed' | 'no_gain';
  /** From 1, by cost or latency. Entrants that cannot be told apart share one. */
  place?: number;
  /** Its pass rate less production's, on paired trials. */
  difference?: Estimate;
  /** What a check of it found. */
  findings?: Finding[];
  /** It could not answer this many cases, for this reason. */
  unusable?: { cases: number; error?: string };
}

/** Why production gives nothing to compare with. */
export type NoYardstick = { kind: 'errors'; error: string } | { kind: 'unchecked' | 'failing' };

export interface Ranking extends Pick<Contest, 'within' | 'by'> {
  cases: number;
  production: EntrantFigures;
  /** In the order in which they are tried. */
  models: Standing[];
  noYardstick?: NoYardstick;
  simulated: boolean;
}

export function chosenEntrant({ models }: Ranking): Standing | undefined {
  return models.find(({ status }) => status === 'adequate');
}
