import type { Policy } from '../model/policy.ts';
import type { Sampling, SideName } from '../model/trial.ts';
import type { ColumnResult, Finding } from '../model/verdict.ts';
import { binomialCdf } from '../stats/distributions.ts';
import { stratifiedFall } from '../stats/significance.ts';
import { mean, quantile, rateOf, sum } from '../stats/summary.ts';
import { dollars, oneLine, percent } from '../text/display.ts';
import { type CaseResult, isGraded, screened } from './compare.ts';
import { SUITE_ALPHA } from './evidence.ts';
import { costOfOnePass, latencies } from './totals.ts';

const SLACK = 1e-9;
const block = (reason: string): Finding[] => [{ effect: 'block', reason }];
const unknown = (what: string, option: string): Finding[] => [
  { effect: 'inconclusive', reason: `"${option}" cannot be checked, because ${what} is unknown.` },
];

/** The cases that mean the same on both sides. */
export function comparable(cases: readonly CaseResult[]): CaseResult[] {
  return cases.filter((result) => isGraded(result) && result.change !== 'edited');
}

export function errorFindings({ cases }: ColumnResult, policy: Policy, sampling: Sampling | undefined): Finding[] {
  const limit = policy.maxErrorRate ?? 0.05;
  return (['baseline', 'candidate'] as const).flatMap((name): Finding[] => {
    const sides = cases.map((result) => result[name]);
    // `check` retries an errored trial. Only those that it could not replace count.
    const errors = sides.flatMap(({ all, screen }) =>
      all
        .filter((trial) => trial.outcome === 'error' && !trial.fresh)
        .slice(0, sampling && Math.max(0, sampling.repeat - screen.trials)),
    );
    const total = errors.length + sum(sides.map((side) => side.screen.trials));
    if (errors.length <= limit * total + SLACK) return [];
    const [commonest] = [...Map.groupBy(errors, (trial) => trial.error ?? '')].sort(
      ([, a], [, b]) => b.length - a.length,
    );
    const share = `${errors.length} of ${total} ${name} trials ended in an error (${percent(errors.length / total)}; the limit is ${percent(limit)})`;
    return [{ effect: 'invalid', reason: `${share}. Most often: ${oneLine(commonest?.[0] ?? '', 500)}` }];
  });
}

export function passRateFindings({ cases, totals }: ColumnResult, policy: Policy, columns: number): Finding[] {
  const pairs = comparable(cases)
    .filter((result) => !result.approval)
    .map(screened);
  const rate = (name: SideName): number => mean(pairs.map((pair) => rateOf(pair[name])));
  const fell = rate('candidate') < rate('baseline') - SLACK;
  const fall = `from ${percent(rate('baseline'))} to ${percent(rate('candidate'))}`;
  const p = fell ? stratifiedFall(pairs) : 1;
  const floor = policy.minPassRate ?? 0.9;
  const passRate = totals.candidate.passRate?.rate ?? 1;
  return [
    ...(p <= SUITE_ALPHA / columns
      ? block(`Confirmed regression across the suite: the pass rate fell ${fall} (p = ${p.toPrecision(2)}).`)
      : []),
    ...(fell && policy.strict ? block(`Strict policy: the pass rate fell ${fall}.`) : []),
    ...(passRate < floor - SLACK
      ? block(`The candidate's pass rate of ${percent(passRate)} is below "minPassRate" (${percent(floor)}).`)
      : []),
  ];
}

export function costFindings({ cases, totals }: ColumnResult, { maxCostUsd, maxCostIncrease }: Policy): Finding[] {
  const findings: Finding[] = [];
  const cost = totals.candidate.costUsd;
  if (maxCostUsd !== undefined && totals.candidate.passRate) {
    if (cost === undefined) findings.push(...unknown("the candidate's cost", 'maxCostUsd'));
    else if (cost > maxCostUsd + SLACK)
      findings.push(...block(`One pass costs ${dollars(cost)}, over "maxCostUsd" (${dollars(maxCostUsd)}).`));
  }
  const common = comparable(cases);
  if (maxCostIncrease === undefined || common.length === 0) return findings;
  const [before, after] = (['baseline', 'candidate'] as const).map((name) =>
    costOfOnePass(
      common.map((result) => result[name]),
      (trial) => trial.costUsd,
    ),
  );
  if (before === undefined || after === undefined)
    return [...findings, ...unknown('the cost of some trials', 'maxCostIncrease')];
  if (after <= before * (1 + maxCostIncrease + SLACK)) return findings;
  return [
    ...findings,
    ...block(
      `Cost rose from ${dollars(before)} to ${dollars(after)}, over "maxCostIncrease" (${percent(maxCostIncrease)}).`,
    ),
  ];
}

export function latencyFindings(
  { cases, totals }: ColumnResult,
  { maxP95LatencyMs, maxLatencyIncrease }: Policy,
): Finding[] {
  const findings: Finding[] = [];
  const p95 = totals.candidate.p95LatencyMs;
  if (maxP95LatencyMs !== undefined && totals.candidate.passRate) {
    if (p95 === undefined) findings.push(...unknown("the candidate's latency", 'maxP95LatencyMs'));
    else if (p95 > maxP95LatencyMs)
      findings.push(...block(`The p95 latency of ${p95} ms is over "maxP95LatencyMs" (${maxP95LatencyMs} ms).`));
  }
  const common = comparable(cases);
  if (maxLatencyIncrease === undefined || common.length === 0) return findings;
  const times = latencies(common.map((result) => result.candidate));
  const [before, after] = [quantile(latencies(common.map((result) => result.baseline)), 0.95), quantile(times, 0.95)];
  if (before === undefined || after === undefined) return [...findings, ...unknown('latency', 'maxLatencyIncrease')];
  const allowed = before * (1 + maxLatencyIncrease) + SLACK;
  if (after <= allowed) return findings;
  // One call in twenty is over a p95 by definition, so a stray slow call or two proves nothing.
  const clear = 1 - binomialCdf(times.filter((time) => time > allowed).length - 1, times.length, 0.05) <= 0.05 + SLACK;
  const rise = `The p95 latency rose from ${before} to ${after} ms, over "maxLatencyIncrease" (${percent(maxLatencyIncrease)})`;
  return [
    ...findings,
    clear
      ? { effect: 'block', reason: `${rise}.` }
      : { effect: 'inconclusive', reason: `${rise}, on too few slow calls to be sure. Run more trials.` },
  ];
}
