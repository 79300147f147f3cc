import type { Check } from '../model/check.ts';
import { type CaseResult, type CaseSide, type ColumnResult, caseTitle } from '../model/comparison.ts';
import type { Note } from '../model/note.ts';
import type { Approval, Policy, Terms } from '../model/policy.ts';
import { findCrash, SIDES, type Trial } from '../model/trial.ts';
import type { SuiteTrials } from '../model/verdict.ts';
import { mean, SLACK, sum } from '../stats/summary.ts';
import { byText, isUnchecked } from './compare.ts';
import { checkScore, openingTrials, unboundedScores } from './measures.ts';

/** Less than a point on a scale of five, on average, is the judge's own wobble. */
const NOTICEABLE_ADVISORY_FALL = 1 / 6;

function advisoryFall(metric: string, cases: readonly CaseResult[]): Note[] {
  const scoreOn = (side: CaseSide): number =>
    mean(
      openingTrials(side).flatMap(({ checks }) =>
        checks.filter((check) => check.metric === metric && check.outcome !== 'error').map(checkScore),
      ),
    );
  const scored = cases
    .map((result) => ({ name: caseTitle(result), before: scoreOn(result.baseline), after: scoreOn(result.candidate) }))
    .filter(({ before, after }) => !Number.isNaN(before - after));
  const names = scored
    .filter(({ before, after }) => before - after > NOTICEABLE_ADVISORY_FALL + SLACK)
    .map(({ name }) => name);
  const [before, after] = [mean(scored.map((each) => each.before)), mean(scored.map((each) => each.after))];
  return names.length > 0 ? [{ kind: 'advisory_fall', metric, before, after, names }] : [];
}

function judgeNotes({ baseline, candidate }: SuiteTrials, cases: readonly CaseResult[]): Note[] {
  const judged = (trials: readonly Trial[]): Check[] => [
    ...new Set(trials.flatMap(({ checks }) => checks.filter((check) => check.judge))),
  ];
  const judges = (checks: readonly Check[]): string =>
    [...new Set(checks.map((check) => check.judge?.fingerprint))].sort().join(', ');
  const earlier = Map.groupBy(judged(baseline), (check) => check.metric);
  return [...Map.groupBy(judged(candidate), (check) => check.metric)]
    .sort(byText(([metric]) => metric))
    .flatMap(([metric, checks]) => {
      const notes: Note[] = [];
      if (checks.some((check) => check.advisory))
        notes.push({ kind: 'advisory', metric }, ...advisoryFall(metric, cases));
      else notes.push({ kind: checks.some((check) => check.judge?.errors) ? 'trusted' : 'override', metric });
      const [before, after] = [judges(earlier.get(metric) ?? []), judges(checks)];
      if (before !== '' && before !== after) notes.push({ kind: 'different_judges', metric, before, after });
      return notes;
    });
}

function approvalNotes(cases: readonly CaseResult[], approvals: readonly Approval[]): Note[] {
  return approvals.flatMap((approval): Note[] => {
    if (cases.some((result) => result.approval === approval)) return [{ kind: 'accepted', approval }];
    const stale =
      approval.case_id !== undefined && cases.some((result) => result.id === `${approval.case_id}` && !result.approval);
    return stale ? [{ kind: 'stale_approval', approval }] : [];
  });
}

function caseNotes(cases: readonly CaseResult[], { sampling }: SuiteTrials, policy: Policy): Note[] {
  const graded = cases.filter(({ candidate }) => candidate.trials > 0);
  const added = sampling?.baseline === 'none' ? [] : graded.filter(({ change }) => change === 'added');
  const lists = [
    ['added_passing', added.filter(({ candidate }) => candidate.passes === candidate.trials)],
    ['added_failing', added.filter(({ candidate }) => candidate.passes < candidate.trials)],
    ['never_passed', graded.filter(({ candidate, change }) => candidate.passes === 0 && change !== 'worse')],
    ['unchecked', graded.filter(({ candidate }) => candidate.all.every((trial) => isUnchecked(trial, policy)))],
  ] as const;
  return lists.flatMap(([kind, some]) => (some.length > 0 ? [{ kind, names: [...new Set(some.map(caseTitle))] }] : []));
}

function trialNotes(trials: SuiteTrials): Note[] {
  type Test = (trial: Trial) => unknown;
  const tally = (test: Test): number[] => SIDES.map((side) => trials[side].filter(test).length);
  const counted = (kind: Extract<Note, { count: number }>['kind'], test: Test): Note[] => {
    const count = sum(tally(test));
    return count > 0 ? [{ kind, count }] : [];
  };
  const bySide = (kind: Extract<Note, { baseline: number }>['kind'], test: Test): Note[] => {
    const [baseline = 0, candidate = 0] = tally(test);
    return baseline + candidate > 0 ? [{ kind, baseline, candidate }] : [];
  };
  const unbounded = new Set(SIDES.flatMap((side) => [...unboundedScores(trials[side])]));
  return [
    ...bySide('crashes', findCrash),
    ...bySide('cut_replies', (trial) => trial.cut),
    ...bySide('out_of_turns', (trial) => trial.outOfTurns),
    ...[...unbounded].sort().map((metric): Note => ({ kind: 'unbounded_score', metric })),
    ...counted('recalled', (trial) => trial.recalled),
    ...counted('cached', (trial) => trial.cached),
    ...counted('errored', (trial) => trial.outcome === 'error'),
    ...counted('unrecorded', (trial) => trial.unrecorded),
    ...counted(
      'unpriced',
      ({ costUsd, requestIds, detail }) => costUsd === undefined && requestIds?.length && detail?.output,
    ),
  ];
}

export function notesOn(
  columns: readonly ColumnResult[],
  cases: readonly CaseResult[],
  trials: SuiteTrials,
  { policy, approvals }: Terms,
): Note[] {
  const { sampling, oneShard, notes = [] } = trials;
  const when = (holds: unknown, note: Note): Note[] => (holds ? [note] : []);
  const unpaired =
    sampling?.baseline === 'none' ? [] : columns.filter((column) => !column.baseline).map(({ name }) => name);
  return [
    ...when(
      SIDES.some((side) => trials[side].some((trial) => trial.labels?.simulated)),
      { kind: 'simulated' },
    ),
    ...judgeNotes(trials, cases),
    ...notes,
    ...approvalNotes(cases, approvals),
    ...when(sampling?.baseline === 'stored', { kind: 'stored_baseline' }),
    ...when(oneShard, { kind: 'one_shard' }),
    ...when(unpaired.length > 0 && !trials.gaps?.length, { kind: 'unpaired_columns', names: unpaired }),
    ...caseNotes(cases, trials, policy),
    ...trialNotes(trials),
  ];
}
