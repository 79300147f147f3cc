// Any candidate looks good beside a baseline that does not work, or that is the candidate itself.
import type { CaseResult, CaseSide } from '../../model/comparison.ts';
import type { Doubt } from '../../model/doubt.ts';
import { findCrash, type Trial } from '../../model/trial.ts';
import type { SuiteTrials } from '../../model/verdict.ts';
import { comparable } from '../compare.ts';
import { firstCrash } from '../policy/crashes.ts';

function answers({ all }: CaseSide): string[] {
  return all.flatMap(({ detail, outcome }) => (outcome !== 'error' && detail?.output) || []);
}

/** The most of these cases to which the baseline gave one and the same answer, as a program that is stuck does. */
function sameAnswerCount(cases: readonly CaseResult[]): number {
  const byAnswer = Map.groupBy(
    cases.flatMap(({ baseline }) => [...new Set(answers(baseline))]),
    (answer) => answer,
  );
  return [...byAnswer.values()].reduce((most, { length }) => Math.max(most, length), 0);
}

/** The less that the lacking files are known to matter, the more plainly the baseline must have failed. */
function failedForLack(cases: readonly CaseResult[], { files }: SuiteTrials): boolean {
  if (!files || files.lacking.length === 0 || cases.length === 0) return false;
  const neverPassed = cases.filter(({ baseline }) => baseline.passes === 0);
  if (neverPassed.length === cases.length) return true;
  const gained = neverPassed.filter(({ candidate }) => candidate.passes === candidate.trials);
  const half = Math.max(2, cases.length / 2);
  if (files.isLackingNamed)
    return sameAnswerCount(gained) >= 2 || gained.length >= half || sameAnswerCount(neverPassed) >= half;
  return !files.wasSetUp && gained.length > 0 && sameAnswerCount(neverPassed) >= half;
}

/** The baseline called no model, and failed with the very answers that the candidate's calls gave. */
function echoedCases(cases: readonly CaseResult[]): CaseResult[] {
  const calledModel = ({ unrecorded, recalled, sent }: Trial): boolean =>
    !unrecorded && !recalled && sent !== undefined;
  const isSilent = ({ baseline }: CaseResult): boolean =>
    baseline.all.every((trial) => trial.unrecorded || trial.recalled);
  return cases.filter(
    (result) =>
      isSilent(result) &&
      result.baseline.passes === 0 &&
      result.candidate.all.some(calledModel) &&
      answers(result.baseline).some((answer) => answers(result.candidate).includes(answer)),
  );
}

export function crashDoubts(cases: readonly CaseResult[], { oneShard }: SuiteTrials): Doubt[] {
  const neverRan = cases.every(({ baseline }) =>
    baseline.all.every((trial) => findCrash(trial) || trial.outcome === 'error'),
  );
  const crashed = neverRan && !oneShard ? cases.filter(({ baseline }) => firstCrash(baseline)) : [];
  return crashed.map(({ id, baseline }) => ({ kind: 'always_crashed', caseId: id, detail: firstCrash(baseline) }));
}

export function baselineDoubts(all: readonly CaseResult[], trials: SuiteTrials): Doubt[] {
  const cases = comparable(all).filter(({ unchecked }) => !unchecked);
  const subject = { kind: 'file', name: 'baseline', before: trials.setups?.baseline?.commit } as const;
  const isExplained = trials.oneShard || crashDoubts(all, trials).length > 0;
  const lacking = !isExplained && failedForLack(cases, trials) ? (trials.files?.lacking ?? []) : [];
  return [
    ...lacking.map((detail): Doubt => ({ kind: 'lacks_files', subject, detail })),
    ...echoedCases(cases).map(({ id }): Doubt => ({ kind: 'shares_answers', caseId: id })),
  ];
}
