import type { Change } from './change.ts';

/** Each way in which a pass can lack its proof, with the rule of its finding. */
export const DOUBT_RULES = {
  /** No call of the candidate's named its model, or some could not be given it. */
  model_not_sent: 'untested_change',
  /** A prompt's own config changed, and the requests did not. */
  config_not_sent: 'untested_change',
  variable_overridden: 'untested_change',
  service_not_started: 'untested_change',
  stale_build: 'untested_change',
  lacks_files: 'broken_baseline',
  always_crashed: 'broken_baseline',
  runs_candidate: 'broken_baseline',
  shares_answers: 'broken_baseline',
  keeps_state: 'broken_baseline',
  nothing_blocks: 'unchecked',
  /** Answers pass the candidate's version of a check, and fail the baseline's. */
  fails_old_check: 'unchecked',
  /** A check was edited, and the baseline's version cannot be run. */
  old_check_not_run: 'unchecked',
  case_errs: 'unchecked',
} as const;

export type DoubtKind = keyof typeof DOUBT_RULES;

/** A reason not to pass although nothing looked worse. It is plain data, so results can store it. */
export interface Doubt {
  kind: DoubtKind;
  /** What an approval names. Without it, only the approval of each case settles the doubt. */
  subject?: Change;
  caseId?: string;
  /** The file, the model or the reason that the finding shows. */
  detail?: string;
}

/** What `check` saw in the two trees. It proves nothing alone, and the gate weighs it with the trials. */
export interface FileEvidence {
  /** Files of the working tree that git does not track, and that the baseline lacks. Those that its code names come first. */
  lacking: string[];
  isLackingNamed: boolean;
  /** The baseline was built by the policy's `setup`. */
  wasSetUp: boolean;
  /** The program changed files while the trials ran. */
  wroteFiles: boolean;
}
