import { asObjects, asStrings, type JsonObject } from '../../core/json.ts';
import { toChatMessages } from '../../model/messages.ts';
import { Refused } from '../faults.ts';
import { type Outgoing, pieces, type WireFormat } from './wire.ts';

function outputItems({ id, text, calls, end }: Outgoing, request: JsonObject): JsonObject[] {
  const encrypted = asStrings(request.include).includes('reasoning.encrypted_content');
  const part = end === 'refusal' ? { type: 'refusal', refusal: text } : { type: 'output_text', text, annotations: [] };
  return [
    { type: 'reasoning', id: `rs_${id}`, summary: [], encrypted_content: encrypted ? 'simulated' : undefined },
    ...(text ? [{ type: 'message', id: `msg_${id}`, role: 'assistant', status: 'completed', content: [part] }] : []),
    ...calls.map(({ id: callId, ...call }) => ({
      type: 'function_call',
      id: `fc_${callId}`,
      call_id: callId,
      status: 'completed',
      ...call,
    })),
  ];
}

function itemEvents(item: JsonObject, output_index: number): JsonObject[] {
  const { text, refusal } = asObjects(item.content)[0] ?? {};
  const place = { item_id: item.id, output_index, content_index: 0 };
  const deltas = Object.entries({ output_text: text, refusal, function_call_arguments: item.arguments }).flatMap(
    ([kind, whole]) =>
      pieces(whole).map((delta) => ({
        type: `response.${kind}.delta`,
        ...place,
        delta,
      })),
  );
  // Clients add each piece to what the opening events hold, so those hold none of it.
  const empty = item.content ? { content: [] } : item.arguments ? { arguments: '' } : {};
  const parts = asObjects(item.content);
  return [
    { type: 'response.output_item.added', output_index, item: { ...item, ...empty } },
    ...parts.map((part) => ({
      type: 'response.content_part.added',
      ...place,
      part: { ...part, [refusal ? 'refusal' : 'text']: '' },
    })),
    ...deltas,
    ...parts.map((part) => ({ type: 'response.content_part.done', ...place, part })),
    { type: 'response.output_item.done', output_index, item },
  ];
}

export function responsesWire(): WireFormat {
  const stored = new Map<unknown, JsonObject[]>();
  const history = ({ input, previous_response_id: previous }: JsonObject): JsonObject[] => {
    if (previous && !stored.has(previous))
      throw new Refused(400, 'invalid_request', 'No stored response has that id.', 'previous_response_id');
    return [
      ...(stored.get(previous) ?? []),
      ...(typeof input === 'string' ? [{ role: 'user', content: input }] : asObjects(input)),
    ];
  };
  return {
    messages(request) {
      const items = history(request);
      if (items.length === 0)
        throw new Refused(400, 'invalid_request_format', '"input" must be text or a list of items.', 'input');
      // As on the real route, instructions are not carried over from a stored response.
      return [
        ...(request.instructions ? [{ role: 'system', content: request.instructions }] : []),
        ...toChatMessages(items),
      ];
    },
    body(reply, request) {
      const { tokens, nullDetails, end, common } = reply;
      const [id, output, store] = [`resp_${reply.id}`, outputItems(reply, request), request.store !== false];
      if (store) stored.set(id, [...history(request), ...output]);
      const reason = end === 'truncated' ? 'max_output_tokens' : end === 'filtered' ? 'content_filter' : undefined;
      const usage = {
        input_tokens: tokens.input,
        output_tokens: tokens.output,
        total_tokens: tokens.input + tokens.output,
        input_tokens_details: nullDetails ? null : { cached_tokens: 0 },
        output_tokens_details: nullDetails ? null : { reasoning_tokens: tokens.reasoning },
      };
      const state = {
        status: reason ? 'incomplete' : 'completed',
        error: null,
        incomplete_details: reason ? { reason } : null,
      };
      return {
        id,
        object: 'response',
        created_at: Math.floor(Date.now() / 1000),
        ...state,
        output,
        usage,
        store,
        ...common,
      };
    },
    events: (body) => [
      {
        type: 'response.created',
        response: { ...body, status: 'in_progress', output: [], usage: null, estimated_cost: undefined },
      },
      ...asObjects(body.output).flatMap(itemEvents),
      { type: `response.${body.status}`, response: body },
    ],
  };
}
