// The words of a verdict, apart from its findings and notes.
import type { Cause } from '../../../model/cause.ts';
import type { Change } from '../../../model/change.ts';
import type { Evidence, Shift } from '../../../model/comparison.ts';
import type { Spend } from '../../../model/spend.ts';
import type { Decision, Gain } from '../../../model/verdict.ts';
import { plural } from '../../../text/display.ts';
import { describeSpend, name, names } from './format.ts';

const headlines: Record<Decision, string> = {
  pass: 'PASS: safe to ship, as far as this suite can tell',
  block: 'BLOCK: do not ship',
  inconclusive: 'INCONCLUSIVE: not shown to be safe',
  invalid: 'INVALID: these results cannot support a verdict',
};

function asWritten<Word extends string>(...words: Word[]): Record<Word, string> {
  return Object.fromEntries(words.map((word) => [word, word as string])) as Record<Word, string>;
}

/** A case that was cleared may not be noise. All that is known is that no fall was confirmed. */
const evidence: Record<Evidence, string> = { confirmed: 'confirmed', suspect: 'suspect', noise: 'not confirmed' };

function passed({ cases, accepted, hadBaseline }: { cases: number; accepted: number; hadBaseline: boolean }): string {
  const regressions = hadBaseline
    ? `${accepted > 0 ? 'No other' : 'No'} regression in ${plural(cases, 'case')}`
    : `There was no baseline for ${plural(cases, 'case')}`;
  const tradeOffs =
    accepted > 0 ? `${plural(accepted, 'trade-off')} ${accepted === 1 ? 'was' : 'were'} accepted by an approval. ` : '';
  return `${tradeOffs}${regressions}, and no policy limit is broken.`;
}

const NOT_FOUND: Record<NonNullable<Cause['why']>, string> = {
  no_single_edit:
    'Undoing one or two edits did not surely mend it. Several small edits may add up, or the cause is outside the branch.',
  nothing_to_undo:
    'No case fell with an edit of its requests that could be undone. With --against, commits are searched too.',
  stopped: 'The search was stopped. Raise any cap, and go on with --resume --blame.',
  not_searched: 'So many cases broke that these were left. Mend the others first.',
};

/** A sentence that can be passed on with no other context. */
function better({ difference, interval, cases, ofTotal }: Gain): string {
  const [size, low, high] = [difference, ...interval].map((value) => Math.round(value * 100));
  const total = `the pass rate rose by ${size} points (95% interval ${low} to ${high})`;
  const named = `${plural(cases.length, 'case')} ${cases.length === 1 ? 'passes' : 'pass'} more often: ${names(cases)}`;
  return `Confirmed better: ${[ofTotal ? total : [], cases.length > 0 ? named : []].flat().join(', and ')}`;
}

