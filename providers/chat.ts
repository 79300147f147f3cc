import type { ProviderOptions } from 'promptfoo';
import { ModelProvider } from '../lib/promptfoo/plugin/model-provider.ts';
import { chatRoute } from '../lib/wire/chat.ts';

/** A model on AvalAI's Chat Completions route. */
export class Chat extends ModelProvider {
  constructor(options: ProviderOptions = {}) {
    super('Chat', chatRoute, options);
  }
}
