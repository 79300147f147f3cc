// Tool calls that are not plain function calls. Left unread, they would slip past `forbidden`.
import { asObject, asObjects, type JsonObject } from '../core/json.ts';

function asFunctionItems(item: JsonObject): JsonObject[] {
  const { type, id, call_id = id, name, input, action, output, error } = item;
  if (type === 'tool_use') return [{ type: 'function_call', call_id, name, arguments: input }];
  if (type === 'tool_result') {
    const { tool_use_id, content, is_error } = item;
    return [{ role: 'tool', tool_call_id: tool_use_id, content, is_error }];
  }
  if (/_call_output$/.test(String(type))) return [{ ...item, type: 'function_call_output' }];
  if (type === 'function_call' || !/_call$/.test(String(type))) return [item];
  const call = {
    type: 'function_call',
    call_id,
    name: name ?? String(type).replace(/_call$/, ''),
    arguments: item.arguments ?? action ?? (input === undefined ? {} : { input }),
  };
  // A hosted tool carries its own result.
  return (output ?? error) ? [call, { type: 'function_call_output', call_id, output, error }] : [call];
}

/** Responses' custom, MCP and hosted calls, and Anthropic's content blocks, as function calls and their results. */
export function withFunctionCalls(items: readonly JsonObject[]): JsonObject[] {
  return items.flatMap((item) => {
    const parts = asObjects(item.content);
    const tools = parts.filter(({ type }) => type === 'tool_use' || type === 'tool_result');
    if (tools.length === 0) return asFunctionItems(item);
    const rest = parts.filter((part) => !tools.includes(part));
    return [...(rest.length > 0 ? [{ ...item, content: rest }] : []), ...tools.flatMap(asFunctionItems)];
  });
}

/** The name and arguments of one of a Chat message's `tool_calls`. */
export function chatCallOf(wire: JsonObject): JsonObject {
  const { name, input } = asObject(wire.custom);
  return name === undefined ? asObject(wire.function ?? wire) : { name, arguments: { input } };
}
