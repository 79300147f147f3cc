import { asObject, asObjects } from '../../core/json.ts';
import { Refused } from '../faults.ts';
import { pieces, type WireFormat } from './wire.ts';

export const chatWire: WireFormat = {
  messages(request) {
    const messages = asObjects(request.messages);
    if (messages.length === 0)
      throw new Refused(
        400,
        'invalid_request_format',
        '"messages" must be a list with at least one message.',
        'messages',
      );
    return messages;
  },
  body({ id, text, calls, end, tokens, nullDetails, common }) {
    const message = {
      role: 'assistant',
      content: (end !== 'refusal' && text) || null,
      refusal: end === 'refusal' ? text : undefined,
      tool_calls:
        calls.length > 0
          ? calls.map(({ id: callId, ...target }) => ({ id: callId, type: 'function', function: target }))
          : undefined,
    };
    const finish = {
      done: calls.length > 0 ? 'tool_calls' : 'stop',
      truncated: 'length',
      filtered: 'content_filter',
      refusal: 'stop',
    }[end];
    const usage = {
      prompt_tokens: tokens.input,
      completion_tokens: tokens.output,
      total_tokens: tokens.input + tokens.output,
      prompt_tokens_details: { cached_tokens: nullDetails ? null : 0 },
      completion_tokens_details: nullDetails ? null : { reasoning_tokens: tokens.reasoning },
    };
    return {
      id: `chatcmpl-${id}`,
      object: 'chat.completion',
      created: Math.floor(Date.now() / 1000),
      choices: [{ index: 0, finish_reason: finish, message }],
      usage,
      ...common,
    };
  },
  events({ choices, usage, estimated_cost, ...rest }) {
    const { message, finish_reason } = asObjects(choices)[0] ?? {};
    const { content, refusal, tool_calls } = asObject(message);
    const head = { ...rest, object: 'chat.completion.chunk' };
    const deltas = [
      { role: 'assistant' },
      ...pieces(content).map((piece) => ({ content: piece })),
      ...pieces(refusal).map((piece) => ({ refusal: piece })),
      ...asObjects(tool_calls).flatMap((call, index) => [
        { tool_calls: [{ ...call, index, function: { name: asObject(call.function).name, arguments: '' } }] },
        ...pieces(asObject(call.function).arguments).map((piece) => ({
          tool_calls: [{ index, function: { arguments: piece } }],
        })),
      ]),
    ];
    return [
      ...deltas.map((delta) => ({ ...head, choices: [{ index: 0, delta, finish_reason: null }] })),
      { ...head, choices: [{ index: 0, delta: {}, finish_reason }] },
      { ...head, choices: [], usage, estimated_cost },
      '[DONE]',
    ];
  },
};
