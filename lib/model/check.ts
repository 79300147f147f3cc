import type { JudgeErrors } from '../stats/correction.ts';

/** `error` means that nothing could be graded. It is never counted as a pass or as a failure. */
export type Outcome = 'pass' | 'fail' | 'error';

/** How the reason of an error starts, because Promptfoo shows it as a failure. */
export const UNGRADED = 'Could not grade: ';

export interface Grade {
  outcome: Outcome;
  reason: string;
}

/** The result of one named metric on one trial. */
export interface Check extends Grade {
  metric: string;
  /** Set where there is more to say than pass or fail. Only one from 0 to 1 is tested. */
  score?: number;
  /** Shown, but it decides nothing. */
  advisory?: boolean;
  /** Its assertion has no weight, so the suite wants its score and not its pass. */
  weightless?: boolean;
  judge?: { fingerprint: string; errors?: JudgeErrors };
}

export function gradeFaults(faults: readonly string[], passReason: string): Grade {
  return faults.length > 0 ? { outcome: 'fail', reason: faults.join('; ') } : { outcome: 'pass', reason: passReason };
}

/** A real failure stands even when another check could not be graded. */
export function worstOutcome(grades: readonly Grade[]): Outcome {
  if (grades.some((grade) => grade.outcome === 'fail')) return 'fail';
  return grades.some((grade) => grade.outcome === 'error') ? 'error' : 'pass';
}

/** A grade from 1 to 5 as a score from 0 to 1. */
export function scaleScore(grade: number): number {
  return (grade - 1) / 4;
}
