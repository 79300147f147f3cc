// Stretches of windows in which something is wrong. One ends only when the traffic after it shows a recovery.
import type { RequestTally } from './cells.ts';

export interface Window {
  start?: number;
  cell: RequestTally;
}

export interface BadStretch {
  windows: Window[];
  /** The window by which it was certain. */
  raised?: Window;
  ongoing: boolean;
}

interface Signs {
  /** Above 0 for a window that looks bad, and larger the more requests it has. */
  excess(cell: RequestTally): number;
  isCertain(run: readonly Window[]): boolean;
  hasRecovered(after: readonly Window[]): boolean;
}

export function findRuns(all: readonly Window[], { excess, isCertain, hasRecovered }: Signs): BadStretch[] {
  const runs: BadStretch[] = [];
  for (let from = 0, at = 0; from < all.length; from = ++at) {
    let [total, best, end] = [0, 0, from];
    let raised: Window | undefined;
    for (; at < all.length; at++) {
      total += excess((all[at] as Window).cell);
      if (total > best) {
        [best, end] = [total, at + 1];
        raised ??= isCertain(all.slice(from, end)) ? all[at] : undefined;
      } else if (raised ? hasRecovered(all.slice(end, at + 1)) : total <= 0) break;
    }
    if (raised) runs.push({ windows: all.slice(from, end), raised, ongoing: at === all.length });
  }
  return runs;
}
