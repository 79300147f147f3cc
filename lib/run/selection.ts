// Which cases a check draws, under --tag, --shard and the options that run a part of a suite.

import { InputError } from '../core/errors.ts';
import { canonicalJson } from '../core/hash.ts';
import { suggest } from '../core/nearest.ts';
import { caseKey, isEdited, pairCases } from '../gate/pair.ts';
import { answersTo, type Case, pickShard } from '../model/case.ts';
import type { Sampling } from '../model/draw.ts';
import { type Pair, SIDES, type Side } from '../model/trial.ts';
import type { PlannedCell, PlannedColumn } from '../promptfoo/runner/plan.ts';
import { cellId } from '../promptfoo/runner/runner.ts';
import type { Loaded } from './hosts.ts';
import type { Lineup } from './lineup.ts';
import type { CheckOptions } from './options.ts';

export interface Selection {
  cells: PlannedCell[];
  keeps(found: Case): boolean;
  /** The cases of this shard that the tag leaves out, and that differ between the two suites. */
  notRun: Pair<Case>[];
  part?: Sampling['part'];
}

function listSideCells(side: Side, { index, plan, columns }: Loaded): PlannedCell[] {
  return plan.tests.flatMap((test, place) =>
    test.columns.flatMap((at) => {
      const column = plan.columns[at] as PlannedColumn;
      const cell = {
        id: cellId(index, place, at),
        side,
        highRisk: test.case.risk === 'high',
        repeat: test.repeat,
        test,
        column,
      };
      return columns.includes(column) ? [cell] : [];
    }),
  );
}

/** The same for a case on both sides, though one side has a default variable more. */
function coreId({ id, core }: Case): string {
  return core?.id ?? id;
}

/**
 * An added case is how a fix is proved, and an edited one may be checked less, so both run whatever their tags. In a
 * new suite only those of high risk do.
 */
function addedOrEdited({ baseline, candidate }: Lineup): Case[] {
  const [before = [], after = []] = [baseline, candidate].map((side) => side?.plan.tests.map((test) => test.case));
  if (!baseline) return after.filter(({ risk }) => risk === 'high');
  return pairCases(before, after, (same) => same).flatMap(({ baseline: old, candidate: now }) =>
    now && (!old || isEdited(old, now)) ? now : [],
  );
}

/** A tag on either side selects a case, so tagging one does not look like adding it, and untagging one cannot hide it. */
export function taggedIds(
  cases: readonly Case[],
  planned: readonly Case[],
  tag: string | undefined,
  suite: string,
): Set<string> {
  const tagged = new Set(cases.filter(({ tags }) => tag === undefined || tags.includes(tag)).map(({ id }) => id));
  if (tag === undefined || planned.some(({ id }) => tagged.has(id))) return tagged;
  const fix = suggest(tag, [...new Set(cases.flatMap(({ tags }) => tags))]) || 'Tag some, or leave out --tag.';
  throw new InputError(`No case in ${suite} has the tag ${tag}. ${fix}`);
}

export function listCells(lineup: Pair<Loaded>): PlannedCell[] {
  return SIDES.flatMap((side) => (lineup[side] ? listSideCells(side, lineup[side]) : []));
}

export function isCalled(found: Case, name: string): boolean {
  return answersTo(found, name) || found.title === name;
}

/** `only` are the names of the cases that a person chose, and `unchanged` the ids of those that need no trial. */
export function select(
  lineup: Lineup,
  { tag, shard: [shard, shards] = [1, 1] }: CheckOptions,
  { only, unchanged }: { only?: readonly string[]; unchanged?: ReadonlySet<string> } = {},
): Selection {
  const all = listCells(lineup);
  if (new Set(all.map(({ id }) => id)).size < all.length)
    throw new InputError('The baseline and the candidate share a column. Name two providers, or two prompts.');
  const planned = all.map(({ test }) => test.case);
  const cases = [...planned, ...(lineup.stored?.chosen.map((trial) => trial.case) ?? [])];
  const tagged = taggedIds(cases, planned, tag, lineup.candidate.name);
  // Stored results do not say which variables were defaults.
  const name = lineup.stored ? ({ id }: Case): string => id : coreId;
  const chosen = [...cases.filter(({ id }) => tagged.has(id)), ...(lineup.kind === 'ref' ? addedOrEdited(lineup) : [])];
  const isWanted = (found: Case): boolean =>
    only ? only.some((each) => isCalled(found, each)) : !unchanged?.has(found.id);
  const names = new Set(chosen.filter(isWanted).map(name));
  const of = new Set(chosen.map(name)).size;
  const inShard = (found: Case): boolean => pickShard(name(found), shards) === shard;
  const keeps = (found: Case): boolean => inShard(found) && names.has(name(found));

  const [before = [], after = []] = SIDES.map((side) => {
    const left = all.filter((cell) => cell.side === side && inShard(cell.test.case) && !keeps(cell.test.case));
    return [...new Map(left.map(({ test }) => [caseKey(test.case), test.case])).values()];
  });
  const pairs = lineup.baseline ? pairCases(before, after, (same) => same) : [];
  return {
    cells: all.filter(({ test }) => keeps(test.case)),
    keeps,
    part: names.size < of ? { kind: only ? 'chosen' : 'changed', cases: names.size, of } : undefined,
    notRun: (only ? [] : pairs).filter(
      ({ baseline, candidate }) => canonicalJson(baseline) !== canonicalJson(candidate),
    ),
  };
}
