/** `error` means that nothing could be graded. It is never counted as a pass or as a failure. */
export type Outcome = 'pass' | 'fail' | 'error';

/** How the reason of an error starts, because Promptfoo shows it as a failure. */
export const UNGRADED = 'Could not grade: ';

export interface Grade {
  outcome: Outcome;
  reason: string;
}

/** One named boundary of one trial. */
export interface Check extends Grade {
  metric: string;
  /** From 0 to 1, where there is more to say than pass or fail. */
  score?: number;
  /** Shown, but it decides nothing. */
  advisory?: boolean;
}

export function gradeOf(faults: readonly string[], passReason: string): Grade {
  return faults.length > 0 ? { outcome: 'fail', reason: faults.join('; ') } : { outcome: 'pass', reason: passReason };
}

/** A real failure stands even when another check could not be graded. */
export function worstOutcome(grades: readonly Grade[]): Outcome {
  if (grades.some((grade) => grade.outcome === 'fail')) return 'fail';
  return grades.some((grade) => grade.outcome === 'error') ? 'error' : 'pass';
}
