import { resolve } from 'node:path';
import type { ApiProvider, Prompt } from 'promptfoo';
import { canonicalJson, fingerprint } from '../../../core/hash.ts';
import {
  asNumber,
  asObject,
  asString,
  asStrings,
  isObject,
  type JsonObject,
  leaves,
  MAX_DEPTH,
  mapLeaves,
  mapValues,
  toList,
} from '../../../core/json.ts';
import { withoutSecrets } from '../../../core/secrets.ts';
import { draftsPath } from '../../../dataset/drafts.ts';
import type { ModelRewrite } from '../../../model/rewrite.ts';
import { readCase } from '../../results/identity.ts';
import { DEFAULT_VARS_MARK } from '../../results/marks.ts';
import { RATING_FIELDS } from '../../results/review.ts';
import { describeSettings, providerEntry } from '../../results/settings.ts';
import type { Plan, PlannedColumn, PlannedModel } from '../plan.ts';
import type { Start } from '../protocol.ts';
import { CheckDescriber } from './describe-checks.ts';
import type { ExpandedTest } from './dry-run.ts';
import type { LoadedSuite } from './evaluate.ts';
import { findLinks } from './links.ts';
import { listModels } from './models.ts';
import { filesNamedBy, filesOfCommand, isCode, readContents } from './named-files.ts';
import { isOwnProvider, isProvider, providerName } from './providers.ts';
import { programsOfState, programsUnderTest } from './rehearse.ts';

/** Metadata that no trial reads. A person may edit it between a check and its `--resume`. */
const NOTES = new Set([
  ...RATING_FIELDS,
  ...[
    'gate',
    'case_position',
    'awaiting_review',
    'suite_folder',
    'former_case_id',
    'former_case_version',
    'dataset',
    'owner',
    'source',
    'expected_behavior',
  ],
  ...['output_feedback', 'earlier_reviews', 'grader_score', 'grader_reason'],
]);
/** So many tests keep their item in the plan, as examples for a draft. */
const EXAMPLES = 20;
/** Metadata that sorts the cases, and that no check reads. */
const LABELS = new Set(['tags', 'risk_level', 'case_version', DEFAULT_VARS_MARK]);
/** Variables that change what Promptfoo asks or how it grades, and that show nowhere in a loaded suite. */
const SWITCHES =
  /^PROMPTFOO_(DISABLE_(TEMPLAT|VAR_|CONVERSATION|JSON|OBJECT|MULTIMEDIA|PDF|AJV)|SHORT_CIRCUIT|EVAL_TIMEOUT|STRIP_)/;

/** Any loaded value as JSON: a function is its source, and a provider its options. */
function plain(value: unknown, above: readonly unknown[] = []): unknown {
  if (typeof value === 'function') return String(value);
  if (typeof value !== 'object' || value === null) return typeof value === 'bigint' ? String(value) : value;
  if (above.includes(value) || above.length > 2 * MAX_DEPTH) return undefined;
  const inner = (entry: unknown): unknown => plain(entry, [...above, value]);
  if (isProvider(value))
    return describeSettings({ id: value.id(), config: inner(value.config), transform: inner(value.transform) });
  return Array.isArray(value) ? value.map(inner) : mapValues(value as JsonObject, inner);
}

/** The sandbox listens on a new port each time, and is the same gateway all the same. */
function withoutLocalPort(text: string): string {
  return text.replace(/(\/\/(?:127\.0\.0\.1|localhost)):\d+(?=\/v1\b)/g, '$1');
}

/** The entry as the suite wrote it, under what the loaded provider says of itself: a user's class may say nothing. */
function providerOptions(suite: LoadedSuite, config: JsonObject, added: number): JsonObject[] {
  const entries = toList(config.providers).map(providerEntry);
  return suite.providers.map((provider, index) => {
    const entry = entries.length + added === suite.providers.length ? (entries[index] ?? {}) : {};
    const { transform, inputs } = provider;
    const source = isOwnProvider(provider) || entry.id === provider.id() ? undefined : entry.id;
    const options = {
      ...entry,
      id: provider.id(),
      source,
      transform,
      inputs,
      config: { ...asObject(entry.config), ...provider.config, ...asObject(asObject(provider).rewrite) },
    };
    return asObject(plain(options));
  });
}

