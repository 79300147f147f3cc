// Content blocks of Bedrock's Converse API, which Strands Agents also writes. A block's one key says what it is.
import { asObject, asObjects, isObject } from '../../core/json.ts';
import { call, result, type Shape, saysFailed, text } from './shape.ts';

const PASSIVE = ['audio', 'cachePoint', 'document', 'image', 'reasoningContent', 'searchResult', 'video'];

export const bedrock: Shape = {
  readPart(block, type) {
    const { toolUse, toolResult, citationsContent, guardContent } = block;
    if (isObject(toolUse)) return [call(toolUse.toolUseId, toolUse.name, toolUse.input)];
    if (isObject(toolResult)) {
      const content = asObjects(toolResult.content).map((entry) =>
        'json' in entry ? { text: JSON.stringify(entry.json) } : entry,
      );
      return [result(toolResult.toolUseId, undefined, content, saysFailed(toolResult))];
    }
    if (isObject(citationsContent)) return asObjects(citationsContent.content).map((entry) => text(entry.text));
    if (isObject(guardContent)) return [text(asObject(guardContent.text).text ?? '')];
    return type === '' && PASSIVE.some((key) => isObject(block[key])) ? [] : undefined;
  },
};
