// A LiteLLM proxy in front of AvalAI passes on what AvalAI said, but in other places.
import { asNumber, asObject, asString, type JsonObject, tryJson } from '../core/json.ts';

const PREFIX = 'llm_provider-';

/** The reply's headers, with AvalAI's own under their usual names. */
export function gatewayHeaders(headers: Headers): Headers {
  if (!headers.has(`${PREFIX}avalai-request-id`)) return headers;
  const restored = new Headers(headers);
  for (const [name, value] of headers) if (name.startsWith(PREFIX)) restored.set(name.slice(PREFIX.length), value);
  return restored;
}

/** The error that the proxy quotes whole in its own message, or else the error itself. */
export function gatewayError(error: unknown): unknown {
  const { code, message } = asObject(error);
  // The proxy puts the HTTP status in `code`, so an error with any other code is not the proxy's.
  if (asNumber(code) === undefined || typeof message !== 'string') return error;
  return asObject(tryJson(message.slice(message.indexOf('{'), message.lastIndexOf('}') + 1))).error ?? error;
}

export function readRefusal(message: JsonObject): string | undefined {
  return asString(message.refusal ?? asObject(message.provider_specific_fields).refusal);
}
