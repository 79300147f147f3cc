import { en } from './en/index.ts';
import { fa } from './fa/index.ts';

/** Every sentence of the pages and the summary. English sets the shape, so a language that lacks one does not compile. */
export type Language = typeof en;

export const LANGUAGES = { en, fa } satisfies Record<string, Language>;

export type LanguageCode = keyof typeof LANGUAGES;
