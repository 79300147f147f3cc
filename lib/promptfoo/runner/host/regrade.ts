// Grades the candidate's answers with this suite's version of their checks.
import type { ApiProvider, Prompt, ProviderResponse, TestCase } from 'promptfoo';
import { asObject } from '../../../core/json.ts';
import { Decoder } from '../../results/decode.ts';
import { RAW_OUTPUT_MARK } from '../../results/marks.ts';
import type { ForeignAnswer, Regrade } from '../protocol.ts';
import type { PlannedSuite } from './batch-run.ts';
import type { CallMeter } from './call-meter.ts';
import { replayAnswers } from './replay.ts';

/** A test's `transform` is part of its checks, so it gets the answer as the provider gave it, where that was kept. */
function toResponse({ response, withTransform }: ForeignAnswer): ProviderResponse {
  const raw = withTransform ? asObject(response.metadata)[RAW_OUTPUT_MARK] : undefined;
  return { ...response, output: raw ?? response.output };
}

function toTest(own: TestCase, { assertions, withTransform }: ForeignAnswer): TestCase {
  const { providers: _providers, prompts: _prompts, provider: _provider, providerOutput: _output, ...test } = own;
  const transforms = withTransform ? {} : { transform: undefined, postprocess: undefined };
  return {
    ...test,
    assert: test.assert?.filter((_, place) => assertions.includes(place)),
    options: { ...test.options, ...transforms, repeat: 1, transformVars: undefined, disableVarExpansion: true },
  };
}

/** Fills in `grades`, in the order of the answers. */
export async function regradeAnswers(
  { suite, steps, plan, options }: PlannedSuite,
  answers: readonly ForeignAnswer[],
  grades: (Regrade | null)[],
  meter: CallMeter,
): Promise<void> {
  const alike = Map.groupBy(answers.entries(), ([, { column, withTransform }]) => `${column} ${withTransform}`);
  for (const entries of alike.values()) {
    const own = entries.map(([, answer]) => answer);
    const { column, withTransform } = own[0] as ForeignAnswer;
    const [provider = 0, prompt = 0] = plan.columns[column]?.place ?? [];
    await replayAnswers(
      suite,
      {
        standsFor: suite.providers[provider] as ApiProvider,
        prompt: suite.prompts[prompt] as Prompt,
        tests: own.map((answer) => toTest(steps[answer.test]?.test ?? {}, answer)),
        isRaw: withTransform,
        respond: (index) => toResponse(own[index] as ForeignAnswer),
        onResult(result) {
          const { outcome, checks, error } = new Decoder().decode(asObject(result));
          grades[entries[result.testIdx]?.[0] ?? 0] = { outcome, checks, error };
        },
        maxConcurrency: options.maxConcurrency,
      },
      meter,
    );
  }
}
