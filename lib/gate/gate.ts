import type { CaseResult, ColumnPair, ColumnResult } from '../model/comparison.ts';
import type { Finding } from '../model/finding.ts';
import type { Note } from '../model/note.ts';
import type { Policy, Terms } from '../model/policy.ts';
import { findCrash, SIDES } from '../model/trial.ts';
import { type SuiteTrials, type SuiteVerdict, worstDecision } from '../model/verdict.ts';
import { weighChanges } from './changes/index.ts';
import { casesNotRun, checkedOnly, comparable, compare } from './compare.ts';
import { allCopies, findCopies, withCopiesOnce } from './copies.ts';
import { weigh } from './drawing/index.ts';
import type { Weighing } from './drawing/rule.ts';
import { weighGain } from './gain.ts';
import { applyMarks, type Marks } from './marks.ts';
import { notesOn } from './notes.ts';
import { caseFloorFindings } from './policy/case-floor.ts';
import { about, addedCaseFindings, neverFailFindings, reviewFindings, sliceFindings } from './policy/cases.ts';
import { crashFindings } from './policy/crashes.ts';
import { errorFindings } from './policy/errors.ts';
import { limitFindings } from './policy/limits.ts';
import { strictly } from './policy/strict.ts';
import { weighProof } from './proof/index.ts';
import { sumTotals } from './totals.ts';

function withTotals(column: ColumnPair, weighing: Weighing): ColumnResult {
  const totals = { baseline: sumTotals(column.cases, 'baseline'), candidate: sumTotals(column.cases, 'candidate') };
  return { ...column, totals, detectableFall: weighing.blindSpot(checkedOnly(column))?.fall };
}

function isOfGroup({ rule }: Finding): boolean {
  return rule === 'suite' || rule === 'slice';
}

function regressionFindings(
  { columns, findings: marked }: { columns: ColumnPair[]; findings: Finding[] },
  trials: SuiteTrials,
  policy: Policy,
): Finding[] {
  // A group's finding names only the cases that are not cleared.
  const weighed = marked.map((finding) =>
    isOfGroup(finding) ? { ...finding, cases: finding.cases?.filter(({ evidence }) => evidence !== 'noise') } : finding,
  );
  const findings = (policy.strict ? strictly(weighed, columns.map(checkedOnly), policy) : weighed).map((finding) =>
    withCopiesOnce(finding, columns),
  );
  const cutShort = (trials.gaps ?? []).length > 0;
  // The rate of a part of the suite, or of first trials that were cut short, is not the suite's.
  const restsOnTheTotal = (finding: Finding): boolean =>
    finding.rule === 'floor' ||
    ((finding.rule === 'suite' || finding.rule === 'slice') &&
      (finding.kind === 'strict' || (cutShort && finding.kind === 'unsettled')));
  return trials.oneShard || cutShort ? findings.filter((finding) => !restsOnTheTotal(finding)) : findings;
}

function missingEvidence(
  columns: readonly ColumnPair[],
  cases: readonly CaseResult[],
  { gaps = [] }: SuiteTrials,
  policy: Policy,
): Finding[] {
  const removed = cases.filter(({ change, approval }) => change === 'removed' && !approval);
  // In a check that was cut short, the gap speaks for a case that only lacks its turn.
  const hasErred = (result: CaseResult): boolean => SIDES.some((side) => result[side].all.length > result[side].trials);
  const errored = cases.filter((result) => result.change === 'errored' && (gaps.length === 0 || hasErred(result)));
  return [
    ...columns.flatMap((column) => errorFindings(column, policy)),
    ...about(removed, { rule: 'removed_case', effect: 'inconclusive' }),
    ...about(errored, { rule: 'errors', kind: 'ungraded', effect: 'inconclusive' }),
    ...gaps.map((gap): Finding => ({ rule: 'incomplete', effect: 'inconclusive', gap })),
  ];
}

function policyFindings(columns: readonly ColumnResult[], trials: SuiteTrials, policy: Policy): Finding[] {
  const { sampling, oneShard = false, gaps = [] } = trials;
  const cases = columns.flatMap((column) => column.cases);
  const partial = oneShard || sampling?.tag !== undefined || sampling?.part !== undefined || gaps.length > 0;
  return [
    ...(oneShard || sampling?.part || gaps.length > 0
      ? []
      : columns.flatMap((column) => limitFindings(column, policy))),
    // A program that crashed was not graded, so a metric may be absent with no mistake in the policy.
    ...neverFailFindings(cases, policy, partial || cases.some(({ candidate }) => candidate.all.some(findCrash))),
    ...caseFloorFindings(cases, policy),
    ...reviewFindings(cases, policy, partial),
    ...sliceFindings(cases, policy, partial),
    ...(trials.waived?.includes('added_case') ? [] : addedCaseFindings(cases)),
  ];
}

