import { asObject, asObjects, asText, isObject, type JsonObject } from '../../core/json.ts';
import { contentText } from '../../model/messages.ts';
import { chatWire } from './chat.ts';
import { need, needOnly, pieces, sign, THOUGHT, type WireFormat } from './wire.ts';

const FIELDS = [
  ...['model', 'max_tokens', 'messages', 'system', 'metadata', 'stop_sequences', 'stream', 'service_tier'],
  ...['temperature', 'top_p', 'top_k', 'thinking', 'output_config', 'tools', 'tool_choice', 'thread', 'cache_control'],
];
const ERROR_TYPES: Partial<Record<number, string>> = {
  400: 'invalid_request_error',
  401: 'authentication_error',
  403: 'permission_error',
  404: 'not_found_error',
  429: 'rate_limit_error',
  503: 'overloaded_error',
};

function readBlocks(turn: JsonObject | undefined, type?: string): JsonObject[] {
  const blocks = typeof turn?.content === 'string' ? [{ type: 'text', text: turn.content }] : asObjects(turn?.content);
  return blocks.filter((block) => type === undefined || block.type === type);
}

function checkTurn(turn: JsonObject, before: JsonObject | undefined): void {
  need(turn.role === 'user' || turn.role === 'assistant', 'A role must be "user" or "assistant".');
  need(readBlocks(turn).length > 0, 'A message must have content.');
  for (const { text } of readBlocks(turn, 'text')) need(text, 'A text block must not be empty.');
  for (const { input } of readBlocks(turn, 'tool_use')) need(isObject(input), 'The input of a call must be an object.');
  for (const { thinking, signature } of readBlocks(turn, 'thinking'))
    need(signature === sign(thinking), 'A thinking block was altered.');
  const ids = (blocks: JsonObject[], field: string): string => String(blocks.map((block) => block[field]).sort());
  need(
    ids(readBlocks(before, 'tool_use'), 'id') === ids(readBlocks(turn, 'tool_result'), 'tool_use_id'),
    'Each tool_use needs its tool_result in the very next message.',
  );
}

function chatMessages(turn: JsonObject): JsonObject[] {
  const results = readBlocks(turn, 'tool_result').map(({ tool_use_id, content }) => ({
    role: 'tool',
    tool_call_id: tool_use_id,
    content: contentText(content),
  }));
  const content = readBlocks(turn).flatMap(({ type, text, source }): JsonObject[] => {
    const { media_type, data, url = `data:${media_type};base64,${data}` } = asObject(source);
    return type === 'text' ? [{ type, text }] : type === 'image' ? [{ type: 'image_url', image_url: { url } }] : [];
  });
  const calls = readBlocks(turn, 'tool_use').map(({ id, name, input }) => ({
    id,
    function: { name, arguments: asText(input) },
  }));
  const said = { role: turn.role, content, tool_calls: calls.length > 0 ? calls : undefined };
  return content.length + calls.length > 0 ? [...results, said] : results;
}

function blockEvents(block: JsonObject, index: number): JsonObject[] {
  const { text, thinking, signature, input } = block;
  const empty = input ? { input: {} } : signature ? { thinking: '', signature: '' } : { text: '' };
  const deltas = [
    ...pieces(text).map((piece) => ({ type: 'text_delta', text: piece })),
    ...pieces(thinking).map((piece) => ({ type: 'thinking_delta', thinking: piece })),
    ...(signature ? [{ type: 'signature_delta', signature }] : []),
    ...pieces(JSON.stringify(input)).map((piece) => ({ type: 'input_json_delta', partial_json: piece })),
  ];
  return [
    { type: 'content_block_start', index, content_block: { ...block, ...empty } },
    ...deltas.map((delta) => ({ type: 'content_block_delta', index, delta })),
    { type: 'content_block_stop', index },
  ];
}

const statelessWire = {
  asChat(request, headers) {
    const { model, max_tokens, system, temperature, top_p, stream } = request;
    const [turns, tools] = [asObjects(request.messages), asObjects(request.tools)];
    need(headers['anthropic-version'], 'The anthropic-version header is required.');
    need(max_tokens, '"max_tokens" is required.');
    needOnly(request, FIELDS, 'A request');
    for (const tool of tools) need(isObject(tool.input_schema), 'A tool needs an "input_schema".');
    for (const [index, turn] of turns.entries()) checkTurn(turn, turns[index - 1]);
    const { effort = 'high', format } = asObject(request.output_config);
    const [choice, thinking] = [request.tool_choice, request.thinking].map((value) => asObject(value).type);
    return {
      ...{ model, max_tokens, temperature, top_p, stream },
      messages: [...(system ? [{ role: 'system', content: contentText(system) }] : []), ...turns.flatMap(chatMessages)],
      tools: tools.map(({ name, description, input_schema }) => ({ name, description, parameters: input_schema })),
      tool_choice: choice,
      response_format: format,
      reasoning_effort: thinking && (thinking === 'disabled' ? 'none' : effort),
    };
  },
  messages: chatWire.messages,
  body({ id, text, calls, end, tokens, common }, { reasoning_effort = 'none' }) {
    const refused = end === 'refusal' || end === 'filtered';
    const done = calls.length > 0 ? 'tool_use' : 'end_turn';
    const thought = { type: 'thinking', thinking: THOUGHT, signature: sign(THOUGHT) };
    return {
      id: `msg_${id}`,
      type: 'message',
      role: 'assistant',
      model: common.model,
      content: [
        ...(reasoning_effort === 'none' ? [] : [thought]),
        ...(text ? [{ type: 'text', text }] : []),
        ...calls.map((call) => ({ type: 'tool_use', id: call.id, name: call.name, input: JSON.parse(call.arguments) })),
      ],
      stop_reason: refused ? 'refusal' : end === 'truncated' ? 'max_tokens' : done,
      stop_sequence: null,
      usage: {
        input_tokens: tokens.input,
        cache_creation_input_tokens: 0,
        cache_read_input_tokens: 0,
        output_tokens: tokens.output,
        service_tier: 'standard',
      },
    };
  },
  events({ content, stop_reason, usage, ...head }) {
    const opening = { ...head, content: [], stop_reason: null, usage: { ...asObject(usage), output_tokens: 1 } };
    const { output_tokens } = asObject(usage);
    return [
      { type: 'message_start', message: opening },
      { type: 'ping' },
      ...asObjects(content).flatMap(blockEvents),
      { type: 'message_delta', delta: { stop_reason, stop_sequence: null }, usage: { output_tokens } },
      { type: 'message_stop' },
    ];
  },
  error: ({ status, message }) => ({ type: 'error', error: { type: ERROR_TYPES[status] ?? 'api_error', message } }),
} satisfies WireFormat;

/** A thread keeps its turns, system text and tools here, so that a later request holds only what is new. */
export function messagesWire(): WireFormat {
  const threads = new Map<unknown, JsonObject>();
  return {
    ...statelessWire,
    asChat(request, headers) {
      const { previous_message_id: previous } = asObject(request.thread);
      need(!previous || threads.has(previous), 'No thread has that message.');
      const kept = threads.get(previous);
      const whole = { ...kept, ...request, messages: [...asObjects(kept?.messages), ...asObjects(request.messages)] };
      return { ...statelessWire.asChat(whole, headers), thread: request.thread && whole };
    },
    body(reply, request) {
      const body = statelessWire.body(reply, request);
      const { system, tools, messages } = asObject(request.thread);
      const turn = { role: 'assistant', content: body.content };
      if (messages) threads.set(body.id, { system, tools, messages: [...asObjects(messages), turn] });
      return body;
    },
  };
}
