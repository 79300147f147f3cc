import type { ProviderOptions } from 'promptfoo';
import { ModelProvider } from '../lib/promptfoo/plugin/model-provider.ts';
import { responsesRoute } from '../lib/wire/responses.ts';

/** A model on AvalAI's Responses route. */
export class Responses extends ModelProvider {
  constructor(options: ProviderOptions = {}) {
    super('Responses', responsesRoute, options);
  }
}