/** With nothing to compare there is no verdict. A shard may be empty, and a gap explains itself. */
function noCommonCaseFindings(cases: readonly CaseResult[], { sampling, oneShard, gaps = [] }: SuiteTrials): Finding[] {
  const isCompared = ({ baseline, candidate }: CaseResult): boolean =>
    candidate.all.length > 0 && (baseline.all.length > 0 || sampling?.baseline === 'none');
  const explained = oneShard || sampling?.part?.cases === 0 || gaps.length > 0 || cases.some(isCompared);
  return explained ? [] : [{ rule: 'input', kind: 'no_common_case', effect: 'invalid' }];
}

/** The rule still wanted trials that nothing else accounts for, as when a cell only errs or the policy has changed since. */
function unmetNeeds({ needs }: Weighing, findings: readonly Finding[]): Finding[] {
  const cases = new Set(needs.map(({ cell }) => cell)).size;
  return cases > 0 && findings.length === 0
    ? [{ rule: 'incomplete', effect: 'inconclusive', gap: { kind: 'undrawn', cases } }]
    : [];
}

function blindSpotNotes(columns: readonly ColumnPair[], weighing: Weighing): Note[] {
  const count = columns.flatMap(({ cases }) => cases).filter(({ copies }) => copies).length;
  // These figures count every repeat as a trial.
  const spots = columns.flatMap((column) =>
    allCopies(comparable(column.cases)) ? [] : (weighing.blindSpot(checkedOnly(column)) ?? []),
  );
  const [fall, caseRate] = [
    Math.max(...spots.map((spot) => spot.fall)),
    Math.min(...spots.map((spot) => spot.caseRate)),
  ];
  const notes: Note[] = count > 0 ? [{ kind: 'copies', count }] : [];
  return spots.length > 0 ? [...notes, { kind: 'could_miss', fall, caseRate }] : notes;
}

/** One suite's verdict. Pure: the same trials and terms give the same answer, in whatever order they come. */
export function gate(trials: SuiteTrials, terms: Terms): SuiteVerdict {
  const { policy, approvals } = terms;
  const pairs = compare(trials, terms);
  const weighing = weigh(pairs, trials, policy);
  const conclusion = weighing.conclude();
  const { gain, marks: gained } = weighGain(pairs, trials);
  const weighed = applyMarks(
    [...pairs.flatMap(findCopies), ...gained, ...conclusion.marks],
    pairs,
    conclusion.findings,
  );
  const regressions = regressionFindings(weighed, trials, policy);
  const columns = weighed.columns.map((column) => withTotals(column, weighing));
  const cases = [...columns.flatMap((column) => column.cases), ...casesNotRun(trials, approvals)];
  const changes = weighChanges(columns, cases, trials, terms);
  const proof = weighProof(columns, trials, approvals, changes.weakenings);
  const all = [
    ...noCommonCaseFindings(cases, trials),
    ...regressions,
    ...policyFindings(columns, trials, policy),
    ...columns.flatMap((column) => crashFindings(column, regressions)),
    ...changes.findings,
    ...proof.findings,
    ...missingEvidence(columns, cases, trials, policy),
  ];
  all.push(...unmetNeeds(weighing, all));

  const verdict = worstDecision(all.map(({ effect }) => effect));
  const having = (effect: Finding['effect']): Finding[] => all.filter((finding) => finding.effect === effect);
  const effects = (['inconclusive', 'block'] as const).flatMap(
    (effect): Marks =>
      having(effect).flatMap((finding) =>
        isOfGroup(finding) ? [] : (finding.cases ?? []).map((result) => [result, { effect }] as const),
      ),
  );
  // Nothing read from an invalid run can be trusted, so its other findings are left unsaid.
  const said = verdict === 'invalid' ? having('invalid') : [...having('block'), ...having('inconclusive')];
  const { findings, columns: decided } = applyMarks(effects, columns, said);
  const approved = cases.filter(
    ({ approval, change, evidence, candidate }) =>
      approval &&
      (evidence !== 'noise' ? change !== 'better' : change !== 'same' && candidate.passes < candidate.trials),
  );
  return {
    ...trials.suite,
    verdict,
    rule: trials.sampling?.rule ?? 'fixed',
    commits: trials.setups && { baseline: trials.setups.baseline?.commit, candidate: trials.setups.candidate?.commit },
    uncommitted: trials.setups?.candidate?.uncommitted,
    acrossCheckouts: trials.acrossCheckouts,
    findings: columns.length > 1 ? findings : findings.map((finding) => ({ ...finding, column: undefined })),
    notes: [
      ...notesOn(columns, cases, trials, terms),
      ...changes.notes,
      ...proof.accepted.filter(({ change }) => change).map((approval): Note => ({ kind: 'accepted', approval })),
      ...(trials.oneShard ? [] : blindSpotNotes(columns, weighing)),
    ],
    changes: changes.changes,
    accepted: new Set([...approved.map(({ approval }) => approval), ...proof.accepted]).size + changes.accepted.length,
    columns: decided,
    part: trials.sampling?.part,
    gain,
    causes: trials.causes,
  };
}
