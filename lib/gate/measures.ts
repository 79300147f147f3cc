import { toList } from '../core/json.ts';
import { type Check, worstOutcome } from '../model/check.ts';
import type { CaseResult, CaseSide } from '../model/comparison.ts';
import type { Measure } from '../model/finding.ts';
import type { Policy } from '../model/policy.ts';
import type { Trial } from '../model/trial.ts';
import { differenceOfMeans, type Estimate, mean, stratifiedDifference } from '../stats/summary.ts';

/** A measure as a string, so that it can be the key of a map. */
export type MeasureKey = 'pass' | 'finished' | `${'metric' | 'score'}:${string}`;

/** One measure of one case, on the trials that came before any question. */
export interface Series {
  result: CaseResult;
  measure: MeasureKey;
  baseline: readonly number[];
  candidate: readonly number[];
  /** The baseline's mean less the candidate's. */
  fall: number;
}

export function parseMeasure(key: MeasureKey): Measure {
  if (key === 'pass' || key === 'finished') return { kind: key };
  return { kind: key.startsWith('score:') ? 'score' : 'metric', metric: key.slice(key.indexOf(':') + 1) };
}

export function checkScore(check: Check): number {
  return check.score ?? Number(check.outcome === 'pass');
}

// Trials whose checks all pass share one list, so most are worked out once.
const worked = new WeakMap<readonly Check[], Map<MeasureKey, number>>();

export function metricValues(checks: readonly Check[]): Map<MeasureKey, number> {
  let values = worked.get(checks);
  if (values) return values;
  values = new Map();
  const graded = checks.filter((check) => !check.advisory && check.outcome !== 'error');
  for (const [metric, same] of Map.groupBy(graded, (check) => check.metric)) {
    const weighted = same.filter((check) => !check.weightless);
    if (weighted.length > 0) values.set(`metric:${metric}`, Number(worstOutcome(weighted) === 'pass'));
    values.set(`score:${metric}`, mean(same.map(checkScore)));
  }
  worked.set(checks, values);
  return values;
}

/** Undefined when the trial says nothing about this measure. */
export function measured(trial: Trial, measure: MeasureKey): number | undefined {
  if (trial.outcome === 'error') return undefined;
  if (measure === 'pass') return Number(trial.outcome === 'pass');
  if (measure === 'finished') return Number(!trial.cut);
  const value = metricValues(trial.checks).get(measure);
  return value !== undefined && value >= 0 && value <= 1 ? value : undefined;
}

const LONE_VALUES: readonly (readonly number[])[] = [[0], [1]];

/** A very large suite has one such list for each case and side, so the commonest are shared and the rest have no spare room. */
export function knownValues(trials: readonly Trial[], read: (trial: Trial) => number | undefined): readonly number[] {
  const values = trials.map(read).filter((value) => value !== undefined);
  return LONE_VALUES.find(([lone]) => values.length === 1 && values[0] === lone) ?? values.slice();
}

/** Whether the policy keeps this metric's score from being tested. */
export function ignoresScore({ ignoreScores }: Policy, metric: string): boolean {
  return ignoreScores === true || toList(ignoreScores).includes(metric);
}

/** The metrics whose score is somewhere outside 0 to 1. Such a score may be a count or a distance, where less is better. */
export function unboundedScores(trials: Iterable<Trial>): Set<string> {
  const metrics = new Set<string>();
  for (const { checks } of trials)
    for (const { metric, score = 0 } of checks) if (score < 0 || score > 1) metrics.add(metric);
  return metrics;
}

