import type { PairwiseSummary } from '../judge/pairwise.ts';
import { alignColumns } from '../text/columns.ts';
import { dollars, listSome, percent } from '../text/display.ts';
import { SIMULATED_JUDGE } from './calibration.ts';

const CONCLUSIONS: Record<PairwiseSummary['preference'], string> = {
  candidate: 'The judge prefers the candidate.',
  baseline: 'The judge prefers the baseline.',
  neither: 'The judge has no large preference: neither side leads in a quarter of the pairs.',
  too_few: 'There are too few pairs to tell whether the judge prefers a side. Add cases.',
  too_many_errors: 'No conclusion: too many verdicts could not be read. Try another judge, or more output tokens.',
};

export function pairwiseLines(summary: PairwiseSummary): string[] {
  const named = (result: string): string =>
    listSome(summary.cases.filter((duel) => duel.result === result).map((duel) => duel.id));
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
    CONCLUSIONS[summary.preference],
    ...(summary.simulated ? [SIMULATED_JUDGE] : []),
  ];
}
