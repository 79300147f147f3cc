// A case that nothing really checked cannot show that the change is safe.
import type { CaseResult, CaseSide } from '../../model/comparison.ts';
import type { Doubt } from '../../model/doubt.ts';
import type { SuiteTrials } from '../../model/verdict.ts';
import { assertionChanges } from '../changes/assertions.ts';

/** Users would meet those errors, however few they are in the whole suite. */
function mostlyErrs({ baseline, candidate, change }: CaseResult): boolean {
  const errors = candidate.all.length - candidate.trials;
  return change !== 'errored' && errors >= 2 && errors >= candidate.trials && baseline.all.length === baseline.trials;
}

function passedAnswers({ all }: CaseSide): (string | undefined)[] {
  return all.filter(({ outcome }) => outcome === 'pass').map(({ detail }) => detail?.output);
}

/** Where the baseline is only stored, an edited check is trusted for the answers that passed the old one too. */
function editedChecks(result: CaseResult): Doubt[] {
  const [before, after] = [result.baseline.case, result.candidate.case];
  if (!before || !after) return [];
  const edits = assertionChanges(before, after).filter(
    ({ change, weakens }) => change.before && change.after && !weakens,
  );
  const isProved = (): boolean =>
    passedAnswers(result.candidate).every((answer) => passedAnswers(result.baseline).includes(answer));
  if (edits.length === 0 || isProved()) return [];
  return edits.map(({ change }) => ({
    kind: 'old_check_not_run',
    subject: change,
    caseId: result.id,
    detail: change.name,
  }));
}

export function checkDoubts(cases: readonly CaseResult[], { sampling, oneShard }: SuiteTrials): Doubt[] {
  const graded = cases.filter(({ candidate }) => candidate.trials > 0);
  const nothingBlocks = !oneShard && graded.length > 0 && graded.every(({ unchecked }) => unchecked);
  return [
    ...(nothingBlocks ? [{ kind: 'nothing_blocks' } as const] : []),
    ...cases.filter(mostlyErrs).map(
      ({ id, candidate }): Doubt => ({
        kind: 'case_errs',
        caseId: id,
        detail: candidate.all.find(({ error }) => error)?.error,
      }),
    ),
    ...(sampling?.baseline === 'drawn' ? [] : cases.flatMap(editedChecks)),
  ];
}
