import type { Draw } from '../model/draw.ts';
import { oneLine, plural } from '../text/display.ts';

export function describeRound(draws: readonly Draw[], caseCount: number): string {
  const [cases, trials] = [plural(caseCount, 'case'), plural(draws.length, 'trial')];
  if (draws.every(({ attempt }) => attempt > 0)) return `Making up errored trials of ${cases}: ${trials}`;
  if (draws.some(({ purpose }) => purpose === 'screen')) return `Running ${cases}: ${trials}`;
  if (draws.every(({ purpose }) => purpose === 'floor'))
    return `Re-running ${cases}, as the pass rate is under the floor: ${trials}`;
  if (draws.every(({ purpose }) => purpose === 'recheck')) return `Re-running ${cases} that mostly failed: ${trials}`;
  if (draws.every(({ purpose }) => purpose === 'gain')) return `Re-running ${cases} to confirm a gain: ${trials}`;
  if (draws.every(({ purpose }) => purpose === 'top_up')) return `Running the baseline again on ${cases}: ${trials}`;
  return `Re-running ${cases} that looked worse: ${trials}`;
}

export function describeRankRound(draws: readonly Draw[], entrant: string | undefined): string {
  const trials = plural(draws.length, 'trial');
  if (draws.every(({ attempt }) => attempt > 0)) return `Making up errored trials: ${trials}`;
  return entrant === undefined ? `Running every model once: ${trials}` : `Testing ${oneLine(entrant, 80)}: ${trials}`;
}
