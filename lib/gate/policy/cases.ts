// What the policy asks of single cases, whatever the baseline does.

import { distance } from 'fastest-levenshtein';
import { toList } from '../../core/json.ts';
import { answersTo, type Case } from '../../model/case.ts';
import type { Check } from '../../model/check.ts';
import type { CaseResult } from '../../model/comparison.ts';
import type { Finding } from '../../model/finding.ts';
import type { Policy } from '../../model/policy.ts';
import { rateOf } from '../../stats/summary.ts';
import { caseSlices } from '../groups.ts';

/** Two slips of the hand. A part of a suite may well lack a metric, but hardly one this near to its own. */
const TYPO = 2;

export function about(cases: readonly CaseResult[], finding: Finding): Finding[] {
  return cases.length > 0 ? [{ ...finding, cases }] : [];
}

/** Read from the checks themselves, because a weighted `threshold` can pass a trial in which one of them failed. */
export function neverFailFindings(cases: readonly CaseResult[], { neverFail }: Policy, partial: boolean): Finding[] {
  const candidateChecks = ({ candidate }: CaseResult): Check[] => candidate.all.flatMap((trial) => trial.checks);
  return toList(neverFail).flatMap((metric): Finding[] => {
    const own = (result: CaseResult): Check[] =>
      candidateChecks(result).filter((check) => check.metric === metric && !check.advisory);
    const checked = cases.filter((result) => own(result).length > 0);
    if (checked.length === 0) {
      const known = [...new Set(cases.flatMap(candidateChecks).map((check) => check.metric))].sort();
      const mistaken = !partial || known.some((name) => distance(name, metric) <= TYPO);
      return mistaken ? [{ rule: 'input', kind: 'unknown_metric', effect: 'invalid', metric, known }] : [];
    }
    const failed = checked.filter((result) => own(result).some((check) => check.outcome === 'fail'));
    const ungraded = checked.filter((result) => own(result).every((check) => check.outcome === 'error'));
    return [
      ...about(failed, { rule: 'never_fail', effect: 'block', metric }),
      ...about(ungraded, { rule: 'never_fail', effect: 'inconclusive', metric }),
    ];
  });
}

export function reviewFindings(cases: readonly CaseResult[], { requireReview }: Policy, partial: boolean): Finding[] {
  if (!requireReview) return [];
  const ids = requireReview === true ? [] : toList(requireReview);
  const isNamed = ({ candidate }: CaseResult, id: string): boolean => answersTo(candidate.case as Case, id);
  const run = cases.filter((result) => result.candidate.all.length > 0);
  const named = run.filter((result) =>
    requireReview === true ? result.risk === 'high' : ids.some((id) => isNamed(result, id)),
  );
  const unrated = named.filter(({ candidate }) => candidate.all.every((trial) => !trial.review));
  const rejected = named.filter(
    ({ approval, candidate }) => !approval && candidate.all.some((trial) => trial.review === 'fail'),
  );
  const absent = partial ? [] : ids.filter((id) => !named.some((result) => isNamed(result, id)));
  return [
    ...about(rejected, { rule: 'review', kind: 'rejected', effect: 'block' }),
    ...about(unrated, { rule: 'review', kind: 'missing', effect: 'inconclusive' }),
    ...(absent.length > 0 ? [{ rule: 'review', kind: 'not_run', effect: 'inconclusive', ids: absent } as const] : []),
  ];
}

/** A slice that no case has would test nothing, and say nothing about it. */
export function sliceFindings(cases: readonly CaseResult[], { slices }: Policy, partial: boolean): Finding[] {
  return (partial ? [] : toList(slices))
    .filter((field) => !cases.some((result) => caseSlices(result).some((slice) => slice.startsWith(`${field}=`))))
    .map((field) => ({ rule: 'input', kind: 'unknown_slice', effect: 'invalid', field }));
}

/** A new case is how a fix is proved. One of high risk blocks when it mostly fails, and is open when it sometimes does. */
export function addedCaseFindings(cases: readonly CaseResult[]): Finding[] {
  const failing = cases.filter(
    ({ change, risk, approval, candidate }) =>
      change === 'added' && risk === 'high' && !approval && candidate.passes < candidate.trials,
  );
  const { block = [], inconclusive = [] } = Object.groupBy(failing, ({ candidate }) =>
    rateOf(candidate) <= 1 / 2 ? 'block' : 'inconclusive',
  );
  return [
    ...about(block, { rule: 'case', kind: 'added', effect: 'block' }),
    ...about(inconclusive, { rule: 'case', kind: 'added', effect: 'inconclusive' }),
  ];
}
