import { suggest } from '../../../core/nearest.ts';
import type { Change } from '../../../model/change.ts';
import type { EarlyStop } from '../../../model/draw.ts';
import { type Finding, floorBelow, type Gap } from '../../../model/finding.ts';
import { dollars, oneLine, percent, plural } from '../../../text/display.ts';
import { describeSpend, format, list, type Mention, names } from './format.ts';
import { DOUBTS } from './proof.ts';
import { caseSentence, groupSentence, REMEDIES } from './regressions.ts';

type Of<Rule> = Finding & { rule: Rule };

export const HALTS: Record<EarlyStop['reason'], string> = {
  calls: 'The cap --max-calls was reached. Raise it',
  cost: 'The cap --max-cost was reached. Raise it',
  unpriced: '--max-cost cannot be held, because some calls have no known cost. Give the provider "prices"',
  errors: 'The first cases gave nothing but errors. Fix the cause',
};

function gapSentence(gap: Gap): string {
  switch (gap.kind) {
    case 'halted':
      return `Stopped with ${plural(gap.cases, 'case')} unsettled, after ${describeSpend(gap.spend)}. ${HALTS[gap.reason]} and go on with --resume.`;
    case 'part':
      return `Only ${gap.cases} of ${plural(gap.of, 'case')} ran, by --case or --failed. That is no pass of the suite: check all of it.`;
    case 'undrawn':
      return `Trials that the verdict needs are missing for ${plural(gap.cases, 'case')}. Fix any errors, and run the check again.`;
    case 'partial_baseline':
      return `${gap.path} covers only part of its suite, and is no baseline for ${names(gap.ids)}. Run the baseline on those too.`;
    case 'text':
      return gap.text;
  }
}

function floorSentence({ rate, floor, baselineRate, remedy }: Of<'floor'>): string {
  const below = `The candidate's pass rate of ${percent(rate)} is below "minPassRate" (${percent(floor)})`;
  const doubt = remedy ? `, by too little to tell it from noise. ${REMEDIES[remedy]}` : '.';
  if (baselineRate === undefined) return below + doubt;
  const lower = floorBelow(baselineRate);
  return `${below}${doubt} The baseline is under it too, at ${percent(baselineRate)}. If that is this suite's usual rate, set "minPassRate: ${lower}" under metadata.gate, or pass --min-pass-rate ${lower}.`;
}

function limitSentence({ option, limit, before = 0, value, effect }: Of<'limit'>): string {
  if (value === undefined) {
    const what = {
      maxCostUsd: "the candidate's cost",
      maxCostIncrease: 'the cost of some trials',
      maxP95LatencyMs: "the candidate's latency",
      maxLatencyIncrease: 'latency',
      maxFall: 'the noise',
    }[option];
    return `"${option}" cannot be checked, because ${what} is unknown.`;
  }
  switch (option) {
    case 'maxCostUsd':
      return `One pass costs ${dollars(value)}, over "${option}" (${dollars(limit)}).`;
    case 'maxCostIncrease':
      return `Cost rose from ${dollars(before)} to ${dollars(value)}, over "${option}" (${percent(limit)}).`;
    case 'maxP95LatencyMs':
      return `The p95 latency of ${value} ms is over "${option}" (${limit} ms).`;
    case 'maxLatencyIncrease':
      return `The p95 latency rose from ${before} to ${value} ms, over "${option}" (${percent(limit)})${effect === 'block' ? '.' : ', on too few slow calls to be sure. Run more trials.'}`;
    case 'maxFall':
      return `These trials could miss a fall of ${percent(value)} in the total, and "${option}" is ${percent(limit)}. Run "avalai-eval check" with a baseline that can be re-run.`;
  }
}

function reviewSentence(finding: Of<'review'>, which: string): string {
  if (finding.kind === 'not_run') return `"requireReview" names cases that did not run: ${names(finding.ids)}.`;
  if (finding.kind === 'rejected') return `Rated "fail" in a required review, ${which}.`;
  return `A required human review is missing for ${which}. A rating holds only for the answer that was rated. See "avalai-eval review --help".`;
}

