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
/** Halfway between no fall and a fall of a half. A high-risk case is let go half as readily. */
const CASE_TOLL = { ordinary: 1 / 4, high: 1 / 8 };
/** So that one lost trial is forgiven after three tied pairs. */
const CREDIT_A_LOST_TRIAL = 3 / 4;
/** A group that shows no fall is let go after three sweeps. */
const GROUP_CREDIT_IN_TOLLS = 3;
/** Enough to confirm the falls that each toll lets through. A question still open there is left to a person. */
export const CAPS = { pairs: 60, sweeps: 12, sweepsForMaxFall: 60 };
/** Past this many open cases a confirmed fall is a broad one, and naming them one by one is not worth the calls. */
const MAX_CASES_TO_NAME = 10;

export interface Question {
  measure: MeasureKey;
  /** One series for a case. A group's weight is their number, because its evidence is that much dearer. */
  members: readonly Series[];
  group?: Group;
  /** Each pair adds its difference less the toll, and the question is let go when no credit is left. */
  credit: number;
  toll: number;
  /** The most pairs. */
  cap: number;
  /** The baseline less the candidate, for each fresh pair so far. */
  differences: number[];
  bet: Bet | RatesBet;
  /** `ended` is a question that another one's answer made needless. */
  state: 'open' | 'confirmed' | 'closed' | 'unsettled' | 'ended';
}

function ask(
  terms: Pick<Question, 'members' | 'group' | 'credit' | 'toll' | 'cap'>,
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
  const toll = series.result.risk === 'high' ? CASE_TOLL.high : CASE_TOLL.ordinary;
  return [ask({ members: [series], credit, toll, cap: CAPS.pairs }, onRates ? new RatesBet() : new Bet())];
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
    const toll = maxFall / 2;
    const credit = Math.max(creditToSee(maxFall, group), noticed ? GROUP_CREDIT_IN_TOLLS * toll : 0);
    return credit > SLACK ? [ask({ members, group, credit, toll, cap: CAPS.sweepsForMaxFall * n })] : [];
  }
  const toll = noticeableFall(n) / 2;
  return noticed ? [ask({ members, group, credit: GROUP_CREDIT_IN_TOLLS * toll, toll, cap: CAPS.sweeps * n })] : [];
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
    // What could not be graded pays no toll, so missing evidence never closes a question.
    if (!graded) continue;
    question.bet.add(before, after);
    question.credit += (before - after - question.toll) / question.members.length;
  }
  if (question.bet.wealth >= threshold - SLACK) question.state = 'confirmed';
  else if (question.credit <= SLACK) question.state = 'closed';
  else if (question.differences.length >= question.cap) question.state = 'unsettled';
}

export function questionedCase({ members }: Question): CaseResult {
  return (members[0] as Series).result;
}

/** A case that went from always to never is confirmed in a few pairs, and that ends the groups' questions. */
export function groupsCanWait(questions: readonly Question[]): boolean {
  const isOutright = (question: Question): boolean => {
    const { state, group, members, differences } = question;
    const blocks = !questionedCase(question).approval && questionedCase(question).change !== 'edited';
    return state === 'open' && !group && blocks && members[0]?.fall === 1 && differences.every((each) => each === 1);
  };
  const outright = new Set(questions.filter(isOutright).map(questionedCase));
  return outright.size > 0 && outright.size <= MAX_CASES_TO_NAME;
}

function endNeedless(questions: readonly Question[]): void {
  const confirmed = questions.filter(({ state }) => state === 'confirmed');
  if (confirmed.length === 0) return;
  const named = new Set(confirmed.filter(({ group }) => !group).map(questionedCase));
  const blocking = confirmed.filter(
    (question) => !questionedCase(question).approval && questionedCase(question).change !== 'edited',
  );
  const open = questions.filter(({ state }) => state === 'open');
  const suspects = new Set(
    open.filter((question) => !question.group && !named.has(questionedCase(question))).map(questionedCase),
  );
  const broad = blocking.some(({ group }) => group) && suspects.size > MAX_CASES_TO_NAME;
  for (const question of open)
    if (question.group ? blocking.length > 0 : broad || named.has(questionedCase(question))) question.state = 'ended';
}

/**
 * Replays the fresh pairs round by round. The questions were fixed before any of those were drawn, and they share
 * `alpha` by weight, so where the candidate is nowhere worse the chance of confirming any is at most `alpha`.
 */
export function answer(questions: readonly Question[], alpha: number): void {
  const weight = sum(questions.map(({ members }) => members.length));
  const asked = new Set(questions.flatMap(({ members }) => members.map(({ result }) => result)));
  const pairs = new Map([...asked].map((result) => [result, freshPairs(result)]));
  const rounds = new Set([...pairs.values()].flatMap((byRound) => [...byRound.keys()]));
  for (const round of [...rounds].sort((a, b) => a - b)) {
    for (const question of questions.filter(({ state }) => state === 'open')) {
      const drawn = question.members.map(({ result }) => pairs.get(result)?.get(round) ?? []);
      // The test of a group holds only over whole sweeps: one pair of every case.
      if (drawn.some((own) => own.length === 0)) continue;
      const taken = drawn.flatMap((own) => (question.group ? own.slice(0, 1) : own));
      take(question, taken, weight / (question.members.length * alpha));
    }
    endNeedless(questions);
  }
}
