import { asText } from '../core/json.ts';
import { type Check, worstOutcome } from '../model/check.ts';
import type { CaseResult, CaseSide, MetricTotal, Totals } from '../model/comparison.ts';
import { type CostBasis, findCrash, type Side, type Trial } from '../model/trial.ts';
import { correctedRate } from '../stats/correction.ts';
import { estimate, mean, passPowerK, quantile, rateOf, SLACK, sum } from '../stats/summary.ts';
import { byText } from './compare.ts';
import { caseSlices } from './groups.ts';
import { checkScore } from './measures.ts';

/** Past pass^10 the figures tell nobody anything more. */
const MAX_K = 10;

function counted(side: CaseSide): Trial[] {
  return side.all.filter((trial) => trial.purpose === 'screen' && trial.outcome !== 'error');
}

export function costOfOnePass(
  sides: readonly CaseSide[],
  amount: (trial: Trial) => number | undefined,
): number | undefined {
  let total: number | undefined;
  for (const side of sides) {
    const amounts = counted(side).map((trial) => amount(trial) ?? Number.NaN);
    if (amounts.length > 0) total = (total ?? 0) + mean(amounts);
  }
  // One unknown amount makes the total unknown.
  return Number.isNaN(total) ? undefined : total;
}

/** The least sure basis that any of the trials has. */
export function findCostBasis(trials: readonly Trial[]): CostBasis | undefined {
  return (['price_list', 'prices'] as const).find((basis) => trials.some(({ costBasis }) => costBasis === basis));
}

export function latencies(sides: readonly CaseSide[]): number[] {
  return sides.flatMap(counted).flatMap((trial) => trial.latencyMs ?? []);
}

function metricTotals(sides: readonly CaseSide[]): Record<string, MetricTotal> {
  const found = new Map<string, { passes: number; scores: number; cases: number; sample: Check }>();
  for (const side of sides) {
    const perTrial = side.all
      .filter((trial) => trial.purpose === 'screen' && !findCrash(trial))
      .flatMap((trial) => [...Map.groupBy(trial.checks, (check) => check.metric).values()]);
    for (const [metric, groups] of Map.groupBy(perTrial, ([check]) => check?.metric ?? '')) {
      const graded = groups.filter((checks) => worstOutcome(checks) !== 'error');
      if (graded.length === 0) continue;
      const total = found.get(metric) ?? { passes: 0, scores: 0, cases: 0, sample: graded[0]?.[0] as Check };
      total.passes += mean(graded.map((checks) => Number(worstOutcome(checks) === 'pass')));
      total.scores += mean(graded.map((checks) => mean(checks.map(checkScore))));
      total.cases++;
      found.set(metric, total);
    }
  }
  return Object.fromEntries(
    [...found].map(([metric, { passes, scores, cases, sample }]) => {
      const errors = sample.judge?.errors;
      return [
        metric,
        {
          ...estimate(passes, cases),
          advisory: sample.advisory,
          score: Math.abs(scores - passes) > SLACK ? scores / cases : undefined,
          corrected: errors && correctedRate(passes / cases, cases, errors),
        },
      ];
    }),
  );
}

function labelValues(trials: readonly Trial[]): Record<string, string> {
  const entries = [...new Set(trials.map((trial) => trial.labels))].flatMap((labels) => Object.entries(labels ?? {}));
  const byName = Map.groupBy(entries, ([name]) => name);
  return Object.fromEntries(
    [...byName].map(([name, values]) => [
      name,
      [...new Set(values.map(([, value]) => asText(value)))].sort().join(', '),
    ]),
  );
}

function sliceTotals(cases: readonly CaseResult[], side: Side): Totals['slices'] {
  const rates = cases
    .filter((result) => result[side].screen.trials > 0)
    .flatMap((result) => caseSlices(result).map((slice) => ({ slice, rate: rateOf(result[side].screen) })));
  const slices = [...Map.groupBy(rates, ({ slice }) => slice)].sort(byText(([slice]) => slice));
  const entries = slices.map(([slice, same]) => [slice, estimate(sum(same.map(({ rate }) => rate)), same.length)]);
  return entries.length > 0 ? Object.fromEntries(entries) : undefined;
}

/** The unit is the case: its trials are averaged first, so a case with many trials weighs no more than another. */
export function sumTotals(cases: readonly CaseResult[], name: Side): Totals {
  const sides = cases.map((result) => result[name]).filter((side) => side.all.length > 0);
  const checked = cases.filter((result) => !result.unchecked && result[name].all.length > 0);
  const tallies = checked.map((result) => result[name].screen).filter((screen) => screen.trials > 0);
  const all = sides.flatMap((side) => side.all);
  const fewest = tallies.length === 0 ? 0 : tallies.reduce((least, screen) => Math.min(least, screen.trials), MAX_K);
  const judged = all.some((trial) => trial.judgeUsd !== undefined);
  const simulatedUser = all.some((trial) => trial.simulatedUserUsd !== undefined) || undefined;
  const times = latencies(sides);
  return {
    cases: checked.length,
    trials: all.length,
    errors: all.filter((trial) => trial.outcome === 'error').length,
    passRate: tallies.length > 0 ? estimate(sum(tallies.map(rateOf)), tallies.length) : undefined,
    passK: Array.from({ length: fewest }, (_, index) => passPowerK(tallies, index + 1)),
    metrics: metricTotals(sides),
    slices: sliceTotals(checked, name),
    costUsd: costOfOnePass(sides, (trial) => trial.costUsd),
    costToman: costOfOnePass(sides, (trial) => trial.costToman),
    costBasis: findCostBasis(all),
    judged,
    judgeCostUsd: judged ? costOfOnePass(sides, (trial) => trial.judgeUsd ?? 0) : undefined,
    simulatedUser,
    simulatedUserCostUsd: simulatedUser && costOfOnePass(sides, (trial) => trial.simulatedUserUsd ?? 0),
    p50LatencyMs: quantile(times, 0.5),
    p95LatencyMs: quantile(times, 0.95),
    labels: labelValues(all),
  };
}
