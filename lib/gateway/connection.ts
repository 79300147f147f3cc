import { InputError } from '../core/errors.ts';
import type { ConnectionOptions, Environment } from '../wire/options.ts';
import { GatewayFault } from './fault.ts';

const AVALAI_BASE_URL = 'https://api.avalai.ir/v1';

export interface Connection {
  baseUrl: string;
  keyName: string;
  apiKey: string;
}

/** Promptfoo stores a provider's config in clear text, so a key must never be in it. The value is not echoed. */
export function refuseLiteralKey(config: Record<string, unknown>): void {
  const name = config.apiKeyEnvar ?? 'AVALAI_API_KEY';
  if ('apiKey' in config || typeof name !== 'string' || !/^[A-Za-z_]\w*$/.test(name)) {
    throw new InputError(
      'A key cannot be written in a suite, because Promptfoo stores the config. Put it in AVALAI_API_KEY, ' +
        'or give "apiKeyEnvar" the name of the variable that holds it.',
    );
  }
  if (name.startsWith('OPENAI_')) {
    throw new InputError(
      `${name} is never sent to AvalAI. Put your AvalAI key in AVALAI_API_KEY and remove "apiKeyEnvar".`,
    );
  }
}

export function resolveConnection(options: ConnectionOptions, env: Environment): Connection {
  const keyName = options.apiKeyEnvar ?? 'AVALAI_API_KEY';
  const apiKey = env[keyName]?.trim();
  if (!apiKey)
    throw new GatewayFault(
      'key',
      `${keyName} is not set, so nothing was sent. Put your AvalAI key in it, or in a .env file.`,
    );
  if (/[^\x21-\x7E]/.test(apiKey))
    throw new GatewayFault('key', `${keyName} holds a space or a non-ASCII character. Copy the key again.`);
  const url = URL.parse(options.apiBaseUrl || env.AVALAI_BASE_URL || AVALAI_BASE_URL);
  if (!url || !/^https?:$/.test(url.protocol)) {
    throw new GatewayFault('key', `apiBaseUrl (or AVALAI_BASE_URL) must be a URL such as ${AVALAI_BASE_URL}.`);
  }
  return { baseUrl: `${url.origin}${url.pathname.replace(/\/+$/, '') || '/v1'}`, keyName, apiKey };
}

/** The account routes and Gemini's start here, and not at /v1. */
export function gatewayRoot({ baseUrl }: Pick<Connection, 'baseUrl'>): string {
  return baseUrl.replace(/\/v1$/, '');
}
