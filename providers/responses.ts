import type { ProviderOptions } from 'promptfoo';
import { responsesRoute } from '../lib/gateway/responses-route.ts';
import { ModelProvider } from '../lib/promptfoo/model-provider.ts';

/** A model on AvalAI's Responses route. */
export class Responses extends ModelProvider {
  constructor(options: ProviderOptions = {}) {
    super('Responses', responsesRoute, options);
  }
}
