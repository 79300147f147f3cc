import type { CaseResult } from '../model/comparison.ts';
import { mean } from '../stats/summary.ts';
import { byText } from './compare.ts';
import { byPrecedence, distinct, type MeasureKey, type Series } from './measures.ts';

/** One measure over the cases of a column, or of one slice of it. */
export interface Group {
  measure: MeasureKey;
  slice?: string;
  /** Edited cases are grouped apart, because their fall may be the edit's. */
  edited: boolean;
  members: Series[];
  fall: number;
}

/** A case is in a slice that either side puts it in, so that it cannot leave one on the way to breaking. */
export function caseSlices({ baseline, candidate }: CaseResult): string[] {
  return [...new Set([...baseline.all, ...candidate.all].flatMap(({ slices = [] }) => slices))];
}

/** Noise in a mean shrinks with the root of its size, and a smaller fall than this is left alone: 4.7 points on 50 cases. */
export function noticeableFall(cases: number): number {
  return 1 / (3 * Math.sqrt(cases));
}

/** The groups among one column's series. A slice of one case is left to that case, and one of all cases to the suite. */
export function groupSeries(series: readonly Series[]): Group[] {
  const open = series.filter(({ result }) => !result.approval);
  return [false, true].flatMap((edited) => {
    const own = open.filter(({ result }) => (result.change === 'edited') === edited);
    const bySlice = new Map<string, Series[]>();
    for (const member of own)
      for (const slice of caseSlices(member.result)) bySlice.get(slice)?.push(member) ?? bySlice.set(slice, [member]);
    const slices = [...bySlice].filter(([, members]) => members.length < own.length).sort(byText(([slice]) => slice));
    return [[undefined, own] as const, ...slices].flatMap(([slice, all]) => {
      const groups = [...Map.groupBy(all, (member) => member.measure)]
        .filter(([measure, members]) => members.length > 1 || (measure === 'pass' && !slice))
        .sort(([a], [b]) => byPrecedence(a, b))
        .map(([measure, members]) => ({
          measure,
          slice,
          edited,
          members,
          fall: mean(members.map(({ fall }) => fall)),
        }));
      return distinct(groups, (group) => group.members);
    });
  });
}
