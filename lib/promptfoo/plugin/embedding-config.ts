// The options of the `Embedding` provider, and the request that they make.
import type { Static } from 'typebox';
import type { JsonObject } from '../../core/json.ts';
import { COUNT, NAME } from '../../core/validate.ts';
import { CONNECTION_OPTIONS } from '../../wire/options.ts';

/** The cheapest one, and good enough to tell a paraphrase from another answer. */
export const DEFAULT_EMBEDDING_MODEL = 'text-embedding-3-small';

export const EmbeddingOptionsSchema = {
  type: 'object',
  additionalProperties: false,
  properties: {
    model: { ...NAME, description: 'By default text-embedding-3-small.' },
    dimensions: { ...COUNT, description: 'Sent when it is set.' },
    ...CONNECTION_OPTIONS,
  },
} as const;

export type EmbeddingOptions = Static<typeof EmbeddingOptionsSchema>;

export function embeddingRequest(
  { model = DEFAULT_EMBEDDING_MODEL, dimensions }: EmbeddingOptions,
  input: string,
): JsonObject {
  // The route rejects an empty string. An empty answer should fail `similar`, not make it an error.
  return { model, input: input || ' ', dimensions, encoding_format: 'float' };
}
