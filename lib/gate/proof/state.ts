// A program that keeps state passes a case once, and fails it from then on. Its later trials compare nothing.
import { canonicalJson } from '../../core/hash.ts';
import type { CaseResult, CaseSide } from '../../model/comparison.ts';
import type { Doubt } from '../../model/doubt.ts';
import { toolCalls } from '../../model/transcript.ts';
import { SIDES, type Side, type Trial } from '../../model/trial.ts';
import type { SuiteTrials } from '../../model/verdict.ts';
import { askForTrials, type Need } from '../drawing/rule.ts';

/** A case that passes half of the time fails so often in a row one time in 64. */
const SURE_FAILURES = 6;
/** These differ in each trial of a program that keeps nothing. */
const TIMES_AND_IDS = /\d{4}-\d\d-\d\d[T ][\d:.]+|\d\d:\d\d:[\d.]+|\b1\d{9}[\d.]*|\b[\da-f]{8}-[\da-f-]{27}/gi;

/** The trials of a side that passed at the start and never again. */
function passedOnlyFirst({ all }: CaseSide): { passed: Trial[]; failed: Trial[] } | undefined {
  const { pass: passed = [], fail: failed = [] } = Object.groupBy(
    all.filter(({ recalled }) => !recalled),
    ({ outcome }) => outcome,
  );
  const first = Math.min(...failed.map(({ round }) => round));
  // The trials of one round run side by side, so any one of them may have been the first.
  const later = passed.length === 1 ? failed : failed.filter(({ round }) => round > (passed.at(-1)?.round ?? 0));
  const holds =
    passed.length > 0 && later.length >= 2 && passed.every(({ round }) => round === passed[0]?.round && round <= first);
  return holds ? { passed, failed: later } : undefined;
}

function suspectSides(result: CaseResult): Side[] {
  const { candidate, evidence, approval } = result;
  if (approval || evidence === 'confirmed' || candidate.passes === candidate.trials) return [];
  return SIDES.filter((side) => passedOnlyFirst(result[side]));
}

/** What each call gave the first time that a trial made it. */
function toolResults({ detail }: Trial): Map<string, string | undefined> {
  const calls = detail?.transcript ? toolCalls(detail.transcript) : [];
  return new Map(
    calls
      .toReversed()
      .map((call) => [canonicalJson([call.name, call.arguments]), call.result?.replace(TIMES_AND_IDS, '')]),
  );
}

/** Whether some call gave one result in a trial that passed, and steadily another in those that failed. */
function toolsChanged(passed: readonly Trial[], failed: readonly Trial[]): boolean {
  const later = failed.map(toolResults);
  return passed
    .flatMap((trial) => [...toolResults(trial)])
    .some(([call, first]) => {
      const results = later.flatMap((own) => own.get(call) ?? []);
      return first !== undefined && results.length >= 2 && new Set(results).size === 1 && results[0] !== first;
    });
}

export function mayKeepState(cases: readonly CaseResult[]): boolean {
  return cases.some((result) => suspectSides(result).length > 0);
}

/** One more pass clears a case. Only code of the user's own can keep state. */
export function stateNeeds(cases: readonly CaseResult[], { setups }: SuiteTrials): Need[] {
  return (setups?.candidate?.ownCode ? cases : []).flatMap((result) =>
    suspectSides(result).flatMap((side) =>
      askForTrials(result, side, 'recheck', SURE_FAILURES - (passedOnlyFirst(result[side])?.failed.length ?? 0)),
    ),
  );
}

export function stateDoubts(cases: readonly CaseResult[], { files }: SuiteTrials): Doubt[] {
  const keepsState = (side: CaseSide): boolean => {
    const { passed = [], failed = [] } = passedOnlyFirst(side) ?? {};
    return toolsChanged(passed, failed) || (files?.wroteFiles === true && failed.length >= SURE_FAILURES);
  };
  return cases
    .filter((result) => suspectSides(result).some((side) => keepsState(result[side])))
    .map(({ id }) => ({ kind: 'keeps_state', caseId: id }));
}
