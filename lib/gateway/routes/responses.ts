import { asObject, asObjects, asString, type JsonObject } from '../../core/json.ts';
import { contentText } from '../../model/messages.ts';
import type { Stop } from '../../model/transcript.ts';
import { type Conversation, flattened, type Reply, type Route, type Settings, toolChoice } from './route.ts';

function inputPart(part: JsonObject): JsonObject {
  if (part.type === 'text') return { type: 'input_text', text: part.text };
  if (part.type === 'file') return { type: 'input_file', ...asObject(part.file) };
  if (part.type !== 'image_url') return part;
  const { url, detail } = asObject(part.image_url);
  return { type: 'input_image', image_url: url ?? part.image_url, detail };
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
  // Responses makes a tool strict unless told not to, and Chat does not. One config must mean one thing.
  return flat.type === 'function' ? { strict: false, ...flat } : flat;
}

function open(prompt: readonly JsonObject[], settings: Settings): Conversation {
  const isInstruction = ({ role }: JsonObject): boolean => role === 'system' || role === 'developer';
  const instructions = prompt.filter(isInstruction).map((message) => contentText(message.content));
  const stored = settings.state === 'previous_response_id';
  // Unstored reasoning can only be replayed in its encrypted form, which OpenAI's reasoning models alone offer.
  const replaysReasoning = !stored && settings.tools !== undefined && /^(gpt-[5-9]|o\d)/.test(settings.model);
  let input = prompt.filter((message) => !isInstruction(message)).flatMap(inputItems);
  let previous: unknown;
  return {
    request: () => ({
      model: settings.model,
      instructions: instructions.join('\n\n') || undefined,
      input: [...input],
      store: stored,
      previous_response_id: previous,
      include: replaysReasoning ? ['reasoning.encrypted_content'] : undefined,
      temperature: settings.temperature ?? undefined,
      max_output_tokens: settings.max_output_tokens,
      reasoning: settings.reasoning_effort && { effort: settings.reasoning_effort },
      service_tier: settings.service_tier,
      text: settings.response_format && { format: flattened(settings.response_format) },
      tools: settings.tools?.map(toolShape),
      tool_choice: toolChoice(settings, flattened, input.at(-1)?.type === 'function_call_output'),
      stream: settings.stream || undefined,
      ...settings.passthrough,
    }),
    addReply: (body) => {
      input = stored ? [] : [...input, ...asObjects(body.output)];
      if (stored) previous = body.id;
    },
    addResult: (call, output) => input.push({ type: 'function_call_output', call_id: call.id, output }),
    addUser: (content) => input.push({ role: 'user', content }),
  };
}

function stopOf(body: JsonObject, parts: readonly JsonObject[]): Stop {
  if (body.status === 'incomplete')
    return asObject(body.incomplete_details).reason === 'content_filter' ? 'filtered' : 'truncated';
  return parts.some((part) => part.type === 'refusal') ? 'refusal' : 'completed';
}

function read(body: JsonObject): Reply {
  const items = asObjects(body.output);
  const messages = items.filter((item) => item.type === 'message');
  // Commentary is the model thinking aloud on its way to the final answer.
  const answers = messages.filter((item) => item.phase !== 'commentary');
  const parts = (answers.length > 0 ? answers : messages).flatMap((item) => asObjects(item.content));
  const calls = items
    .filter((item) => item.type === 'function_call')
    .map((item) => ({ id: item.call_id, name: asString(item.name) ?? '', arguments: item.arguments }));
  const asides = items.filter((item) =>
    item.type === 'message' ? answers.length > 0 && !answers.includes(item) : item.type !== 'function_call',
  );
  return { text: contentText(parts), calls, asides, stop: stopOf(body, parts) };
}

async function assemble(events: AsyncIterable<unknown>, onToken: () => void): Promise<JsonObject> {
  const items: unknown[] = [];
  for await (const entry of events) {
    const event = asObject(entry);
    const type = String(event.type);
    if (/^response\.(output_text|refusal|function_call_arguments)\.delta$/.test(type)) onToken();
    if (type === 'response.output_item.done') items.push(event.item);
    if (type === 'error') return { error: event };
    if (/^response\.(completed|incomplete|failed)$/.test(type)) {
      const body = asObject(event.response);
      const output = asObjects(body.output).length > 0 ? body.output : items;
      return {
        status: type.slice('response.'.length),
        ...body,
        output,
        estimated_cost: body.estimated_cost ?? event.estimated_cost,
      };
    }
  }
  return {};
}

export const responsesRoute: Route = {
  name: 'responses',
  path: '/responses',
  isWhole: (body) =>
    Array.isArray(body.output) && ['completed', 'incomplete'].includes(asString(body.status) ?? 'completed'),
  assemble,
  open,
  read,
};
