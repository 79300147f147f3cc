import type { CaseResult } from '../../../model/comparison.ts';
import type { Fall, Finding, Measure, Remedy } from '../../../model/finding.ts';
import { oneLine, plural } from '../../../text/display.ts';
import { list, type Mention, tallies } from './format.ts';

export const REMEDIES: Record<Remedy, string> = {
  run_check: 'To settle it, run "avalai-eval check" on the suite, or run again with --repeat 10 --no-cache.',
  resume: 'The re-runs did not finish: go on with the same command and --resume.',
  drawn_baseline: 'Use a baseline that can be re-run, or approve the case.',
  read_trials: 'Read the trials, then fix or approve the cases that fail.',
};

const AFTER_AN_EDIT = 'Run the baseline on the new version, or approve it.';

export function measureName(measure: Measure): string {
  if ('metric' in measure)
    return `the ${measure.kind === 'score' ? 'score' : 'pass rate'} of "${oneLine(measure.metric, 80)}"`;
  return measure.kind === 'pass' ? 'the pass rate' : 'the share of replies that are not cut off';
}

/** A score falls on its own scale of 0 to 1, and a rate in points. */
function fell({ rate, interval, copies }: Fall, { kind }: Measure): string {
  const [size, low, high] = [rate, ...interval].map((value) =>
    kind === 'score' ? value.toFixed(2) : String(Math.round(value * 100)),
  );
  const doubt = copies ? 'with the same answer in every repeat' : `95% interval ${low} to ${high}`;
  return `fell by ${size}${kind === 'score' ? '' : ' points'}, ${doubt}`;
}

export function caseSentence(finding: Finding & { rule: 'case' }, mention: Mention): string {
  const { cases = [], effect } = finding;
  const listed = (figures: (result: CaseResult, index: number) => string): string =>
    list(
      cases.map(
        (result, index) =>
          `${mention(result)} (${figures(result, index)}${result.risk === 'high' ? '; high risk' : ''})`,
      ),
    );
  const count = plural(cases.length, 'case');
  if (!('falls' in finding)) {
    if (finding.kind === 'strict') return `Strict policy: ${count} got worse: ${listed(tallies)}.`;
    const passing = ({ candidate }: CaseResult): string => `passes ${candidate.passes} of ${candidate.trials}`;
    return `Added and failing, ${count}: ${listed(passing)}. Fix the failure, or approve the case.`;
  }
  const { kind, measure, falls, remedy } = finding;
  const ofPass = measure.kind === 'pass';
  const which = `${count}${ofPass ? '' : `, in ${measureName(measure)}`}: ${listed((result, index) =>
    [ofPass ? tallies(result) : [], fell(falls[index] as Fall, measure)].flat().join('; '),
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

export function groupSentence(finding: Finding & { rule: 'suite' | 'slice' }, mention: Mention): string {
  const { kind, measure, slice, fall, remedy, cases = [] } = finding;
  const where = slice
    ? `in the slice ${oneLine(slice, 80)}`
    : `across the ${kind === 'edited' ? 'edited cases' : 'suite'}`;
  const figures = `${measureName(measure)} ${fell(fall, measure)}.${cases.length > 0 ? ` Look first at ${list(cases.map(mention))}.` : ''}`;
  if (kind === 'confirmed') return `Confirmed regression ${where}: ${figures}`;
  if (kind === 'strict') return `Strict policy: ${figures}`;
  if (kind === 'edited') return `Worse ${where}, and the edits may be the cause: ${figures} ${AFTER_AN_EDIT}`;
  return `Worse ${where}, but the trials cannot tell it from noise: ${figures} ${REMEDIES[remedy]}`;
}
