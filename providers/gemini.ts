import type { ProviderOptions } from 'promptfoo';
import { geminiRoute } from '../lib/gateway/routes/gemini.ts';
import { ModelProvider } from '../lib/promptfoo/plugin/model-provider.ts';

/** A model on AvalAI's native route for Google's generateContent API. */
export class Gemini extends ModelProvider {
  constructor(options: ProviderOptions = {}) {
    super('Gemini', geminiRoute, options);
  }
}
