// The fingerprint of a suite as format version 1 took it, so that a journal of that format can still be resumed.
import { existsSync, readFileSync, statSync } from 'node:fs';
import { resolve } from 'node:path';
import type { TestCase } from 'promptfoo';
import { fingerprint } from '../../../core/hash.ts';
import { asObject, asObjects, asString, type JsonObject, leaves } from '../../../core/json.ts';
import type { LoadedSuite } from './evaluate.ts';
import { nameOf } from './providers.ts';

function namedFiles(config: JsonObject): string[] {
  const named = new Set(
    leaves([config.providers, config.defaultTest, asObjects(config.tests).map((test) => test.assert)]),
  );
  return [...named].flatMap((name) => {
    const path = /^(?:file:\/\/)?(.{1,200}\.\w+)(?::\w+)?$/.exec(asString(name) ?? '')?.[1];
    const file = path && resolve(asString(config.basePath) ?? '.', path);
    return file && existsSync(file) && statSync(file).isFile() ? fingerprint(readFileSync(file, 'latin1')) : [];
  });
}

/** It left out transforms, graders, prompts' options and hooks, so it proves nothing about a suite that has any. */
function hasBlindSpot({ providers, prompts, extensions, scenarios }: LoadedSuite, tests: readonly TestCase[]): boolean {
  const hasOptions = ({ options = {}, assert = [], provider }: TestCase): boolean =>
    provider !== undefined ||
    Object.entries(options).some(([name, value]) => value !== undefined && name !== 'repeat') ||
    assert.some((assertion) => 'provider' in assertion || 'assert' in assertion);
  return (
    extensions.length + (scenarios?.length ?? 0) > 0 ||
    providers.some(({ transform }) => transform) ||
    prompts.some(({ config }) => Object.keys(config ?? {}).length > 0) ||
    tests.some(hasOptions)
  );
}

export function firstFormatFingerprint(suite: LoadedSuite, config: JsonObject): string | undefined {
  const [defaults, tests] = [asObject(suite.defaultTest) as TestCase, suite.tests ?? []];
  if (hasBlindSpot(suite, [defaults, ...tests])) return undefined;
  const meaning = ({ vars, assert, threshold, metadata }: TestCase): unknown =>
    metadata?.case_version ?? [vars, threshold, assert];
  const settings = suite.providers.map((provider) => [
    nameOf(provider),
    provider.id(),
    { ...provider.config, basePath: undefined, apiBaseUrl: undefined },
  ]);
  const cases = tests.map((test) => fingerprint([test.metadata?.case_id, meaning(test)]));
  return fingerprint([
    fingerprint([settings, suite.prompts.map(({ raw }) => raw), meaning(defaults), cases]),
    namedFiles(config),
  ]);
}
