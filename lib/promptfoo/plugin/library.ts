// What only Promptfoo's own library can do. It takes seconds to load, so it is loaded on first use.
import type { ApiProvider } from 'promptfoo';

/**
 * Whether this run may use a cache. Promptfoo tells no assertion that, but its library knows: it shares the setting
 * with the CLI, whether that came from `--no-cache`, from the suite or from the environment.
 */
export async function isCacheOn(): Promise<boolean> {
  return (await import('promptfoo')).cache.isCacheEnabled();
}

export async function loadProvider(id: string, config: object): Promise<ApiProvider> {
  return (await import('promptfoo')).loadApiProvider(id, { options: { config } });
}
