// LangChain's and LangGraph's messages: live objects, `model_dump()`, the stored `{type, data}` and the serialised `{lc, kwargs}`.
import { asArray, asObject, asString, isObject, type JsonObject } from '../../core/json.ts';
import { call, result, type Shape } from './shape.ts';

const MESSAGE_TYPE = /^(human|ai|system|tool|function|generic|chat)(message(chunk)?)?$/i;

function toMessage(fields: JsonObject, kind: string): JsonObject {
  const { type: _type, tool_call_chunks: _chunks, invalid_tool_calls, ...message } = fields;
  const vendor = asObject(fields.additional_kwargs);
  // A call with broken arguments was still an attempt. Old releases keep calls only in the vendor's own form.
  const parsed = [...asArray(fields.tool_calls), ...asArray(invalid_tool_calls)];
  return {
    role: kind,
    ...message,
    tool_calls: parsed.length > 0 ? parsed : (vendor.tool_calls ?? fields.tool_calls),
    function_call: vendor.function_call ?? fields.function_call,
  };
}

export const langchain: Shape = {
  unwrap(item) {
    const name = item.lc === undefined ? item.type : asArray(item.id).at(-1);
    const kind = MESSAGE_TYPE.exec(asString(name) ?? '')?.[1];
    const fields = [item.kwargs, item.data].find(isObject) ?? item;
    if (kind === undefined || fields.content === undefined) return undefined;
    // Hosted tools of the Responses API ran before the message was written.
    const hosted = asArray(asObject(fields.additional_kwargs).tool_outputs);
    return [...(hosted.length > 0 ? [{ role: 'assistant', content: hosted }] : []), toMessage(fields, kind)];
  },

  readPart(block, type) {
    if (type === 'server_tool_result' || type === 'server_tool_call_result')
      return [result(block.tool_call_id ?? block.toolCallId, undefined, block.output)];
    if (/^(invalid_|server_)?tool_call(_chunk)?$/.test(type) && 'args' in block)
      return [call(block.id, block.name, block.args)];
    return type === 'text-plain' ? [] : undefined;
  },
};
