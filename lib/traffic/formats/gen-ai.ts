// OpenTelemetry's GenAI conventions, in their three ages: typed parts, indexed attributes and events.
import { asArray, asObject, asObjects, asText, isObject, type JsonObject } from '../../core/json.ts';
import { decoded, type LoggedAnswer, readAmount, readName, type Span } from '../span.ts';
import { type Attributes, type Convention, type Event, indexed } from './attributes.ts';
import {
  answerFrom,
  chatMessages,
  firstChoice,
  instructionsFrom,
  questionFrom,
  readAnswer,
  sentFrom,
  stopFrom,
  toolCall,
  toolNameIn,
} from './bodies.ts';

const MESSAGE_EVENT = /^gen_ai\.(system|user|assistant|tool)\.message$/;
const CALLS = /^(chat|text_completion|completion|generate_content|responses?)$/;
const PART_KEYS = ['type', 'text', 'toolUse', 'toolResult', 'reasoningContent', 'image', 'document'];

/** Content is text, or a list of parts in JSON text. Any other JSON is what somebody wrote. */
function readContent(given: unknown): unknown {
  const parts = asArray(decoded(given));
  const isPart = (part: unknown): boolean => PART_KEYS.some((key) => key in asObject(part));
  return parts.length > 0 && parts.every(isPart) ? parts : given;
}

function indexedMessages(attributes: Attributes, prefix: string, role: string): JsonObject[] {
  return indexed(attributes, prefix).map((message) => ({
    role: message.role ?? role,
    content: message.role === 'tool' ? message.content : readContent(message.content),
    tool_call_id: message.tool_call_id,
    tool_calls: indexed(message, 'tool_calls').map((call) =>
      toolCall(call.id, asText(call.name ?? call['function.name']), call.arguments ?? call['function.arguments']),
    ),
  }));
}

function eventMessage(role: string, { content, tool_calls, id }: JsonObject): JsonObject {
  return { role, content: readContent(content), tool_calls: asObjects(decoded(tool_calls)), tool_call_id: id };
}

function readChoice({ message, finish_reason, ...rest }: Attributes): LoggedAnswer {
  const inner = decoded(message);
  const isMessage = isObject(inner) && ['role', 'content', 'tool_calls'].some((key) => key in inner);
  const fields = isMessage ? inner : { ...rest, content: isObject(message) ? undefined : message };
  return readAnswer(chatMessages([eventMessage('assistant', fields)]), finish_reason);
}

function vercelAnswer(attributes: Attributes): unknown {
  const [text, calls] = [attributes['ai.response.text'], asArray(decoded(attributes['ai.response.toolCalls']))];
  return calls.length > 0 ? { text, toolCalls: calls } : (text ?? attributes['ai.response.object']);
}

/** The messages that are in the attributes themselves. */
function exchangeIn(attributes: Attributes): Partial<Span> {
  const [prompts, completions] = [
    indexedMessages(attributes, 'gen_ai.prompt', 'user'),
    indexedMessages(attributes, 'gen_ai.completion', 'assistant'),
  ];
  // The Vercel AI SDK writes GenAI's counts, and keeps the text under names of its own.
  const input = attributes['gen_ai.input.messages'] ?? attributes['gen_ai.prompt'] ?? attributes['ai.prompt.messages'];
  const output = attributes['gen_ai.output.messages'] ?? attributes['gen_ai.completion'];
  const sent = sentFrom(input) ?? (prompts.length > 0 ? chatMessages(prompts) : undefined);
  const answer =
    completions.length > 0 && output === undefined
      ? readAnswer(chatMessages(completions.slice(0, 1)), attributes['gen_ai.completion.0.finish_reason'])
      : answerFrom(firstChoice(output) ?? vercelAnswer(attributes));
  return { ...(sent && { sent: [...instructionsFrom(attributes['gen_ai.system_instructions']), ...sent] }), ...answer };
}

function figuresIn(attributes: Attributes): Partial<Span> {
  const usage = (name: string): number | undefined => readAmount(attributes[`gen_ai.usage.${name}`]);
  return {
    model: readName(attributes['gen_ai.response.model']),
    askedModel: readName(attributes['gen_ai.request.model']),
    responseId: readName(attributes['gen_ai.response.id']),
    inputTokens: usage('input_tokens') ?? usage('prompt_tokens'),
    outputTokens: usage('output_tokens') ?? usage('completion_tokens'),
    costUsd: readAmount(attributes['operation.cost'] ?? attributes['gen_ai.cost.total_cost']) ?? usage('cost'),
  };
}

/** What one event adds to its call, whether it came on the span or as a log record. */
export function genAiEvent({ name, attributes }: Event): Partial<Span> | undefined {
  const role = MESSAGE_EVENT.exec(name)?.[1];
  if (role) return { sent: chatMessages([eventMessage(role, attributes)]) };
  if (name === 'gen_ai.choice') return Number(attributes.index ?? 0) === 0 ? readChoice(attributes) : undefined;
  const holdsMessages = /^gen_ai\.(client\.inference\.operation\.details|content\.)/.test(name);
  return holdsMessages ? { ...figuresIn(attributes), ...exchangeIn(attributes) } : undefined;
}

function readTool(attributes: Attributes, events: readonly Event[], spanName = ''): Span['tool'] {
  const event = (name: string): Attributes => events.find((each) => each.name === name)?.attributes ?? {};
  const field = (...names: string[]): unknown =>
    names.map((name) => attributes[name]).find((value) => value !== undefined);
  return {
    id: readName(field('gen_ai.tool.call.id', 'ai.toolCall.id')),
    name: readName(field('gen_ai.tool.name', 'ai.toolCall.name')) ?? toolNameIn(spanName),
    arguments: field('gen_ai.tool.call.arguments', 'ai.toolCall.args') ?? event('gen_ai.tool.message').content,
    result: field('gen_ai.tool.call.result', 'ai.toolCall.result') ?? readContent(event('gen_ai.choice').message),
  };
}

export const genAi: Convention = {
  knows: (attributes) =>
    Object.keys(attributes).some((key) =>
      /^(gen_ai\.(operation|request|usage|prompt|input|tool\.name)|ai\.toolCall)/.test(key),
    ),

  read(attributes, events, name) {
    const operation = asText(attributes['gen_ai.operation.name'] ?? attributes['llm.request.type']);
    const namesTool = (attributes['gen_ai.tool.name'] ?? attributes['ai.toolCall.name']) !== undefined;
    if (operation === 'execute_tool' || (namesTool && !operation))
      return { kind: 'tool', tool: readTool(attributes, events, name) };
    const added = events.flatMap((event) => genAiEvent(event) ?? []);
    const own = exchangeIn(attributes);
    const sent = own.sent ?? added.flatMap((each) => each.sent ?? []);
    const { reply, output, stop } = own.reply ? own : (added.find((each) => each.reply) ?? own);
    if (operation && !CALLS.test(operation)) return { kind: 'step', question: questionFrom(sent), output };
    const reason = stopFrom(
      attributes['gen_ai.response.finish_reasons'] ?? attributes['gen_ai.response.finish_reason'],
    );
    return { kind: 'call', ...figuresIn(attributes), sent, reply, output, stop: stop ?? reason };
  },
};
