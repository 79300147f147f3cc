import { asObject, asObjects, asString, isObject, type JsonObject } from '../core/json.ts';
import { assembleChat } from './chat-stream.ts';
import { argumentsText, readContent, thoughtText } from './content.ts';
import { readRefusal } from './proxy.ts';
import { type Conversation, nested, type Reply, type Route, type Settings, toolChoice } from './route.ts';
import { readStop } from './stop.ts';

function firstChoice(body: JsonObject): JsonObject {
  return asObjects(body.choices)[0] ?? {};
}

function sendableCall(call: JsonObject): JsonObject {
  const target = call.function;
  if (!isObject(target)) return call;
  return {
    ...call,
    type: call.type || 'function',
    function: { ...target, arguments: argumentsText(target.arguments) },
  };
}

/** The model's message, repaired where a strict vendor would refuse what it sent itself. */
function sendable(message: JsonObject): JsonObject {
  const { tool_calls, ...rest } = message;
  const calls = asObjects(tool_calls);
  if (calls.length > 0) return { ...message, tool_calls: calls.map(sendableCall) };
  return rest.function_call ? rest : { ...rest, content: rest.content ?? readRefusal(message) ?? '' };
}

/** A prompt's earlier turns are repaired as the run's own are. Gemini needs the tool's name on each result. */
function sendablePrompt(prompt: readonly JsonObject[]): JsonObject[] {
  let calls: JsonObject[] = [];
  return prompt.map((message) => {
    if (message.role === 'assistant') {
      calls = asObjects(message.tool_calls);
      return sendable(message);
    }
    if (message.role !== 'tool' || message.name) return message;
    const place = calls.findIndex((call) => call.id === message.tool_call_id);
    const [answered] = place < 0 ? [] : calls.splice(place, 1);
    return { ...message, name: asObject(answered?.function).name };
  });
}

function open(prompt: readonly JsonObject[], settings: Settings): Conversation {
  const messages = sendablePrompt(prompt);
  // A tool's message holds only text, so its pictures follow the last result as the user's.
  let pictures: JsonObject[] = [];
  const shown = (): JsonObject[] => (pictures.length > 0 ? [{ role: 'user', content: pictures }] : []);
  return {
    request: () => ({
      model: settings.model,
      messages: [...messages, ...shown()],
      temperature: settings.temperature ?? undefined,
      max_completion_tokens: settings.max_output_tokens,
      reasoning_effort: settings.reasoning_effort,
      service_tier: settings.service_tier,
      response_format: settings.response_format && nested(settings.response_format),
      tools: settings.tools?.map(nested),
      tool_choice: toolChoice(settings, nested, messages.at(-1)?.role === 'tool'),
      ...(settings.stream ? { stream: true, stream_options: { include_usage: true } } : {}),
      ...settings.passthrough,
    }),
    addReply: (body) => {
      messages.push(...shown(), sendable(asObject(firstChoice(body).message)));
      pictures = [];
    },
    addResult: (call, content, own) => {
      messages.push({ role: 'tool', tool_call_id: call.id, name: call.name || undefined, content });
      pictures = [...pictures, ...own];
    },
    addUser: (content) => messages.push({ role: 'user', content }),
  };
}

function read(body: JsonObject): Reply {
  const choice = firstChoice(body);
  const message = asObject(choice.message);
  const refusal = readRefusal(message);
  const calls = asObjects(message.tool_calls).map((call) => {
    const target = asObject(call.function);
    return { id: call.id, name: asString(target.name) ?? '', arguments: target.arguments };
  });
  const ended = readStop(String(choice.finish_reason));
  const stop = ended === 'completed' && refusal ? 'refusal' : ended;
  const apart =
    asString(message.reasoning_content) || asString(message.reasoning) || thoughtText(message.thinking_blocks);
  const { text, written, reasoning } = readContent(message.content, apart);
  return { text: text || (refusal ?? ''), written: written || (refusal ?? ''), reasoning, calls, stop };
}

export const chatRoute: Route = {
  name: 'chat',
  path: '/chat/completions',
  isWhole: (body) => {
    const { message, finish_reason } = firstChoice(body);
    return finish_reason !== 'error' && Boolean(message ?? readStop(String(finish_reason)) !== 'completed');
  },
  assemble: assembleChat,
  open,
  read,
  isReply: (body) => isObject(firstChoice(body).message) && typeof firstChoice(body).finish_reason === 'string',
  requestMessages: ({ messages }) => asObjects(messages),
  replyMessages: ({ choices }) =>
    asObjects(choices).map(({ message }) => ({ role: 'assistant', ...asObject(message) })),
  messageFields: ['messages'],
};
