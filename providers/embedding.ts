import type { ApiProvider, ProviderEmbeddingResponse, ProviderOptions, ProviderResponse } from 'promptfoo';
import type { Static } from 'typebox';
import { messageOf } from '../lib/core/errors.ts';
import { COUNT, NAME } from '../lib/core/validate.ts';
import { GatewayClient } from '../lib/gateway/client.ts';
import { CONNECTION_OPTIONS } from '../lib/gateway/options.ts';
import { embeddings, vectorOf } from '../lib/gateway/routes/embeddings.ts';
import { usageOf } from '../lib/gateway/usage.ts';
import { UNGRADED } from '../lib/model/check.ts';
import {
  type Config,
  environmentOf,
  providerConfig,
  rememberEnvironment,
} from '../lib/promptfoo/plugin/provider-config.ts';

const OptionsSchema = {
  type: 'object',
  additionalProperties: false,
  properties: { model: NAME, dimensions: COUNT, ...CONNECTION_OPTIONS },
} as const;

/** Embeddings from AvalAI, for Promptfoo's `similar` assertion. */
export class Embedding implements ApiProvider {
  readonly config: Config<Static<typeof OptionsSchema>>;
  readonly #model: string;

  constructor(options: ProviderOptions = {}) {
    this.config = providerConfig('Embedding', OptionsSchema, options);
    rememberEnvironment(this.config, options);
    this.#model = this.config.model ?? 'text-embedding-3-small';
  }

  id(): string {
    return `avalai:embedding:${this.#model}`;
  }

  async callApi(): Promise<ProviderResponse> {
    return {
      error:
        'Embedding does not answer prompts. Name it under options.provider.embedding, and use Chat or Responses here.',
    };
  }

  async callEmbeddingApi(input: string): Promise<ProviderEmbeddingResponse> {
    try {
      const client = new GatewayClient(this.config, environmentOf(this.config));
      // The route rejects an empty string. An empty answer should fail `similar`, not make it an error.
      const request = {
        model: this.#model,
        input: input || ' ',
        dimensions: this.config.dimensions,
        encoding_format: 'float',
      };
      const { body, latencyMs } = await client.send(embeddings, request);
      const { usd, input: tokens } = usageOf(body, this.config.prices);
      return {
        embedding: vectorOf(body),
        cost: usd,
        latencyMs,
        tokenUsage: { prompt: tokens, total: tokens, numRequests: 1 },
      };
    } catch (error) {
      return { error: UNGRADED + messageOf(error) };
    }
  }
}
