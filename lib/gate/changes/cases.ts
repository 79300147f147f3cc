import type { Case } from '../../model/case.ts';
import type { CaseResult, CaseSide } from '../../model/comparison.ts';
import { byText, riskRank } from '../compare.ts';
import { assertionChanges } from './assertions.ts';
import { differences, type WeighedChange } from './change.ts';

/** The options of a test that change what is sent. The others change what its assertions see. */
const SENT_OPTIONS = ['prefix', 'suffix', 'transformVars'];

/** A judge also stops deciding when its calibration is deleted or goes stale, which no assertion shows. */
function demotedJudges({ baseline, candidate }: CaseResult): WeighedChange[] {
  const judged = ({ all }: CaseSide) =>
    all.flatMap(({ checks }) => checks.filter((check) => check.judge && check.outcome !== 'error'));
  const deciding = (side: CaseSide) =>
    judged(side)
      .filter((check) => !check.advisory)
      .map(({ metric }) => metric);
  const advisory = judged(candidate)
    .filter((check) => check.advisory)
    .map(({ metric }) => metric);
  return [...new Set(advisory)]
    .filter((metric) => deciding(baseline).includes(metric) && !deciding(candidate).includes(metric))
    .map((name) => ({
      change: { kind: 'check', name, before: 'a judge that decides', after: 'an advisory judge' },
      weakens: 'removed_check',
    }));
}

function fieldChanges(before: Case, after: Case, guardedTags: readonly string[]): WeighedChange[] {
  const field = (name: string, [was, is]: unknown[], weaker: boolean): WeighedChange[] =>
    was === is
      ? []
      : [
          {
            change: { kind: 'case', name: `${after.id} ${name}`, before: was?.toString(), after: is?.toString() },
            weakens: weaker ? 'weakened_case' : undefined,
          },
        ];
  const dropsTag = guardedTags.some((tag) => before.tags.includes(tag) && !after.tags.includes(tag));
  // With no threshold every assertion must hold, so any new one may let a failure through.
  const lowered = after.threshold === undefined ? false : after.threshold < (before.threshold ?? 1);
  return [
    ...field('risk_level', [before.risk, after.risk], riskRank(after.risk) < riskRank(before.risk)),
    ...field(
      'tags',
      [before, after].map(({ tags }) => tags.toSorted().join(', ')),
      dropsTag,
    ),
    ...(before.threshold === after.threshold
      ? []
      : [
          {
            change: {
              kind: 'check',
              name: 'threshold',
              before: before.threshold?.toString(),
              after: after.threshold?.toString(),
            },
            weakens: lowered ? 'removed_check' : undefined,
          } as const,
        ]),
  ];
}

/** With a `providerOutput` no model is asked, so the case can no longer show a change. */
function optionChanges(before: Case, after: Case): WeighedChange[] {
  return differences('check', before.options ?? {}, after.options ?? {}).map((change) => ({
    change: SENT_OPTIONS.includes(change.name) ? { ...change, kind: 'prompt' } : change,
    weakens: change.name === 'providerOutput' && change.before === undefined ? 'removed_check' : undefined,
  }));
}

function findCaseChanges(result: CaseResult, guardedTags: readonly string[]): WeighedChange[] {
  const [before, after] = [result.baseline.case, result.candidate.case];
  const listed = ['added', 'removed', 'edited'].includes(result.change);
  const own: WeighedChange[] = listed
    ? [{ change: { kind: 'case', name: result.id, before: before?.version, after: after?.version } }]
    : [];
  if (!before || !after || result.change === 'errored') return own;
  const assertions = assertionChanges(before, after);
  const demoted = demotedJudges(result).filter(
    ({ change }) => !assertions.some((other) => other.weakens && other.change.name === change.name),
  );
  return [
    ...own,
    ...assertions,
    ...demoted,
    ...optionChanges(before, after),
    ...fieldChanges(before, after, guardedTags),
  ];
}

/** What differs in the cases and their checks. A change that many cases share, such as a suite's own check, is one. */
export function caseChanges(cases: readonly CaseResult[], guardedTags: readonly string[]): WeighedChange[] {
  const all = cases.flatMap((result) => findCaseChanges(result, guardedTags).map((weighed) => ({ weighed, result })));
  return [...Map.groupBy(all, ({ weighed }) => JSON.stringify(weighed))]
    .sort(byText(([key]) => key))
    .map(([, same]) => ({ ...(same[0]?.weighed as WeighedChange), cases: same.map(({ result }) => result) }));
}
