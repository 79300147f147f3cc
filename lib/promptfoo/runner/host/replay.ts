// Runs Promptfoo's checks on answers that were given before.
import type { ApiProvider, EvaluateResult, Prompt, ProviderResponse, TestCase } from 'promptfoo';
import { asObject } from '../../../core/json.ts';
import type { CallMeter } from './call-meter.ts';
import { evaluateLoaded, type LoadedSuite } from './evaluate.ts';

/** With no time limit, Promptfoo may put off all grading to the end of a batch. */
const TIME_LIMIT_MS = 600_000;

export interface ReplayProvider {
  /** The provider whose account and tools the checks use. */
  standsFor: ApiProvider;
  prompt: Prompt;
  tests: TestCase[];
  /** Whether the answers have yet to pass through that provider's `transform`. */
  isRaw: boolean;
  respond(index: number, context: Parameters<ApiProvider['callApi']>[1]): ProviderResponse;
  onResult(result: EvaluateResult): void;
  maxConcurrency?: number;
}

export function replayAnswers(suite: LoadedSuite, replay: ReplayProvider, meter: CallMeter): Promise<void> {
  const { standsFor, prompt, tests, isRaw, respond, onResult, maxConcurrency } = replay;
  const replayer: ApiProvider = {
    id: () => standsFor.id(),
    config: standsFor.config,
    transform: isRaw ? standsFor.transform : undefined,
    async callApi(_prompt, context) {
      await meter.beginRow(`replay ${context?.testIdx}`);
      return respond(context?.testIdx ?? 0, context);
    },
  };
  const { provider } = asObject(asObject(suite.defaultTest).options);
  const afterEach = (result: EvaluateResult): void => {
    onResult(result);
    meter.endRow(`replay ${result.testIdx}`);
  };
  return evaluateLoaded(
    {
      ...suite,
      providers: [replayer],
      prompts: [prompt],
      providerPromptMap: {},
      tests,
      scenarios: undefined,
      defaultTest: { options: { provider } } as TestCase,
      derivedMetrics: undefined,
      tracing: undefined,
    },
    { afterEach },
    {},
    { maxConcurrency, timeoutMs: TIME_LIMIT_MS },
  );
}
