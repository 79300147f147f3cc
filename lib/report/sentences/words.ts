// The pieces that many sentences share.
import { type CaseResult, caseTitle } from '../../model/comparison.ts';
import type { Spend } from '../../model/spend.ts';
import { dollars, oneLine, plural, someOf } from '../../text/display.ts';

/** A sentence that names more cases than this is no longer read. The list of cases and the JSON have them all. */
export const MOST_NAMED = 20;

export function names(texts: readonly string[]): string {
  return someOf(
    [...new Set(texts)].map((text) => oneLine(text, 80)),
    MOST_NAMED,
  );
}

export function caseNames(cases: readonly CaseResult[]): string {
  return names(cases.map(caseTitle));
}

export function tallies({ baseline, candidate }: CaseResult): string {
  return [baseline, candidate].map((side) => `${side.passes}/${side.trials}`).join(' → ');
}

export function describeSpend({ calls, usd, unpriced }: Spend): string {
  return `${plural(calls, 'call')}, ${dollars(usd)}${unpriced > 0 ? ` and ${unpriced} of unknown cost` : ''}`;
}
