import type { ApiProvider, ProviderEmbeddingResponse, ProviderOptions, ProviderResponse } from 'promptfoo';
import { messageOf } from '../lib/core/errors.ts';
import { GatewayClient } from '../lib/gateway/client.ts';
import { UNGRADED } from '../lib/model/check.ts';
import {
  DEFAULT_EMBEDDING_MODEL,
  type EmbeddingOptions,
  EmbeddingOptionsSchema,
  embeddingRequest,
} from '../lib/promptfoo/plugin/embedding-config.ts';
import {
  type Config,
  providerConfig,
  providerEnvironment,
  rememberEnvironment,
} from '../lib/promptfoo/plugin/provider-config.ts';
import { embeddings, readVector } from '../lib/wire/embeddings.ts';
import { readUsage } from '../lib/wire/usage.ts';

/** Embeddings from AvalAI, for Promptfoo's `similar` assertion. */
export class Embedding implements ApiProvider {
  readonly config: Config<EmbeddingOptions>;
  readonly #model: string;

  constructor(options: ProviderOptions = {}) {
    this.config = providerConfig('Embedding', EmbeddingOptionsSchema, options);
    rememberEnvironment(this.config, options);
    this.#model = this.config.model ?? DEFAULT_EMBEDDING_MODEL;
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
      const client = new GatewayClient(this.config, providerEnvironment(this.config));
      const { body, latencyMs } = await client.send(embeddings, embeddingRequest(this.config, input));
      const { usd, input: tokens } = readUsage(body, this.config.prices);
      return {
        embedding: readVector(body),
        cost: usd,
        latencyMs,
        tokenUsage: { prompt: tokens, total: tokens, numRequests: 1 },
      };
    } catch (error) {
      return { error: UNGRADED + messageOf(error) };
    }
  }
}