function plannedColumns(
  suite: LoadedSuite,
  steps: readonly ExpandedTest[],
  options: readonly JsonObject[],
): Omit<PlannedColumn, 'fingerprint'>[] {
  const numbered = (names: readonly string[]): string[] =>
    names.map((name, index) => {
      const twins = names.slice(0, index).filter((earlier) => earlier === name).length;
      return twins > 0 ? `${name} #${twins + 1}` : name;
    });
  const places = [...new Map(steps.flatMap((step) => step.places.map((place) => [String(place), place]))).values()];
  const prompts = numbered(suite.prompts.map(({ label }) => label));
  const providers = numbered(suite.providers.map(providerName));
  return places
    .sort((a, b) => a[0] - b[0] || a[1] - b[1])
    .map((place) => {
      const { raw, config } = suite.prompts[place[1]] as Prompt;
      // Two providers may share a label when each has its own prompts, and then they are one provider.
      const name = providerName(suite.providers[place[0]] as ApiProvider);
      const rivals = places.filter(
        ([provider, prompt]) =>
          prompt === place[1] && provider < place[0] && providerName(suite.providers[provider] as ApiProvider) === name,
      );
      const promptConfig = Object.keys(config ?? {}).length > 0 ? plain(config) : undefined;
      const settings = describeSettings({ ...options[place[0]], promptConfig });
      return {
        provider: rivals.length > 0 ? (providers[place[0]] ?? name) : name,
        prompt: prompts[place[1]] ?? '',
        place,
        settings,
        template: withoutSecrets(raw),
      };
    });
}

function references({ providers }: LoadedSuite, rewrites: ReadonlyMap<number, ModelRewrite>): Plan['providers'] {
  return providers.map((provider, place) => {
    const reference = providerName(provider);
    const picks = (name: string): boolean =>
      `${name}:`.startsWith(reference.endsWith('*') ? reference.slice(0, -1) : `${reference}:`);
    const lookalikes = providers.flatMap((other, index) =>
      other !== provider && (picks(providerName(other)) || picks(other.id())) ? [index] : [],
    );
    return { reference, lookalikes, rewrite: rewrites.get(place) };
  });
}

/** Promptfoo stores a suite's `env` in clear text, with its templates filled in. */
function keyInEnv(envs: readonly unknown[], models: readonly PlannedModel[]): string | undefined {
  const names = ['AVALAI_API_KEY', ...asStrings(models.map(({ config }) => config.apiKeyEnvar))];
  const keys = names.map((name) => process.env[name]);
  return envs
    .flatMap((env) => Object.entries(asObject(env)))
    .find(([name, value]) => value && (names.includes(name) || keys.includes(String(value))))?.[0];
}

