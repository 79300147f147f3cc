// Times with no request at all. A service that is down often logs nothing, so its rates look as good as ever.
import { LEAST_REQUESTS } from '../../model/monitoring.ts';
import { sum } from '../../stats/summary.ts';
import type { SliceTallies } from './cells.ts';

export type Silence = [from: number, to: number];

/** Each run of whole windows that are empty, between the requests and from the last one to `now`, where the present window starts. */
export function gapsIn(track: SliceTallies, windowMs: number, now = -Infinity): Silence[] {
  const starts = track.timeline().map(({ start }) => start);
  return starts
    .map((start, index): Silence => [start + windowMs, starts[index + 1] ?? now])
    .filter(([from, to]) => to > from);
}

/** Whether some stretch of this length has few requests. The first and last windows may be partial, and are left out. */
function hasLull(track: SliceTallies, length: number): boolean {
  const timeline = track.timeline();
  const last = timeline.at(-1)?.start ?? 0;
  return timeline.some(({ start }, index) => {
    // Each listed window has a request, so no more than these can be needed to reach the count.
    const within = timeline.slice(index + 1, index + 1 + LEAST_REQUESTS).filter((next) => next.start <= start + length);
    return start + length < last && sum(within.map(({ cell }) => cell.requests)) < LEAST_REQUESTS;
  });
}

/** The longest gap, unless the reference was about as quiet for as long, as it may be at night. */
export function unusualSilence(gaps: readonly Silence[], reference: SliceTallies): Silence | undefined {
  const [longest] = gaps.toSorted((a, b) => b[1] - b[0] - (a[1] - a[0]));
  if (!longest || reference.total.requests < LEAST_REQUESTS) return undefined;
  return hasLull(reference, longest[1] - longest[0]) ? undefined : longest;
}
