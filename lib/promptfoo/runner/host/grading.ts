// Grades recorded answers with a suite's checks.

import { devNull } from 'node:os';
import { setTimeout as sleep } from 'node:timers/promises';
import type { ApiProvider, EvaluateResult, ProviderResponse, TestCase } from 'promptfoo';
import { asObject, type JsonObject, withoutUndefined } from '../../../core/json.ts';
import { installMeter } from '../../../gateway/meter.ts';
import { worstOutcome } from '../../../model/check.ts';
import type { AnswerGrade, RecordedAnswer } from '../../../model/monitoring.ts';
import { addSpend, NO_SPEND } from '../../../model/spend.ts';
import { FINISH_REASONS } from '../../../wire/stop.ts';
import { Decoder } from '../../results/decode.ts';
import type { CallEntry, Graded, GradingOrder } from '../protocol.ts';
import { CallMeter } from './call-meter.ts';
import { evaluateLoaded, type LoadedSuite } from './evaluate.ts';
import type { Selection } from './live-checks.ts';
import { graderOf } from './providers.ts';

const POLL_MS = 20;
/** With no time limit, Promptfoo may put off all grading to the end of a batch. */
const TIME_LIMIT_MS = 600_000;

class CountingMeter extends CallMeter {
  added = NO_SPEND;

  override record(entry: CallEntry): void {
    super.record(entry);
    this.added = addSpend(this.added, entry);
  }
}

function responseOf({
  output,
  stop,
  transcript,
  thinking,
  costUsd,
  latencyMs,
  tokens,
}: RecordedAnswer): ProviderResponse {
  return withoutUndefined({
    output,
    cost: costUsd,
    latencyMs,
    tokenUsage: tokens === undefined ? undefined : { total: tokens },
    finishReason: stop && FINISH_REASONS[stop],
    metadata: { stop, transcript, written_thinking: thinking },
  });
}

/** Promptfoo would time the replay in place of a latency that was not recorded, and pass it. */
function canGrade({ type }: JsonObject, { latencyMs }: RecordedAnswer): boolean {
  return !String(type).endsWith('latency') || latencyMs !== undefined;
}

/** An answer that one check could not grade has no grade, or only the failures of the others would be counted. */
function gradeOf(result: EvaluateResult): AnswerGrade {
  const { outcome, checks, error } = new Decoder().decode(asObject(result));
  const ungraded = checks.find((check) => check.outcome === 'error');
  if (ungraded || outcome === 'error')
    return {
      outcome: 'error',
      failed: [],
      reason: ungraded ? `${ungraded.metric}: ${ungraded.reason}` : (error ?? ''),
    };
  const advisory = checks.length > 0 && checks.every((check) => check.advisory);
  const failed = checks.filter(
    (check) => check.outcome === 'fail' && !check.weightless && (advisory || !check.advisory),
  );
  const reason = failed.flatMap((check) => (check.reason ? `${check.metric}: ${check.reason}` : [])).join('; ');
  return {
    outcome: advisory ? worstOutcome(checks) : outcome,
    failed: failed.map(({ metric }) => metric),
    reason,
    advisory,
  };
}

/** It stands in for production, whose account and tools the checks use. */
function replayer(suite: LoadedSuite, { inputs }: Selection, answers: readonly RecordedAnswer[]): ApiProvider {
  const model = (suite.providers.find(({ label }) => label === 'production') ?? suite.providers[0]) as ApiProvider;
  return {
    id: () => model.id(),
    config: model.config,
    transform: model.transform,
    async callApi(_prompt, context) {
      const answer = answers[context?.testIdx ?? 0] as RecordedAnswer;
      // Promptfoo runs the templates and loads the files that a variable names, so a user's words go in after that.
      for (const name of inputs.filter((path) => !path.includes('.')))
        for (const vars of [context?.vars, context?.test?.vars]) Object.assign(vars ?? {}, { [name]: answer.question });
      return responseOf(answer);
    },
  };
}

export async function gradeAnswers(suite: LoadedSuite, selection: Selection, order: GradingOrder): Promise<Graded> {
  const { answers, kind, caps, spent, maxConcurrency } = order;
  const defaults = asObject(suite.defaultTest) as TestCase;
  const { provider, transform, rubricPrompt } = defaults.options ?? {};
  const assertions = selection[kind].map((assertion) =>
    assertion.provider ? { ...assertion, provider: graderOf(assertion, defaults, suite) } : assertion,
  );
  // A threshold weighs all of the suite's checks, and means something else for a part of them.
  const isWhole = selection.leftOut.length === 0 && selection[kind === 'free' ? 'judges' : 'free'].length === 0;
  const fields = selection.inputs.flatMap((path) => /^item\.(.+)/.exec(path)?.[1] ?? []);
  const tests = answers.map(
    ({ question }): TestCase => ({
      vars: { ...selection.constants, item: Object.fromEntries(fields.map((field) => [field, question])) },
      assert: assertions as TestCase['assert'],
      threshold: isWhole ? defaults.threshold : undefined,
      options: { provider, transform, rubricPrompt, disableVarExpansion: true },
    }),
  );

  const grades: Graded['grades'] = answers.map(() => null);
  const meter = new CountingMeter({ caps, spent, kept: [], callsFile: devNull }, () => {});
  installMeter(meter);
  let finished = false;
  const evaluated = evaluateLoaded(
    {
      ...suite,
      providers: [replayer(suite, selection, answers)],
      prompts: [{ raw: '{{ item.input }}', label: 'recorded' }],
      providerPromptMap: {},
      tests,
      scenarios: undefined,
      defaultTest: { options: { provider } } as TestCase,
      derivedMetrics: undefined,
      tracing: undefined,
    },
    {
      beforeEach: (test) => test,
      afterEach: (result) => {
        const isBlind = assertions.some((assertion) => !canGrade(assertion, answers[result.testIdx] as RecordedAnswer));
        grades[result.testIdx] = isBlind
          ? { outcome: 'error', failed: [], reason: 'latency: it is not recorded' }
          : gradeOf(result);
      },
    },
    {},
    { maxConcurrency, timeoutMs: TIME_LIMIT_MS },
  );
  // A call over the cap never returns, so a halted run is left waiting once the calls that are out have come back.
  const halted = async (): Promise<void> => {
    while (!finished && !(meter.halt && meter.inFlight === 0)) await sleep(POLL_MS);
    await sleep(POLL_MS);
  };
  await Promise.race([evaluated, halted()]).finally(() => {
    finished = true;
  });
  return { grades, spent: addSpend(spent, meter.added), halt: meter.halt };
}