export function describeSuite(
  suite: LoadedSuite,
  steps: readonly ExpandedTest[],
  config: JsonObject,
  { root, home }: Start,
  { rewrites = new Map(), states }: { rewrites?: ReadonlyMap<number, ModelRewrite>; states: readonly JsonObject[] },
): Plan {
  const folder = resolve(suite.basePath ?? '.');
  const moved = <T>(value: T, to: string): T =>
    mapLeaves(value, (leaf) => (typeof leaf === 'string' ? leaf.replaceAll(`${root}/`, () => to) : leaf)) as T;
  // Shards of one check may run in different folders.
  const portableFingerprint = (value: unknown): string =>
    fingerprint(withoutLocalPort(canonicalJson(moved(value, ''))));
  const options = providerOptions(suite, config, rewrites.size);
  const columns = plannedColumns(
    suite,
    steps,
    options.map((each, place) => ({ ...each, ...states[place] })),
  );
  const links = findLinks(suite, steps);
  const replays = suite.providers.some((provider) => provider.id() === 'avalai:replay');
  const tests = steps.map(({ test }) => asObject(plain(test)));

  const apps = [...suite.providers, ...steps.map(({ test }) => test.provider).filter(isProvider)].flatMap(
    (provider) => [...programsUnderTest(provider), ...programsOfState(provider)],
  );
  const appWords = new Set(apps.flatMap(({ words }) => words));
  const named = (values: unknown): string[] =>
    [...new Set(asStrings(leaves(values)))].flatMap((text) => (appWords.has(text) ? [] : filesNamedBy(text, folder)));
  const running = named([
    options,
    plain([config.providers, config.prompts]),
    suite.extensions,
    tests.map((test) => test.provider),
  ]);
  const grading = named([
    plain(asObject(config.defaultTest).assertScoringFunction),
    tests.map(({ assert, options: own }) => [assert, own]),
  ]);
  const variables = named(
    asStrings(
      leaves(tests.map(({ vars }) => Object.values(asObject(vars)).filter((value) => !isObject(value)))),
    ).filter((text) => text.startsWith('file://')),
  );
  const describer = new CheckDescriber(folder, portableFingerprint);
  const models = listModels(suite, steps);
  const switches = Object.entries(process.env)
    .filter(([name]) => SWITCHES.test(name))
    .sort();

  return {
    folder,
    columns: columns.map((column) => ({
      ...moved(column, `${home}/`),
      fingerprint: portableFingerprint([column.settings, column.template]),
    })),
    providers: references(suite, rewrites),
    tests: tests.map((test, index) => {
      const metadata = asObject(test.metadata);
      const read = Object.entries(metadata).filter(([name]) => !NOTES.has(name) || (name === 'sample' && replays));
      return {
        case: readCase(moved(test, `${home}/`)),
        columns: (steps[index] as ExpandedTest).places.map((place) =>
          columns.findIndex((column) => String(column.place) === String(place)),
        ),
        repeat: asNumber(asObject(test.options).repeat),
        ...(links[index] as (typeof links)[number]),
        fingerprint: portableFingerprint({
          ...test,
          description: metadata.case_id ? undefined : test.description,
          metadata: Object.fromEntries(read),
        }),
        checks: describer.describe(
          test,
          Object.fromEntries(read.filter(([name]) => !LABELS.has(name))),
          suite.extensions,
        ),
        rating: Object.fromEntries(RATING_FIELDS.map((name) => [name, metadata[name]])),
        item: isObject(asObject(test.vars).item) && index < EXAMPLES ? asObject(asObject(test.vars).item) : undefined,
        inputBytes: Buffer.byteLength(JSON.stringify(test.vars ?? '').replace(/data:[^"]*/g, '')),
      };
    }),
    assertions: describer.assertions,
    hasHooks: suite.extensions.length > 0,
    files: readContents(
      [...running, ...apps.flatMap((app) => filesOfCommand(app.words, app.folder)), ...grading, ...variables],
      folder,
      apps.map((app) => app.folder),
    ),
    ownCode:
      apps.length > 0 ||
      [...running, ...variables].some(isCode) ||
      options.some(({ id, source }) => /^(exec|package):/.test(String(source ?? id))),
    fingerprint: portableFingerprint([
      describeSettings({ config: suite.env }),
      process.env.AVALAI_BASE_URL,
      process.env.AVALAI_EVAL_MODEL,
      switches,
      plain([
        suite.nunjucksFilters,
        suite.tracing,
        suite.redteam,
        suite.extensions,
        asObject(config.evaluateOptions).timeoutMs,
      ]),
    ]),
    policy: asObject(config.metadata).gate,
    keyInEnv: keyInEnv([suite.env, ...toList(config.providers).map((entry) => providerEntry(entry).env)], models),
    models,
    datasets: [...new Set(tests.flatMap(({ metadata }) => asString(asObject(metadata).dataset) ?? []))]
      .map((path) => resolve(folder, path))
      .flatMap((path) => [path, draftsPath(path)]),
    awaitingReview: tests.map(({ metadata }) => asNumber(asObject(metadata).awaiting_review)).find(Boolean) ?? 0,
  };
}
