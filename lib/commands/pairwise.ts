import { InputError } from '../core/errors.ts';
import { callerFor } from '../gateway/ask.ts';
import { cachingJudge } from '../judge/cache.ts';
import { judgePairs, type PairwiseSummary, pairAnswers, readPairwiseRubric } from '../judge/pairwise.ts';
import type { Pair } from '../model/trial.ts';
import { comparedCases } from '../run/decide.ts';
import { plural } from '../text/display.ts';
import type { Environment } from '../wire/options.ts';

interface PairwiseOptions extends Pair<string> {
  rubric: string;
  cache: boolean;
  maxConcurrency: number;
  env: Environment;
  onStep(description: string): void;
}

export async function runPairwise(paths: readonly string[], options: PairwiseOptions): Promise<PairwiseSummary> {
  const rubric = await readPairwiseRubric(options.rubric);
  const cases = await comparedCases(paths, options);
  const duels = pairAnswers(cases);
  if (duels.length === 0) throw new InputError('No case has an answer on both sides.');
  options.onStep(
    `Comparing ${plural(duels.length, 'case')}${cases.length > duels.length ? `; ${cases.length - duels.length} more lack an answer on one side, or were edited` : ''}`,
  );
  return judgePairs(duels, cachingJudge(rubric, callerFor(rubric, options.env), options.cache), options.maxConcurrency);
}
