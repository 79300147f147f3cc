// What every format shows of the cases, as plain text.

import { examples } from '../../gate/examples.ts';
import type { CaseResult, Shift } from '../../model/comparison.ts';
import { SIDES, type Side, type Trial } from '../../model/trial.ts';
import type { Verdict } from '../../model/verdict.ts';
import { isolate, shortenAtDifference } from '../../text/display.ts';
import { scrub } from '../../text/personal/scrub.ts';
import { en } from '../languages/en/index.ts';

const CHANGE_ORDER: Shift[] = ['worse', 'removed', 'errored', 'edited', 'added', 'better', 'same'];
/** Of an answer, in a terminal or a comment. */
const POSTED_LENGTH = 200;

function severity({ effect, change, evidence, risk, candidate }: CaseResult): number {
  const ranks = [
    ['block', 'inconclusive', undefined].indexOf(effect),
    CHANGE_ORDER.indexOf(change),
    ['confirmed', 'suspect', 'noise'].indexOf(evidence),
    Number(risk !== 'high'),
    Number(candidate.passes === candidate.trials),
  ];
  return ranks.reduce((total, rank) => total * 10 + rank);
}

export function allCases({ suites }: Pick<Verdict, 'suites'>): CaseResult[] {
  return suites.flatMap(({ columns }) => columns).flatMap(({ cases }) => cases);
}

export function worstFirst(cases: readonly CaseResult[]): CaseResult[] {
  return [...Map.groupBy(cases, severity)].sort(([a], [b]) => a - b).flatMap(([, same]) => same);
}

/** The cases worth a reader's time. Those of an invalid suite cannot be trusted, and are left out. */
export function notableCases(verdict: Verdict): CaseResult[] {
  const suites = verdict.suites.filter((suite) => suite.verdict !== 'invalid');
  return worstFirst(allCases({ suites }).filter(({ change, effect }) => change !== 'same' || effect !== undefined));
}

/** The suite and the column that something is in, as far as they tell it from others. */
export function placeIn({ suites }: Verdict, suite: string, column: string): string {
  const columns = suites.find(({ name }) => name === suite)?.columns ?? [];
  return [suites.length > 1 ? suite : [], columns.length > 1 ? column : []].flat().join(' / ');
}

export function changeCounts(cases: readonly CaseResult[]): [change: Shift, count: number][] {
  const groups = Map.groupBy(cases, (result) => result.change);
  return CHANGE_ORDER.flatMap((change) => (groups.has(change) ? [[change, groups.get(change)?.length ?? 0]] : []));
}

export function changeSummary(cases: readonly CaseResult[], { verdict, format } = en): string {
  const confirmed = cases.filter(({ change, evidence }) => change === 'better' && evidence === 'confirmed').length;
  const counts = changeCounts(cases).map(([change, count]) => {
    const doubt = change === 'better' && confirmed < count ? ` (${verdict.confirmedAmong(confirmed)})` : '';
    return `${format.number(count)} ${verdict.cases.shifts[change]}${doubt}`;
  });
  return `${verdict.cases.heading}: ${format.list(counts)}`;
}

export function failsAdvisoryJudge({ candidate }: CaseResult): boolean {
  return candidate.all.some(({ checks }) => checks.some(({ advisory, outcome }) => advisory && outcome === 'fail'));
}

export function status(result: CaseResult, { verdict: { cases: words }, format } = en): string {
  const { change, evidence, risk, approval } = result;
  const weighed = change === 'worse' || change === 'better' || (change === 'edited' && evidence !== 'noise');
  const parts = [
    words.shifts[change],
    weighed && words.evidence[evidence],
    risk === 'high' && words.highRisk,
    approval && words.accepted,
    failsAdvisoryJudge(result) && words.advisoryFailed,
  ];
  return format.list(parts.filter((part) => typeof part === 'string'));
}

/** Why a trial did not pass, a line for each check. */
export function describeFaults(trial: Trial | undefined, { verdict: words, reason: reword } = en): string[] {
  const checks = trial?.checks.filter((check) => check.outcome !== 'pass' && check.reason !== '') ?? [];
  const lines = checks.map(
    ({ metric, advisory, reason }) =>
      `${advisory ? words.totals.advisory(isolate(metric)) : isolate(metric)}: ${reword(reason)}`,
  );
  if (lines.length > 0) return lines;
  if (trial?.error) return [`${words.cases.error}: ${trial.error}`];
  return trial?.cut ? [words.cases.cut] : [];
}

/** What is printed or posted of a case's trial. */
export interface PostedExample {
  side: Side;
  output: string;
  scores: string;
  faults: string[];
}

/**
 * The examples of a case with no personal data. They are scrubbed with the input and the tool calls, whose fields say
 * what a value is that a reason quotes bare. Equal values get equal stand-ins, so a difference still shows.
 */
export function postedExamples(result: CaseResult, language = en): PostedExample[] {
  const shown = examples(result);
  const whole = SIDES.flatMap((side) => {
    const trial = shown[side];
    if (!trial) return [];
    const { output = '', input = [], transcript } = trial.detail ?? {};
    const context = [Object.fromEntries(input.map(({ name, text }) => [name, text])), transcript];
    return { side, output, scores: describeScores(trial, language), faults: describeFaults(trial, language), context };
  });
  return scrub(whole).map(({ context: _, ...example }, place, all) => ({
    ...example,
    output: shortenAtDifference(example.output, all[1 - place]?.output ?? '', POSTED_LENGTH),
  }));
}

/** The scores of a trial that say more than pass or fail, as in "tone 0.50, similar 0.81". */
export function describeScores(trial: Trial | undefined, { format } = en): string {
  return format.list(
    (trial?.checks ?? []).flatMap(({ metric, score }) =>
      score === undefined ? [] : `${format.name(metric)} ${format.number(score, 2)}`,
    ),
  );
}
