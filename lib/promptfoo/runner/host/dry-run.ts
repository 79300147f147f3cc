import { isDeepStrictEqual } from 'node:util';
import type { ApiProvider, TestCase } from 'promptfoo';
import { asObject } from '../../../core/json.ts';
import { DEFAULT_VARS_MARK } from '../../results/marks.ts';
import { evaluateLoaded, type LoadedSuite } from './evaluate.ts';

/** A test as Promptfoo would run it, and the providers and prompts, by their places, that it would run it on. */
export interface ExpandedTest {
  test: TestCase;
  places: [provider: number, prompt: number][];
}

/** A dataset's row has an id and a version of its own, in which no default plays a part. */
function withDefaultsMarked(test: TestCase, { defaultTest }: LoadedSuite): TestCase {
  const defaults = Object.entries(asObject(asObject(defaultTest).vars));
  const names = defaults.flatMap(([name, value]) => (isDeepStrictEqual(test.vars?.[name], value) ? name : []));
  if (names.length === 0 || test.metadata?.case_version) return test;
  return { ...test, metadata: { ...test.metadata, [DEFAULT_VARS_MARK]: names } };
}

/**
 * Asks Promptfoo what it would run, by letting it run with a recorder in place of every provider, prompt and
 * assertion. So scenarios, defaults, list variables and filters mean what they mean to Promptfoo.
 */
export async function dryRun(suite: LoadedSuite): Promise<ExpandedTest[]> {
  const steps = new Map<unknown, ExpandedTest>();
  let latest: TestCase = {};
  const recorder: ApiProvider = {
    id: () => 'avalai:dry-run',
    async callApi(_prompt, context) {
      if (context?.repeatIndex) return { output: '' };
      const step = steps.get(context?.testIdx) ?? { test: latest, places: [] };
      step.places.push([
        suite.providers.indexOf(context?.originalProvider as ApiProvider),
        Number(context?.prompt.config?.place),
      ]);
      steps.set(context?.testIdx, step);
      return { output: '' };
    },
  };
  const beforeEach = (test: TestCase): TestCase => {
    latest = test;
    return { provider: recorder };
  };
  const prompts = suite.prompts.map(({ id, label }, place) => ({ id, label, raw: 'dry run', config: { place } }));
  // Promptfoo applies these two even to an answer from the recorder.
  const held = suite.providers.map(({ transform, delay }) => ({ transform, delay }));
  for (const provider of suite.providers) Object.assign(provider, { transform: undefined, delay: 0 });
  await evaluateLoaded(
    { ...suite, prompts, extensions: [], derivedMetrics: undefined },
    { beforeEach },
    {},
    { maxConcurrency: 1 },
  );
  for (const [index, provider] of suite.providers.entries()) Object.assign(provider, held[index]);
  return [...steps.values()].map((step) => ({ ...step, test: withDefaultsMarked(step.test, suite) }));
}
