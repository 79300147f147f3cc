/** `sandbox -- COMMAND` sets this to its own words, as JSON. */
export const SANDBOX_WORDS = 'AVALAI_EVAL_SANDBOX';

/** The words that start this pack from the user's shell, where `avalai-eval` is not on the PATH. */
export function startWords(): string[] {
  const { npm_package_name: project, npm_lifecycle_event: script = '' } = process.env;
  const inClone = project === 'promptfoo-avalai' && ['avalai-eval', 'demo'].includes(script);
  return inClone ? ['npm', 'run', '--silent', 'avalai-eval', '--'] : ['npx', '--no-install', 'avalai-eval'];
}

/** A command to go on with. After one in the sandbox it stays there, so that it spends nothing either. */
export function ownCommand(...args: string[]): string[] {
  const sandbox = process.env[SANDBOX_WORDS];
  return [...startWords(), ...(sandbox ? [...JSON.parse(sandbox), '--', 'avalai-eval'] : []), ...args];
}
