// The parts of `gen_ai.input.messages` and `gen_ai.output.messages`.
import { call, result, type Shape } from './shape.ts';

export const openTelemetry: Shape = {
  readPart(part, type) {
    if (type === 'tool_call') return [call(part.id, part.name, part.arguments ?? part.input)];
    if (type === 'tool_call_response') return [result(part.id, part.name, part.response ?? part.result)];
    return type === 'blob' || type === 'uri' ? [] : undefined;
  },
};
