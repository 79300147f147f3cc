// The rule of `check`: screen, top up the baseline where things look worse, then put each question to fresh pairs.
import type { CaseResult, CaseSide, ColumnPair } from '../../model/comparison.ts';
import type { Sampling } from '../../model/draw.ts';
import type { Finding, Remedy } from '../../model/finding.ts';
import { SIDES, type Trial } from '../../model/trial.ts';
import { meanDifference, RatesBet, rateDifference } from '../../stats/betting.ts';
import { type Estimate, sum } from '../../stats/summary.ts';
import { comparable, isGraded } from '../compare.ts';
import { groupSeries, noticeableFall } from '../groups.ts';
import {
  collectSeries,
  distinct,
  fallIn,
  type MeasureKey,
  measuresIn,
  openingTrials,
  type Series,
} from '../measures.ts';
import { findImprovements, testGroups } from './exact-tests.ts';
import { explainsFloor, fixedFloor, sweptFloor } from './floor.ts';
import {
  answerQuestions,
  canBlock,
  caseQuestion,
  fallSeenBy,
  groupQuestion,
  looksLower,
  PAIRS_A_ROUND,
  type Question,
  questionedCase,
  sweepsCanWait,
} from './questions.ts';
import {
  askForTrials,
  type CaseAnswer,
  caseFindings,
  caseMarks,
  type DrawingRule,
  groupFinding,
  type Need,
  type Weighing,
} from './rule.ts';

/** The chance that a candidate which is nowhere worse is blocked, over all questions, shards and suites together. */
const ALPHA = 0.01;
/** However many first trials a case has, one that still passes more often than this is cleared. */
const HIGHEST_RATE_CAUGHT = 0.6;

function screenTrials({ all }: CaseSide): Trial[] {
  return all.filter(({ purpose }) => purpose === 'screen');
}

function shardOfCase({ candidate }: CaseResult): number {
  return candidate.all[0]?.shard ?? 1;
}

/** Where the candidate failed or looks lower, the baseline gets as many fresh trials as the candidate had. */
function topUp(result: CaseResult, measures: ReadonlySet<MeasureKey>): Need[] {
  const { passes, trials } = result.candidate.screen;
  if (passes === trials && !collectSeries(result, measures, screenTrials).some(looksLower)) return [];
  return askForTrials(
    result,
    'baseline',
    'top_up',
    trials - openingTrials(result.baseline).filter((trial) => !trial.recalled).length,
  );
}

function questionsOn(series: readonly Series[][], maxFall: number | undefined, onRates: boolean): Question[] {
  const ofCases = series.flatMap((own) =>
    distinct(own.filter(looksLower), (each) => [each]).flatMap((each) => caseQuestion(each, onRates)),
  );
  const columns = Map.groupBy(series.flat(), ({ result }) => result.column);
  const groups = [...columns.values()].flatMap(groupSeries);
  return [...ofCases, ...groups.flatMap((group) => groupQuestion(group, maxFall))];
}

function pairsFor(questions: readonly Question[]): Need[] {
  const counts = new Map<CaseResult, number>();
  for (const { state, group, members } of questions)
    for (const { result } of state === 'open' ? members : [])
      if (!result.approval) counts.set(result, Math.max(counts.get(result) ?? 0, group ? 1 : PAIRS_A_ROUND));
  return [...counts].flatMap(([result, count]) =>
    SIDES.flatMap((side) => askForTrials(result, side, 'confirm', count)),
  );
}

/** From the fresh pairs, because the trials that raised a question overstate its fall. */
function estimateFall({ differences, members, bet }: Question): Estimate {
  if (bet instanceof RatesBet && bet.pairs.length > 0) return rateDifference(bet.pairs);
  return differences.length > 0 ? meanDifference(differences) : fallIn(members);
}

function remedyFor({ state }: Question): Remedy {
  return state === 'open' ? 'resume' : 'read_trials';
}

function toCaseAnswer(question: Question): CaseAnswer {
  const { measure, state } = question;
  const result = questionedCase(question);
  const confirmed = state === 'confirmed';
  return {
    result,
    measure,
    evidence: confirmed ? 'confirmed' : state === 'closed' ? 'noise' : 'suspect',
    effect: confirmed && (result.change !== 'edited' || result.risk === 'high') ? 'block' : 'inconclusive',
    fall: () => estimateFall(question),
    remedy: remedyFor(question),
  };
}

