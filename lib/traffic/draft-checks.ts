// Checks that hold a model to what production did. They are data, and a person reviews them before they run.
import { asArray, asObject, asObjects, asText, type JsonObject } from '../core/json.ts';
import { stepsFrom } from '../model/messages.ts';
import { isFreeText, parseAnswer, withoutFreeText } from './backtest/aspects.ts';

function assertion(name: string, config: JsonObject): JsonObject {
  return { type: 'javascript', value: `package:promptfoo-avalai:${name}`, config };
}

/** From a mined row's own sample, which has no personal data. Free text gets no check. */
export function draftChecks({ sample, follow_ups }: JsonObject): { assert?: JsonObject[] } {
  const [messages, output] = [asObjects(asObject(sample).messages), asText(asObject(sample).output_text ?? '')];
  const questions = messages.flatMap(({ role }, place) => (role === 'user' ? place : []));
  const calls = stepsFrom(messages.slice(questions.at(-1 - asArray(follow_ups).length))).flatMap((step) =>
    step.type === 'call' ? { name: step.name, arguments: withoutFreeText(step.arguments) } : [],
  );
  const json = parseAnswer(output);
  const isLabel = !json && output.trim() !== '' && !isFreeText(output);
  const checks = [
    ...(calls.length > 0 ? [assertion('trajectory', { calls, arguments: 'subset' })] : []),
    ...(json
      ? [
          assertion(
            'json',
            Object.keys(withoutFreeText(json)).length > 0 ? { fields: withoutFreeText(asObject(json)) } : {},
          ),
        ]
      : []),
    ...(isLabel ? [assertion('text', { equals: output.trim() })] : []),
  ];
  return { assert: checks.length > 0 ? checks : undefined };
}
