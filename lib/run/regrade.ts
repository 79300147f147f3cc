// Where a check or anything that it reads has changed, the baseline's version grades the candidate's answers too.
import { basename, dirname } from 'node:path';
import { fingerprint } from '../core/hash.ts';
import { asObject } from '../core/json.ts';
import { caseKey, pairCases } from '../gate/pair.ts';
import type { Doubt } from '../model/doubt.ts';
import type { Halt } from '../model/draw.ts';
import type { Budget } from '../model/spend.ts';
import { findCrash, type Trial } from '../model/trial.ts';
import type { Plan, PlannedCell, PlannedChecks } from '../promptfoo/runner/plan.ts';
import type { HostProcess } from '../promptfoo/runner/process.ts';
import type { ForeignAnswer, Regrade } from '../promptfoo/runner/protocol.ts';
import { parseCellId } from '../promptfoo/runner/runner.ts';
import type { Journal } from '../store/journal.ts';
import type { Hosts } from './hosts.ts';
import type { PreparedSuite } from './prepare.ts';

/** What to grade again in one case, and the two versions that an approval then covers. */
interface Difference extends Omit<ForeignAnswer, 'response'> {
  before: string;
  after: string;
}

/** `changedNames` are those of the changed files and of their folders, which a check's own code may read. */
function changedAssertions(
  old: PlannedChecks,
  now: PlannedChecks,
  plan: Plan,
  changedNames: ReadonlySet<string>,
): number[] {
  const values = Object.keys(old.values).filter((name) => old.values[name] !== now.values[name]);
  const isWhollyChanged = old.transform !== now.transform || old.scoring !== now.scoring;
  const hasNewValue = Object.keys(now.values).some((name) => !(name in old.values));
  const changed = old.assertions.flatMap((key, place) => {
    const { codeWords = [], reads } = plan.assertions[key] ?? {};
    // A judge is asked again only for a value that it reads, because it costs money and may change its mind.
    const readsChanged = reads ? values.some((name) => reads.includes(name)) : values.length > 0 || hasNewValue;
    const isChanged =
      isWhollyChanged ||
      readsChanged ||
      !now.assertions.includes(key) ||
      codeWords.some((word) => changedNames.has(word));
    return isChanged ? place : [];
  });
  const isOutweighed =
    (old.isWeighed || now.isWeighed) && (changed.length > 0 || now.assertions.length !== old.assertions.length);
  return isOutweighed ? [...old.assertions.keys()] : changed;
}

/** By the key of the candidate's case. */
function findDifferences({ lineup, selection }: PreparedSuite): Map<string, Difference> {
  const { baseline, candidate, changedFiles = new Map() } = lineup;
  if (!baseline || baseline.index === candidate.index) return new Map();
  const [before = [], after = []] = (['baseline', 'candidate'] as const).map((side) => [
    ...new Map(
      selection.cells.filter((cell) => cell.side === side).map((cell) => [caseKey(cell.test.case), cell]),
    ).values(),
  ]);
  const namesFor = (path: string): string[] => [basename(path), basename(dirname(path))];
  const changedNames = new Set([...changedFiles.keys()].flatMap(namesFor));
  const differences = pairCases<PlannedCell>(before, after, ({ test }) => test.case).flatMap(
    ({ baseline: theirs, candidate: ours }) => {
      if (!theirs || !ours) return [];
      const [old, now] = [theirs.test.checks, ours.test.checks];
      const assertions = changedAssertions(old, now, baseline.plan, changedNames);
      if (assertions.length === 0) return [];
      const words = assertions.flatMap(
        (place) => baseline.plan.assertions[old.assertions[place] ?? '']?.codeWords ?? [],
      );
      const files = [...changedFiles].filter(([path]) => namesFor(path).some((name) => words.includes(name)));
      // Values that both sides share are left out, so that one edit of a shared check needs one approval.
      const version = (own: PlannedChecks, other: PlannedChecks): unknown[] => [
        own.assertions.filter((key) => !other.assertions.includes(key)),
        Object.entries(own.values).filter(([name, value]) => other.values[name] !== value),
        [own.transform, own.scoring],
      ];
      const { test, column } = parseCellId(theirs.id);
      const difference = {
        test,
        column,
        assertions,
        withTransform: old.transform !== now.transform,
        before: fingerprint(version(old, now)),
        after: fingerprint([version(now, old), files]),
      };
      return [[caseKey(ours.test.case), difference] as const];
    },
  );
  return new Map(differences);
}

/** The old checks that this answer fails, where it passes the new ones. One that cannot grade it has not passed it. */
function overruledChecks(trial: Trial, old: Regrade): { metric: string; reason: string }[] {
  const failed = old.checks.filter(
    ({ outcome, advisory, weightless }) => outcome !== 'pass' && !advisory && !weightless,
  );
  if (trial.outcome === 'pass' && old.outcome !== 'pass')
    return failed.length > 0 ? failed : [{ metric: 'threshold', reason: old.error ?? 'The score is too low' }];
  const passesNow = (metric: string): boolean => {
    const same = trial.checks.filter((check) => check.metric === metric);
    return same.length > 0 && same.every(({ outcome }) => outcome === 'pass');
  };
  return failed.filter(({ metric }) => passesNow(metric));
}

export async function regrade(
  prepared: PreparedSuite,
  journal: Journal,
  hosts: Hosts,
  budget: Budget,
): Promise<{ doubts: Doubt[]; halt?: Halt; ungradedCases?: number }> {
  const differences = findDifferences(prepared);
  const distinct = new Map<string, { trial: Trial; difference: Difference; answer: ForeignAnswer }>();
  for await (const { trial, response } of differences.size > 0 ? journal.responses() : []) {
    const planned = prepared.cellsById.get(trial.cell ?? '');
    const difference = planned?.side === 'candidate' ? differences.get(caseKey(planned.test.case)) : undefined;
    if (!difference || trial.purpose !== 'screen' || trial.outcome === 'error' || findCrash(trial)) continue;
    const key = fingerprint([trial.cell, trial.outcome, response.output, asObject(response.metadata).transcript]);
    if (!distinct.has(key)) distinct.set(key, { trial, difference, answer: { ...difference, response } });
  }
  if (distinct.size === 0) return { doubts: [] };

  const asked = [...distinct.values()];
  const host = hosts.all[prepared.lineup.baseline?.index ?? 0] as HostProcess;
  const { grades, halt } = await journal.logCalls((callsFile) =>
    host.regrade({ answers: asked.map(({ answer }) => answer), ...budget, callsFile, kept: journal.answers }),
  );
  const doubts = asked.flatMap(({ trial, difference: { before, after } }, index) => {
    const old = grades[index];
    return (old ? overruledChecks(trial, old) : []).map(
      ({ metric, reason }): Doubt => ({
        kind: 'fails_old_check',
        subject: { kind: 'check', name: metric, before, after },
        caseId: trial.case.id,
        detail: reason ? `${metric}: ${reason}` : undefined,
      }),
    );
  });
  const ungraded = new Set(asked.flatMap(({ trial }, index) => (grades[index] ? [] : trial.case.id)));
  return { doubts, halt, ungradedCases: ungraded.size };
}
