// Every model that a loaded suite calls: its providers, its judges, and the graders of Promptfoo's own assertions.
import type { ApiProvider, TestCase } from 'promptfoo';
import { InputError, messageOf } from '../../../core/errors.ts';
import { suitePath } from '../../../core/files.ts';
import {
  asNumber,
  asObject,
  asObjects,
  asString,
  isObject,
  type JsonObject,
  mapLeaves,
  mapValues,
} from '../../../core/json.ts';
import { followUpTexts } from '../../../dataset/turns.ts';
import { DEFAULT_USER_MODEL } from '../../../gateway/agent/user.ts';
import type { Environment } from '../../../wire/options.ts';
import { ROUTES, type RouteName } from '../../../wire/table.ts';
import { DEFAULT_EMBEDDING_MODEL, EmbeddingOptionsSchema } from '../../plugin/embedding-config.ts';
import { judgeAccount } from '../../plugin/judge-config.ts';
import { ModelProvider } from '../../plugin/model-provider.ts';
import { providerConfig, providerEnvironment, rememberEnvironment } from '../../plugin/provider-config.ts';
import { lookUp } from '../../plugin/references.ts';
import type { PlannedModel } from '../plan.ts';
import type { ExpandedTest } from './dry-run.ts';
import type { LoadedSuite } from './evaluate.ts';
import { findGrader, isProvider, providerId, providerName } from './providers.ts';

type Described = Pick<PlannedModel, 'route' | 'config' | 'rubric' | 'fault'>;
type Ability = 'text' | 'embedding';

/** What one trial asks of a model. Describing a model is slow, so it is done once for each `source`. */
interface Need extends Pick<PlannedModel, 'label' | 'role' | 'followUps'> {
  source: unknown;
  calls: number;
  describe(): Described;
}

/** The calls that each of Promptfoo's model-graded assertions makes for one answer. */
const GRADER_CALLS = new Map<string, Partial<Record<Ability, number>>>([
  ['answer-relevance', { text: 3, embedding: 4 }],
  ['context-faithfulness', { text: 2 }],
  ['context-recall', { text: 1 }],
  ['context-relevance', { text: 1 }],
  ['conversation-relevance', { text: 1 }],
  ['factuality', { text: 1 }],
  ['g-eval', { text: 2 }],
  ['llm-rubric', { text: 1 }],
  ['model-graded-closedqa', { text: 1 }],
  ['model-graded-factuality', { text: 1 }],
  ['search-rubric', { text: 1 }],
  ['select-best', { text: 1 }],
  ['similar', { embedding: 2 }],
  ['trajectory:goal-success', { text: 1 }],
]);

const OWN_ID = /^(?:avalai|package:promptfoo-avalai):(\w+)(?::(.+))?$/;

