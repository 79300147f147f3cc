import type { ProviderOptions } from 'promptfoo';
import { ModelProvider } from '../lib/promptfoo/plugin/model-provider.ts';
import { messagesRoute } from '../lib/wire/messages.ts';

/** A model on AvalAI's native route for Anthropic's Messages API. */
export class Messages extends ModelProvider {
  constructor(options: ProviderOptions = {}) {
    super('Messages', messagesRoute, options);
  }
}
