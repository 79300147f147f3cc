/**
 * Whether this run may use a cache. Promptfoo tells no assertion that, but its library knows: it shares the setting
 * with the CLI, whether that came from `--no-cache`, from the suite or from the environment.
 */
export async function isCacheOn(): Promise<boolean> {
  return (await import('promptfoo')).cache.isCacheEnabled();
}
