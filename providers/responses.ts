import type { ProviderOptions } from 'promptfoo';
import { responsesRoute } from '../lib/gateway/routes/responses.ts';
import { ModelProvider } from '../lib/promptfoo/plugin/model-provider.ts';

/** A model on AvalAI's Responses route. */
export class Responses extends ModelProvider {
  constructor(options: ProviderOptions = {}) {
    super('Responses', responsesRoute, options);
  }
}
