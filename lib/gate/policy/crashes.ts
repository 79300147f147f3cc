// A crash of the user's program is a failed trial. It is also a fact, which no later trial takes back.
import type { CaseSide, ColumnPair } from '../../model/comparison.ts';
import type { Finding } from '../../model/finding.ts';
import { findCrash } from '../../model/trial.ts';
import { about } from './cases.ts';

/** The first line of its reason. */
export function firstCrash({ all }: CaseSide): string | undefined {
  return all
    .map(findCrash)
    .find((reason) => reason !== undefined)
    ?.split('\n')[0];
}

/** A case that one of the `earlier` findings blocks needs no second one. */
export function crashFindings({ cases, name: column }: ColumnPair, earlier: readonly Finding[]): Finding[] {
  const blocked = new Set(
    earlier.flatMap((each) => (each.rule === 'case' && each.effect === 'block' && each.cases) || []),
  );
  const fresh = cases.filter(
    (result) =>
      !result.approval && !blocked.has(result) && firstCrash(result.candidate) && !firstCrash(result.baseline),
  );
  const example = (fresh[0] && firstCrash(fresh[0].candidate)) ?? '';
  return about(fresh, { rule: 'errors', kind: 'crash', effect: 'inconclusive', example, column });
}
