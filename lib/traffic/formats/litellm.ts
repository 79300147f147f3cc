// LiteLLM's StandardLoggingPayload and spend log. One record is one call.
import { fingerprint } from '../../core/hash.ts';
import { asObject, asText, type JsonObject } from '../../core/json.ts';
import { isRedacted } from '../incident.ts';
import { decoded, type LogFormat, labelsIn, readAmount, readName, readTime } from '../span.ts';
import { sentFrom, structuredAnswer } from './bodies.ts';
import { readCallSetup } from './setup.ts';

/** The calls that answer a prompt. Embeddings, search, OCR and a hundred others do not. A failure may have no type. */
const ANSWERS =
  /^(a?((text_)?completion|responses|anthropic_messages|generate_content(_stream)?|create_interaction)|.*pass_?through.*|)$/;

/** A `trace_id` may span a whole conversation. The calls of one request are those that follow the same turns of the user. */
function findTrace(conversation: string | undefined, sent: readonly JsonObject[]): string | undefined {
  const turns = sent.filter(({ role }) => role === 'user');
  return conversation && turns.length > 0 && !isRedacted(turns)
    ? `${conversation}#${fingerprint(turns, 8)}`
    : undefined;
}

function readError(record: JsonObject, metadata: JsonObject): string | undefined {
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
  const error = readError(record, metadata);
  const cost = readAmount(record.response_cost ?? record.spend);
  const isFree = error !== undefined || /^true$/i.test(asText(record.cache_hit));
  const text = asObject(response).text ?? response;
  const sent = sentFrom(record.messages) ?? sentFrom(request.body ?? request);
  const places = [
    { ...record, request_tags: decoded(record.request_tags) },
    metadata.requester_metadata,
    metadata.spend_logs_metadata,
  ];
  return [
    {
      kind: ANSWERS.test(asText(record.call_type ?? '')) ? 'call' : 'other',
      // A session holds many requests, so a spend log's row stands alone.
      trace: findTrace(readName(record.trace_id), sent ?? []) ?? (id && `${id}@${start}`),
      conversation: readName(record.trace_id ?? record.session_id),
      id,
      requestId: id,
      start,
      end: readTime(record.endTime),
      error,
      sent,
      setup: reading.resends ? readCallSetup([request.body ?? request, record.model_parameters]) : undefined,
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
