/** With nothing that looks worse, on a suite like those of the benchmarks, and at the limits of the drawing rule. */
export type Range = Record<'least' | 'usual' | 'most', number>;

/** What a check will take. */
export interface CheckEstimate {
  cases: number;
  calls: Range;
  /** Null when the price of some call is unknown. */
  costUsd: Range | null;
  /** Some calls are a program's own, and no earlier check says how many it makes. */
  isGuess: boolean;
}
