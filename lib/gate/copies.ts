// At temperature 0, or behind a cache, the repeats of a case are copies of one answer. They show that the answer is
// steady, and so confirm a fall on that input. They are no sample of a rate, and no interval may count them as one.

import type { CaseResult, CaseSide, ColumnPair } from '../model/comparison.ts';
import type { Fall, Finding, Measure } from '../model/finding.ts';
import { SIDES, type Trial } from '../model/trial.ts';
import { comparable, isGraded } from './compare.ts';
import { pairedDifference } from './differences.ts';
import { caseSlices } from './groups.ts';
import type { Marks } from './marks.ts';

/** A trial from the history keeps no answer. */
function answered({ all }: CaseSide): Trial[] {
  return all.filter(({ outcome, recalled }) => outcome !== 'error' && !recalled);
}

function isSteady(result: CaseResult): boolean {
  return SIDES.every((side) =>
    answered(result[side]).every(
      ({ detail, outcome }, _, [first]) =>
        detail && detail.output === first?.detail?.output && outcome === first.outcome,
    ),
  );
}

function isGreedy(result: CaseResult): boolean {
  return SIDES.every((side) => answered(result[side]).every(({ labels }) => labels?.temperature === 0));
}

/** A model that is sure repeats itself too, so one case whose answers vary shows that the others were really sampled. */
export function findCopies({ cases }: ColumnPair): Marks {
  const repeated = cases.filter((result) => isGraded(result) && answered(result.candidate).length > 1);
  const steady = repeated.filter(isSteady);
  const copied = steady.length === repeated.length ? steady : steady.filter(isGreedy);
  return copied.map((result) => [result, { copies: true }]);
}

export function allCopies(cases: readonly CaseResult[]): boolean {
  return cases.length > 0 && cases.every(({ copies }) => copies);
}

function fallOverCopies(cases: readonly CaseResult[], measure: Measure, claimed: Fall): Fall {
  const rise = allCopies(cases) ? pairedDifference(cases, measure) : undefined;
  return rise ? { rate: -rise.rate, interval: [-rise.interval[1], -rise.interval[0]], copies: true } : claimed;
}

/** The finding with each fall that rests on copies worked out from one trial a side. */
export function withCopiesOnce(finding: Finding, columns: readonly ColumnPair[]): Finding {
  if ('falls' in finding) {
    const { cases = [], measure, falls } = finding;
    return {
      ...finding,
      falls: falls.map((fall, index) => fallOverCopies(cases.slice(index, index + 1), measure, fall)),
    };
  }
  if (!('fall' in finding)) return finding;
  const { column, kind, slice, measure, fall } = finding;
  const cases = columns.find(({ name }) => name === column)?.cases ?? [];
  const group = kind === 'edited' ? cases.filter(({ change }) => change === 'edited') : comparable(cases);
  const members = group.filter((result) => slice === undefined || caseSlices(result).includes(slice));
  return { ...finding, fall: fallOverCopies(members, measure, fall) };
}
