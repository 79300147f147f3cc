import type { Rules } from '../model/policy.ts';
import type { Evidence } from '../model/trial.ts';
import type { ColumnResult, Finding, Verdict } from '../model/verdict.ts';
import { detectableFall } from '../stats/significance.ts';
import { plural } from '../text/display.ts';
import { neverFailFindings, regressionFindings, reviewFindings } from './case-rules.ts';
import { type ColumnComparison, compare, screened } from './compare.ts';
import { notesOn } from './notes.ts';
import { comparable, costFindings, errorFindings, latencyFindings, passRateFindings } from './suite-rules.ts';
import { totalsOf } from './totals.ts';

function withTotals(column: ColumnComparison): ColumnResult {
  // A confirmed change is signal, and would overstate the noise.
  const pairs = comparable(column.cases).map((result) =>
    screened(result.evidence === 'confirmed' ? { ...result, baseline: result.candidate } : result),
  );
  const totals = {
    baseline: totalsOf(column.cases.map((result) => result.baseline)),
    candidate: totalsOf(column.cases.map((result) => result.candidate)),
  };
  return { ...column, totals, detectableFall: pairs.length > 0 ? detectableFall(pairs) : undefined };
}

function findingsOf(columns: readonly ColumnResult[], { sampling, gaps = [] }: Evidence, { policy }: Rules): Finding[] {
  const cases = columns.flatMap((column) => column.cases);
  const missing = gaps.map((reason): Finding => ({ effect: 'inconclusive', reason }));
  const whole = sampling?.subset !== 'shard';
  if (whole && !cases.some(({ baseline, candidate }) => baseline.all.length > 0 && candidate.all.length > 0)) {
    const reason =
      'The two sides have no case in common. Cases pair by case_id or by their variables, and columns by provider label and prompt.';
    if (missing.length === 0) return [{ effect: 'invalid', reason }];
    return [...columns.flatMap((column) => errorFindings(column, policy, sampling)), ...missing];
  }
  const perColumn = columns.flatMap((column) => {
    // Limits on the total mean nothing for a part of the suite, or for a first pass that was cut short.
    const limits =
      whole && gaps.length === 0
        ? [
            ...passRateFindings(column, policy, columns.length),
            ...costFindings(column, policy),
            ...latencyFindings(column, policy),
          ]
        : [];
    const findings = [
      ...errorFindings(column, policy, sampling),
      ...regressionFindings(column.cases, policy, sampling),
      ...limits,
    ];
    return columns.length > 1
      ? findings.map((finding) => ({ ...finding, reason: `[${column.name}] ${finding.reason}` }))
      : findings;
  });
  return [
    ...perColumn,
    ...neverFailFindings(cases, policy, sampling),
    ...reviewFindings(cases, policy, sampling),
    ...missing,
  ];
}

/** The release verdict. Pure: the same evidence and rules always give the same answer. */
export function gate(evidence: Evidence, rules: Rules): Verdict {
  const columns = compare(evidence, rules.approvals).map(withTotals);
  const findings = findingsOf(columns, evidence, rules);
  const having = (effect: Finding['effect']): Finding[] => findings.filter((finding) => finding.effect === effect);
  for (const effect of ['inconclusive', 'block'] as const) {
    for (const result of having(effect).flatMap((finding) => finding.cases ?? [])) result.effect = effect;
  }
  const verdict = (['invalid', 'block', 'inconclusive'] as const).find((effect) => having(effect).length > 0) ?? 'pass';
  // Nothing read from an invalid run can be trusted, so its other findings are left unsaid.
  const stated = verdict === 'invalid' ? having('invalid') : [...having('block'), ...having('inconclusive')];
  const passed = `No regression in ${plural(new Set(columns.flatMap((column) => column.cases.map((result) => result.id))).size, 'case')}, and no policy limit is broken.`;
  return {
    verdict,
    reasons: verdict === 'pass' ? [passed] : stated.map((finding) => finding.reason),
    notes: notesOn(columns, evidence, rules.approvals),
    columns,
  };
}
