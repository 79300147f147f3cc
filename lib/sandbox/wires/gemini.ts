import { asObject, asObjects, asText, isObject, type JsonObject } from '../../core/json.ts';
import { Refused } from '../faults.ts';
import { chatWire } from './chat.ts';
import { need, needOnly, pieces, sign, THOUGHT, type WireFormat } from './wire.ts';

const FIELDS = [
  ...['model', 'stream', 'contents', 'systemInstruction'],
  ...['generationConfig', 'tools', 'toolConfig', 'safetySettings'],
];
const STATUSES: Partial<Record<number, string>> = {
  400: 'INVALID_ARGUMENT',
  401: 'UNAUTHENTICATED',
  403: 'PERMISSION_DENIED',
  404: 'NOT_FOUND',
  429: 'RESOURCE_EXHAUSTED',
  503: 'UNAVAILABLE',
};
const FINISH_REASONS = { done: 'STOP', truncated: 'MAX_TOKENS', filtered: 'SAFETY', refusal: 'PROHIBITED_CONTENT' };

/** Google takes a field's name in snake_case too, and LiteLLM writes some that way. */
function inCamelCase(value: JsonObject): JsonObject {
  const camel = (name: string): string => name.replace(/_(.)/g, (_, letter: string) => letter.toUpperCase());
  return Object.fromEntries(Object.entries(value).map(([name, each]) => [camel(name), each]));
}

function readParts(turn: JsonObject | undefined, field: string): JsonObject[] {
  return asObjects(asObjects(turn?.parts).map((part) => part[field]));
}

/** Google's SDK sends a streamed reply back as one turn for each of its events. */
function joined(given: readonly JsonObject[]): JsonObject[] {
  const turns: JsonObject[] = [];
  for (const turn of given) {
    const [last, parts] = [turns.at(-1), asObjects(turn.parts).map(inCamelCase)];
    if (turn.role === 'model' && last?.role === 'model') last.parts = [...asObjects(last.parts), ...parts];
    else turns.push({ ...turn, parts });
  }
  return turns;
}

function checkTurn(turn: JsonObject, before: JsonObject | undefined): void {
  const parts = asObjects(turn.parts);
  need([undefined, 'user', 'model'].includes(turn.role as string), 'A role must be "user" or "model".');
  need(parts.length > 0, 'A turn must have parts.');
  need(readParts(turn, 'fileData').length === 0, 'Files must be inline.');
  const first = parts.find((part) => part.functionCall);
  // A client may give a call an id of its own.
  const { name, args } = asObject(first?.functionCall);
  need(
    !first || [sign({ name, args }), 'skip_thought_signature_validator'].includes(String(first.thoughtSignature)),
    'A function call is missing its thought signature.',
  );
  const results = readParts(turn, 'functionResponse');
  const names = (entries: JsonObject[]): string => String(entries.map(({ name }) => name));
  need(
    names(readParts(before, 'functionCall')) === names(results),
    'Each call needs its response, in order, in one turn.',
  );
  for (const { response } of results) need(isObject(response), 'A function response must be an object.');
}

function chatMessages(turn: JsonObject): JsonObject[] {
  const results = readParts(turn, 'functionResponse').map(({ name, response }) => {
    const { output, error } = asObject(response);
    const text = [output, error].find((value) => typeof value === 'string' && /^[{[]/.test(value));
    return { role: 'tool', name, content: asText(text ?? output ?? response) };
  });
  const content = asObjects(turn.parts).flatMap(({ text, thought, inlineData }): JsonObject[] => {
    const { mimeType, data } = asObject(inlineData);
    if (inlineData) return [{ type: 'image_url', image_url: { url: `data:${mimeType};base64,${data}` } }];
    return text && !thought ? [{ type: 'text', text }] : [];
  });
  const calls = readParts(turn, 'functionCall').map(({ name, args }) => ({
    function: { name, arguments: asText(args ?? {}) },
  }));
  const role = turn.role === 'model' ? 'assistant' : (turn.role ?? 'user');
  const said = { role, content, tool_calls: calls.length > 0 ? calls : undefined };
  return content.length + calls.length > 0 ? [...results, said] : results;
}

export const geminiWire: WireFormat = {
  asChat(given) {
    const request = inCamelCase(given);
    const { model, stream } = request;
    if (!String(model).startsWith('gemini'))
      throw new Refused(404, 'model_not_found', 'This route serves only Gemini models.');
    needOnly(request, FIELDS, 'A request');
    const turns = joined(asObjects(request.contents));
    for (const [index, turn] of turns.entries()) checkTurn(turn, turns[index - 1]);
    const config = asObject(request.generationConfig);
    const system = { ...asObject(request.systemInstruction), role: 'system' };
    return {
      ...{ model, stream, temperature: config.temperature, max_tokens: config.maxOutputTokens },
      messages: [system, ...turns].flatMap(chatMessages),
      tools: asObjects(request.tools)
        .flatMap((tool) => asObjects(inCamelCase(tool).functionDeclarations).map(inCamelCase))
        .map(({ parametersJsonSchema, ...tool }) => ({ parameters: parametersJsonSchema, ...tool })),
      response_format: { schema: config.responseJsonSchema },
      showsThoughts: asObject(config.thinkingConfig).includeThoughts,
    };
  },
  messages: chatWire.messages,
  body({ id, text, calls, end, tokens, common }, { showsThoughts }) {
    const parts = [
      ...(showsThoughts ? [{ text: THOUGHT, thought: true }] : []),
      ...(text && end === 'done' ? [{ text }] : []),
      // As in Google's replies, a call has no id, and of parallel calls only the first is signed.
      ...calls.map((call, index) => {
        const functionCall = { name: call.name, args: JSON.parse(call.arguments) };
        return { functionCall, thoughtSignature: index === 0 ? sign(functionCall) : undefined };
      }),
    ];
    const content = { role: 'model', parts: parts.length > 0 ? parts : undefined };
    return {
      candidates: [{ content, finishReason: FINISH_REASONS[end], index: 0 }],
      usageMetadata: {
        promptTokenCount: tokens.input,
        candidatesTokenCount: tokens.output - tokens.reasoning || undefined,
        thoughtsTokenCount: tokens.reasoning,
        totalTokenCount: tokens.input + tokens.output,
      },
      modelVersion: common.model,
      responseId: id,
    };
  },
  events({ candidates, usageMetadata, ...head }) {
    const { content, finishReason } = asObjects(candidates)[0] ?? {};
    const event = (part: JsonObject, more: JsonObject = {}): JsonObject => ({
      candidates: [{ content: { role: 'model', parts: [part] }, index: 0, ...more }],
      ...head,
    });
    const parts = asObjects(asObject(content).parts).flatMap((part) =>
      part.functionCall ? [part] : pieces(part.text).map((text) => ({ ...part, text })),
    );
    return [...parts.map((part) => event(part)), { ...event({ text: '' }, { finishReason }), usageMetadata }];
  },
  error: ({ status, message }) => ({ error: { code: status, message, status: STATUSES[status] ?? 'INTERNAL' } }),
};
