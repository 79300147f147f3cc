import type { PairwiseSummary } from '../judge/pairwise.ts';
import { alignColumns } from '../text/columns.ts';
import { dollars, percent, someOf } from '../text/display.ts';
import { SIMULATED_JUDGE } from './calibration.ts';

export function pairwiseLines(summary: PairwiseSummary): string[] {
  const named = (result: string): string =>
    someOf(summary.cases.filter((duel) => duel.result === result).map((duel) => duel.id));
  const leader = summary.wins > summary.losses ? 'candidate' : 'baseline';
  return [
    ...alignColumns([
      ['candidate wins', `${summary.wins}  ${named('win')}`],
      ['candidate losses', `${summary.losses}  ${named('loss')}`],
      ['ties', String(summary.ties)],
      ['judge errors', `${summary.errors}  ${named('error')}`],
      ['flip rate', percent(summary.flipRate ?? undefined)],
      ['won by the longer answer', percent(summary.longerWins ?? undefined)],
      ['sign test', `p = ${summary.p.toPrecision(2)}`],
      ['judge cost', dollars(summary.costUsd ?? undefined)],
    ]),
    summary.p <= 0.05 ? `The judge prefers the ${leader}.` : 'The judge shows no preference beyond chance.',
    ...(summary.simulated ? [SIMULATED_JUDGE] : []),
  ];
}