export const verdict = {
  better,
  noGain: 'INCONCLUSIVE: no worse, but not shown to be better',
  ofPart: (cases: number, of: number): string =>
    `PASS: for ${cases} of ${plural(of, 'case')} only. This is no pass of the suite`,
  stillFailing: (count: number): string => `But ${plural(count, 'case')} ${count === 1 ? 'fails' : 'fail'} every trial`,
  skipped: (count: number): string =>
    `${plural(count, 'case')} needed no call: ${count === 1 ? 'its' : 'their'} requests and checks are the same on both sides.`,
  confirmedAmong: (confirmed: number): string => (confirmed > 0 ? `${confirmed} confirmed` : 'not confirmed'),
  headlines,
  passed,
  addedFailing: (count: number): string =>
    `But ${plural(count, 'added case')} ${count === 1 ? 'fails' : 'fail'} every trial`,
  decisions: asWritten<Decision>('pass', 'block', 'inconclusive', 'invalid'),
  sides: asWritten('baseline', 'candidate'),
  allSuitesMade: (spend: Spend): string => `All suites together made ${describeSpend(spend)}.`,
  suiteTable: ['suite', 'verdict', 'size', 'found'],
  caseCount: (count: number): string => plural(count, 'case'),
  findingCount: (count: number): string => plural(count, 'finding'),
  holding: 'Cases that hold the release',
  howToAccept: 'How to accept a trade-off',
  toAccept:
    'To accept a trade-off on purpose, put it in approvals.yaml beside the suite. Name that file as metadata.gate.approvals in the suite, or with --approvals:',
  uncommitted: ', with uncommitted changes',
  shortened: 'Shortened to fit. The rest is in report.html.',
  moreInPage: (count: number): string => `… and ${count} more, in report.html`,

  changes: {
    heading: (suite: string | undefined): string => `What changed${suite ? ` in ${suite}` : ''}`,
    kinds: asWritten<Change['kind'] | 'label'>(
      'prompt',
      'provider',
      'check',
      'case',
      'policy',
      'file',
      'instruction',
      'tool',
      'parameter',
      'model',
      'label',
    ),
    move: (before: string | undefined, after: string | undefined): string =>
      `${before || 'not set'} → ${after || 'not set'}`,
    onlySpacing: 'only in its spacing',
    moreLines: (count: number): string => `… and ${count} more lines`,
    wholeCases: (shift: string, names: string): string => `cases ${shift}: ${names}`,
    commits: (baseline: string, candidate: string): string =>
      `Baseline: ${baseline}. Candidate: the working tree on ${candidate}.`,
  },

  totals: {
    heading: 'Totals',
    none: 'none',
    passRate: 'pass rate [95%]',
    passPower: (power: number): string => `pass^${power}`,
    advisory: (metric: string): string => `${metric} (advisory)`,
    corrected: (metric: string): string => `${metric}, corrected for judge error`,
    meanScore: (metric: string): string => `mean score of ${metric}`,
    judgeCost: 'judge cost',
    simulatedUserCost: 'simulated user cost',
    cases: 'cases',
    trials: 'trials',
    errors: 'errors',
    allChecks: 'all checks',
    differences: 'The candidate less the baseline, case by case, with 95% intervals. Rates are in points.',
    tested: 'as tested',
    allFigures: 'All figures, side by side',
    /** `change` is in percent. */
    move: (title: string, before: string, after: string, change: string | undefined): string =>
      `${title}: ${before} → ${after}${change ? `, a change of ${change}%` : ''}`,
    worse: 'worse',
    better: 'better',
    latency: 'p95 latency',
  },

  cases: {
    heading: 'Cases',
    shifts: { ...asWritten<Shift>('worse', 'better', 'same', 'added', 'removed', 'edited'), errored: 'ungraded' },
    evidence,
    highRisk: 'high risk',
    accepted: 'accepted',
    advisoryFailed: 'failed an advisory judge',
    all: 'all',
    holding: 'holding the release',
    failing: 'failing on the candidate',
    filter: 'Filter the cases',
    search: 'Search ids, inputs and answers',
    /** The page puts the two numbers in place of the braces. */
    shown: '{shown} of {found} shown',
    more: 'Show more',
    noMatch: 'No case matches this search and filter.',
    clear: 'Show all cases',
    unknownCase: 'This link names a case that is not in this report.',
    wholeText: 'The whole text',
    omitted: (count: number): string => `The ${count} least severe cases are only in verdict.json.`,
    legend: 'Trials: ✓ pass, ✗ fail, ! error. Underlined ones are re-runs, which stay out of the totals.',
    input: 'Input',
    image: 'an image from the input',
    imageLeftOut: 'An image is not shown here, because of its size or its type.',
    acceptedBy: (by: string, reason: string): string => `Accepted by ${by}: ${reason}`,
    howToAccept:
      'To accept this on purpose, add this entry under "approvals:" in the file that the suite\'s metadata.gate.approvals names, and say who and why. It holds only for this version of the case.',
    id: 'case id',
    notRun: 'Not run.',
    fromHistory: 'From the history, which keeps no answers.',
    emptyAnswer: 'The answer is empty.',
    scores: 'scores',
    error: 'error',
    cut: 'finished: the reply was cut off before its end',
    requestIds: 'request ids',
  },

  causes: {
    heading: 'Cause',
    commit: (commit: string | undefined, subject: string): string =>
      commit ? `commit ${commit.slice(0, 10)}, ${name(subject)}` : 'your uncommitted work',
    confirmed({ cases, edits, with: made, without }: Cause): string {
      const [isCommit, isOne] = [edits[0]?.kind === 'commit', edits.length === 1];
      const subject = isOne
        ? `This ${isCommit ? 'commit' : 'edit'} broke`
        : isCommit
          ? 'One of these commits broke'
          : 'Each of these edits is enough to break';
      const it = isOne ? 'it' : 'them';
      return `${subject} ${names(cases)}: ${made?.passes}/${made?.trials} with ${it}, ${without?.passes}/${without?.trials} without.`;
    },
    notFound: ({ cases, why = 'no_single_edit' }: Cause): string =>
      `No cause was found${cases.length > 0 ? ` for ${names(cases)}` : ''}. ${NOT_FOUND[why]}`,
  },

  states: {
    heading: 'Final state',
    absent: 'absent',
    field: (field: string, before: string, after: string): string => `state ${name(field)}: ${before} → ${after}`,
    more: 'More fields of the state differ.',
    sameCalls: (tools: readonly string[]): string =>
      `Both sides made the same calls and got the same answers, but left another state. Look at what ${names(tools)} really ${tools.length === 1 ? 'does' : 'do'}.`,
  },

  timeline: {
    heading: 'Steps',
    roles: asWritten('system', 'user', 'assistant'),
    simulatedUser: 'simulated user',
    inner: 'model, to the program',
    step: (number: number): string => `step ${number}`,
    firstDifference: 'first difference',
    noCall: 'no such call',
    notRun: 'not run',
    more: (count: number): string => `${count} more steps are in the results file.`,
  },
};
