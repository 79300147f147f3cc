// The Vercel AI SDK's model messages and UI messages. Version 4 says `args` and `result`; later ones, `input` and `output`.
import { asObject, asObjects, asString, type JsonObject } from '../../core/json.ts';
import { call, type Piece, result, type Shape, type ToolOutput, TURN } from './shape.ts';

const PASSIVE = /^(source(-url|-document)?|data-.+|tool-approval-(request|response))$/;

function modelAnswer(part: JsonObject): ToolOutput {
  if (part.output === undefined) return { output: part.result, failed: false };
  const { type, value, reason = 'denied' } = asObject(part.output);
  if (type === 'execution-denied') return { output: reason, failed: true };
  const tagged = /^(error-)?(text|json)$|^content$/.exec(asString(type) ?? '');
  return tagged && value !== undefined
    ? { output: value, failed: tagged[1] !== undefined }
    : { output: part.output, failed: false };
}

/** A UI message keeps a call and its result in one part, whose state says how far the call got. */
function uiCall(part: JsonObject, name: unknown): Piece {
  const { state, toolCallId } = part;
  const failed = state === 'output-error' || state === 'output-denied';
  const answered = failed || state === 'output-available' || state === 'result';
  const output = failed ? (part.errorText ?? 'denied') : (part.output ?? part.result ?? null);
  return call(
    toolCallId,
    name,
    part.input ?? part.args ?? part.rawInput,
    answered ? { answer: { output, failed } } : {},
  );
}

export const vercel: Shape = {
  // Before UI messages had parts, their calls were in `toolInvocations`, numbered by step, and the text came last.
  unwrap({ toolInvocations, ...message }) {
    const invocations = asObjects(toolInvocations);
    if (invocations.length === 0) return undefined;
    const parts = asObjects(message.parts);
    if (parts.some(({ type }) => type === 'tool-invocation')) return [message];
    const steps = [...Map.groupBy(invocations, ({ step }) => step).values()].map((group) => ({
      role: 'assistant',
      parts: group.map((toolInvocation) => ({ type: 'tool-invocation', toolInvocation })),
    }));
    return [...steps, message];
  },

  readPart(part, type) {
    const { toolCallId, toolName } = part;
    if (type === 'step-start') return [TURN];
    if (type === 'dynamic-tool') return [uiCall(part, toolName)];
    if (type === 'tool-invocation')
      return [uiCall(asObject(part.toolInvocation), asObject(part.toolInvocation).toolName)];
    if (type.startsWith('tool-') && part.state !== undefined) return [uiCall(part, type.slice('tool-'.length))];
    if (type === 'tool-call') return [call(toolCallId, toolName, part.input ?? part.args)];
    if (type === 'tool-error') return [result(toolCallId, toolName, part.error, true)];
    if (type === 'tool-result') {
      const { output, failed } = modelAnswer(part);
      return [result(toolCallId, toolName, output, failed)];
    }
    return PASSIVE.test(type) ? [] : undefined;
  },
};
