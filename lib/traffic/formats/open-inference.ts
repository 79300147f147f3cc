// OpenInference, the conventions of Arize Phoenix.
import { asArray, asObject, asObjects, asString, asText, type JsonObject } from '../../core/json.ts';
import { decoded, readAmount, readName, type Span } from '../span.ts';
import { type Attributes, type Convention, indexed } from './attributes.ts';
import {
  answerFrom,
  chatMessages,
  firstChoice,
  questionFrom,
  readAnswer,
  sentFrom,
  stopFrom,
  structuredAnswer,
  toolCall,
  toolNameIn,
} from './bodies.ts';

function readPart(part: Attributes): JsonObject {
  const url = part['message_content.image.image.url'];
  if (url !== undefined) return { type: 'image_url', image_url: { url } };
  return {
    type: part['message_content.type'] === 'reasoning' ? 'reasoning' : 'text',
    text: part['message_content.text'] ?? '',
  };
}

function messagesIn(attributes: Attributes, prefix: string, role: string): JsonObject[] | undefined {
  const messages = indexed(attributes, prefix).map((message) => {
    const parts = indexed(message, 'message.contents').map(readPart);
    return {
      role: message['message.role'] ?? role,
      content: message['message.content'] ?? (parts.length > 0 ? parts : undefined),
      name: message['message.name'],
      tool_call_id: message['message.tool_call_id'],
      tool_calls: indexed(message, 'message.tool_calls').map((call) =>
        toolCall(call['tool_call.id'], asText(call['tool_call.function.name']), call['tool_call.function.arguments']),
      ),
    };
  });
  return messages.length > 0 ? chatMessages(messages) : undefined;
}

function readCall(attributes: Attributes): Partial<Span> {
  // The messages do not say why the reply ended, and the vendor's own response does.
  const response = decoded(attributes['output.value']);
  const { output: items, choices = asObject(response).candidates } = asObject(response);
  const all = messagesIn(attributes, 'llm.output_messages', 'assistant');
  // A reply on Responses is a list of items. On any other route, each message is a choice.
  const reply = all && (items ? all : asArray(choices).length > 1 ? all.slice(0, 1) : asObjects(firstChoice(all)));
  const stop = stopFrom(attributes['llm.finish_reason']) ?? structuredAnswer(response)?.stop;
  const parameters = asObject(decoded(attributes['llm.invocation_parameters']));
  return {
    kind: 'call',
    sent: messagesIn(attributes, 'llm.input_messages', 'user') ?? sentFrom(attributes['input.value']),
    ...(reply ? readAnswer(reply) : answerFrom(attributes['output.value'])),
    stop,
    model: readName(attributes['llm.model_name']),
    askedModel: readName(
      parameters.model ?? parameters.model_name ?? asObject(decoded(attributes['input.value'])).model,
    ),
    inputTokens: readAmount(attributes['llm.token_count.prompt']),
    outputTokens: readAmount(attributes['llm.token_count.completion']),
    costUsd: readAmount(attributes['llm.cost.total']),
  };
}

function readSpanKind(attributes: Attributes): string {
  return asText(attributes['openinference.span.kind']).toUpperCase();
}

export const openInference: Convention = {
  knows: (attributes) =>
    /^(LLM|TOOL|CHAIN|AGENT|RETRIEVER|RERANKER|EMBEDDING|GUARDRAIL|EVALUATOR)$/.test(readSpanKind(attributes)),

  read(attributes, _events, name = '') {
    const [input, output] = [attributes['input.value'], attributes['output.value']];
    if (readSpanKind(attributes) === 'LLM') return readCall(attributes);
    if (readSpanKind(attributes) !== 'TOOL')
      return { kind: 'step', question: questionFrom(input), output: asString(output) };
    const id = readName(attributes['tool.id'] ?? attributes['tool_call.id']);
    return {
      kind: 'tool',
      tool: { id, name: readName(attributes['tool.name']) ?? toolNameIn(name), arguments: input, result: output },
    };
  },
};