/** Whether the cases that are confirmed one by one account for a group's whole fall. */
function isExplained({ group, members }: Question, blocking: ReadonlySet<CaseResult>): boolean {
  const rest = members.filter(({ result }) => !blocking.has(result));
  return (
    !group?.edited &&
    rest.length < members.length &&
    sum(rest.map(({ fall }) => fall)) <= rest.length * noticeableFall(members.length)
  );
}

function findingsOn(questions: readonly Question[], blocking: ReadonlySet<CaseResult>): Finding[] {
  // The cases that a broad fall left open are in its finding, so they need none of their own.
  const ofCases = questions.filter(({ group, state }) => !group && state !== 'ended');
  return [
    ...caseFindings(ofCases.map(toCaseAnswer)),
    ...questions.flatMap((question) => {
      const { group, state } = question;
      if (!group || state === 'closed' || state === 'ended' || isExplained(question, blocking)) return [];
      return groupFinding(
        group,
        state === 'confirmed' ? state : 'suspect',
        estimateFall(question),
        remedyFor(question),
      );
    }),
  ];
}

function weighSequentially(onRates: boolean, ...[columns, trials, policy]: Parameters<DrawingRule>): Weighing {
  const { shards, suites } = trials.sampling as Sampling;
  // Shards also keep a share for a test of all their first trials together, which sees a fall too small for any one.
  const alpha = ALPHA / suites / (shards > 1 ? shards + 1 : 1);
  const graded = columns.flatMap(({ cases }) => cases).filter(isGraded);
  const measuresOn = (cases: readonly CaseResult[]): Set<MeasureKey> =>
    measuresIn(
      cases.flatMap(({ baseline, candidate }) => [...openingTrials(baseline), ...openingTrials(candidate)]),
      policy,
    );

  const topUps: Need[] = [];
  const questions = [...Map.groupBy(graded, shardOfCase).values()].flatMap((cases) => {
    const measures = measuresOn(cases);
    for (const result of cases) topUps.push(...topUp(result, measures));
    const own = questionsOn(
      cases.map((result) => collectSeries(result, measures)),
      policy.maxFall,
      onRates,
    );
    answerQuestions(own, alpha, onRates);
    return own;
  });
  const blocking = new Set(
    questions
      .filter((each) => onRates && !each.group && each.state === 'confirmed' && canBlock(each))
      .map(questionedCase),
  );
  const floors = (shards === 1 ? columns : [])
    .filter((column) => !explainsFloor(blocking, column, policy))
    .map((column) => sweptFloor(column, policy));
  const nextDraws = (): Need[] => {
    if (topUps.length > 0) return topUps;
    if (onRates && sweepsCanWait(questions)) return pairsFor(questions.filter(({ group }) => !group));
    return [...pairsFor(questions), ...floors.flatMap(({ needs }) => needs)];
  };

  const acrossShards = (column: ColumnPair): Finding[] => {
    const fresh = (side: CaseSide): Trial[] => screenTrials(side).filter((trial) => !trial.recalled);
    const measures = measuresOn(column.cases);
    const groups = groupSeries(column.cases.flatMap((result) => collectSeries(result, measures, fresh)));
    return [...testGroups(groups, alpha / columns.length, 'read_trials'), ...fixedFloor(column, policy, 'read_trials')];
  };
  return {
    needs: nextDraws(),
    conclude() {
      const answers = questions.filter(({ group }) => !group).map(toCaseAnswer);
      const findings = [
        ...findingsOn(questions, blocking),
        ...floors.flatMap(({ findings }) => findings),
        ...(shards > 1 && !trials.oneShard ? columns.flatMap(acrossShards) : []),
      ];
      return { marks: [...findImprovements(columns, ALPHA), ...caseMarks(answers)], findings };
    },
    blindSpot({ cases }) {
      const common = comparable(cases);
      if (common.length === 0) return undefined;
      const fewest = common.reduce((least, { candidate }) => Math.min(least, candidate.screen.trials), Infinity);
      return {
        fall: fallSeenBy(common.length / (trials.oneShard ? 1 : shards), policy.maxFall),
        // A case that passes at this rate gets through its first trials one time in eight.
        caseRate: Math.min(HIGHEST_RATE_CAUGHT, (1 / 8) ** (1 / fewest)),
      };
    },
  };
}

export const ratesRule: DrawingRule = (...given) => weighSequentially(true, ...given);

/** It bets on each pair's difference alone. No new check draws by it, but stored results that it drew keep its verdict. */
export const sequentialRule: DrawingRule = (...given) => weighSequentially(false, ...given);
