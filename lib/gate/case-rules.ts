import { distance } from 'fastest-levenshtein';
import { toList } from '../core/json.ts';
import { suggest } from '../core/nearest.ts';
import type { Policy } from '../model/policy.ts';
import type { Sampling } from '../model/trial.ts';
import type { Finding } from '../model/verdict.ts';
import { oneLine, plural, someOf } from '../text/display.ts';
import { type CaseResult, looksWorse, tallies } from './compare.ts';

export function caseNames(cases: readonly CaseResult[]): string {
  return someOf([...new Set(cases.map((result) => result.id))].map((id) => oneLine(id, 80)));
}

function withTallies(cases: readonly CaseResult[]): string {
  return someOf(
    cases.map(
      (result) => `${oneLine(result.id, 80)} (${tallies(result)}${result.risk === 'high' ? ', high risk' : ''})`,
    ),
  );
}

function finding(
  effect: Finding['effect'],
  cases: readonly CaseResult[],
  reason: (count: string) => string,
): Finding[] {
  return cases.length > 0 ? [{ effect, cases, reason: reason(plural(cases.length, 'case')) }] : [];
}

function howToSettle(sampling: Sampling | undefined, open: readonly CaseResult[]): string {
  if (!sampling) return 'To settle it, run "avalai-eval check" on the suite, or run again with --repeat 10 --no-cache.';
  if (open.some((result) => result.wanted)) return 'The re-runs did not finish: go on with "check --resume".';
  return sampling.storedBaseline
    ? 'Use a baseline that can be re-run, or approve the case.'
    : 'Read its trials, then mend the case or approve it.';
}

export function regressionFindings(
  all: readonly CaseResult[],
  policy: Policy,
  sampling: Sampling | undefined,
): Finding[] {
  const cases = all.filter((result) => !result.approval);
  const fallen = cases.filter((result) => result.change === 'worse' || looksWorse(result));
  const standing = fallen.filter((result) => result.evidence !== 'noise');
  const confirmed = standing.filter((result) => result.evidence === 'confirmed' && result.change === 'worse');
  const open = standing.filter((result) => result.evidence !== 'confirmed' || result.change !== 'worse');
  const risky = open.filter((result) => result.risk === 'high');
  const ordinary = (change: string): CaseResult[] =>
    open.filter((result) => result.risk !== 'high' && result.change === change);
  const removed = cases.filter((result) => result.change === 'removed');
  const errored = all.filter((result) => result.change === 'errored');
  const settle = howToSettle(sampling, open);
  const worse = policy.strict
    ? finding('block', fallen, (count) => `Strict policy: ${count} got worse: ${withTallies(fallen)}.`)
    : [
        ...finding('block', confirmed, (count) => `Confirmed regression in ${count}: ${withTallies(confirmed)}.`),
        ...finding(
          'block',
          risky,
          (count) => `Worse and not cleared, where the risk is high, ${count}: ${withTallies(risky)}. ${settle}`,
        ),
        ...finding(
          'inconclusive',
          ordinary('worse'),
          (count) =>
            `Worse, but the trials cannot tell it from noise, ${count}: ${withTallies(ordinary('worse'))}. ${settle}`,
        ),
        ...finding(
          'inconclusive',
          ordinary('edited'),
          (count) =>
            `Edited and now passing less often, ${count}: ${withTallies(ordinary('edited'))}. Run the baseline on the new version, or approve it.`,
        ),
      ];
  return [
    ...worse,
    ...finding(
      'inconclusive',
      removed,
      (count) => `Removed, ${count}: ${caseNames(removed)}. Restore or approve each.`,
    ),
    ...finding(
      'inconclusive',
      errored,
      (count) => `No graded trial on one side, ${count}: ${caseNames(errored)}. Mend any errors, and run again.`,
    ),
  ];
}

/** Read from the checks themselves, because a weighted `threshold` can pass a row in which one of them failed. */
export function neverFailFindings(
  cases: readonly CaseResult[],
  policy: Policy,
  sampling: Sampling | undefined,
): Finding[] {
  return toList(policy.neverFail).flatMap((metric): Finding[] => {
    const checksOf = (result: CaseResult) =>
      result.candidate.all
        .flatMap((trial) => trial.checks)
        .filter((check) => check.metric === metric && !check.advisory);
    const checked = cases.filter((result) => checksOf(result).length > 0);
    const unchecked = checked.length === 0 ? cases.flatMap((result) => result.candidate.all) : [];
    const known = new Set(unchecked.flatMap((trial) => trial.checks.map((check) => check.metric)));
    // A part of a suite may well lack a metric, but hardly one that is a typo away from its own.
    if (checked.length === 0 && (!sampling?.subset || [...known].some((name) => distance(name, metric) <= 2))) {
      const mend = known.has(metric) ? 'Its judge is advisory: calibrate it.' : suggest(metric, known);
      return [
        {
          effect: 'invalid',
          reason:
            `"neverFail" names the metric "${metric}", which no deciding check in these results has. ${mend}`.trim(),
        },
      ];
    }
    const failed = checked.filter((result) => checksOf(result).some((check) => check.outcome === 'fail'));
    const ungraded = checked.filter((result) => checksOf(result).every((check) => check.outcome === 'error'));
    return [
      ...finding(
        'block',
        failed,
        (count) => `"${metric}" must never fail, and failed in ${count}: ${caseNames(failed)}.`,
      ),
      ...finding(
        'inconclusive',
        ungraded,
        (count) => `"${metric}" must never fail, and could not be graded in ${count}: ${caseNames(ungraded)}.`,
      ),
    ];
  });
}

export function reviewFindings(
  cases: readonly CaseResult[],
  { requireReview }: Policy,
  sampling: Sampling | undefined,
): Finding[] {
  if (!requireReview) return [];
  const ids = requireReview === true ? [] : toList(requireReview);
  const run = cases.filter((result) => result.candidate.all.length > 0);
  const named = run.filter((result) => (requireReview === true ? result.risk === 'high' : ids.includes(result.id)));
  const unrated = named.filter((result) => result.candidate.all.every((trial) => !trial.review));
  const rejected = named.filter(
    (result) => !result.approval && result.candidate.all.some((trial) => trial.review === 'fail'),
  );
  const absent = sampling?.subset ? [] : ids.filter((id) => !run.some((result) => result.id === id));
  return [
    ...finding('block', rejected, (count) => `Rated "fail" in a required review, ${count}: ${caseNames(rejected)}.`),
    ...finding(
      'inconclusive',
      unrated,
      (count) =>
        `A required human review is missing for ${count}: ${caseNames(unrated)}. See "avalai-eval review --help".`,
    ),
    ...(absent.length > 0
      ? [
          {
            effect: 'inconclusive' as const,
            reason: `"requireReview" names cases that did not run: ${someOf(absent)}.`,
          },
        ]
      : []),
  ];
}
