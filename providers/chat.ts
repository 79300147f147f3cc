import type { ProviderOptions } from 'promptfoo';
import { chatRoute } from '../lib/gateway/chat-route.ts';
import { ModelProvider } from '../lib/promptfoo/model-provider.ts';

/** A model on AvalAI's Chat Completions route. */
export class Chat extends ModelProvider {
  constructor(options: ProviderOptions = {}) {
    super('Chat', chatRoute, options);
  }
}
