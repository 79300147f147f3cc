// Google's generateContent route.
import { asNumber, asObject, asObjects, asString, isObject, type JsonObject, toList } from '../core/json.ts';
import type { Stop } from '../model/transcript.ts';
import { readContent, systemMessage } from './content.ts';
import { firstCandidate, geminiParameters, open, partsIn } from './gemini-request.ts';
import { readTier } from './native.ts';
import type { Reply, Route } from './route.ts';
import { readStop } from './stop.ts';
import { END_MARK, type Stream } from './stream.ts';

function readBlockReason(body: JsonObject): unknown {
  return asObject(body.promptFeedback).blockReason;
}

function findStop(body: JsonObject): Stop {
  if (readBlockReason(body)) return 'blocked';
  const reason = asString(firstCandidate(body).finishReason) ?? (partsIn(body).length > 0 ? 'STOP' : '');
  return readStop(reason, 'broken_off');
}

function joinText(parts: readonly JsonObject[], thought: boolean): string {
  return parts.flatMap((part) => (Boolean(part.thought) === thought && asString(part.text)) || []).join('');
}

function read(body: JsonObject): Reply {
  const parts = partsIn(body);
  const calls = parts
    .map((part) => part.functionCall)
    .filter(isObject)
    .map(({ id, name, args }) => ({ id, name: asString(name) ?? '', arguments: args ?? {} }));
  const others = parts.filter((part) => part.text === undefined && !part.functionCall);
  const asides = others.length > 0 ? [{ role: 'model', parts: others }] : [];
  return { ...readContent(joinText(parts, false), joinText(parts, true)), calls, asides, stop: findStop(body) };
}

/** A part with a signature must go back just as it came, so it is joined to no other. */
function isPlainText(part: JsonObject | undefined): part is JsonObject & { text: string } {
  return typeof part?.text === 'string' && !part.thoughtSignature;
}

async function assemble({ events, onOutput }: Stream): Promise<JsonObject> {
  let body: JsonObject = {};
  let candidate: JsonObject = {};
  const parts: JsonObject[] = [];
  for await (const event of events) {
    if (event === END_MARK) break;
    // Each event has the counts so far, and even the count of the prompt changes.
    body = { ...body, ...event };
    candidate = { ...candidate, ...firstCandidate(event) };
    for (const part of partsIn(event)) {
      const last = parts.at(-1);
      if (isPlainText(part) && isPlainText(last) && !part.thought === !last.thought) last.text += part.text;
      else if (!isPlainText(part) || part.text !== '') parts.push({ ...part });
      if (!part.thought) onOutput(part.functionCall ? undefined : (asString(part.text) ?? ''));
    }
  }
  if (!candidate.finishReason) return readBlockReason(body) ? body : {};
  return { ...body, candidates: [{ ...candidate, content: { role: 'model', parts } }] };
}

/** Gemini leaves out a count that is zero, and counts its thinking apart from the answer. */
function sharedFields(body: JsonObject): JsonObject {
  const counts = asObject(body.usageMetadata);
  const count = (name: string): number => asNumber(counts[`${name}TokenCount`]) ?? 0;
  const usage = {
    prompt_tokens: count('prompt') + count('toolUsePrompt'),
    completion_tokens: count('candidates') + count('thoughts'),
    total_tokens: count('total'),
    cache_read_input_tokens: count('cachedContent'),
    reasoning_tokens: count('thoughts'),
  };
  return {
    model: body.modelVersion,
    usage: usage.prompt_tokens > 0 ? usage : undefined,
    service_tier: readTier(counts.serviceTier ?? body.service_tier),
    estimated_cost: body.estimated_cost ?? counts.estimated_cost,
  };
}

export const geminiRoute: Route = {
  name: 'gemini',
  path: '/v1beta/models',
  address(root, { model, stream, ...body }) {
    const name = String(model).replace(/^models\//, '');
    const method = stream ? 'streamGenerateContent?alt=sse' : 'generateContent';
    return { url: `${root}/v1beta/models/${name.split('/').map(encodeURIComponent).join('/')}:${method}`, body };
  },
  isWhole: (body) =>
    Boolean(
      firstCandidate(body).content ?? firstCandidate(body).finishReason ?? readBlockReason(body) ?? body.usageMetadata,
    ),
  assemble,
  sharedFields,
  mayOmitCost: true,
  checkOptions: geminiParameters,
  open,
  read,
  isReply: (body) => typeof (firstCandidate(body).finishReason ?? readBlockReason(body)) === 'string',
  requestMessages: (request) => [
    ...systemMessage(request.systemInstruction ?? request.system_instruction),
    ...asObjects(toList(request.contents)).map((turn) => ({ ...turn, role: turn.role ?? 'user' })),
  ],
  replyMessages: (body) => [{ ...asObject(firstCandidate(body).content), role: 'model' }],
  messageFields: ['systemInstruction', 'system_instruction', 'contents'],
};