/** The measures worth testing: the pass, and each other one that does not just repeat it on every trial. */
export function measuresIn(trials: readonly Trial[], policy: Policy): Set<MeasureKey> {
  const graded = trials.filter((trial) => trial.outcome !== 'error');
  const kept = new Set<MeasureKey>(['pass']);
  const repeats = new Map<MeasureKey, number>();
  for (const trial of graded) {
    if (trial.cut) kept.add('finished');
    const values = metricValues(trial.checks);
    for (const [key, value] of values) {
      if (key.startsWith('score:')) {
        if (value !== values.get(`metric:${key.slice('score:'.length)}`)) kept.add(key);
      } else if (value === measured(trial, 'pass')) repeats.set(key, (repeats.get(key) ?? 0) + 1);
      else kept.add(key);
    }
  }
  // A metric that only some cases have can fall behind the total, even where it is their only check.
  for (const [key, count] of repeats) if (count < graded.length) kept.add(key);
  const unbounded = unboundedScores(graded);
  for (const key of kept) {
    const measure = parseMeasure(key);
    if (measure.kind === 'score' && (unbounded.has(measure.metric) || ignoresScore(policy, measure.metric)))
      kept.delete(key);
  }
  return kept;
}

/** A side's trials from before any question. History stands in only where there is no fresh one. */
export function openingTrials({ all }: CaseSide): Trial[] {
  const opening = all.filter(
    ({ purpose, outcome }) => (purpose === 'screen' || purpose === 'top_up') && outcome !== 'error',
  );
  const fresh = opening.filter((trial) => !trial.recalled);
  return fresh.length > 0 ? fresh : opening;
}

/** The pass first, then metrics before their scores: of measures that agree, the first names the finding. */
export function byPrecedence(a: MeasureKey, b: MeasureKey): number {
  const rank = (key: MeasureKey): number => ['pass', 'metric', 'score', 'finished'].indexOf(parseMeasure(key).kind);
  return rank(a) - rank(b) || (a < b ? -1 : 1);
}

/** A score with no weight may count mistakes, so its fall is no regression where the case itself got better. */
function withoutCounters(series: readonly Series[], trials: readonly Trial[]): Series[] {
  const weighted = new Set(
    trials.flatMap(({ checks }) => checks.flatMap((check) => (check.weightless ? [] : `score:${check.metric}`))),
  );
  const hasNoDirection = ({ measure }: Series): boolean => measure.startsWith('score:') && !weighted.has(measure);
  const directed = series.filter((each) => !hasNoDirection(each));
  const gotBetter = directed.some(({ fall }) => fall < 0) && directed.every(({ fall }) => fall <= 0);
  return gotBetter ? directed : [...series];
}

/** Each of these measures that the case has on both sides. */
export function collectSeries(
  result: CaseResult,
  measures: ReadonlySet<MeasureKey>,
  trialsOf: (side: CaseSide) => readonly Trial[] = openingTrials,
): Series[] {
  const [before, after] = [trialsOf(result.baseline), trialsOf(result.candidate)];
  const own = new Set<MeasureKey>(['pass', 'finished']);
  if (measures.size > 1) for (const trial of after) for (const key of metricValues(trial.checks).keys()) own.add(key);
  const series: Series[] = [];
  for (const measure of [...own].filter((key) => measures.has(key)).sort(byPrecedence)) {
    const read = (trial: Trial): number | undefined => measured(trial, measure);
    const [baseline, candidate] = [knownValues(before, read), knownValues(after, read)];
    if (baseline.length > 0 && candidate.length > 0)
      series.push({ result, measure, baseline, candidate, fall: mean(baseline) - mean(candidate) });
  }
  return series.length > 1 ? withoutCounters(series, after) : series.slice();
}

/** Leaves out each entry whose values only repeat an earlier one's. */
export function distinct<T>(entries: readonly T[], valuesOf: (entry: T) => readonly Series[]): T[] {
  if (entries.length < 2) return [...entries];
  const signature = (entry: T): string =>
    valuesOf(entry)
      .map(({ result, baseline, candidate }) => `${result.id} ${baseline} ${candidate}`)
      .join();
  return [...Map.groupBy(entries, signature).values()].map(([first]) => first as T);
}

/** How far one case or a group fell, on trials whose number was fixed beforehand. */
export function fallIn(members: readonly Series[]): Estimate {
  const [{ measure, baseline, candidate }] = members as [Series];
  if (members.length === 1 && parseMeasure(measure).kind !== 'score') return differenceOfMeans(baseline, candidate);
  return stratifiedDifference(members.map((each) => [each.baseline, each.candidate]));
}
