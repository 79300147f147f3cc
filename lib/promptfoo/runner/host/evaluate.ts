// One run through Promptfoo's public `evaluate()`, of parts that the CLI has already loaded.
import { setSourceMapsSupport } from 'node:module';
import type { EvaluateOptions, EvaluateResult, EvaluateTestSuite, TestCase, TestSuite } from 'promptfoo';
import { ownFile } from '../installed.ts';

/** A suite as the CLI and its `beforeAll` hooks left it. Its extensions are the user's own. */
export type LoadedSuite = TestSuite & { extensions: string[] };

export interface Hooks {
  beforeEach?(test: TestCase): TestCase;
  afterEach?(result: EvaluateResult): void;
  afterAll?(results: unknown[]): void;
}

interface HookContext {
  test: TestCase;
  result: EvaluateResult;
  results: unknown[];
}

let current: { suite: LoadedSuite; hooks: Hooks; extensions: string[]; ownCount: number };

// Promptfoo calls each of these for the event that it is named after. Each call costs a millisecond or two.

/** `evaluate()` would load prompts and tests a second time, so it gets stand-ins, and this puts the real ones in. */
export function beforeAll(): { suite: TestSuite } {
  return { suite: current.suite };
}

/** The user's hooks join after `beforeAll` and leave before `afterAll`. Those two run once, around the whole check. */
export function beforeEach({ test }: HookContext): { test: TestCase } {
  const { suite, hooks, extensions, ownCount } = current;
  if (extensions.length === ownCount) extensions.push(...suite.extensions);
  return { test: hooks.beforeEach?.(test) ?? test };
}

export function afterEach({ result }: HookContext): void {
  current.hooks.afterEach?.(result);
}

export function afterAll({ results }: HookContext): void {
  current.extensions.length = current.ownCount;
  current.hooks.afterAll?.(results);
}

export async function evaluateLoaded(
  suite: LoadedSuite,
  hooks: Hooks,
  output: Pick<EvaluateTestSuite, 'description' | 'outputPath' | 'writeLatestResults' | 'tracing'>,
  options: EvaluateOptions,
): Promise<void> {
  // Promptfoo takes a stack trace for each line of its log, and mapping those to their sources slows every trial.
  setSourceMapsSupport(false);
  const { evaluate } = await import('promptfoo');
  const { providers, basePath, env, tags, redteam } = suite;
  const events = new Set([
    'beforeAll',
    ...(suite.extensions.length > 0 ? ['beforeEach', 'afterAll'] : []),
    ...Object.keys(hooks),
  ]);
  const extensions = [...events].map((event) => `file://${ownFile('host/evaluate')}:${event}`);
  current = { suite, hooks, extensions, ownCount: events.size };
  const prompts = suite.prompts.map(({ raw, label }) => ({ raw, label }));
  await evaluate(
    { ...output, providers, prompts, tests: [], basePath, env, tags, redteam, extensions },
    { ...options, cache: false, showProgressBar: false },
  );
}
