import type { CheckEstimate } from '../model/estimate.ts';
import { alignColumns } from '../text/columns.ts';
import { dollars, plural } from '../text/display.ts';

const ENDS = {
  least: 'least, if nothing looks worse',
  usual: 'usual',
  most: 'most, if every case stays in doubt',
} as const;

/** What `check --plan` prints. */
export function estimateLines({ cases, calls, costUsd, isGuess }: CheckEstimate): string[] {
  const rows = (['least', 'usual', 'most'] as const).map((end) => [
    ENDS[end],
    String(calls[end]),
    dollars(costUsd?.[end]),
  ]);
  return [
    `${plural(cases, 'case')} can run. No call was made.`,
    '',
    ...alignColumns([['', 'calls', 'cost'], ...rows]),
    '',
    ...(isGuess ? ['A program is taken to make one call a turn, until a check in --out shows how many it makes.'] : []),
    ...(costUsd ? [] : ['The cost is unknown. Give the providers "prices", or run one check first.']),
    'To set a limit, use --max-calls or --max-cost.',
  ];
}
