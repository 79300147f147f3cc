import type { CaseResult } from '../../model/comparison.ts';
import { caseTitle } from '../../model/comparison.ts';
import type { Finding, Measure, Remedy } from '../../model/finding.ts';
import type { Estimate } from '../../stats/summary.ts';
import { oneLine, plural, someOf } from '../../text/display.ts';
import { caseNames, MOST_NAMED, tallies } from './words.ts';

export const REMEDIES: Record<Remedy, string> = {
  run_check: 'To settle it, run "avalai-eval check" on the suite, or run again with --repeat 10 --no-cache.',
  resume: 'The re-runs did not finish: go on with "check --resume".',
  drawn_baseline: 'Use a baseline that can be re-run, or approve the case.',
  read_trials: 'Read the trials, then mend or approve the cases that fail.',
};

const AFTER_AN_EDIT = 'Run the baseline on the new version, or approve it.';

function measureName(measure: Measure): string {
  if ('metric' in measure)
    return `the ${measure.kind === 'score' ? 'score' : 'pass rate'} of "${oneLine(measure.metric, 80)}"`;
  return measure.kind === 'pass' ? 'the pass rate' : 'the share of replies that are not cut off';
}

/** A score falls on its own scale of 0 to 1, and a rate in points. */
function fell({ rate, interval }: Estimate, { kind }: Measure): string {
  const [size, low, high] = [rate, ...interval].map((value) =>
    kind === 'score' ? value.toFixed(2) : String(Math.round(value * 100)),
  );
  return `fell by ${size}${kind === 'score' ? '' : ' points'}, 95% interval ${low} to ${high}`;
}

function listed(cases: readonly CaseResult[], figures: (result: CaseResult, index: number) => string): string {
  const entry = (result: CaseResult, index: number): string =>
    `${oneLine(caseTitle(result), 80)} (${figures(result, index)}${result.risk === 'high' ? '; high risk' : ''})`;
  return someOf(cases.map(entry), MOST_NAMED);
}

export function caseSentence(finding: Finding & { rule: 'case' }): string {
  const { cases = [], effect } = finding;
  const count = plural(cases.length, 'case');
  if (!('falls' in finding)) {
    if (finding.kind === 'strict') return `Strict policy: ${count} got worse: ${listed(cases, tallies)}.`;
    const passing = ({ candidate }: CaseResult): string => `passes ${candidate.passes} of ${candidate.trials}`;
    return `Added and failing, ${count}: ${listed(cases, passing)}. Mend the failure, or approve the case.`;
  }
  const { kind, measure, falls, remedy } = finding;
  const ofPass = measure.kind === 'pass';
  const which = `${count}${ofPass ? '' : `, in ${measureName(measure)}`}: ${listed(cases, (result, index) =>
    [ofPass ? tallies(result) : [], fell(falls[index] as Estimate, measure)].flat().join('; '),
  )}.`;
  if (kind === 'confirmed') return `Confirmed regression in ${which}`;
  if (kind === 'edited')
    return `Edited and now ${ofPass ? 'passing less often' : 'doing worse'}, ${which} ${AFTER_AN_EDIT}`;
  const doubt =
    effect === 'block'
      ? 'Worse and not cleared, where the risk is high'
      : 'Worse, but the trials cannot tell it from noise';
  return `${doubt}, ${which} ${REMEDIES[remedy]}`;
}

export function groupSentence({
  kind,
  measure,
  slice,
  fall,
  remedy,
  cases = [],
}: Finding & { rule: 'suite' | 'slice' }): string {
  const where = slice
    ? `in the slice ${oneLine(slice, 80)}`
    : `across the ${kind === 'edited' ? 'edited cases' : 'suite'}`;
  const figures = `${measureName(measure)} ${fell(fall, measure)}.${cases.length > 0 ? ` Look first at ${caseNames(cases)}.` : ''}`;
  if (kind === 'confirmed') return `Confirmed regression ${where}: ${figures}`;
  if (kind === 'strict') return `Strict policy: ${figures}`;
  if (kind === 'edited') return `Worse ${where}, and the edits may be the cause: ${figures} ${AFTER_AN_EDIT}`;
  return `Worse ${where}, but the trials cannot tell it from noise: ${figures} ${REMEDIES[remedy]}`;
}
