import type { Approval } from '../model/policy.ts';
import type { Evidence, Trial } from '../model/trial.ts';
import type { ColumnResult } from '../model/verdict.ts';
import { oneLine, percent, plural, someOf } from '../text/display.ts';
import { caseNames } from './case-rules.ts';

function judgeNotes({ baseline, candidate }: Evidence): string[] {
  const judged = (trials: readonly Trial[]) => [
    ...new Set(trials.flatMap((trial) => trial.checks.filter((check) => check.judge))),
  ];
  const [before, after] = [judged(baseline), judged(candidate)];
  return [...Map.groupBy(after, (check) => check.metric)].flatMap(([metric, checks]) => {
    const judges = (some: typeof checks): string =>
      [...new Set(some.map((check) => check.judge?.fingerprint))].sort().join(', ');
    const earlier = judges(before.filter((check) => check.metric === metric));
    const advisory = checks.some((check) => check.advisory);
    return [
      advisory &&
        `ADVISORY: the judge behind "${metric}" has no current, trusted calibration on human labels. Its scores are shown and block nothing.`,
      !advisory &&
        checks.every((check) => !check.judge?.errors) &&
        `OVERRIDE: the judge behind "${metric}" counts because the suite says so. It is not calibrated.`,
      earlier !== '' &&
        earlier !== judges(checks) &&
        `DIFFERENT JUDGES graded "${metric}" on the two sides (${earlier} and ${judges(checks)}), so a change there may be the judge's.`,
    ].filter((note) => note !== false);
  });
}

function approvalNotes(columns: readonly ColumnResult[], approvals: readonly Approval[]): string[] {
  const cases = columns.flatMap((column) => column.cases);
  return approvals.flatMap((approval) => {
    const id = oneLine(String(approval.case_id), 80);
    if (cases.some((result) => result.approval === approval))
      return `${id} is accepted by ${oneLine(approval.by, 80)}: ${oneLine(approval.reason, 300)}`;
    const changed = cases.some((result) => result.id === String(approval.case_id) && !result.approval);
    return changed ? `The approval of ${id} is for another version of that case, and does not apply.` : [];
  });
}

function powerNote(columns: readonly ColumnResult[], { sampling }: Evidence): string | false {
  const falls = columns.flatMap((column) => column.detectableFall ?? []);
  if (falls.length === 0) return false;
  const trials = columns
    .flatMap((column) => column.cases)
    .reduce((least, { candidate }) => Math.min(least, candidate.screen.trials || least), Infinity);
  // A case that passes at this rate gets through all its first trials, unseen, one time in five.
  const unseen = percent(0.2 ** (1 / trials));
  const least = Math.max(...falls);
  const fall = least < 1 ? `under ${(least * 100).toFixed(1)} points` : 'any size';
  return (
    sampling?.subset !== 'shard' &&
    `This run could have missed a fall in the total of ${fall}, or one case that still passes over ${unseen} of the time.`
  );
}

export function notesOn(
  columns: readonly ColumnResult[],
  evidence: Evidence,
  approvals: readonly Approval[],
): string[] {
  const { baseline, candidate, sampling } = evidence;
  const cases = columns.flatMap((column) => column.cases);
  const dead = cases.filter(
    ({ candidate: side, change }) => side.trials > 0 && side.passes === 0 && change !== 'worse',
  );
  const unchecked = cases.filter(
    ({ candidate: side }) => side.trials > 0 && side.all.every((trial) => trial.checks.length === 0),
  );
  const count = (test: (trial: Trial) => unknown): number =>
    baseline.filter(test).length + candidate.filter(test).length;
  const [cached, errors] = [count((trial) => trial.cached), count((trial) => trial.outcome === 'error')];
  const unpaired = columns.filter((column) => !column.baseline).map((column) => column.name);
  return [
    count((trial) => trial.label?.simulated) > 0 &&
      'SIMULATED: these answers came from the sandbox. They say nothing about any real model.',
    ...judgeNotes(evidence),
    ...(evidence.notes ?? []),
    ...approvalNotes(columns, approvals),
    sampling?.storedBaseline &&
      'The baseline is stored and could not be re-run. Suspects were tested against the same few trials that raised the suspicion, so a smaller fall stays inconclusive, and drift in the gateway since then looks like your change.',
    sampling?.subset === 'shard' &&
      'This is one shard, so limits on the whole suite were not applied. Give all the shards to "gate" for the release verdict.',
    unpaired.length > 0 && `No baseline column pairs with ${someOf(unpaired)}.`,
    dead.length > 0 && `Never passed on the candidate, ${plural(dead.length, 'case')}: ${caseNames(dead)}.`,
    unchecked.length > 0 &&
      `No assertion checks ${plural(unchecked.length, 'case')}, so any answer passes: ${caseNames(unchecked)}.`,
    cached > 0 &&
      `${plural(cached, 'trial')} came from Promptfoo's cache. A cached trial is not new evidence: use --no-cache to draw new ones.`,
    errors > 0 && `${plural(errors, 'errored trial')} counted as neither pass nor fail.`,
    powerNote(columns, evidence),
  ].filter((note) => typeof note === 'string');
}
