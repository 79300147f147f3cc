// A run cut down to its measures, so that hundreds of runs fit in memory.
import { asString, type JsonObject } from '../../core/json.ts';
import type { Case, CaseNames } from '../../model/case.ts';
import type { Check } from '../../model/check.ts';
import type { Column, Trial } from '../../model/trial.ts';
import { mean, type Tally } from '../../stats/summary.ts';
import { type MeasureKey, metricValues } from '../measures.ts';

export type CaseName = CaseNames & Pick<Case, 'title'>;
export type Measured = Pick<Trial, 'outcome' | 'checks' | 'costUsd' | 'costToman' | 'latencyMs' | 'cached' | 'labels'>;

export interface CaseTrials {
  case: CaseName;
  /** Changes with anything that could change a trial of the case. */
  key?: string;
  trials: readonly Measured[];
}

export interface CaseTally extends Tally {
  case: CaseName;
  key?: string;
  errors: number;
  cached: boolean;
}

export interface ColumnName extends Column {
  suite?: string;
  /** A fingerprint of the prompt's text, where the source has it. */
  template?: string;
}

export interface ColumnRun extends ColumnName {
  cells: CaseTally[];
  /** For each cell, the mean of its trials. NaN where it has no value. */
  values: Map<MeasureKey, Float32Array>;
  costUsd: Float64Array;
  costToman: Float64Array;
  latencies: Float32Array;
  models: string[];
}

/** The model that answered a request for `model`. */
export interface Serving {
  suite?: string;
  model: string;
  route?: string;
  served: string;
}

export interface PastRun {
  startedAt: string;
  commit?: string;
  /** The shards of a check that this holds. Empty for a whole run. */
  shards: number[];
  sources: string[];
  columns: ColumnRun[];
  /** Of every column, also those that are not followed. */
  servings: Serving[];
  simulated: boolean;
}

/** An advisory judge decides nothing in a check, but its trend is still worth seeing. */
function counted(checks: readonly Check[]): readonly Check[] {
  return checks.some(({ advisory }) => advisory) ? checks.map((check) => ({ ...check, advisory: false })) : checks;
}

function summariseMeasures(cases: readonly (readonly Measured[])[]): ColumnRun['values'] {
  const values: ColumnRun['values'] = new Map();
  for (const [index, trials] of cases.entries()) {
    const found = trials.flatMap(({ outcome, checks }): [MeasureKey, number][] => [
      ['pass', Number(outcome === 'pass')],
      ...metricValues(counted(checks)),
    ]);
    for (const [key, same] of Map.groupBy(found, ([name]) => name)) {
      const list = values.get(key) ?? new Float32Array(cases.length).fill(Number.NaN);
      list[index] = mean(same.map(([, value]) => value));
      values.set(key, list);
    }
  }
  return values;
}

export function columnRun(name: ColumnName, cases: readonly CaseTrials[]): ColumnRun {
  const graded = cases.map(({ trials }) => trials.filter(({ outcome }) => outcome !== 'error'));
  // A cached reply says nothing about today's cost or speed.
  const paid = graded.map((trials) => trials.filter(({ cached }) => !cached)).filter(({ length }) => length > 0);
  const cost = (field: 'costUsd' | 'costToman'): Float64Array =>
    Float64Array.from(paid, (trials) => mean(trials.map((trial) => trial[field] ?? Number.NaN)));
  return {
    ...name,
    cells: cases.map(({ case: which, key, trials }, index) => {
      const passes = trials.filter(({ outcome }) => outcome === 'pass').length;
      const count = graded[index]?.length ?? 0;
      const cached = trials.every((trial) => trial.cached);
      return { case: which, key, passes, trials: count, errors: trials.length - count, cached };
    }),
    values: summariseMeasures(graded),
    costUsd: cost('costUsd'),
    costToman: cost('costToman'),
    latencies: Float32Array.from(paid.flat().flatMap(({ latencyMs }) => latencyMs ?? [])),
    models: [...new Set(graded.flat().flatMap(({ labels }) => asString(labels?.model) ?? []))],
  };
}

export function servingsIn(suite: string | undefined, labels: Iterable<JsonObject | undefined>): Serving[] {
  return [...new Set(labels)].flatMap((each) => {
    const [model, served] = [asString(each?.model), asString(each?.served_model)];
    return model && served ? [{ suite, model, route: asString(each?.route), served }] : [];
  });
}

/** Oldest first, with the shards of one check as one run: they follow each other, at one commit. */
export function inOrder(runs: readonly PastRun[]): PastRun[] {
  const ordered: PastRun[] = [];
  const suitesKey = ({ columns }: PastRun): string => [...new Set(columns.map(({ suite }) => suite))].sort().join('\n');
  for (const run of runs.toSorted((a, b) => Date.parse(a.startedAt) - Date.parse(b.startedAt))) {
    const [shard] = run.shards;
    const open = shard === undefined ? undefined : ordered.findLast((each) => suitesKey(each) === suitesKey(run));
    if (
      !open ||
      shard === undefined ||
      open.shards.length === 0 ||
      open.shards.includes(shard) ||
      open.commit !== run.commit
    ) {
      ordered.push(run);
      continue;
    }
    ordered[ordered.indexOf(open)] = {
      ...open,
      shards: [...open.shards, shard],
      sources: [...open.sources, ...run.sources],
      columns: [...open.columns, ...run.columns],
      servings: [...open.servings, ...run.servings],
    };
  }
  return ordered;
}
