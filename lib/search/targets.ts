// What a search for a cause has to explain, by the findings that block.
import { byText } from '../gate/compare.ts';
import { type MeasureKey, measured } from '../gate/measures.ts';
import type { CaseResult, CaseSide } from '../model/comparison.ts';
import type { Finding } from '../model/finding.ts';
import type { Trial } from '../model/trial.ts';
import type { SuiteVerdict } from '../model/verdict.ts';
import { mean } from '../stats/summary.ts';
import { type Rates, toRates } from './locate.ts';

/** A broad fall is searched for on the cases that fell most. */
const MOST_POOLED = 10;

/** One case, or several that fell together and whose trials take turns. */
export interface Target {
  cases: readonly CaseResult[];
  rates: Rates;
  /** Whether a trial is more like the baseline's than the candidate's. Undefined when it says nothing. */
  passes(trial: Trial | undefined): boolean | undefined;
}

function measureKey(finding: Finding): MeasureKey {
  if (finding.rule === 'never_fail') return `metric:${finding.metric}`;
  if (!('measure' in finding)) return 'pass';
  const { measure } = finding;
  return 'metric' in measure ? `${measure.kind}:${measure.metric}` : measure.kind;
}

function valuesOn({ all }: CaseSide, measure: MeasureKey): number[] {
  return all.flatMap((trial) => measured(trial, measure) ?? []);
}

function toTarget(cases: readonly CaseResult[], measure: MeasureKey): Target {
  const [before, after] = [
    cases.flatMap(({ baseline }) => valuesOn(baseline, measure)),
    cases.flatMap(({ candidate }) => valuesOn(candidate, measure)),
  ];
  const middle = (mean(before) + mean(after)) / 2;
  const share = (values: readonly number[]): number => mean(values.map((value) => Number(value > middle)));
  return {
    cases,
    rates: toRates(share(before), share(after)),
    passes(trial) {
      const value = trial && measured(trial, measure);
      return value === undefined ? undefined : value > middle;
    },
  };
}

/** The plainest breaks come first, because they are the cheapest to search, and their cause is then tried on the rest. */
export function listTargets({ findings, columns }: SuiteVerdict): Target[] {
  const taken = new Set<string>();
  const blocking = findings.filter(({ effect }) => effect === 'block');
  const { single = [], broad = [] } = Object.groupBy(blocking, ({ rule }) =>
    ['suite', 'slice', 'floor'].includes(rule) ? 'broad' : 'single',
  );
  const fallen = (finding: Finding): CaseResult[] => {
    const measure = measureKey(finding);
    const fall = ({ baseline, candidate }: CaseResult): number =>
      mean(valuesOn(baseline, measure)) - mean(valuesOn(candidate, measure));
    const key = ({ id, column }: CaseResult): string => `${column} ${id}`;
    const named = finding.cases?.length ? finding.cases : columns.flatMap(({ cases }) => cases);
    const fresh = named.filter((result) => fall(result) > 0 && result.change !== 'edited' && !taken.has(key(result)));
    for (const result of fresh) taken.add(key(result));
    return fresh.sort(byText(({ id }) => id)).sort((a, b) => fall(b) - fall(a));
  };
  const ofCases = single.flatMap((finding) => fallen(finding).map((result) => toTarget([result], measureKey(finding))));
  // Once some cases are confirmed, a floor that they have broken needs no search of its own.
  const ofGroups = broad.flatMap((finding) => {
    const cases = finding.rule === 'floor' && taken.size > 0 ? [] : fallen(finding).slice(0, MOST_POOLED);
    return cases.length > 0 ? toTarget(cases, measureKey(finding)) : [];
  });
  const gap = ({ rates }: Target): number => rates.good - rates.bad;
  return [...ofCases.sort((a, b) => gap(b) - gap(a)), ...ofGroups];
}