const ENV_TEMPLATE = /\{\{\s*env\.(\w+)\s*(?:\|\s*default\(\s*(["'])(.*?)\2\s*(,\s*true\s*)?\)\s*)?\}\}/g;
const OTHER: Described = { route: 'other', config: {} };

function allAssertions(assertions: unknown): JsonObject[] {
  return asObjects(assertions).flatMap((assertion) => [assertion, ...allAssertions(assertion.assert)]);
}

/** A suite's `env` block is known only in this process, so the address that it gives goes into the config. */
function withAddress(config: JsonObject, env: Environment): JsonObject {
  return { ...config, apiBaseUrl: config.apiBaseUrl || env.AVALAI_BASE_URL };
}

/** In a file of tests, a grader's `{{ env.NAME }}` is still as it was written. This fills in the two usual forms. */
function withVariables(config: unknown, env: Environment): JsonObject {
  const fill = (whole: string, name: string, _quote?: string, fallback?: string, orEmpty?: string): string =>
    (orEmpty ? env[name] || fallback : (env[name] ?? fallback)) ?? whole;
  return asObject(mapLeaves(config, (leaf) => (typeof leaf === 'string' ? leaf.replace(ENV_TEMPLATE, fill) : leaf)));
}

/** Promptfoo builds a grader only when it grades, so one that is still as the suite wrote it is built here. */
function built(name: string, entry: JsonObject, suite: LoadedSuite): { id: string; config: JsonObject } | undefined {
  const env = { ...suite.env, ...asObject(entry.env) };
  const config = { basePath: suite.basePath, ...withVariables(entry.config, { ...process.env, ...env }) };
  // Only Promptfoo can fill in any other template, and a probe with the bare text would fail what works.
  if (/\{\{[^}]*\benv\b/.test(JSON.stringify(config))) return undefined;
  const options = { config, env };
  if (name !== 'Embedding') {
    const provider = new ModelProvider(name, ROUTES[name.toLowerCase() as RouteName], options);
    return { id: provider.id(), config: provider.config };
  }
  const checked = providerConfig(name, EmbeddingOptionsSchema, options);
  rememberEnvironment(checked, options);
  return { id: `avalai:embedding:${checked.model ?? DEFAULT_EMBEDDING_MODEL}`, config: checked };
}

function describeProvider(provider: unknown, ability: Ability, suite: LoadedSuite): Described {
  const fix = `Name ${ability === 'text' ? 'Chat or Responses' : 'Embedding'} under options.provider.${ability}.`;
  if (isObject(provider) && !('id' in provider)) throw new InputError(`No ${ability} provider is named. ${fix}`);
  const [, name = ''] = OWN_ID.exec(providerId(provider)) ?? [];
  const route = name.toLowerCase();
  if (route === 'replay') return { route, config: {} };
  if (route === 'app' && isProvider(provider))
    return { route, config: withAddress(judgeAccount(provider).account, providerEnvironment(provider.config)) };
  if (route !== 'embedding' && !Object.hasOwn(ROUTES, route)) return OTHER;
  if (route === 'embedding' && ability === 'text')
    throw new InputError('Embedding does not answer prompts. Use Chat or Responses here.');
  if (route !== 'embedding' && ability === 'embedding')
    throw new InputError(`${providerId(provider)} gives no embeddings. ${fix}`);
  const found = isProvider(provider)
    ? { id: provider.id(), config: asObject(provider.config) }
    : built(name, asObject(provider), suite);
  if (!found) return OTHER;
  const { id, config } = found;
  return { route, config: withAddress({ ...config, model: OWN_ID.exec(id)?.[2] }, providerEnvironment(config)) };
}

function answerNeeds(test: TestCase, column: ApiProvider, suite: LoadedSuite): Need[] {
  if (test.providerOutput) return [];
  const source = isProvider(test.provider) ? test.provider : column;
  const scripted = followUpTexts(test.metadata?.follow_ups).length;
  const { model = DEFAULT_USER_MODEL, max_turns } = asObject(test.metadata?.simulated_user);
  // A simulated user may stop sooner, and a forecast should not come out too low.
  const simulated = Math.max(0, (asNumber(max_turns) ?? 0) - 1 - scripted);
  const later = scripted + simulated;
  const describeUser = (): Described => {
    const { account, env } = judgeAccount(source);
    return { route: 'chat', config: withAddress({ ...account, model }, env) };
  };
  const user: Need = {
    label: 'simulated_user',
    role: 'grader',
    source: model,
    calls: simulated,
    describe: describeUser,
  };
  const describe = (): Described => describeProvider(source, 'text', suite);
  return [
    { label: providerName(source), role: 'provider', followUps: later > 0, source, calls: 1 + later, describe },
    ...(simulated > 0 ? [user] : []),
  ];
}

function graderNeeds(assertion: JsonObject, test: TestCase, suite: LoadedSuite): Need[] {
  const label = String(assertion.type).replace(/^not-|(?<=similar):.*/g, '');
  return (['text', 'embedding'] as const).flatMap((ability) => {
    const calls = GRADER_CALLS.get(label)?.[ability];
    if (!calls) return [];
    // One assertion may need both abilities, and `findGrader` tells them apart by its type.
    const grader = findGrader({ ...assertion, type: ability === 'text' ? 'llm-rubric' : 'similar' }, test, suite);
    const describe = (): Described => describeProvider(grader, ability, suite);
    return { label, role: 'grader', source: { ability, grader }, calls, describe };
  });
}

/** A row that lacks the field which names its rubric fails by itself, and calls no judge. */
function rubricName(written: string, test: TestCase): string | undefined {
  try {
    return asString(lookUp(written, asObject(test.vars)));
  } catch {
    return undefined;
  }
}

function judgeNeeds({ value, config }: JsonObject, test: TestCase, column: ApiProvider): Need[] {
  const written = asString(asObject(config).rubric);
  const name = /:judge$/.test(String(value)) && written && rubricName(written, test);
  // A function of the user's own may have the same name, and take the criteria themselves as its rubric.
  if (!name || (value !== 'package:promptfoo-avalai:judge' && !/\.(ya?ml|json)$/.test(name))) return [];
  const rubric = suitePath(asString(column.config?.basePath) ?? asString(test.metadata?.suite_folder), name);
  const describe = (): Described => {
    const { account, env } = judgeAccount(column);
    return { route: 'judge', rubric, config: withAddress(account, env) };
  };
  return [{ label: name, role: 'grader', source: rubric, calls: 1, describe }];
}

function listNeeds(test: TestCase, column: ApiProvider, suite: LoadedSuite): Need[] {
  const grading = allAssertions(test.assert).flatMap((assertion) => [
    ...judgeNeeds(assertion, test, column),
    ...graderNeeds(assertion, test, suite),
  ]);
  return [...answerNeeds(test, column, suite), ...grading];
}

/** A bad grader must not stop `check` from loading the suite: its trials report the same error. */
function described({ describe }: Need): Described {
  try {
    return describe();
  } catch (error) {
    return { ...OTHER, fault: messageOf(error) };
  }
}

export function listModels(suite: LoadedSuite, steps: readonly ExpandedTest[]): PlannedModel[] {
  const uses = new Map<string, PlannedModel>();
  const numbers = new Map<ApiProvider, number>();
  // A loaded provider may hold a client that refers back to it, so a number stands for it.
  const nameFor = (source: unknown): unknown => {
    if (!isProvider(source)) return isObject(source) ? mapValues(source, nameFor) : source;
    return numbers.get(source) ?? numbers.set(source, numbers.size).get(source);
  };
  for (const [place, { test, places }] of steps.entries())
    for (const provider of new Set(places.map(([index]) => index)))
      for (const need of listNeeds(test, suite.providers[provider] as ApiProvider, suite)) {
        const { label, role, source, calls, followUps } = need;
        const key = JSON.stringify([provider, role, label, nameFor(source)]);
        const use = uses.get(key) ?? { label, role, ...described(need), provider, tests: [] };
        uses.set(key, use);
        use.tests.push(...Array<number>(calls).fill(place));
        use.followUps ||= followUps;
      }
  return [...uses.values()];
}
