// Which of a suite's assertions can grade an answer that has no case, and so no expected answer.
import { readFileSync } from 'node:fs';
import type { TestCase } from 'promptfoo';
import { suitePath } from '../../../core/files.ts';
import { canonicalJson } from '../../../core/hash.ts';
import { asObject, asObjects, asString, type JsonObject, leaves } from '../../../core/json.ts';
import type { LiveChecks } from '../../../model/monitoring.ts';
import { metricName } from '../../results/identity.ts';
import type { LoadedSuite } from './evaluate.ts';
import { listModels } from './models.ts';

/** The types that need only the answer and call no model. A type that is in neither list is left out. */
const FREE =
  /^(i?contains(-\w+)?|equals|regex|starts-with|is-(json|html|xml|sql|refusal)|javascript|python|ruby|levenshtein|rouge-n|bleu|gleu|meteor|word-count|finish-reason|cost|latency|assert-set)$/;
const JUDGED = /^(llm-rubric|g-eval|model-graded-\w+|factuality|answer-relevance|similar(:\w+)?)$/;
const CODE = /^(javascript|python|ruby)$/;
/** The options of the pack's assertions that mean the same without the others. */
const STANDALONE: Partial<Record<string, string[]>> = {
  text: ['equals', 'oneOf', 'contains', 'notContains', 'matches'],
  safety: ['refusal', 'canaries', 'personalData'],
  json: ['schema'],
  trajectory: ['forbidden', 'maxSteps', 'maxRepeats', 'recovers'],
};
const TEMPLATE = /\{\{-?\s*(.*?)\s*(?:\|.*?)?-?\}\}|\{%-?\s*(?:if|for \w+ in)\s+(.*?)\s*-?%\}/gs;
const IN_CODE =
  /\b(?:vars|test(?=['"\]]*\??[.[]['"]?(?:metadata|description)))\b['"]?\]?((?:\??\.\w+(?![\w(])|\[['"]\w+['"]\])*)/g;

export interface UsableChecks {
  free: JsonObject[];
  judges: JsonObject[];
  leftOut: LiveChecks['leftOut'];
  /** Where the suite's checks look for the user's words, and its variables that are the same in every case. */
  inputs: string[];
  constants: JsonObject;
}

function ownName({ value }: JsonObject): string | undefined {
  return /^package:promptfoo-avalai:(\w+)$/.exec(asString(value) ?? '')?.[1];
}

function withMembers(assertion: JsonObject): JsonObject[] {
  return [assertion, ...asObjects(assertion.assert).flatMap(withMembers)];
}

function dotted(path: string): string {
  return path
    .split(/[.?[\]'"]+/)
    .filter(Boolean)
    .join('.');
}

function collectTexts(value: unknown, suite: LoadedSuite): string[] {
  return leaves(value).map((leaf) => {
    const text = String(leaf);
    if (!text.startsWith('file://')) return text;
    return readFileSync(suitePath(suite.basePath, text.replace(/(\.\w+):[\w.]+$/, '$1')), 'utf8');
  });
}

function inTemplates(texts: readonly string[]): string[] {
  return texts.flatMap((text) =>
    [...text.matchAll(TEMPLATE)].map(([, shown, tested]) => dotted(shown ?? tested ?? '')),
  );
}

/** The variables that an assertion reads, in its templates and in its code. */
function listVariables(assertion: JsonObject, suite: LoadedSuite): string[] {
  return withMembers(assertion).flatMap(({ type, value, config, transform, rubricPrompt }) => {
    const isCode = CODE.test(String(type).replace(/^not-/, ''));
    const code = collectTexts([isCode ? value : '', transform], suite);
    const inCode = code.flatMap((text) =>
      [...text.matchAll(IN_CODE)].map(([whole, path = '']) => dotted(path) || dotted(whole)),
    );
    const inline = leaves([value, config]).map(String);
    return [...inCode, ...inTemplates([...inline, ...collectTexts([isCode ? '' : value, rubricPrompt], suite)])];
  });
}

function listTests(suite: LoadedSuite): JsonObject[] {
  return [
    ...asObjects(suite.tests),
    ...asObjects(suite.scenarios).flatMap(({ config, tests }) => [...asObjects(config), ...asObjects(tests)]),
  ];
}

/** A set with no threshold adds nothing to its members. */
function flattened(assertions: unknown): JsonObject[] {
  return asObjects(assertions).flatMap((each) =>
    each.type === 'assert-set' && each.threshold === undefined ? flattened(each.assert) : [each],
  );
}

/** The suite's defaults, and what every one of its cases asks for. */
function sharedAssertions(suite: LoadedSuite): { shared: JsonObject[]; single: JsonObject[] } {
  const lists = listTests(suite).map(
    ({ assert }) => new Map(flattened(assert).map((each) => [canonicalJson(each), each])),
  );
  const distinct = new Map(lists.flatMap((list) => [...list]));
  // In a suite of one case, a value may well be that case's answer.
  const isShared = ([key, { value }]: [string, JsonObject]): boolean =>
    (lists.length > 1 || value === undefined) && lists.every((list) => list.has(key));
  const { shared = [], single = [] } = Object.groupBy(distinct, (entry) => (isShared(entry) ? 'shared' : 'single'));
  return {
    shared: [...flattened(asObject(suite.defaultTest).assert), ...shared.map(([, each]) => each)],
    single: single.map(([, each]) => each),
  };
}

/** A grader that is not the pack's own makes calls that no cap can hold. */
function classifyCheck(assertion: JsonObject, suite: LoadedSuite): 'free' | 'judges' | 'other_grader' | 'not_recorded' {
  const members = withMembers(assertion);
  const types = members.map(({ type }) => String(type).replace(/^not-/, ''));
  if (
    types.some((type) => !FREE.test(type) && !JUDGED.test(type)) ||
    members.some((each) => ownName(each) === 'retrieval' || asObject(each.config).of === 'state')
  )
    return 'not_recorded';
  const test = { options: asObject(suite.defaultTest).options, assert: [assertion] } as TestCase;
  const graders = listModels(suite, [{ test, places: [[0, 0]] }]).filter(({ role }) => role === 'grader');
  if (graders.some(({ route }) => route === 'other')) return 'other_grader';
  return graders.length > 0 || types.some((type) => JUDGED.test(type)) ? 'judges' : 'free';
}

export function selectChecks(suite: LoadedSuite): UsableChecks {
  const own = new Set(listTests(suite).flatMap(({ vars }) => Object.keys(asObject(vars))));
  const constants = Object.fromEntries(
    Object.entries(asObject(asObject(suite.defaultTest).vars)).filter(([name]) => !own.has(name)),
  );
  const isGiven = (path: string): boolean =>
    [...Object.keys(constants), 'env', 'output', 'rubric'].includes(path.split('.')[0] ?? '');
  // When the prompts take one variable, that one holds the user's words.
  const prompted = [...new Set(inTemplates(suite.prompts.map(({ raw }) => raw)).filter((path) => !isGiven(path)))];
  const inputs = [
    'item.input',
    ...(prompted.length === 1 ? prompted.filter((path) => /^(item\.)?(?!item$)\w+$/.test(path)) : []),
  ];
  const lacking = (assertion: JsonObject): string | undefined =>
    listVariables(assertion, suite).find(
      (path) => !isGiven(path) && !inputs.some((input) => `${path}.`.startsWith(`${input}.`)),
    );

  const selection: UsableChecks = { free: [], judges: [], leftOut: [], inputs, constants };
  const { shared, single } = sharedAssertions(suite);
  for (const whole of shared) {
    const name = metricName(whole);
    const needs = lacking(whole);
    const config = asObject(whole.config);
    const standalone = (STANDALONE[ownName(whole) ?? ''] ?? []).filter(
      (key) => key in config && !lacking({ config: config[key] }),
    );
    const kept = Object.entries(config).filter(
      ([key]) => standalone.includes(key) || /^(exact|ignoreThinking|of)$/.test(key),
    );
    const part = { ...whole, config: Object.fromEntries(kept) };
    const usable = needs === undefined ? whole : standalone.length > 0 && !lacking(part) ? part : undefined;
    const dropped = Object.keys(config).filter((key) => !(key in part.config));
    if (needs !== undefined)
      selection.leftOut.push({ name: usable ? `${name} (${dropped.join(', ')})` : name, reason: 'expected', needs });
    const kind = usable && classifyCheck(usable, suite);
    if (usable && (kind === 'free' || kind === 'judges')) selection[kind].push(usable);
    else if (kind === 'other_grader' || kind === 'not_recorded') selection.leftOut.push({ name, reason: kind });
  }
  for (const name of new Set(single.map(metricName))) selection.leftOut.push({ name, reason: 'one_case' });
  return selection;
}
