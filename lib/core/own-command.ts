/** `sandbox -- COMMAND` sets this to its own words, as JSON. */
export const SANDBOX_WORDS = 'AVALAI_EVAL_SANDBOX';

/**
 * The words that run a command of this pack from the user's shell, where `avalai-eval` is not on the PATH. A command
 * that follows one in the sandbox stays in the sandbox, so that it spends nothing either.
 */
export function ownCommand(...args: string[]): string[] {
  const { npm_package_name: project, npm_lifecycle_event: script, [SANDBOX_WORDS]: sandbox } = process.env;
  const inClone = project === 'promptfoo-avalai' && script !== undefined;
  return [
    ...(inClone ? ['npm', 'run', '--silent', 'avalai-eval', '--'] : ['npx', '--no-install', 'avalai-eval']),
    ...(sandbox ? [...JSON.parse(sandbox), '--', 'avalai-eval'] : []),
    ...args,
  ];
}
