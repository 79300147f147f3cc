// The command line shows a hook the config as it was written, and the library shows it with its prompts loaded.
import { lines } from './lines.mjs';
import { current, DIST } from './modules.mjs';

export async function first(hook, context) {
  const { config } = lines.get(String(current.copy));
  return (await import(`${DIST}lib/promptfoo/runner/host/hook.js`)).first(hook, { ...context, config });
}
