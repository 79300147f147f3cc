import { asObject, asObjects, asString, asStrings, isObject, type JsonObject, toList } from '../core/json.ts';
import { contentText } from '../model/messages.ts';
import type { Stop } from '../model/transcript.ts';
import { argumentsText, readContent, systemMessage } from './content.ts';
import { isInstruction } from './native.ts';
import { assembleResponse } from './responses-stream.ts';
import { type Conversation, flattened, type Reply, type Route, type Settings, toolChoice } from './route.ts';

/** OpenAI's reasoning models. Only they offer encrypted reasoning, and others may refuse to be asked for it. */
const ENCRYPTS_REASONING = /(^|\/)(gpt-[5-9]|o\d)/;

function inputPart(part: JsonObject): JsonObject {
  if (part.type === 'text') return { type: 'input_text', text: part.text };
  if (part.type === 'file') return { type: 'input_file', ...asObject(part.file) };
  if (part.type !== 'image_url') return part;
  const { url, detail } = asObject(part.image_url);
  return { type: 'input_image', image_url: url ?? part.image_url, detail };
}

function sendable(item: JsonObject): JsonObject {
  return item.type === 'function_call' ? { ...item, arguments: argumentsText(item.arguments) } : item;
}

function inputItems({ role, content, tool_calls, tool_call_id }: JsonObject): JsonObject[] {
  if (role === 'tool') return [{ type: 'function_call_output', call_id: tool_call_id, output: contentText(content) }];
  if (role !== 'assistant')
    return [{ role, content: Array.isArray(content) ? asObjects(content).map(inputPart) : content }];
  const calls = asObjects(tool_calls).map((call) => ({
    type: 'function_call',
    call_id: call.id,
    ...asObject(call.function),
  }));
  return content ? [{ role, content: contentText(content) }, ...calls] : calls;
}

function toolShape(tool: JsonObject): JsonObject {
  const flat = flattened(tool);
  // Tools are strict by default on Responses and not on Chat. This makes one config act the same on both.
  return flat.type === 'function' ? { strict: false, ...flat } : flat;
}

function open(prompt: readonly JsonObject[], settings: Settings, hasFollowUps = false): Conversation {
  const instructions = prompt.filter(isInstruction).map((message) => contentText(message.content));
  const stored = settings.state === 'previous_response_id';
  // Reasoning that the gateway does not store can be sent back only in its encrypted form.
  const replaysReasoning =
    !stored && (hasFollowUps || settings.tools !== undefined) && ENCRYPTS_REASONING.test(settings.model);
  const include = [...new Set([...asStrings(settings.passthrough?.include), 'reasoning.encrypted_content'])];
  let input = prompt
    .filter((message) => !isInstruction(message))
    .flatMap(inputItems)
    .map(sendable);
  let previous: unknown;
  return {
    request: () => ({
      model: settings.model,
      instructions: instructions.join('\n\n') || undefined,
      input: [...input],
      store: stored,
      previous_response_id: previous,
      temperature: settings.temperature ?? undefined,
      max_output_tokens: settings.max_output_tokens,
      reasoning: settings.reasoning_effort && { effort: settings.reasoning_effort },
      service_tier: settings.service_tier,
      text: settings.response_format && { format: flattened(settings.response_format) },
      tools: settings.tools?.map(toolShape),
      tool_choice: toolChoice(settings, flattened, input.at(-1)?.type === 'function_call_output'),
      stream: settings.stream || undefined,
      ...settings.passthrough,
      ...(replaysReasoning ? { include } : {}),
    }),
    addReply: (body) => {
      input = stored ? [] : [...input, ...asObjects(body.output).map(sendable)];
      if (stored) previous = body.id;
    },
    addResult: (call, text, pictures) => {
      const output = pictures.length > 0 ? [{ type: 'text', text }, ...pictures].map(inputPart) : text;
      input.push({ type: 'function_call_output', call_id: call.id, output });
    },
    addUser: (content) => input.push({ role: 'user', content }),
  };
}

function findStop(body: JsonObject, parts: readonly JsonObject[]): Stop {
  if (body.status === 'incomplete')
    return asObject(body.incomplete_details).reason === 'content_filter' ? 'filtered' : 'truncated';
  return parts.some((part) => part.type === 'refusal') ? 'refusal' : 'completed';
}

/** A server that has no `incomplete_details`, such as llama.cpp, calls a reply completed when the cap has cut it. */
function corrections({ incomplete_details, usage }: JsonObject, { max_output_tokens: cap }: JsonObject): JsonObject {
  const reachedCap = typeof cap === 'number' && Number(asObject(usage).output_tokens) >= cap;
  return reachedCap && incomplete_details === undefined ? { status: 'incomplete' } : {};
}

function contentParts({ content }: JsonObject): JsonObject[] {
  return typeof content === 'string' ? [{ type: 'output_text', text: content }] : asObjects(content);
}

/** A model gives its reasoning in full, or a summary of it, or neither. */
function joinReasoning(items: readonly JsonObject[]): string {
  return items
    .filter((item) => item.type === 'reasoning')
    .map((item) => contentText(item.content) || contentText(item.summary))
    .join('\n\n');
}

function read(body: JsonObject): Reply {
  const items = asObjects(body.output);
  const messages = items.filter((item) => item.type === 'message');
  // Commentary is the model thinking aloud on its way to the final answer.
  const answers = messages.filter((item) => item.phase !== 'commentary');
  const parts = (answers.length > 0 ? answers : messages).flatMap(contentParts);
  const calls = items
    .filter((item) => item.type === 'function_call')
    .map((item) => ({ id: item.call_id, name: asString(item.name) ?? '', arguments: item.arguments }));
  const asides = items.filter((item) =>
    item.type === 'message' ? answers.length > 0 && !answers.includes(item) : item.type !== 'function_call',
  );
  return { ...readContent(parts, joinReasoning(items)), calls, asides, stop: findStop(body, parts) };
}

export const responsesRoute: Route = {
  name: 'responses',
  path: '/responses',
  isWhole: (body) =>
    Array.isArray(body.output) && ['completed', 'incomplete'].includes(asString(body.status) ?? 'completed'),
  assemble: assembleResponse,
  corrections,
  open,
  read,
  isReply: ({ output, object, status, incomplete_details }) =>
    Array.isArray(output) && Boolean(object === 'response' || status === 'incomplete' || incomplete_details),
  requestMessages: ({ instructions, input }) => [
    ...systemMessage(instructions),
    ...toList(input ?? undefined).map((turn) => (isObject(turn) ? turn : { role: 'user', content: turn })),
  ],
  replyMessages: ({ output }) => asObjects(output),
  messageFields: ['instructions', 'input', 'previous_response_id', 'conversation'],
};
