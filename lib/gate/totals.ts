import { asText } from '../core/json.ts';
import { worstOutcome } from '../model/check.ts';
import type { Trial, TrialCheck } from '../model/trial.ts';
import { correctedRate } from '../stats/correction.ts';
import { type Estimate, estimate, mean, passPowerK, quantile, rateOf, sum, sumKnown } from '../stats/summary.ts';
import type { CaseSide } from './compare.ts';

export interface MetricTotal extends Estimate {
  advisory?: boolean;
  /** The rate corrected for a calibrated judge's known errors. */
  corrected?: Estimate;
}

export interface Totals {
  cases: number;
  trials: number;
  errors: number;
  passRate?: Estimate;
  /** pass^1, pass^2 and so on, as far as every case has trials. */
  passK: number[];
  metrics: Record<string, MetricTotal>;
  /** For one pass over the cases, however many trials each had. */
  costUsd?: number;
  costToman?: number;
  judged: boolean;
  judgeCostUsd?: number;
  p50LatencyMs?: number;
  p95LatencyMs?: number;
  /** Each label with the values that it took. */
  labels: Record<string, string>;
}

const MAX_K = 10;

export function counted(side: CaseSide): Trial[] {
  return side.all.filter((trial) => !trial.fresh && trial.outcome !== 'error');
}

export function costOfOnePass(
  sides: readonly CaseSide[],
  amount: (trial: Trial) => number | undefined,
): number | undefined {
  const perCase = sides
    .map(counted)
    .filter((trials) => trials.length > 0)
    .map((trials) => mean(trials.map((trial) => amount(trial) ?? Number.NaN)));
  return perCase.length > 0 ? sumKnown(perCase.map((cost) => (Number.isNaN(cost) ? undefined : cost))) : undefined;
}

export function latencies(sides: readonly CaseSide[]): number[] {
  return sides.flatMap(counted).flatMap((trial) => trial.latencyMs ?? []);
}

function metricTotals(sides: readonly CaseSide[]): Record<string, MetricTotal> {
  const found = new Map<string, { passes: number; cases: number; sample: TrialCheck }>();
  for (const side of sides) {
    const perTrial = side.all
      .filter((trial) => !trial.fresh)
      .flatMap((trial) => [...Map.groupBy(trial.checks, (check) => check.metric).values()]);
    for (const [metric, groups] of Map.groupBy(perTrial, ([check]) => check?.metric ?? '')) {
      const outcomes = groups.map(worstOutcome).filter((outcome) => outcome !== 'error');
      if (outcomes.length === 0) continue;
      const total = found.get(metric) ?? { passes: 0, cases: 0, sample: groups[0]?.[0] as TrialCheck };
      total.passes += mean(outcomes.map((outcome) => Number(outcome === 'pass')));
      total.cases++;
      found.set(metric, total);
    }
  }
  return Object.fromEntries(
    [...found].map(([metric, { passes, cases, sample }]) => {
      const errors = sample.judge?.errors;
      return [
        metric,
        {
          ...estimate(passes, cases),
          advisory: sample.advisory,
          corrected: errors && correctedRate(passes / cases, cases, errors),
        },
      ];
    }),
  );
}

function labelValues(trials: readonly Trial[]): Record<string, string> {
  const entries = [...new Set(trials.map((trial) => trial.label))].flatMap((label) => Object.entries(label ?? {}));
  const byName = Map.groupBy(entries, ([name]) => name);
  return Object.fromEntries(
    [...byName].map(([name, values]) => [
      name,
      [...new Set(values.map(([, value]) => asText(value)))].sort().join(', '),
    ]),
  );
}

/** The unit is the case: its trials are averaged first, so a case with many trials weighs no more than another. */
export function totalsOf(cases: readonly CaseSide[]): Totals {
  const sides = cases.filter((side) => side.all.length > 0);
  const tallies = sides.map((side) => side.screen).filter((screen) => screen.trials > 0);
  const all = sides.flatMap((side) => side.all);
  const fewest = tallies.length === 0 ? 0 : tallies.reduce((least, screen) => Math.min(least, screen.trials), MAX_K);
  const judged = all.some((trial) => trial.judgeUsd !== undefined);
  const times = latencies(sides);
  return {
    cases: sides.length,
    trials: all.length,
    errors: all.filter((trial) => trial.outcome === 'error').length,
    passRate: tallies.length > 0 ? estimate(sum(tallies.map(rateOf)), tallies.length) : undefined,
    passK: Array.from({ length: fewest }, (_, index) => passPowerK(tallies, index + 1)),
    metrics: metricTotals(sides),
    costUsd: costOfOnePass(sides, (trial) => trial.costUsd),
    costToman: costOfOnePass(sides, (trial) => trial.costToman),
    judged,
    judgeCostUsd: judged ? costOfOnePass(sides, (trial) => trial.judgeUsd ?? 0) : undefined,
    p50LatencyMs: quantile(times, 0.5),
    p95LatencyMs: quantile(times, 0.95),
    labels: labelValues(all),
  };
}
