import type { ProviderOptions } from 'promptfoo';
import { messagesRoute } from '../lib/gateway/routes/messages.ts';
import { ModelProvider } from '../lib/promptfoo/plugin/model-provider.ts';

/** A model on AvalAI's native route for Anthropic's Messages API. */
export class Messages extends ModelProvider {
  constructor(options: ProviderOptions = {}) {
    super('Messages', messagesRoute, options);
  }
}
