// From runs in any order to their history.
import {
  CASE_STATES,
  type CaseLine,
  type History,
  type MetricPoint,
  type Point,
  type Track,
} from '../../model/history.ts';
import { type Estimate, estimate, mean, quantile, sum } from '../../stats/summary.ts';
import { byText } from '../compare.ts';
import { byPrecedence, type MeasureKey, parseMeasure } from '../measures.ts';
import { diagnose } from './diagnose.ts';
import { fallsIn } from './falls.ts';
import { caseLines, follow, type SameSuite, type Stage } from './follow.ts';
import { findMarks } from './marks.ts';
import { type ColumnRun, inOrder, type PastRun } from './run.ts';

/** Values are stored to seven digits. */
const DIGITS = 1e6;

function knownValues(parts: readonly ColumnRun[], key: MeasureKey): number[] {
  return parts.flatMap(({ values }) => [...(values.get(key) ?? [])]).filter((value) => !Number.isNaN(value));
}

/** The unit is the case, as in a check's totals. */
function estimateTotal(parts: readonly ColumnRun[], key: MeasureKey): Estimate | undefined {
  const values = knownValues(parts, key);
  return values.length > 0 ? estimate(Math.round(sum(values) * DIGITS) / DIGITS, values.length) : undefined;
}

function repeats(stages: readonly Stage[], key: MeasureKey, other: MeasureKey): boolean {
  return stages.every(({ parts }) =>
    parts.every(({ values }) => {
      const theirs = values.get(other);
      return values.get(key)?.every((value, index) => Object.is(value, theirs?.[index])) ?? true;
    }),
  );
}

/** The pass, each metric, and each score that says more than its metric's pass. */
function listMeasures(stages: readonly Stage[]): MeasureKey[] {
  const keys = new Set(stages.flatMap(({ parts }) => parts.flatMap(({ values }) => [...values.keys()])));
  return [...keys].sort(byPrecedence).filter((key) => {
    const measure = parseMeasure(key);
    if (measure.kind !== 'score') return true;
    // A score outside 0 to 1 may be a count or a distance, where less is better.
    const bounded = stages.every(({ parts }) => knownValues(parts, key).every((value) => value >= 0 && value <= 1));
    return bounded && !repeats(stages, key, `metric:${measure.metric}`);
  });
}

function toPoint({ run, parts }: Stage, keys: readonly MeasureKey[]): Point {
  const metrics = new Map<string, MetricPoint>();
  for (const key of keys) {
    const measure = parseMeasure(key);
    if (!('metric' in measure)) continue;
    const { kind, metric } = measure;
    const total = estimateTotal(parts, key);
    if (total) metrics.set(metric, { ...metrics.get(metric), [kind === 'score' ? 'score' : 'passRate']: total });
  }
  const all = (field: 'costUsd' | 'costToman' | 'latencies'): number[] => parts.flatMap((part) => [...part[field]]);
  // One unknown cost makes the mean unknown: the rest would pass for the whole.
  const [costUsd, costToman] = [mean(all('costUsd')), mean(all('costToman'))].map((cost) =>
    Number.isNaN(cost) ? undefined : cost,
  );
  const cells = parts.flatMap((part) => part.cells);
  const times = all('latencies');
  return {
    run,
    cases: cells.length,
    errors: sum(cells.map(({ errors }) => errors)),
    passRate: estimateTotal(parts, 'pass'),
    metrics,
    costUsd,
    costToman,
    p50LatencyMs: quantile(times, 0.5),
    p95LatencyMs: quantile(times, 0.95),
  };
}

/** Worst first, and within a state the newest change or the lowest pass rate first. */
function bySeverity(a: CaseLine, b: CaseLine): number {
  const rank = ({ state }: CaseLine): number => (state ? CASE_STATES.indexOf(state) : -1);
  return (
    Number(a.replaced) - Number(b.replaced) ||
    rank(a) - rank(b) ||
    (b.since ?? 0) - (a.since ?? 0) ||
    a.passes * b.trials - b.passes * a.trials ||
    byText<CaseLine>(({ id }) => id)(a, b)
  );
}

function listModels(stages: readonly Stage[]): string[] {
  return stages.flatMap(({ parts }) => parts.flatMap(({ models }) => models));
}

function buildTrack(stages: Stage[], siblings: readonly Stage[][], runs: readonly PastRun[]): Omit<Track, 'suite'> {
  const latestProvider = (each: readonly Stage[]): string => each.at(-1)?.parts[0].provider ?? '';
  const provider = latestProvider(stages);
  const twins = siblings.filter((each) => latestProvider(each) === provider);
  const own = new Set(listModels(stages));
  const [keys, lines] = [listMeasures(stages), caseLines(stages)];
  const tested = keys.filter((key) => key === 'pass' || !repeats(stages, key, 'pass'));
  return {
    column: twins.length > 1 ? `${provider} / ${twins.indexOf(stages) + 1}` : provider,
    points: stages.map((stage) => toPoint(stage, keys)),
    marks: findMarks(stages, runs, new Set(siblings.flatMap(listModels).filter((model) => !own.has(model)))),
    falls: fallsIn(stages, tested, lines),
    cases: [...new Set(lines.values())].map((line) => ({ ...line, ...diagnose(line.visits) })).sort(bySeverity),
  };
}

export function historyOver(given: readonly PastRun[], isSame: SameSuite): History {
  const runs = inOrder(given);
  const counts = {
    cached: runs.filter(({ columns }) => columns.some(({ cells }) => cells.some(({ cached }) => cached))).length,
    simulated: runs.filter(({ simulated }) => simulated).length,
  };
  return {
    runs: runs.map(({ startedAt, commit, sources, columns }) => ({
      startedAt,
      commit,
      passRate: estimateTotal(columns, 'pass')?.rate,
      sources,
    })),
    tracks: follow(runs, isSame).flatMap(({ name, columns }) =>
      columns.map((stages) => ({ suite: name, ...buildTrack(stages, columns, runs) })),
    ),
    notes: (['cached', 'simulated'] as const).flatMap((kind) =>
      counts[kind] > 0 ? [{ kind, count: counts[kind] }] : [],
    ),
  };
}
