import { asObject, asObjects, type JsonObject } from '../core/json.ts';
import { contentText, reportsError } from '../model/messages.ts';
import { enforceable } from './messages-schema.ts';
import {
  callsIn,
  cannotHonour,
  isInstruction,
  readAttachment,
  readFormat,
  readFunction,
  readParts,
  readToolChoice,
  refuseOpenAiOptions,
  Turns,
  withPassthrough,
} from './native.ts';
import { type Conversation, flattened, type Settings, toolChoice } from './route.ts';

const ROUTE = 'Messages';
/** The route needs a cap. This leaves room to think, and every current Claude model takes it. */
const DEFAULT_MAX_TOKENS = 16_000;
/** Anthropic dates the tools that it defines itself, as in `web_search_20250305`. */
const VENDOR_TOOL = /_\d{8}$/;

function toTool(tool: JsonObject): JsonObject {
  if (VENDOR_TOOL.test(String(tool.type))) return tool;
  const found = readFunction(ROUTE, tool);
  if (!found) throw cannotHonour(ROUTE, `a tool of type "${flattened(tool).type}"`, 'Remove it, or use Responses.');
  const { name, description, parameters, strict } = found;
  return {
    name,
    description,
    input_schema: strict ? enforceable(parameters) : parameters,
    strict: strict || undefined,
  };
}

function choiceFor(settings: Settings, afterResult: boolean): JsonObject | undefined {
  const choice = readToolChoice(ROUTE, toolChoice(settings, flattened, afterResult));
  if (typeof choice === 'object') return { type: 'tool', ...choice };
  return choice && { type: choice === 'required' ? 'any' : choice };
}

/** All of a request but its turns. */
export function messagesParameters(settings: Settings, afterResult = false): JsonObject {
  refuseOpenAiOptions(ROUTE, settings);
  const { type, schema } = readFormat(settings);
  if (type !== 'text' && !schema)
    throw cannotHonour(ROUTE, `a "response_format" of type ${type}`, 'Give a json_schema, or remove it.');
  const given = settings.reasoning_effort;
  // Anthropic's least effort is `low`.
  const effort = given === 'none' ? undefined : given === 'minimal' ? 'low' : given;
  return {
    model: settings.model,
    max_tokens: settings.max_output_tokens ?? DEFAULT_MAX_TOKENS,
    temperature: settings.temperature ?? undefined,
    thinking: given && { type: effort ? 'adaptive' : 'disabled' },
    output_config: (effort ?? schema) && {
      effort,
      format: schema && { type: 'json_schema', schema: enforceable(schema) },
    },
    tools: settings.tools?.map(toTool),
    tool_choice: choiceFor(settings, afterResult),
    stream: settings.stream || undefined,
  };
}

function toBlock(part: JsonObject): JsonObject {
  if (part.type === 'text' || part.source) return part;
  const found = part.type === 'input_audio' ? undefined : readAttachment(ROUTE, part);
  if (!found)
    throw cannotHonour(ROUTE, `a "${part.type}" part of the prompt`, 'It takes text, images and inline PDFs.');
  const source =
    'url' in found ? { type: 'url', ...found } : { type: 'base64', media_type: found.mediaType, data: found.data };
  return { type: part.type === 'file' ? 'document' : 'image', source };
}

function resultBlock(id: unknown, text: string, pictures: readonly JsonObject[] = []): JsonObject {
  const content = pictures.length > 0 ? [...readParts(text), ...pictures].map(toBlock) : text;
  return { type: 'tool_result', tool_use_id: id, content, is_error: reportsError(text) || undefined };
}

/** Another vendor's call ids may hold characters that Anthropic refuses. */
function sendableId(id: unknown): string {
  return String(id).replace(/[^\w-]/g, '_') || 'call';
}

function addPromptMessage(turns: Turns, message: JsonObject): void {
  const { role, content, tool_call_id, thinking_blocks } = message;
  const calls = callsIn(ROUTE, message).map((call) => ({ type: 'tool_use', ...call, id: sendableId(call.id) }));
  if (role === 'tool') turns.add('user', [resultBlock(sendableId(tool_call_id), contentText(content))]);
  else turns.add(String(role), [...asObjects(thinking_blocks), ...readParts(content).map(toBlock), ...calls]);
}

export function open(prompt: readonly JsonObject[], settings: Settings): Conversation {
  const system = prompt.filter(isInstruction).map(({ content }) => contentText(content));
  const turns = new Turns();
  for (const message of prompt) if (!isInstruction(message)) addPromptMessage(turns, message);
  return {
    request: () =>
      withPassthrough(
        {
          ...messagesParameters(settings, turns.lastPiece.type === 'tool_result'),
          system: system.join('\n\n') || undefined,
          messages: turns.as('content'),
        },
        settings,
        ['output_config'],
      ),
    addReply: ({ content }) =>
      turns.add(
        'assistant',
        readParts(content).map((block) =>
          block.type === 'tool_use' ? { ...block, input: asObject(block.input) } : block,
        ),
      ),
    addResult: (call, content, pictures) => turns.add('user', [resultBlock(call.id, content, pictures)]),
    addUser: (text) => turns.add('user', readParts(text)),
  };
}
