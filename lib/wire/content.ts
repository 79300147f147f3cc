import { asArray, asObject, asString, asText, type JsonObject } from '../core/json.ts';
import { contentText } from '../model/messages.ts';
import { joinThoughts, splitThinking } from '../model/thinking.ts';
import type { Reply } from './route.ts';

function isThought(part: unknown): boolean {
  return /^(thinking|reasoning)/.test(asString(asObject(part).type) ?? '');
}

/** The text of a message's content, without the parts that are marked as thinking. */
export function writtenText(content: unknown): string {
  return contentText(Array.isArray(content) ? content.filter((part) => !isThought(part)) : content);
}

/** The text of those parts that are marked as thinking. */
export function thoughtText(parts: unknown): string {
  const thoughts = asArray(parts).filter(isThought).map(asObject);
  return thoughts.map((part) => contentText(part.thinking ?? part.text)).join('');
}

/** Tells a message's answer from its thinking. `apart` is reasoning that the route sent outside the content. */
export function readContent(content: unknown, apart: string): Pick<Reply, 'text' | 'written' | 'reasoning'> {
  const written = writtenText(content);
  const { answer, thoughts } = splitThinking(written);
  // A proxy may copy the thinking to a field of its own and also leave it in the text.
  const distinct = new Set([apart, thoughtText(content), ...thoughts].map((thought) => thought.trim()));
  return { text: answer, written, reasoning: joinThoughts([...distinct]) };
}

/** A call's arguments as they are sent back. Strict vendors take only JSON text, and not the empty text. */
export function argumentsText(given: unknown): string {
  const text = asText(given ?? '');
  return text.trim() ? text : '{}';
}

/** Instructions that a request holds apart from its turns, as a message. */
export function systemMessage(content: unknown): JsonObject[] {
  return content ? [{ role: 'system', content: contentText(asObject(content).parts ?? content) }] : [];
}
