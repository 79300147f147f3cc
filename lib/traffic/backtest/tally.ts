// What the resent requests showed: how often the sides agreed, and the ways in which they differed.
import type { AspectResult, ChangeExample, ChangeGroup } from '../../model/backtest.ts';
import { VARIES } from '../../model/rewrite.ts';
import { mean } from '../../stats/summary.ts';
import type { Readings } from './readings.ts';
import type { Comparison, OwnAndCross } from './rule.ts';

const EXAMPLES_SHOWN = 5;
/** More changes than this that each came once, as of an id or an amount, are one group. */
const MOST_SINGLES = 3;

export interface Resent {
  id: string;
  question: string;
  /** The recorded answer, production's new one, and two of the candidate's. */
  answers: [Readings, Readings, Readings, Readings];
  /** By aspect. */
  agreements: Map<string, OwnAndCross | undefined>;
}

interface Difference extends ChangeExample {
  from: string;
  to: string;
  /** Production said the same twice, and the candidate never did. */
  isFirm: boolean;
}

function findDifference({ id, question, answers, agreements }: Resent, aspect: string): Difference[] {
  const agreement = agreements.get(aspect);
  const [, again, first] = answers;
  const [old, now] = [again.aspects[aspect], first.aspects[aspect]];
  if (!agreement || !old || !now || old.key === now.key) return [];
  const example = { id, question, baseline: again.text, candidate: first.text };
  const [own, cross] = agreement.new;
  if (aspect !== 'text') return [{ ...example, from: old.shown, to: now.shown, isFirm: own === 1 && cross === 0 }];
  return own === cross
    ? []
    : [{ ...example, from: '(free text)', to: own > cross ? '(judged worse)' : '(judged better)', isFirm: true }];
}

export function groupChanges(
  resent: readonly Resent[],
  { name: aspect, status }: AspectResult,
): (Omit<ChangeGroup, 'mine'> & { ids: string[] })[] {
  const all = resent.flatMap((each) => findDifference(each, aspect));
  const firm = all.filter(({ isFirm }) => isFirm);
  // A candidate that is only steadier, or less steady, has no firm difference.
  const groups = [
    ...Map.groupBy(firm.length === 0 && status === 'changed' ? all : firm, ({ from, to }) =>
      JSON.stringify([from, to]),
    ).values(),
  ];
  const singles = groups.filter(({ length }) => length === 1).flat();
  const merged =
    singles.length > MOST_SINGLES
      ? [...groups.filter(({ length }) => length > 1), singles.map((each) => ({ ...each, from: VARIES, to: VARIES }))]
      : groups;
  return merged.map((group) => ({
    aspect,
    from: group[0]?.from ?? '',
    to: group[0]?.to ?? '',
    count: group.length,
    confirmed: status === 'changed',
    examples: group
      .slice(0, EXAMPLES_SHOWN)
      .map(({ id, question, baseline, candidate }) => ({ id, question, baseline, candidate })),
    ids: group.map(({ id }) => id),
  }));
}

export function tallyAspect(resent: readonly Resent[], name: string, comparison: Comparison): AspectResult {
  const applies = resent.filter(({ answers: [recorded] }) => recorded.aspects[name]);
  const pairs = applies.flatMap(({ agreements }) => agreements.get(name) ?? []).map((agreement) => agreement.new);
  const share = (end: 0 | 1): number | null => (pairs.length > 0 ? mean(pairs.map((pair) => pair[end])) : null);
  return {
    name,
    status: comparison.verdict(name),
    selfAgreement: share(0),
    agreement: share(1),
    category: comparison.changedIn(name),
  };
}
