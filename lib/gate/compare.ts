import { unitHash } from '../core/hash.ts';
import type { Approval } from '../model/policy.ts';
import type { Column, Evidence, Sampling, Trial } from '../model/trial.ts';
import { fisher, type Paired, taroneThreshold } from '../stats/significance.ts';
import { rateOf, type Tally } from '../stats/summary.ts';
import { oneLine } from '../text/display.ts';
import { CASE_ALPHA, type Weight, weighFixed, weighFresh } from './evidence.ts';
import { type Pair, pairCases, pairColumns } from './pair.ts';

export type Change = 'worse' | 'better' | 'same' | 'added' | 'removed' | 'edited' | 'errored';

/** One case on one side. The tally counts every graded trial; `screen` leaves out the fresh ones. */
export interface CaseSide extends Tally {
  screen: Tally;
  all: readonly Trial[];
}

export interface CaseResult {
  id: string;
  version: string;
  column: string;
  risk: string;
  change: Change;
  evidence: Weight;
  baseline: CaseSide;
  candidate: CaseSide;
  /** The number of fresh trials a side that would take this suspect to its next look. */
  wanted?: number;
  approval?: Approval;
  /** What this case does to the release. Set by the gate. */
  effect?: 'block' | 'inconclusive';
}

export interface ColumnComparison extends Pair<Column> {
  name: string;
  cases: CaseResult[];
}

export function shardOf(caseId: string, shards: number): number {
  return shards === 1 ? 1 : Math.floor(unitHash(caseId) * shards) + 1;
}

export function tally(trials: readonly Trial[]): Tally {
  const result = { passes: 0, trials: 0 };
  for (const { outcome } of trials) {
    if (outcome === 'pass') result.passes++;
    if (outcome !== 'error') result.trials++;
  }
  return result;
}

function sideOf(trials: readonly Trial[] = []): CaseSide {
  // A reply that came from the cache twice is one sample.
  const isReplay = (trial: Trial, index: number): boolean => {
    const id = trial.cached ? trial.requestIds?.[0] : undefined;
    return (
      id !== undefined && trials.some((other, at) => other.requestIds?.[0] === id && (at < index || !other.cached))
    );
  };
  const all = trials.filter((trial, index) => !isReplay(trial, index));
  const { passes, trials: graded } = tally(all);
  return { passes, trials: graded, screen: tally(all.filter((trial) => !trial.fresh)), all };
}

export function screened({ baseline, candidate }: CaseResult): Paired {
  return { baseline: baseline.screen, candidate: candidate.screen };
}

export function tallies({ baseline, candidate }: CaseResult): string {
  return [baseline, candidate].map((side) => `${side.passes}/${side.trials}`).join(' → ');
}

export function isGraded(result: CaseResult): boolean {
  return result.baseline.screen.trials > 0 && result.candidate.screen.trials > 0;
}

export function looksWorse(result: CaseResult): boolean {
  return rateOf(result.candidate.screen) < rateOf(result.baseline.screen);
}

function caseResult(pair: Pair<Trial[]>, column: string, approvals: readonly Approval[]): CaseResult {
  const [before, after] = [pair.baseline?.[0], pair.candidate?.[0]];
  const { caseId: id, caseVersion: version } = (after ?? before) as Trial;
  // A change cannot lower its own case's risk on the way to breaking it.
  const risk = before?.risk === 'high' ? 'high' : (after?.risk ?? before?.risk ?? 'low');
  const approval = approvals.find((entry) => String(entry.case_id) === id && entry.case_version === version);
  const result: CaseResult = {
    id,
    version,
    column,
    risk,
    change: 'same',
    evidence: 'noise',
    baseline: sideOf(pair.baseline),
    candidate: sideOf(pair.candidate),
    approval,
  };
  if (!after) return { ...result, change: 'removed', evidence: 'suspect' };
  if (result.candidate.screen.trials === 0) return { ...result, change: 'errored', evidence: 'suspect' };
  if (!before) return { ...result, change: 'added' };
  if (!isGraded(result)) return { ...result, change: 'errored', evidence: 'suspect' };
  const difference = rateOf(result.candidate) - rateOf(result.baseline);
  if (before.caseVersion !== version) result.change = 'edited';
  else if (difference !== 0) result.change = difference < 0 ? 'worse' : 'better';
  return result;
}

