// One fault raises alarms in the total, in several slices and in several measures. A reader is told of it once.
import { type Alarm, countsFaults, type Monitoring, type TrafficSeries } from '../../model/monitoring.ts';
import { sum } from '../../stats/summary.ts';

/** An alarm, with the others that have its cause. */
export type Problem = Monitoring['alarms'][number] & { alsoIn: Alarm[] };

/** In windows: how far two alarms of one cause may disagree on its time. One in which it is diluted is less sure. */
const [CLOSE, DILUTED] = [2, 6];

function fieldIn({ slice }: { slice?: string }): string | undefined {
  return slice?.split('=')[0];
}

function overlap({ start = 0, end = 0 }: Alarm, { start: from = 0, end: to = 0 }: Alarm): boolean {
  return start <= to && from <= end;
}

function severity({ measure, value, reference }: Alarm): number {
  if (measure === 'costPerRequest') return 0;
  return Math.abs(value - (reference ?? Number(!countsFaults(measure))));
}

/** Whether a slice was nearly as bad as the total, in each half of its time: two faults may follow one another. */
function sharesIn(total: Alarm, { windows }: TrafficSeries): boolean {
  const { measure, value, start = 0, end = 0, reference = Number(!countsFaults(measure)) } = total;
  const during = windows.filter((window) => window.start >= start && window.start <= end);
  // A small slice has too few requests to tell.
  if (sum(during.map(({ requests }) => requests)) < total.requests / 10) return true;
  return [during.slice(0, during.length >> 1), during.slice(during.length >> 1)].every((half) => {
    const excess = half.map((window) => ((window[measure] ?? reference) - reference) * window.counted[measure]);
    return sum(excess) / (value - reference) >= sum(half.map(({ counted }) => counted[measure])) / 3;
  });
}

/** Those that go on come first. Each is led by the slice in which it is deepest, or by the total when it is everywhere. */
export function problemsIn({
  alarms,
  slices,
  windowMs,
}: Pick<Monitoring, 'alarms' | 'slices' | 'windowMs'>): Problem[] {
  const isNear = (a: number | undefined, b: number | undefined, windows: number): boolean =>
    Math.abs((a ?? 0) - (b ?? 0)) <= windows * windowMs;
  const isEverywhere = (total: Alarm): boolean =>
    !alarms.some((alarm) => alarm.slice && alarm.measure === total.measure && overlap(alarm, total)) ||
    slices.every((slice) => sharesIn(total, slice));
  const rank = (alarm: Alarm): number => (alarm.slice ? 1 : isEverywhere(alarm) ? 0 : 2);
  const problems: Problem[] = [];
  for (const alarm of alarms.toSorted((a, b) => rank(a) - rank(b) || severity(b) - severity(a))) {
    const isDiluted = (problem: Problem): boolean =>
      problem.measure === alarm.measure && (fieldIn(problem) !== fieldIn(alarm) || problem.slice === alarm.slice);
    const related = problems.filter(
      (problem) => overlap(problem, alarm) && (isDiluted(problem) || isNear(problem.start, alarm.start, CLOSE)),
    );
    const [first] = related.filter(
      ({ start = 0 }) => rank(alarm) === 2 || (alarm.start ?? 0) >= start - DILUTED * windowMs,
    );
    // A slice that is still bad must not hide under a problem that is said to be over.
    const isCovered = related.some(
      ({ ongoing, end = 0 }) => ongoing || (alarm.end ?? 0) <= end + (alarm.ongoing ? 0 : DILUTED) * windowMs,
    );
    if (first && isCovered) first.alsoIn.push(alarm);
    else problems.push({ ...alarm, alsoIn: [] });
  }
  return problems.sort((a, b) => Number(b.ongoing) - Number(a.ongoing) || (b.start ?? 0) - (a.start ?? 0));
}
