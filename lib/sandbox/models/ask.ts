import type { JsonObject } from '../../core/json.ts';
import type { Step } from '../../model/transcript.ts';
import { fold, foldWords } from '../../text/fold.ts';
import { detectLanguage } from '../../text/language.ts';
import type { Model } from '../catalogue.ts';

/** All that a simulated model knows: the request, its own traits, and a seeded number in [0, 1). */
export interface SimulatedRequest {
  model: Model;
  steps: readonly Step[];
  tools: readonly JsonObject[];
  images: readonly string[];
  schema: unknown;
  noise: number;
}

/** Text, or tool calls. */
export type SimulatedAnswer = string | [name: string, args: JsonObject][];

/** Undefined when the request is not for this skill. */
export type Skill = (ask: SimulatedRequest) => SimulatedAnswer | undefined;

export function said({ steps }: SimulatedRequest, role: string): string[] {
  return steps.flatMap((step) => (step.type === 'message' && step.role === role ? [step.text] : []));
}

export function lastUser(ask: SimulatedRequest): string {
  return said(ask, 'user').at(-1) ?? '';
}

export function instructions(ask: SimulatedRequest): string {
  return said(ask, 'system').join('\n');
}

/** Whether the text has any of the `|`-separated words, in any spelling. */
export function mentions(text: string, words: string): boolean {
  const folded = fold(text);
  return words.split('|').some((word) => folded.includes(fold(word)));
}

export function splitWords(text: string): string[] {
  return foldWords(text).match(/[\p{L}\p{N}]+/gu) ?? [];
}

/** The share of the first text's longer words that the second has. Five letters stand for a word, whatever its ending. */
export function overlap(text: string, other: string): number {
  const words = [...new Set(splitWords(text).filter((word) => word.length > 3))];
  const folded = foldWords(other);
  return words.filter((word) => folded.includes(word.slice(0, 5))).length / Math.max(1, words.length);
}

export type Translations = [english: string, persian: string, arabic: string];

/** The phrase in the language of the text. */
export function pickByLanguage(text: string, [english, persian, arabic]: Translations): string {
  return { english, persian, arabic, none: english }[detectLanguage(text)];
}