function errorSentence(finding: Of<'errors'>, which: string): string {
  if (finding.kind === 'ungraded') return `No graded trial on one side, ${which}. Fix any errors, and run again.`;
  if (finding.kind === 'crash')
    return `The candidate's program broke where the baseline's did not, ${which}. Fix or approve each. ${oneLine(finding.example, 500)}`;
  const { errors, total, side, limit, commonest } = finding;
  return `${errors} of ${total} ${side} trials ended in an error (${percent(errors / total)}; the limit is ${percent(limit)}). Most often: ${oneLine(commonest, 500)}`;
}

function inputSentence(finding: Exclude<Of<'input'>, { kind: 'unreadable' }>): string {
  switch (finding.kind) {
    case 'no_common_case':
      return 'The two sides have no case in common. Cases pair by case_id or by their variables, and columns by provider label and prompt.';
    case 'unknown_metric': {
      const fix = finding.known.includes(finding.metric)
        ? 'Its judge is advisory: calibrate it.'
        : suggest(finding.metric, finding.known);
      return `"neverFail" names the metric "${finding.metric}", which no deciding check in these results has. ${fix}`.trim();
    }
    case 'unknown_slice':
      return `"slices" names the field "${finding.field}", which no case in these results has. Use language, tags, risk_level, item.FIELD or a variable of the tests.`;
  }
}

function moves(changes: readonly Change[]): string {
  return names(changes.map(({ name, before, after }) => `${name} (${before || 'not set'} → ${after || 'not set'})`));
}

export function findingSentence(finding: Finding, mention: Mention): string {
  const { cases = [] } = finding;
  const which = `${plural(cases.length, 'case')}: ${list(cases.map(mention))}`;
  if ('message' in finding) return finding.message;
  if ('details' in finding) return DOUBTS[finding.kind](finding.details, which);
  const scoreAdvice =
    'measure' in finding && finding.measure.kind === 'score'
      ? ' If less is better for this score, name it under "ignoreScores" in the policy.'
      : '';
  switch (finding.rule) {
    case 'case_floor':
      return `Under "minCasePassRate" (${percent(finding.floor)})${finding.effect === 'block' ? '' : ', by too little to tell it from noise'}, ${which}. Fix or approve each.`;
    case 'case':
      return caseSentence(finding, mention) + scoreAdvice;
    case 'suite':
    case 'slice':
      return groupSentence(finding, mention) + scoreAdvice;
    case 'floor':
      return floorSentence(finding);
    case 'limit':
      return limitSentence(finding);
    case 'never_fail':
      return `"${finding.metric}" must never fail, and ${finding.effect === 'block' ? 'failed' : 'could not be graded'} in ${which}.`;
    case 'review':
      return reviewSentence(finding, which);
    case 'errors':
      return errorSentence(finding, which);
    case 'incomplete':
      return gapSentence(finding.gap);
    case 'gain':
      return `Nothing is worse, but --expect-better found no confirmed gain.${finding.gain ? ` The pass rate moved by ${format.difference(finding.gain)} points.` : ''}`;
    case 'removed_case':
      return `Removed, ${which}. Restore or approve each.`;
    case 'removed_check':
      return `A check was loosened, removed or no longer decides: ${names(finding.changes.map(({ name }) => `"${name}"`))}, in ${which}. Restore or approve it.`;
    case 'weakened_case':
      return `A case is guarded less than before: ${moves(finding.changes)}. Restore or approve it.`;
    case 'changed_state':
      return `The test itself changed, in what a trial starts from or how its state is read: ${names(finding.changes.map(({ name }) => name))}. The checks may now pass for that reason alone. Restore or approve it.`;
    case 'loosened_policy':
      return `The policy is looser than the baseline's: ${moves(finding.changes)}. Restore or approve it.`;
    case 'removed_suite':
      return `A suite was deleted: ${names(finding.changes.map(({ name }) => name))}. Restore or approve it.`;
    case 'dependencies':
      return `${names(finding.changes.map(({ name }) => name))} changed, and the baseline's own packages could not be installed. Both sides ran on the candidate's, so that change is untested. Give the policy's "setup" a line that installs them, or approve it.`;
    case 'input':
      return inputSentence(finding);
  }
}
