// One run through Promptfoo's public `evaluate()`, of parts that the CLI has already loaded.
import type { EvaluateOptions, EvaluateResult, EvaluateTestSuite, TestCase, TestSuite } from 'promptfoo';
import { ownFile } from '../cli.ts';

/** A suite as the CLI and its `beforeAll` hooks left it. Its extensions are the user's own. */
export type LoadedSuite = TestSuite & { extensions: string[] };

export interface Hooks {
  beforeEach(test: TestCase): TestCase | Promise<TestCase>;
  afterEach?(result: EvaluateResult): void;
  afterAll?(results: unknown[]): void;
}

interface HookContext {
  suite: TestSuite;
  test: TestCase;
  result: EvaluateResult;
  results: unknown[];
}

let current: { suite: LoadedSuite; hooks: Hooks; extensions: string[] };

/** `evaluate()` would load prompts and tests a second time, so it gets stand-ins, and this hook puts the real ones in. */
export async function insertLoadedSuite(hook: string, context: HookContext): Promise<object | undefined> {
  const { suite, hooks, extensions } = current;
  if (hook === 'beforeAll') return { suite };
  if (hook === 'afterEach') return void hooks.afterEach?.(context.result);
  // The user's hooks join after `beforeAll` and leave before `afterAll`. Those two run once, around the whole check.
  if (hook === 'afterAll') {
    extensions.length = 1;
    return void hooks.afterAll?.(context.results);
  }
  if (extensions.length === 1) extensions.push(...suite.extensions);
  return { test: await hooks.beforeEach(context.test) };
}

export async function evaluateLoaded(
  suite: LoadedSuite,
  hooks: Hooks,
  output: Pick<EvaluateTestSuite, 'description' | 'outputPath' | 'writeLatestResults' | 'tracing'>,
  options: EvaluateOptions,
): Promise<void> {
  const { evaluate } = await import('promptfoo');
  const { providers, basePath, env, tags, redteam } = suite;
  current = { suite, hooks, extensions: [`file://${ownFile('host/evaluate')}:insertLoadedSuite`] };
  const prompts = suite.prompts.map(({ raw, label }) => ({ raw, label }));
  await evaluate(
    { ...output, providers, prompts, tests: [], basePath, env, tags, redteam, extensions: current.extensions },
    { ...options, cache: false, showProgressBar: false },
  );
}
