import type { ApiProvider, CallApiContextParams, ProviderOptions, ProviderResponse } from 'promptfoo';
import type { Static } from 'typebox';
import { InputError } from '../lib/core/errors.ts';
import { asObject, asString } from '../lib/core/json.ts';
import { OBJECT } from '../lib/core/validate.ts';
import { TOOLS_OPTION } from '../lib/gateway/options.ts';
import { recordedAnswer, recordedTranscript } from '../lib/model/messages.ts';
import {
  type Config,
  errorResponse,
  providerConfig,
  rememberEnvironment,
  runLabels,
} from '../lib/promptfoo/plugin/provider-config.ts';
import { refuseMissingFields } from '../lib/promptfoo/plugin/references.ts';
import { traceCalls } from '../lib/promptfoo/plugin/tracing.ts';

const OptionsSchema = {
  type: 'object',
  additionalProperties: false,
  properties: { labels: OBJECT, tools: TOOLS_OPTION },
} as const;

/** Answers with the row's recorded `sample`, so that production runs are graded with no network. */
export class Replay implements ApiProvider {
  readonly config: Config<Static<typeof OptionsSchema>>;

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
      const transcript = recordedTranscript(sample);
      const output = recordedAnswer(sample);
      if (output === undefined)
        throw new InputError('This row has nothing to replay. Give it a "sample" with output_text, messages or trace.');
      if (transcript && context?.traceparent) await traceCalls(transcript);
      return {
        output,
        metadata: { ...label, cost_source: 'unknown', stop: asString(sample.stop) ?? 'completed', transcript },
      };
    } catch (error) {
      return errorResponse(error, label);
    }
  }
}
