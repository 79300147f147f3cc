import { InputError } from '../core/errors.ts';
import { asObject } from '../core/json.ts';
import type { CaseResult } from '../model/comparison.ts';
import { meanDifference } from '../stats/betting.ts';
import { signTest } from '../stats/significance.ts';
import { mean } from '../stats/summary.ts';
import { type JudgeBill, mapFew, metered } from './bill.ts';
import { type Choice, type Judge, judgeBothOrders } from './judgement.ts';
import type { Material } from './prompt.ts';
import { judgeContext } from './prompt.ts';
import { type Rubric, readRubric } from './rubric.ts';

/** The baseline's answer, then the candidate's. The judge is told neither name. */
export interface AnswerPair {
  id: string;
  column: string;
  material: Material;
}

type Result = 'win' | 'loss' | 'tie' | 'flip' | 'error';

/** `neither` is shown too: the candidate's wins less its losses are surely under a quarter of the pairs, either way. */
type Preference = 'candidate' | 'baseline' | 'neither' | 'too_few' | 'too_many_errors';

const [MOST_ERRORS, LEVEL, MARGIN] = [0.2, 0.05, 0.25];

export interface PairwiseSummary extends JudgeBill {
  preference: Preference;
  /** For the candidate. */
  wins: number;
  losses: number;
  /** Flips included. */
  ties: number;
  errors: number;
  /** How often the verdict changed with the order. */
  flipRate: number | null;
  /** The share of decided cases that the longer answer won. */
  longerWins: number | null;
  /** The exact two-sided sign test on wins and losses. */
  p: number;
  cases: { id: string; column: string; result: Result }[];
}

export async function readPairwiseRubric(path: string): Promise<Rubric> {
  const rubric = await readRubric(path);
  if (rubric.kind === 'pairwise' && !rubric.transcript) return rubric;
  throw new InputError(`${path} must have "kind: pairwise", and compares answers without transcripts.`);
}

function combineOrders([original, swapped]: [Choice | null, Choice | null]): Result {
  if (original === null || swapped === null) return 'error';
  return original === swapped ? ({ a: 'loss', b: 'win', tie: 'tie' } as const)[original] : 'flip';
}

function findPreference(results: readonly Result[]): Preference {
  const read = results.filter((result) => result !== 'error');
  const [wins = 0, losses = 0] = ['win', 'loss'].map((kind) => read.filter((result) => result === kind).length);
  if (read.length < (1 - MOST_ERRORS) * results.length) return 'too_many_errors';
  if (signTest(wins, losses) <= LEVEL) return wins > losses ? 'candidate' : 'baseline';
  const { interval } = meanDifference(read.map((result) => Number(result === 'win') - Number(result === 'loss')));
  return interval.every((end) => Math.abs(end) < MARGIN) ? 'neither' : 'too_few';
}

export async function judgePairs(
  duels: readonly AnswerPair[],
  inner: Judge,
  concurrency: number,
): Promise<PairwiseSummary> {
  const { judge, bill } = metered(inner);
  const fought = await mapFew(duels, concurrency, async ({ id, column, material }) => {
    const [baseline, candidate = ''] = material.answers;
    const result = baseline === candidate ? 'tie' : combineOrders(await judgeBothOrders(judge, material));
    return { id, column, result, asked: baseline !== candidate, growth: candidate.length - baseline.length };
  });
  const count = (result: Result): number => fought.filter((duel) => duel.result === result).length;
  const share = (flags: boolean[]): number | null => (flags.length > 0 ? mean(flags.map(Number)) : null);
  const decided = fought.filter(({ result, growth }) => (result === 'win' || result === 'loss') && growth !== 0);
  return {
    preference: findPreference(fought.map(({ result }) => result)),
    wins: count('win'),
    losses: count('loss'),
    ties: count('tie') + count('flip'),
    errors: count('error'),
    flipRate: share(
      fought.filter(({ asked, result }) => asked && result !== 'error').map(({ result }) => result === 'flip'),
    ),
    longerWins: share(decided.map(({ result, growth }) => (result === 'win') === growth > 0)),
    p: signTest(count('win'), count('loss')),
    ...bill(),
    cases: fought.map(({ id, column, result }) => ({ id, column, result })),
  };
}

/** The first answer of each side: the unit is the case, however many trials it has. */
export function pairAnswers(cases: readonly CaseResult[]): AnswerPair[] {
  return cases.flatMap(({ id, column, change, baseline, candidate }) => {
    const [before, after] = [baseline, candidate].map(
      ({ all }) => all.find(({ outcome, content }) => outcome !== 'error' && content)?.content,
    );
    if (!before || !after || change === 'edited') return [];
    const context = judgeContext(asObject(after.vars.item), before.prompt, after.followUps);
    return [{ id, column, material: { ...context, criteria: after.criteria, answers: [before.output, after.output] } }];
  });
}
