// A crash of the user's program is a failed trial. It is also a fact, which no later trial takes back.
import type { CaseSide, ColumnPair } from '../../model/comparison.ts';
import type { Finding } from '../../model/finding.ts';
import { findCrash } from '../../model/trial.ts';
import { about } from './cases.ts';

function firstCrash({ all }: CaseSide): string | undefined {
  return all.map(findCrash).find((reason) => reason !== undefined);
}

/** A case that one of the `earlier` findings blocks needs no second one. */
export function crashFindings(
  { cases, name: column }: ColumnPair,
  earlier: readonly Finding[],
  oneShard: boolean | undefined,
): Finding[] {
  const blocked = new Set(
    earlier.flatMap((each) => (each.rule === 'case' && each.effect === 'block' && each.cases) || []),
  );
  const open = cases.filter((result) => !result.approval && !blocked.has(result));
  const fresh = open.filter(({ baseline, candidate }) => firstCrash(candidate) && !firstCrash(baseline));
  // Any candidate would look better than a baseline that cannot run, as when its checkout lacks a built file.
  const neverRan =
    !oneShard &&
    cases.every(({ baseline }) => baseline.all.every((trial) => findCrash(trial) || trial.outcome === 'error'));
  const uncompared = neverRan ? open.filter(({ baseline }) => firstCrash(baseline)) : [];
  return (
    [
      ['candidate', fresh],
      ['baseline', uncompared],
    ] as const
  ).flatMap(([side, some]) => {
    const [example = ''] = (some[0] && firstCrash(some[0][side]))?.split('\n') ?? [];
    return about(some, { rule: 'errors', kind: 'crash', effect: 'inconclusive', side, example, column });
  });
}
