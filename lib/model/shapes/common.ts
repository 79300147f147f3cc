// Text, pictures and reasoning, which most frameworks write alike.
import { type Shape, text } from './shape.ts';

const TEXT = /^((input|output)_)?text$/;
const IMAGE = /^(input_)?image(_url)?$/;
const ATTACHMENT = /^((input|output)_)?(audio|video|file|document)(_url)?$/;
const REASONING = /^(redacted[-_])?(reasoning|thinking)([-_](text|content|file))?$/;

export const common: Shape = {
  readPart(part, type) {
    if (TEXT.test(type)) return [text(part.text ?? part.content)];
    if (type === 'refusal') return [text(part.refusal ?? part.text)];
    if (IMAGE.test(type)) return [text('[image]')];
    if (ATTACHMENT.test(type) || REASONING.test(type) || type === 'compaction') return [];
    return type === '' && typeof part.text === 'string' ? [text(part.text)] : undefined;
  },
};
