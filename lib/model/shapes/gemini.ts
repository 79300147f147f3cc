// Gemini's parts have no type: the field that is set says what they are.
import { isObject, type JsonObject } from '../../core/json.ts';
import { call, result, type Shape } from './shape.ts';

/** Python's SDK writes each field in snake_case, and the unset ones as null. */
function field(part: JsonObject, name: string): JsonObject | undefined {
  const value = part[name] ?? part[name.replace(/[A-Z]/g, (letter) => `_${letter.toLowerCase()}`)];
  return isObject(value) ? value : undefined;
}

export const gemini: Shape = {
  readPart(part) {
    const asked = field(part, 'functionCall') ?? field(part, 'toolCall');
    if (asked) return [call(asked.id, asked.name ?? asked.toolType ?? asked.tool_type, asked.args ?? asked.arguments)];
    const answered = field(part, 'functionResponse') ?? field(part, 'toolResponse');
    if (answered) return [result(answered.id, answered.name, answered.response)];
    const code = field(part, 'executableCode');
    if (code) return [call(code.id, 'code_execution', { code: code.code })];
    const ran = field(part, 'codeExecutionResult');
    if (ran) return [result(ran.id, 'code_execution', ran.output, ran.outcome !== 'OUTCOME_OK')];
    const signedOnly = (part.thoughtSignature ?? part.thought_signature) && !part.text;
    return part.thought === true || signedOnly || field(part, 'inlineData') || field(part, 'fileData') ? [] : undefined;
  },
};
