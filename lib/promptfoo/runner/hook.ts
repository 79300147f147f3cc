import { existsSync, readFileSync, statSync, writeFileSync } from 'node:fs';
import { resolve } from 'node:path';
import type { ApiProvider, TestCase, TestSuite } from 'promptfoo';
import { fingerprint } from '../../core/hash.ts';
import {
  asNumber,
  asObject,
  asObjects,
  asString,
  asStrings,
  type JsonObject,
  leaves,
  toList,
} from '../../core/json.ts';
import { mean } from '../../stats/summary.ts';
import { caseIdOf } from '../results/identity.ts';
import type { Stamp } from '../results/trials.ts';
import { Brake } from './brake.ts';
import { type Draw, type Listing, ORDER_VARIABLE, type Order } from './orders.ts';

const order: Order = JSON.parse(readFileSync(process.env[ORDER_VARIABLE] ?? '', 'utf8'));
const brake = order.kind === 'draw' ? new Brake(order) : undefined;
let listing: Listing | undefined;

function labelOf(provider: ApiProvider): string {
  return provider.label || provider.id();
}

function tagsOf(test: TestCase): string[] {
  return asStrings(toList(test.metadata?.tags)).map((tag) => tag.toLowerCase());
}

function mayRun(references: readonly string[] | undefined, provider: ApiProvider): boolean {
  const matches = (name: string, reference: string): boolean =>
    `${name}:`.startsWith(reference.endsWith('*') ? reference.slice(0, -1) : `${reference}:`);
  return (
    references?.some((reference) => matches(labelOf(provider), reference) || matches(provider.id(), reference)) ?? true
  );
}

function list(suite: TestSuite): Listing {
  const defaults = asObject(suite.defaultTest) as TestCase;
  const tests = suite.tests ?? [];
  // Only the pack's own providers are known to keep secrets out of their config.
  const providers = suite.providers.map((provider) => ({
    label: labelOf(provider),
    id: provider.id(),
    config: provider.id().startsWith('avalai:')
      ? { apiBaseUrl: asObject(suite.env).AVALAI_BASE_URL, ...provider.config }
      : undefined,
  }));
  const prompts = suite.prompts.map((prompt) => prompt.raw);
  const meaning = ({ vars, assert, threshold, metadata }: TestCase): unknown =>
    metadata?.case_version ?? [vars, threshold, assert?.map((assertion) => ({ ...assertion, provider: undefined }))];
  const settings = suite.providers.map((provider) => [
    labelOf(provider),
    provider.id(),
    { ...provider.config, basePath: undefined, apiBaseUrl: undefined },
  ]);
  return {
    tests: tests.map((test) => ({
      id: caseIdOf(test as JsonObject, { ...defaults.vars, ...test.vars }),
      tags: tagsOf(test),
      repeat: asNumber(asObject(test.options).repeat),
      providers: suite.providers
        .filter((provider) => mayRun(test.providers ?? defaults.providers, provider))
        .map(labelOf),
    })),
    providers,
    prompts,
    meanInputBytes:
      mean(tests.map((test) => Buffer.byteLength(JSON.stringify(test.vars ?? '').replace(/data:[^"]*/g, '')))) || 0,
    hasScenarios: (suite.scenarios?.length ?? 0) > 0,
    fingerprint: fingerprint([
      settings,
      prompts,
      meaning(defaults),
      tests.map((test) => fingerprint([test.metadata?.case_id, meaning(test)])),
    ]),
  };
}

/** The contents of each file that the suite names, such as a provider's code, its tools or a rubric. */
function namedFiles(config: JsonObject, suite: TestSuite): string[] {
  const named = new Set(
    leaves([config.providers, config.defaultTest, asObjects(config.tests).map((test) => test.assert)]),
  );
  return [...named].flatMap((name) => {
    const path = /^(?:file:\/\/)?(.{1,200}\.\w+)(?::\w+)?$/.exec(asString(name) ?? '')?.[1];
    const file = path && resolve(asString(asObject(suite).basePath ?? config.basePath) ?? '.', path);
    return file && existsSync(file) && statSync(file).isFile() ? fingerprint(readFileSync(file, 'latin1')) : [];
  });
}

function drawn(suite: TestSuite, { test: index, sides, prompt, count, fresh }: Draw): TestCase {
  const test = suite.tests?.[index] as TestCase;
  const stamp: Stamp = { sides, fresh, test: index };
  const narrowed = prompt === undefined || suite.prompts.length === 1 ? {} : { prompts: [prompt] };
  return {
    ...test,
    ...narrowed,
    providers: Object.keys(sides),
    options: { ...test.options, repeat: count },
    metadata: { ...test.metadata, avalai_check: stamp },
  };
}

function testsToRun(suite: TestSuite): TestCase[] {
  if (order.kind === 'draw') return order.draws.map((draw) => drawn(suite, draw));
  if (order.kind === 'list') listing = list(suite);
  const tagged = order.kind === 'tag' ? (suite.tests ?? []).filter((test) => tagsOf(test).includes(order.tag)) : [];
  // Given no tests, Promptfoo would run its default one. A test that no provider may run stands in for none.
  return tagged.length > 0
    ? tagged.map((test) => ({ ...test, metadata: { ...test.metadata, avalai_selected: true } }))
    : [{ providers: [] }];
}

/** A Promptfoo extension hook. It lets the command list any suite, and choose what runs, without editing it. */
export async function steer(
  hook: string,
  context: { suite: TestSuite; result?: unknown; config?: unknown },
): Promise<object | undefined> {
  if (hook === 'beforeAll')
    return {
      suite: {
        ...context.suite,
        tests: testsToRun(context.suite),
        scenarios: order.kind === 'list' ? [] : context.suite.scenarios,
      },
    };
  if (hook === 'beforeEach') await brake?.beforeTrial();
  if (hook === 'afterEach') brake?.afterTrial(asObject(context.result));
  if (hook === 'afterAll' && order.kind === 'list') {
    const config = asObject(context.config);
    const whole = fingerprint([listing?.fingerprint, namedFiles(config, context.suite)]);
    writeFileSync(
      order.file,
      JSON.stringify({ ...listing, fingerprint: whole, policy: asObject(config.metadata).gate }),
    );
  }
  return undefined;
}
