import { asObject, asObjects, asString, type JsonObject } from '../../core/json.ts';
import { contentText } from '../../model/messages.ts';
import type { Stop } from '../../model/transcript.ts';
import { refusalOf } from '../proxy.ts';
import { assembleChat } from './chat-stream.ts';
import { type Conversation, nested, type Reply, type Route, type Settings, toolChoice } from './route.ts';

const STOPS: Partial<Record<string, Stop>> = { length: 'truncated', content_filter: 'filtered' };

function choiceOf(body: JsonObject): JsonObject {
  return asObjects(body.choices)[0] ?? {};
}

function open(prompt: readonly JsonObject[], settings: Settings): Conversation {
  const messages = [...prompt];
  return {
    request: () => ({
      model: settings.model,
      messages: [...messages],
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
    addReply: (body) => messages.push(asObject(choiceOf(body).message)),
    addResult: (call, content) => messages.push({ role: 'tool', tool_call_id: call.id, content }),
    addUser: (content) => messages.push({ role: 'user', content }),
  };
}

function read(body: JsonObject): Reply {
  const choice = choiceOf(body);
  const message = asObject(choice.message);
  const refusal = refusalOf(message);
  const calls = asObjects(message.tool_calls).map((call) => {
    const target = asObject(call.function);
    return { id: call.id, name: asString(target.name) ?? '', arguments: target.arguments };
  });
  const stop = STOPS[String(choice.finish_reason)] ?? (refusal ? 'refusal' : 'completed');
  return { text: contentText(message.content) || (refusal ?? ''), calls, stop };
}

export const chatRoute: Route = {
  name: 'chat',
  path: '/chat/completions',
  isWhole: (body) => {
    const { message, finish_reason } = choiceOf(body);
    return finish_reason !== 'error' && Boolean(message ?? STOPS[String(finish_reason)]);
  },
  assemble: assembleChat,
  open,
  read,
};
