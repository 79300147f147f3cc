import type { ApiProvider, CallApiContextParams, ProviderOptions, ProviderResponse } from 'promptfoo';
import type { Static } from 'typebox';
import { InputError } from '../lib/core/errors.ts';
import { asObject, asString, withoutUndefined } from '../lib/core/json.ts';
import { SHARED_VERSION } from '../lib/gateway/meter.ts';
import type { CallRecord } from '../lib/model/call-record.ts';
import { recordedAnswer, recordedTranscript } from '../lib/model/messages.ts';
import { joinThoughts, readThinking, splitThinking, thinkingIn, withoutThinking } from '../lib/model/thinking.ts';
import { finalAnswer, type Step, type Stop } from '../lib/model/transcript.ts';
import {
  type Config,
  errorResponse,
  providerConfig,
  rememberEnvironment,
  runLabels,
} from '../lib/promptfoo/plugin/provider-config.ts';
import { refuseMissingFields } from '../lib/promptfoo/plugin/references.ts';
import { traceCalls } from '../lib/promptfoo/plugin/tracing.ts';
import { KEEP_THINKING, LABELS, TOOLS_OPTION } from '../lib/wire/options.ts';

export const OptionsSchema = {
  type: 'object',
  additionalProperties: false,
  properties: { labels: LABELS, tools: TOOLS_OPTION, keepThinking: KEEP_THINKING },
} as const;

/** Answers with the row's recorded `sample`, so that production runs are graded with no network. */
export class Replay implements ApiProvider {
  readonly config: Config<Static<typeof OptionsSchema>>;
  /** It makes no call, so `check` has none to count for it. */
  readonly metered = SHARED_VERSION;

  constructor(options: ProviderOptions = {}) {
    this.config = providerConfig('Replay', OptionsSchema, options);
    rememberEnvironment(this.config, options);
  }

  id(): string {
    return 'avalai:replay';
  }

  async callApi(_prompt: string, context?: CallApiContextParams): Promise<ProviderResponse> {
    const label = { ...runLabels(this.config.labels), route: 'replay' };
    try {
      refuseMissingFields(context);
      const sample = asObject(context?.test?.metadata?.sample);
      const written = recordedAnswer(sample);
      if (written === undefined)
        throw new InputError('This row has nothing to replay. Give it a "sample" with output_text, messages or trace.');
      const { keepThinking } = this.config;
      const { answer, thoughts } = splitThinking(written);
      const recorded = recordedTranscript(sample);
      const transcript = recorded && !keepThinking ? { ...recorded, steps: withoutThinking(recorded.steps) } : recorded;
      if (transcript && context?.traceparent) await traceCalls(transcript);
      const said: Step[] = [...(recorded?.steps ?? [])];
      if (!recorded || finalAnswer(recorded) !== written)
        said.push({ type: 'message', role: 'assistant', text: written });
      const metadata = withoutUndefined({
        ...label,
        cost_source: 'unknown',
        reasoning_text: joinThoughts(thoughts),
        written_thinking: keepThinking ? undefined : readThinking(thinkingIn(said)),
        stop: (asString(sample.stop) ?? 'completed') as Stop,
        transcript,
      } satisfies CallRecord);
      return { output: keepThinking ? written : answer, metadata };
    } catch (error) {
      return errorResponse(error, label);
    }
  }
}
