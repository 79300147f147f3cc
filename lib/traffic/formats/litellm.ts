// LiteLLM's StandardLoggingPayload and spend log. One record is one call.
import { asObject, asText, type JsonObject } from '../../core/json.ts';
import { decoded, type LogFormat, labelsIn, readAmount, readName, readTime } from '../span.ts';
import { sentFrom, structuredAnswer } from './bodies.ts';

/** Embeddings, pictures, speech and the like answer no question. */
const NO_ANSWER = /embedding|image|speech|transcription|rerank|moderation|batch|file|mcp/;

function errorOf(record: JsonObject, metadata: JsonObject): string | undefined {
  const { error_message, error_class } = asObject(record.error_information ?? metadata.error_information);
  const said = record.error_str || error_message || error_class;
  const status = record.status || metadata.status;
  return status === 'failure' || (!status && said) ? asText(said || 'failure') : undefined;
}

export const litellm: LogFormat = (record, reading) => {
  if (record.startTime === undefined || !('call_type' in record || 'response_cost' in record || 'spend' in record))
    return undefined;
  const metadata = asObject(decoded(record.metadata));
  const request = asObject(decoded(record.proxy_server_request));
  const response = decoded(record.response);
  const id = readName(record.id ?? record.request_id);
  const start = readTime(record.startTime);
  const error = errorOf(record, metadata);
  const cost = readAmount(record.response_cost ?? record.spend);
  const isFree = error !== undefined || /^true$/i.test(asText(record.cache_hit));
  const text = asObject(response).text ?? response;
  const places = [
    { ...record, request_tags: decoded(record.request_tags) },
    metadata.requester_metadata,
    metadata.spend_logs_metadata,
  ];
  return [
    {
      kind: NO_ANSWER.test(asText(record.call_type)) ? 'other' : 'call',
      // A session holds many requests, so a spend log's row stands alone.
      trace: readName(record.trace_id) ?? (id && `${id}@${start}`),
      id,
      requestId: id,
      start,
      end: readTime(record.endTime),
      error,
      sent: sentFrom(record.messages) ?? sentFrom(request.body ?? request),
      ...(structuredAnswer(response) ??
        (typeof text === 'string' && text !== ''
          ? { reply: [{ role: 'assistant', content: text }], output: text }
          : {})),
      model: readName(record.model),
      askedModel: readName(record.model_group),
      inputTokens: readAmount(record.prompt_tokens),
      outputTokens: readAmount(record.completion_tokens),
      // LiteLLM also writes 0 for a model whose price it does not know.
      costUsd: cost === 0 && !isFree ? undefined : cost,
      labels: labelsIn(places, reading),
    },
  ];
};
