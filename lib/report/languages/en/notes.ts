import type { Note } from '../../../model/note.ts';
import type { Approval } from '../../../model/policy.ts';
import { oneLine, percent, plural } from '../../../text/display.ts';
import { describeSpend, names } from './format.ts';

function approved({ case_id, change }: Approval): string {
  return change === undefined ? oneLine(String(case_id), 80) : `The change to ${oneLine(change, 80)}`;
}

function which(ids: readonly string[]): string {
  return `${plural(ids.length, 'case')}: ${names(ids)}`;
}

export const notes: { [Kind in Note['kind']]: (note: Note & { kind: Kind }) => string } = {
  simulated: () => 'SIMULATED: these answers came from the sandbox. They say nothing about any real model.',
  stored_baseline: () =>
    'The baseline is stored and could not be re-run. Suspects were tested against the same few trials that raised the suspicion, so a smaller fall stays inconclusive, and drift in the gateway since then looks like your change.',
  one_shard: () =>
    'This is one shard, so limits on the whole suite were not applied. Give all the shards to "gate" for the release verdict.',
  same_moment: () =>
    'Both files are from runs that began at the same moment. If they are one run, this shows nothing about a change.',
  older_candidate: () =>
    'The candidate run is older than the baseline. Check the order of the files, and that the candidate is not stale.',
  nothing_differs: ({ ownCode }) =>
    ownCode
      ? 'Nothing differs between the two sides in their prompts, providers, options and cases. Unless your code or the gateway changed, this says nothing about any change.'
      : 'Nothing differs between the two sides: they sent identical requests, so this says nothing about any change.',
  same_requests: () =>
    'Both sides sent identical requests for the cases that they share. Only the tests or the policy differ.',
  no_baseline: ({ ref }) =>
    `This suite is new since ${oneLine(ref, 80)}, so it had no baseline, and was held to its policy alone.`,
  dependencies: ({ files, installed }) =>
    `The dependencies changed (${names(files)}). ${installed ? 'The baseline ran on its own, which npm ci installed.' : "This suite runs no code of yours, so both sides ran on the candidate's."}`,
  advisory: ({ metric }) =>
    `ADVISORY: the judge behind "${metric}" has no current, trusted calibration on human labels. Its scores are shown and block nothing.`,
  override: ({ metric }) =>
    `OVERRIDE: the judge behind "${metric}" counts because the suite says so. It is not calibrated.`,
  trusted: ({ metric }) =>
    `The judge behind "${metric}" is trusted: it agreed with people in its calibration, so it can block.`,
  unnamed_approvals: ({ path }) =>
    `${path} was not read, because nothing names it. Give it as metadata.gate.approvals in the suite, or with --approvals.`,
  unbounded_score: ({ metric }) => `The score of "${metric}" goes outside 0 to 1, so it is shown and not tested.`,
  advisory_fall: ({ metric, before, after, names: ids }) =>
    `The advisory judge behind "${metric}" gave lower scores in ${which(ids)}. Its mean went from ${before.toFixed(2)} to ${after.toFixed(2)}. This blocks nothing.`,
  different_judges: ({ metric, before, after }) =>
    `DIFFERENT JUDGES graded "${metric}" on the two sides (${before} and ${after}), so a change there may be the judge's.`,
  accepted: ({ approval }) =>
    `${approved(approval)} is accepted by ${oneLine(approval.by, 80)}: ${oneLine(approval.reason, 300)}`,
  stale_approval: ({ approval }) =>
    `The approval of ${approved(approval)} is for another version of that case, and does not apply.`,
  unpaired_columns: (note) => `No baseline column pairs with ${names(note.names)}.`,
  never_passed: (note) => `Never passed on the candidate, ${which(note.names)}.`,
  unchecked: (note) =>
    `No assertion checks ${plural(note.names.length, 'case')} in a way that can block, so no total counts ${note.names.length === 1 ? 'it' : 'them'}: ${names(note.names)}.`,
  added_passing: (note) => `Added, and passes every trial, ${which(note.names)}.`,
  added_failing: (note) => `Added, and fails some or all trials, ${which(note.names)}.`,
  cached: ({ count }) =>
    `${plural(count, 'trial')} came from Promptfoo's cache. A cached trial is not new evidence: use --no-cache to draw new ones.`,
  errored: ({ count }) => `${plural(count, 'errored trial')} counted as neither pass nor fail.`,
  unpriced: ({ count }) =>
    `The gateway sent no cost for ${plural(count, 'trial')}, so that cost is unknown. Give the provider "prices", or fetch the bill with "avalai-eval cost".`,
  awaiting_review: ({ count }) => `${plural(count, 'mined or drafted row')} did not run, for lack of a review.`,
  recalled: ({ count }) => `${plural(count, 'baseline trial')} came from the history, and cost no call.`,
  cut_replies: ({ baseline, candidate }) =>
    `Replies that were cut off before their end: ${baseline} on the baseline, ${candidate} on the candidate.`,
  crashes: ({ baseline, candidate }) =>
    `Trials in which the program crashed, hung or flooded its output: ${baseline} on the baseline, ${candidate} on the candidate. Each counts as a failure.`,
  out_of_turns: ({ baseline, candidate }) =>
    `Conversations that reached "max_turns" with the simulated user's goal not met: ${baseline} on the baseline, ${candidate} on the candidate. Only their checks decide.`,
  unrecorded: ({ count }) =>
    `In ${plural(count, 'trial')} the program made no call through the recorder, so that cost is unknown. If it calls a model, have it take its base URL and key from the environment.`,
  coverage: ({ path, ran, total }) => `${path} covers only ${ran} of its suite's ${total} cases.`,
  tag: ({ tag }) => `Only the cases tagged "${tag}" ran. With --against, added and edited cases run too.`,
  spend: ({ spend, shard }) => `${shard ? `Shard ${shard}` : 'This check'} made ${describeSpend(spend)}.`,
  copies: ({ count }) =>
    `In ${plural(count, 'case')} every repeat was a copy of the first answer, as at temperature 0. That is one trial a side. It shows how exactly that input is answered, and not how often a similar input, or a sampled answer, would fail.`,
  could_miss: ({ fall, caseRate }) =>
    `This run could have missed a fall in the total of ${fall < 1 ? `under ${(fall * 100).toFixed(1)} points` : 'any size'}, or one case that still passes over ${percent(caseRate)} of the time.`,
  text: ({ text }) => text,
};