function weighSuspects(suspects: readonly CaseResult[], { shards, storedBaseline }: Sampling): void {
  const freshOutcomes = ({ all }: CaseSide): boolean[] =>
    all.filter((trial) => trial.fresh && trial.outcome !== 'error').map((trial) => trial.outcome === 'pass');
  // A shard cannot see the others' suspects, so each takes an equal part of the error budget, alone or merged.
  for (const group of Map.groupBy(suspects, (result) => shardOf(result.id, shards)).values()) {
    for (const result of group) {
      const baseline = storedBaseline ? result.baseline.screen : freshOutcomes(result.baseline);
      const { weight, wanted } = weighFresh(
        { baseline, candidate: freshOutcomes(result.candidate) },
        group.length * shards,
      );
      Object.assign(
        result,
        { evidence: weight, wanted },
        weight !== 'noise' && result.change !== 'edited' ? { change: 'worse' } : {},
      );
    }
  }
}

function weigh(cases: readonly CaseResult[], sampling: Sampling | undefined): void {
  const graded = cases.filter(isGraded);
  const threshold = taroneThreshold(graded.map(screened), CASE_ALPHA);
  for (const result of graded) {
    const { baseline, candidate } = screened(result);
    if (result.change === 'better' && fisher({ baseline: candidate, candidate: baseline }) <= threshold)
      result.evidence = 'confirmed';
    if (!sampling && looksWorse(result))
      result.evidence = weighFixed({ baseline, candidate }, threshold, result.risk === 'high');
  }
  if (sampling) weighSuspects(graded.filter(looksWorse), sampling);
}

function columnName({ baseline, candidate }: Pair<Column>, pairs: readonly Pair<Column>[]): string {
  const column = (candidate ?? baseline) as Column;
  const siblings = pairs.filter((pair) => (pair.candidate ?? pair.baseline)?.provider === column.provider);
  if (siblings.length === 1) return column.provider;
  return `${column.provider} / ${siblings.findIndex((pair) => (pair.candidate ?? pair.baseline) === column) + 1}: ${oneLine(column.prompt, 40)}`;
}

/** Pairs the two sides by column and case, and weighs each difference. */
export function compare(
  { baseline, candidate, sampling, gaps = [] }: Evidence,
  approvals: readonly Approval[] = [],
): ColumnComparison[] {
  const [before, after] = [
    Map.groupBy(baseline, (trial) => trial.column),
    Map.groupBy(candidate, (trial) => trial.column),
  ];
  const ordered = (columns: Iterable<Column>): Column[] =>
    [...columns].sort((a, b) => (a.provider + a.prompt < b.provider + b.prompt ? -1 : 1));
  const pairs = pairColumns(ordered(before.keys()), ordered(after.keys()));
  const columns = pairs.map((pair) => {
    const name = columnName(pair, pairs);
    const paired = pairCases(
      (pair.baseline && before.get(pair.baseline)) ?? [],
      (pair.candidate && after.get(pair.candidate)) ?? [],
    );
    const cases = paired.map((trials) => caseResult(trials, name, approvals)).sort((a, b) => (a.id < b.id ? -1 : 1));
    // In a check that was cut short, the candidate may only not have had its turn.
    for (const result of sampling && gaps.length > 0 ? cases : [])
      if (result.change === 'removed') result.change = 'errored';
    return { ...pair, name, cases };
  });
  weigh(
    columns.flatMap((column) => column.cases),
    sampling,
  );
  return columns;
}
