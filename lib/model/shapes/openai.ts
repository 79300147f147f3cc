// Items of the Responses API, and of the Agents SDK, which wraps them and spells some fields in camelCase.
import { asObject, asString, asText, isObject, type JsonObject } from '../../core/json.ts';
import { call, type Piece, result, type Shape, saysFailed, TURN } from './shape.ts';

/** Items that set a run up or keep its books. The calls that a `program` makes are items of their own. */
const BOOKKEEPING = new Set([
  'additional_tools',
  'compaction_trigger',
  'configuration_update',
  'current_time_reminder',
  'mcp_approval_response',
  'mcp_list_tools',
  'program',
  'program_output',
  'reasoning_deadline',
  'tool_search_output',
]);

/** The Agents SDK marks a tool that threw by these words alone. */
const TOOL_THREW = 'An error occurred while running the tool';

function readResult(item: JsonObject, id: unknown, name: unknown): Piece {
  const { output, error } = item;
  const threw = asString(asObject(output).text ?? output)?.startsWith(TOOL_THREW);
  return result(id, name, output ?? { error }, threw || saysFailed(item));
}

function readCall(item: JsonObject, id: unknown, type: string): Piece[] {
  const { name = type.replace(/_call$/, ''), input, action, output } = item;
  const args = item.arguments ?? action ?? item.operation ?? (input === undefined ? {} : { input });
  const made = call(id, name, args, { repeats: item.approval_request_id });
  // A hosted tool carries its own result.
  return (output ?? saysFailed(item)) ? [made, readResult(item, id, name)] : [made];
}

export const openai: Shape = {
  unwrap(item) {
    const raw = item.rawItem ?? item.raw_item;
    if (!isObject(raw)) return undefined;
    return [item.type === 'tool_approval_item' ? { ...raw, approval_request_id: raw.callId ?? raw.call_id } : raw];
  },

  readPart(item, type) {
    const id = item.call_id ?? item.callId ?? item.id;
    if (BOOKKEEPING.has(type)) return [];
    if (type === 'handoff') return [TURN, call(id, `transfer_to_${asText(item.target ?? item.to)}`, item.arguments)];
    if (type === 'function_call' || type === 'mcp_approval_request')
      return [call(id, item.name, item.arguments, { repeats: item.approval_request_id })];
    // The Agents SDK names every hosted MCP call "mcp_call", and keeps the tool's own name in providerData.
    const hosted = asObject(item.providerData);
    if (type === 'hosted_tool_call' && asString(hosted.type)?.startsWith('mcp_'))
      return openai.readPart({ ...item, ...hosted }, String(hosted.type));
    if (/_call_(output|result)$/.test(type)) return [readResult(item, id, item.name)];
    return type.endsWith('_call') ? readCall(item, id, type) : undefined;
  },
};
