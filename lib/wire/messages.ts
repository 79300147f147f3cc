// Anthropic's Messages route.

import {
  asNumber,
  asObject,
  asObjects,
  asString,
  isObject,
  type JsonObject,
  repeatedKey,
  tryVerbatim,
} from '../core/json.ts';
import { readContent, systemMessage } from './content.ts';
import { messagesParameters, open } from './messages-request.ts';
import { readTier } from './native.ts';
import type { Reply, Route } from './route.ts';
import { readStop } from './stop.ts';
import { END_MARK, type Stream } from './stream.ts';

/** The version in AvalAI's samples. Newer SDKs send a later one, which the gateway is not known to take. */
const API_VERSION = '2023-06-01';
const OWN_BLOCKS = ['text', 'thinking', 'redacted_thinking', 'tool_use'];

function read({ content, stop_reason }: JsonObject): Reply {
  const blocks = asObjects(content);
  const stop = readStop(String(stop_reason ?? 'end_turn'), 'broken_off');
  const calls = blocks
    .filter(({ type }) => type === 'tool_use')
    .map((block) => {
      // A call that the cap cut short comes as a whole object that only lacks some arguments.
      const looksWhole = stop === 'truncated' && block === blocks.at(-1) && isObject(block.input);
      return { id: block.id, name: asString(block.name) ?? '', arguments: looksWhole ? '' : block.input };
    });
  const others = blocks.filter(({ type }) => !OWN_BLOCKS.includes(String(type)));
  const asides = others.length > 0 ? [{ role: 'assistant', content: others }] : [];
  return { ...readContent(blocks, ''), calls, asides, stop, paused: stop_reason === 'pause_turn' };
}

/** Each delta's type, and the field that its pieces add up to. */
const PIECES = new Map([
  ['text_delta', 'text'],
  ['thinking_delta', 'thinking'],
  ['signature_delta', 'signature'],
  ['input_json_delta', 'partial_json'],
]);

function addDelta(block: JsonObject, delta: JsonObject): void {
  const field = PIECES.get(String(delta.type));
  if (field) block[field] = (asString(block[field]) ?? '') + (asString(delta[field]) ?? '');
  if (delta.citation) block.citations = [...asObjects(block.citations), delta.citation];
}

/** Arguments that are not JSON, or have a key twice, stay text, so that the call is reported as invalid and never run. */
function finished({ partial_json, ...block }: JsonObject): JsonObject {
  const written = asString(partial_json)?.trim();
  const input = tryVerbatim(written ?? '');
  return written ? { ...block, input: input && repeatedKey(written) === undefined ? input : written } : block;
}

async function assemble({ events, onOutput }: Stream): Promise<JsonObject> {
  let message: JsonObject = {};
  const blocks = new Map<unknown, JsonObject>();
  for await (const event of events) {
    if (event === END_MARK || event.type === 'message_stop') break;
    const [delta, block] = [asObject(event.delta), asObject(event.content_block)];
    if (event.type === 'message_start') message = asObject(event.message);
    if (event.type === 'content_block_start') blocks.set(event.index, block);
    if (event.type === 'content_block_delta') {
      if (!blocks.has(event.index)) throw new Error('the stream goes on with a block that it did not start');
      addDelta(blocks.get(event.index) ?? {}, delta);
    }
    if (event.type === 'message_delta') {
      // These counts are totals so far, and any that is left out stays as it was.
      const counts = Object.entries(asObject(event.usage)).filter(([, count]) => count !== null);
      message = { ...message, ...delta, usage: { ...asObject(message.usage), ...Object.fromEntries(counts) } };
    }
    if (block.type === 'tool_use') onOutput();
    else onOutput(asString(delta.text ?? block.text) ?? '');
  }
  return message.stop_reason ? { ...message, content: [...blocks.values()].map(finished) } : {};
}

/** Anthropic counts the tokens that it read from its cache, or wrote to it, apart from the input. */
function sharedFields(body: JsonObject): JsonObject {
  const usage = asObject(body.usage);
  const [input, read = 0, written = 0] = [
    usage.input_tokens,
    usage.cache_read_input_tokens,
    usage.cache_creation_input_tokens,
  ].map(asNumber);
  return {
    usage: {
      ...usage,
      prompt_tokens: input === undefined ? undefined : input + read + written,
      reasoning_tokens: asObject(usage.output_tokens_details).thinking_tokens,
    },
    service_tier: readTier(usage.service_tier ?? body.service_tier),
    estimated_cost: body.estimated_cost ?? usage.estimated_cost,
  };
}

export const messagesRoute: Route = {
  name: 'messages',
  path: '/messages',
  headers: (apiKey) => ({ 'x-api-key': apiKey, 'anthropic-version': API_VERSION }),
  isWhole: ({ content, stop_reason }) => Array.isArray(content) && (content.length > 0 || Boolean(stop_reason)),
  assemble,
  sharedFields,
  mayOmitCost: true,
  checkOptions: messagesParameters,
  open,
  read,
  isReply: ({ content, stop_reason }) => Array.isArray(content) && typeof stop_reason === 'string',
  requestMessages: ({ system, messages }) => [...systemMessage(system), ...asObjects(messages)],
  replyMessages: ({ content }) => [{ role: 'assistant', content }],
  messageFields: ['system', 'messages'],
};
