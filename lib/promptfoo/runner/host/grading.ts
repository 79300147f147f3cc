// Grades recorded answers with a suite's checks.

import { devNull } from 'node:os';
import type { ApiProvider, EvaluateResult, ProviderResponse, TestCase } from 'promptfoo';
import { asObject, type JsonObject, withoutUndefined } from '../../../core/json.ts';
import { worstOutcome } from '../../../model/check.ts';
import type { AnswerGrade, RecordedAnswer } from '../../../model/monitoring.ts';
import { FINISH_REASONS } from '../../../wire/stop.ts';
import { Decoder } from '../../results/decode.ts';
import type { Graded, GradingOrder } from '../protocol.ts';
import { CallMeter } from './call-meter.ts';
import type { LoadedSuite } from './evaluate.ts';
import type { UsableChecks } from './live-checks.ts';
import { findGrader } from './providers.ts';
import { type ReplayProvider, replayAnswers } from './replay.ts';

function toResponse({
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
function toGrade(result: EvaluateResult): AnswerGrade {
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

export async function gradeAnswers(
  suite: LoadedSuite,
  selection: UsableChecks,
  order: GradingOrder,
  interrupted: AbortSignal,
): Promise<Graded> {
  const { answers, kind, maxConcurrency } = order;
  const defaults = asObject(suite.defaultTest) as TestCase;
  const { provider, transform, rubricPrompt } = defaults.options ?? {};
  const assertions = selection[kind].map((assertion) =>
    assertion.provider ? { ...assertion, provider: findGrader(assertion, defaults, suite) } : assertion,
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
  const meter = new CallMeter({ ...order, kept: [], callsFile: devNull }, () => {});
  const replay: ReplayProvider = {
    standsFor: (suite.providers.find(({ label }) => label === 'production') ?? suite.providers[0]) as ApiProvider,
    prompt: { raw: '{{ item.input }}', label: 'recorded' },
    tests,
    isRaw: true,
    respond(index, context) {
      const answer = answers[index] as RecordedAnswer;
      // Promptfoo runs the templates and loads the files that a variable names, so a user's words go in after that.
      for (const name of selection.inputs.filter((path) => !path.includes('.')))
        for (const vars of [context?.vars, context?.test?.vars]) Object.assign(vars ?? {}, { [name]: answer.question });
      return toResponse(answer);
    },
    onResult(result) {
      const isBlind = assertions.some((assertion) => !canGrade(assertion, answers[result.testIdx] as RecordedAnswer));
      grades[result.testIdx] = isBlind
        ? { outcome: 'error', failed: [], reason: 'latency: it is not recorded' }
        : toGrade(result);
    },
    maxConcurrency,
  };
  const halt = await meter.watch(() => replayAnswers(suite, replay, meter), interrupted);
  return { grades, budget: meter.budget, halt };
}
