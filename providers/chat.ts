import type { ProviderOptions } from 'promptfoo';
import { chatRoute } from '../lib/gateway/routes/chat.ts';
import { ModelProvider } from '../lib/promptfoo/plugin/model-provider.ts';

/** A model on AvalAI's Chat Completions route. */
export class Chat extends ModelProvider {
  constructor(options: ProviderOptions = {}) {
    super('Chat', chatRoute, options);
  }
}
