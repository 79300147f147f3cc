// Pydantic AI's `all_messages_json()`: requests and responses, whose parts have a `part_kind`.
import { asArray, asObject, asString, type JsonObject } from '../../core/json.ts';
import { call, result, type Shape, text } from './shape.ts';

/** One request can hold what the system, the user and the tools said. */
function requestMessage(part: unknown): JsonObject {
  const { part_kind, content } = asObject(part);
  if (part_kind === 'system-prompt') return { role: 'system', content };
  if (part_kind !== 'user-prompt') return { role: 'system', parts: [part] };
  // All but the strings of a user's prompt are attachments.
  return { role: 'user', content: Array.isArray(content) ? content.filter((entry) => asString(entry)) : content };
}

export const pydanticAi: Shape = {
  unwrap({ kind, parts }) {
    if (!Array.isArray(parts)) return undefined;
    if (kind === 'response') return [{ role: 'assistant', parts }];
    return kind === 'request' ? asArray(parts).map(requestMessage) : undefined;
  },

  readPart({ part_kind, tool_call_id, tool_name, content, args, outcome = 'success' }) {
    switch (part_kind) {
      case 'text':
        return [text(content)];
      case 'tool-call':
      case 'builtin-tool-call':
        return [call(tool_call_id, tool_name, args)];
      case 'tool-return':
      case 'builtin-tool-return':
        return [result(tool_call_id, tool_name, content, outcome !== 'success')];
      case 'retry-prompt':
        // With no tool named, it is the model's answer that was sent back.
        return tool_name ? [result(tool_call_id, tool_name, content, true)] : [];
      case 'thinking':
      case 'file':
      case 'compaction':
        return [];
      default:
        return undefined;
    }
  },
};
