// Whatever looks worse after the first trials becomes a question, which fresh pairs of trials then answer.
import type { CaseResult } from '../../model/comparison.ts';
import type { Purpose, Trial } from '../../model/trial.ts';
import { Bet, RatesBet } from '../../stats/betting.ts';
import { SLACK, sampleVariance, sum } from '../../stats/summary.ts';
import { type Group, noticeableFall } from '../groups.ts';
import { type MeasureKey, measured, type Series } from '../measures.ts';

/** A case that drops to a half gets through three trials one time in eight, and one that drops to a fifth hardly ever. */
export const SCREEN_TRIALS = 3;
/** One pair a round would save about five calls, and nearly double the rounds. */
export const PAIRS_A_ROUND = 3;
/** Halfway between no fall and a fall of a half. A high-risk case is cleared half as readily. */
const CASE_BREAK_EVEN = { ordinary: 1 / 4, high: 1 / 8 };
/** So that one lost trial is forgiven after three tied pairs. */
const CREDIT_A_LOST_TRIAL = 3 / 4;
/** A group that shows no fall is cleared after three sweeps. */
const GROUP_CREDIT_IN_SWEEPS = 3;
/** Enough to confirm the falls that are above each break-even. A question still open there is left to a person. */
export const CAPS = { pairs: 60, sweeps: 12, sweepsForMaxFall: 60 };
/** Past this many open cases a confirmed fall is a broad one, and naming them one by one is not worth the calls. */
const MAX_CASES_TO_NAME = 10;
/** A case that went from always to never is the likeliest to be confirmed, so such cases get this much of the error budget. */
const SHARE_OF_OUTRIGHT_BREAKS = 3 / 4;

export interface Question {
  measure: MeasureKey;
  /** One series for a case. A group's weight is their number, because its evidence is that much dearer. */
  members: readonly Series[];
  group?: Group;
  /** Each pair adds its difference less this break-even fall, and the question is cleared when no credit is left. */
  credit: number;
  breakEven: number;
  /** The most pairs. */
  cap: number;
  /** The baseline less the candidate, for each fresh pair so far. */
  differences: number[];
  bet: Bet | RatesBet;
  /** `ended` is a question that another one's answer made needless. */
  state: 'open' | 'confirmed' | 'closed' | 'unsettled' | 'ended';
}

function ask(
  terms: Pick<Question, 'members' | 'group' | 'credit' | 'breakEven' | 'cap'>,
  bet: Question['bet'] = new Bet(),
): Question {
  const { measure } = terms.members[0] as Series;
  return { ...terms, measure, differences: [], bet, state: 'open' };
}

/** More than half a trial was lost. Fewer than the usual trials do not make the bar higher. */
export function looksLower({ fall, candidate }: Series): boolean {
  return Math.max(SCREEN_TRIALS, candidate.length) * fall > 1 / 2 + SLACK;
}

export function caseQuestion(series: Series, onRates: boolean): Question[] {
  if (!looksLower(series)) return [];
  const credit = CREDIT_A_LOST_TRIAL * series.candidate.length * series.fall;
  const breakEven = series.result.risk === 'high' ? CASE_BREAK_EVEN.high : CASE_BREAK_EVEN.ordinary;
  return [ask({ members: [series], credit, breakEven, cap: CAPS.pairs }, onRates ? new RatesBet() : new Bet())];
}

/** The fall that a group's question is stopped by about nine times in ten. */
export function fallSeenBy(cases: number, maxFall = 1): number {
  return Math.min(maxFall, 2 * noticeableFall(cases));
}

/** Wald's boundary for missing a fall of `maxFall` one time in ten, so that trials are bought only while in doubt. */
function creditToSee(maxFall: number, { members, fall }: Group): number {
  const n = members.length;
  // First trials that all passed do not show that there is no noise, so a fall half that size is assumed to add some.
  const spread = Math.max(sum(members.map(({ candidate }) => sampleVariance(candidate))), (n * maxFall) / 2);
  const trials = sum(members.map(({ candidate }) => candidate.length)) / n;
  return trials * (fall - maxFall / 2) + (Math.LN10 * ((2 * spread) / n ** 2)) / maxFall;
}

export function groupQuestion(group: Group, maxFall: number | undefined): Question[] {
  const { members, measure, slice, fall } = group;
  const n = members.length;
  const noticed = n > 1 && fall > noticeableFall(n) + SLACK;
  if (maxFall !== undefined && maxFall < fallSeenBy(n) && measure === 'pass' && !slice) {
    const breakEven = maxFall / 2;
    const credit = Math.max(creditToSee(maxFall, group), noticed ? GROUP_CREDIT_IN_SWEEPS * breakEven : 0);
    return credit > SLACK ? [ask({ members, group, credit, breakEven, cap: CAPS.sweepsForMaxFall * n })] : [];
  }
  const breakEven = noticeableFall(n) / 2;
  return noticed
    ? [ask({ members, group, credit: GROUP_CREDIT_IN_SWEEPS * breakEven, breakEven, cap: CAPS.sweeps * n })]
    : [];
}

/** A pair whose trial could not be graded on this measure is a tie. */
type FreshPair = [baseline: Trial, candidate: Trial];

