// Some models write their thinking into the reply's text, in tags before the answer.
import { asNumber, asObjects, asText } from '../core/json.ts';
import type { Step } from './transcript.ts';

/** Qwen, DeepSeek and MiniMax write `think`. Other models use the longer two. */
const OPENING_TAGS = ['<think>', '<thinking>', '<thought>'];

/** A closing tag after a space or a quotation mark is a sentence about the tag, not the end of thinking. */
const BARE_CLOSING_TAG = /(?<![ `'"«(])<\/think>/;
const STARTS_AS_DATA = /^\s*(?:[{[]|```)/;

function closingTagFor(text: string): string | undefined {
  return OPENING_TAGS.find((tag) => text.startsWith(tag))?.replace('<', '</');
}

/** Some chat templates put `<think>` in the prompt, so that the reply has only the closing tag. */
function withOpeningTag(text: string): string {
  const end = STARTS_AS_DATA.test(text) ? -1 : text.search(BARE_CLOSING_TAG);
  return end < 0 || text.slice(0, end).includes('<think>') ? text : `<think>${text}`;
}

/** A reply's leading thinking, and its answer. Thinking that is never closed leaves no answer. */
export function splitThinking(text: string): { answer: string; thoughts: string[] } {
  const thoughts: string[] = [];
  let rest = withOpeningTag(text).trimStart();
  for (let closing = closingTagFor(rest); closing; closing = closingTagFor(rest)) {
    const end = rest.indexOf(closing);
    thoughts.push(rest.slice(rest.indexOf('>') + 1, end < 0 ? undefined : end));
    rest = end < 0 ? '' : rest.slice(end + closing.length).trimStart();
  }
  return { answer: thoughts.length > 0 ? rest : text, thoughts };
}

/** Thoughts as the one text that is recorded, or undefined when there are none. */
export function joinThoughts(thoughts: readonly (string | undefined)[]): string | undefined {
  return thoughts.flatMap((thought) => thought?.trim() || []).join('\n\n') || undefined;
}

/** The steps with no leading thinking in what the assistant said. A message of thinking alone is left out. */
export function withoutThinking(steps: readonly Step[]): Step[] {
  return steps.flatMap((step): Step[] => {
    if (step.type !== 'message' || step.role !== 'assistant') return [step];
    const { answer } = splitThinking(step.text);
    return answer ? [{ ...step, text: answer }] : [];
  });
}

/** Thinking that stood in the text of a reply, where an application that shows the text shows it too. */
export interface WrittenThinking {
  text: string;
  /** How many steps of the transcript came before it. */
  after: number;
}

/** What `withoutThinking` takes out of these steps, which follow `earlier` others. */
export function thinkingIn(steps: readonly Step[], earlier = 0): WrittenThinking[] {
  let after = earlier;
  return steps.flatMap((step) => {
    const isSaid = step.type === 'message' && step.role === 'assistant' && !step.history;
    const text = isSaid ? joinThoughts(splitThinking(step.text).thoughts) : undefined;
    const found = text ? [{ text, after }] : [];
    after += withoutThinking([step]).length;
    return found;
  });
}

export function readThinking(given: unknown): WrittenThinking[] | undefined {
  const found = asObjects(given).map(({ text, after }) => ({ text: asText(text), after: asNumber(after) ?? 0 }));
  return found.length > 0 ? found : undefined;
}

/** Returns a function that takes a stream's text piece by piece, and says whether the answer has begun. */
export function answerDetector(): (piece: string) => boolean {
  let unread = '';
  let closing: string | undefined;
  return (piece) => {
    unread = closing ? unread + piece : (unread + piece).trimStart();
    for (closing ??= closingTagFor(unread); closing; closing = closingTagFor(unread)) {
      const end = unread.indexOf(closing);
      if (end < 0) {
        // The closing tag may be split between this piece and the next.
        unread = unread.slice(-closing.length);
        return false;
      }
      unread = unread.slice(end + closing.length).trimStart();
    }
    return !OPENING_TAGS.some((tag) => tag.startsWith(unread));
  };
}
