// The calls, cost and time of a check's first pass. Re-runs, and the calls after an agent's tools, come on top.

import { screenTrials } from '../gate/allocate.ts';
import { chooseSampling } from '../gate/drawing/sampling.ts';
import type { Policy } from '../model/policy.ts';
import type { Plan, PlannedColumn, PlannedTest } from '../promptfoo/runner/plan.ts';
import { sum } from '../stats/summary.ts';
import { DEFAULT_LABELS, hasLabel, labelled } from '../store/columns.ts';
import type { Prices } from '../wire/options.ts';
import { priced } from '../wire/usage.ts';
import type { FirstReply, Forecast } from './checkup.ts';
import type { ModelToProbe } from './targets.ts';

/** Promptfoo's default number of calls at a time. */
const CONCURRENCY = 4;
/** A probe's answer is one word, and a real one is a few sentences. */
export const ANSWER_TOKENS = 100;
/** About the length of Promptfoo's own grading prompts, which a probe does not send. */
const GRADING_PROMPT_TOKENS = 250;
/** The usual rule of thumb for English, and near enough for two-byte Persian and Arabic letters. */
export const BYTES_PER_TOKEN = 4;
const MINUTE_MS = 60_000;

/** For each test, the columns that run it and the trials that each of them starts with. */
export type FirstPass = { test: PlannedTest; column: PlannedColumn; trials: number }[][];

/** With no other column beside it, production is the candidate, as it is against a git ref or stored results. */
function baselineColumns({ columns }: Plan): PlannedColumn[] {
  const source = { name: '', columns };
  const found = hasLabel(source, DEFAULT_LABELS.baseline) ? labelled(source, DEFAULT_LABELS.baseline, '') : [];
  return found.length < columns.length ? found : [];
}

/** As `check` would draw it when it is given no options. */
export function forecastFirstPass(plan: Plan, policy: Policy): FirstPass {
  const sampling = chooseSampling('drawn', {}, policy);
  const baseline = baselineColumns(plan);
  return plan.tests.map((test) =>
    test.columns.map((index) => {
      const column = plan.columns[index] as PlannedColumn;
      const side = baseline.includes(column) ? 'baseline' : 'candidate';
      const { id, risk } = test.case;
      return {
        test,
        column,
        trials: screenTrials({ id, side, highRisk: risk === 'high', repeat: test.repeat }, sampling),
      };
    }),
  );
}

/** The sample's input already holds what every call sends: instructions, tools, a schema or a rubric. */
function tokensPerCall(target: ModelToProbe, sample: FirstReply, promptTokens: number): Forecast['tokensPerCall'] {
  if (target.kind === 'embedding') return { input: ANSWER_TOKENS, output: 0 };
  const graded = { provider: 0, judge: ANSWER_TOKENS, grader: ANSWER_TOKENS + GRADING_PROMPT_TOKENS }[target.kind];
  return {
    input: Math.ceil((sample.inputTokens ?? 0) + promptTokens + graded),
    output: Math.min(Math.max(ANSWER_TOKENS, sample.outputTokens), target.settings.max_output_tokens ?? Infinity),
  };
}

/** One target's share of the first pass. */
export function forecast(
  pass: FirstPass,
  target: ModelToProbe,
  sample: FirstReply,
  prices: Prices | undefined,
): Forecast {
  const cells = target.uses.flatMap(({ provider, tests }) =>
    tests.flatMap((place) => pass[place]?.filter(({ column }) => column.place[0] === provider) ?? []),
  );
  const calls = sum(cells.map(({ trials }) => trials));
  const bytes = sum(
    cells.map(({ test, column, trials }) => trials * (Buffer.byteLength(column.template) + test.inputBytes)),
  );
  const { input, output } = tokensPerCall(target, sample, bytes / calls / BYTES_PER_TOKEN);
  const minutes = Math.max(
    calls / (sample.requestsPerMinute ?? Infinity),
    (calls * (input + output)) / (sample.tokensPerMinute ?? Infinity),
    (calls * sample.latencyMs) / CONCURRENCY / MINUTE_MS,
  );
  const usd = priced({ input: calls * input, output: calls * output }, prices, sample.serviceTier);
  return { calls, tokensPerCall: { input, output }, usd, minutes };
}
