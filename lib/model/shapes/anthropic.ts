// Content blocks of the Messages API, with those of its server and MCP tools.
import { asObject, asString } from '../../core/json.ts';
import { call, result, type Shape } from './shape.ts';

export const anthropic: Shape = {
  readPart(block, type) {
    if (/^(server_|mcp_)?tool_use$/.test(type)) return [call(block.id, block.name, block.input)];
    if (/(^|_)tool_result$/.test(type)) {
      const failed = asString(asObject(block.content).type)?.endsWith('_error');
      return [result(block.tool_use_id, undefined, block.content, failed)];
    }
    return ['search_result', 'container_upload', 'mcp_tool_listing'].includes(type) ? [] : undefined;
  },
};
