// Google's embedContent and batchEmbedContents routes.
import { asNumber, asObject, asObjects, asString, type JsonObject } from '../core/json.ts';
import { sumKnown } from '../stats/summary.ts';
import type { Endpoint } from './endpoint.ts';

/** One token for each character errs high, so a limit on cost is not met by a guess. A file's tokens are unknown. */
function mostTokens(request: JsonObject): number | undefined {
  const parts = asObjects(request.requests ?? [request]).flatMap(({ content }) => asObjects(asObject(content).parts));
  return sumKnown(parts.map(({ text }) => asString(text)?.length));
}

/** Some models' replies have no count of tokens, so the request is needed to price them. */
export function geminiEmbeddings(request: JsonObject): Endpoint {
  return {
    path: '/v1beta/models:embedContent',
    isWhole: ({ embedding, embeddings }) => asObjects(embeddings ?? [embedding]).length > 0,
    sharedFields(body) {
      const counts = asObject(body.usageMetadata);
      const input = asNumber(counts.promptTokenCount) ?? mostTokens(request);
      return {
        usage: body.usage ?? (input ? { prompt_tokens: input, completion_tokens: 0 } : undefined),
        estimated_cost: body.estimated_cost ?? counts.estimated_cost,
      };
    },
  };
}