/** A case's fresh pairs by round, each round's in the order of their copies. */
export function freshPairs(
  { baseline, candidate }: CaseResult,
  purpose: Purpose = 'confirm',
): Map<number, FreshPair[]> {
  const drawn = (trials: readonly Trial[]): Map<string, Trial> => {
    const fresh = new Map<string, Trial>();
    for (const trial of trials) {
      const slot = `${trial.round} ${trial.copy}`;
      if (trial.purpose === purpose && (trial.outcome !== 'error' || !fresh.has(slot))) fresh.set(slot, trial);
    }
    return fresh;
  };
  const before = drawn(baseline.all);
  const pairs = [...drawn(candidate.all)].flatMap(([slot, after]): FreshPair[] => {
    const partner = before.get(slot);
    return partner ? [[partner, after]] : [];
  });
  return Map.groupBy(pairs, ([{ round }]) => round);
}

function take(question: Question, pairs: readonly FreshPair[], threshold: number): void {
  for (const [baseline, candidate] of pairs) {
    const [before, after] = [measured(baseline, question.measure), measured(candidate, question.measure)];
    const graded = before !== undefined && after !== undefined;
    question.differences.push(graded ? before - after : 0);
    // What could not be graded costs no credit, so missing evidence never closes a question.
    if (!graded) continue;
    question.bet.add(before, after);
    question.credit += (before - after - question.breakEven) / question.members.length;
  }
  if (question.bet.wealth >= threshold - SLACK) question.state = 'confirmed';
  else if (question.credit <= SLACK) question.state = 'closed';
  else if (question.differences.length >= question.cap) question.state = 'unsettled';
}

export function questionedCase({ members }: Question): CaseResult {
  return (members[0] as Series).result;
}

/** Whether a fall blocks once it is confirmed. */
export function canBlock(question: Question): boolean {
  const { approval, change } = questionedCase(question);
  return !approval && change !== 'edited';
}

/** Only the first trials decide this, so it is known before any fresh pair is drawn. */
function brokeOutright({ group, members }: Question): boolean {
  return !group && members[0]?.fall === 1;
}

/** A case that went from always to never is confirmed in a few pairs, and that spares the sweeps of the whole suite. */
export function sweepsCanWait(questions: readonly Question[]): boolean {
  const losing = questions.filter(
    (each) =>
      each.state === 'open' && brokeOutright(each) && canBlock(each) && each.differences.every((fall) => fall === 1),
  );
  const cases = new Set(losing.map(questionedCase));
  return cases.size > 0 && cases.size <= MAX_CASES_TO_NAME;
}

function endNeedless(questions: readonly Question[]): void {
  const confirmed = questions.filter(({ state }) => state === 'confirmed');
  if (confirmed.length === 0) return;
  const named = new Set(confirmed.filter(({ group }) => !group).map(questionedCase));
  const blocking = confirmed.filter(canBlock);
  const open = questions.filter(({ state }) => state === 'open');
  const suspects = new Set(
    open.filter((question) => !question.group && !named.has(questionedCase(question))).map(questionedCase),
  );
  const broad = blocking.some(({ group }) => group) && suspects.size > MAX_CASES_TO_NAME;
  for (const question of open)
    if (question.group ? blocking.length > 0 : broad || named.has(questionedCase(question))) question.state = 'ended';
}

/** In a flaky suite a case goes from always to never by chance, so that counts only where most cases in question did. */
function clearBreaks(questions: readonly Question[]): Question[] {
  const outright = questions.filter(brokeOutright);
  const countCases = (some: readonly Question[]): number => new Set(some.map(questionedCase)).size;
  return countCases(outright) > countCases(questions.filter(({ group }) => !group)) / 2 ? outright : [];
}

/** Each question's share of the error budget. The shares add up to 1. */
function budgetShares(questions: readonly Question[], favoured: readonly Question[]): (question: Question) => number {
  const weight = sum(questions.map(({ members }) => members.length));
  const ofFavoured = favoured.length > 0 ? Math.max(SHARE_OF_OUTRIGHT_BREAKS, favoured.length / weight) : 0;
  const isFavoured = new Set(favoured);
  return (question) =>
    isFavoured.has(question)
      ? ofFavoured / favoured.length
      : ((1 - ofFavoured) * question.members.length) / (weight - favoured.length);
}

/**
 * Replays the fresh pairs round by round. The questions and their shares of `alpha` were fixed before any of those were
 * drawn, so where the candidate is nowhere worse the chance of confirming any is at most `alpha`.
 */
export function answerQuestions(questions: readonly Question[], alpha: number, onRates: boolean): void {
  const share = budgetShares(questions, onRates ? clearBreaks(questions) : []);
  const asked = new Set(questions.flatMap(({ members }) => members.map(({ result }) => result)));
  const pairs = new Map([...asked].map((result) => [result, freshPairs(result)]));
  const rounds = new Set([...pairs.values()].flatMap((byRound) => [...byRound.keys()]));
  for (const round of [...rounds].sort((a, b) => a - b)) {
    for (const question of questions.filter(({ state }) => state === 'open')) {
      const drawn = question.members.map(({ result }) => pairs.get(result)?.get(round) ?? []);
      // The test of a group holds only over whole sweeps: one pair of every case.
      if (drawn.some((own) => own.length === 0)) continue;
      const taken = drawn.flatMap((own) => (question.group ? own.slice(0, 1) : own));
      take(question, taken, 1 / (share(question) * alpha));
    }
    endNeedless(questions);
  }
}
