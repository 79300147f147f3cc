import type { ProviderOptions } from 'promptfoo';
import { ModelProvider } from '../lib/promptfoo/plugin/model-provider.ts';
import { geminiRoute } from '../lib/wire/gemini.ts';

/** A model on AvalAI's native route for Google's generateContent API. */
export class Gemini extends ModelProvider {
  constructor(options: ProviderOptions = {}) {
    super('Gemini', geminiRoute, options);
  }
}
