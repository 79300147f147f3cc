import { canonicalJson, fingerprint } from '../../core/hash.ts';
import {
  asNumber,
  asObject,
  asObjects,
  asString,
  asStrings,
  asText,
  type JsonObject,
  leaves,
  toList,
} from '../../core/json.ts';
import type { Case, DeclaredAssertion } from '../../model/case.ts';
import { oneLine } from '../../text/display.ts';
import { scrub } from '../../text/personal/scrub.ts';
import { ownVars } from '../vars.ts';
import { DEFAULT_VARS_MARK, isGuard } from './marks.ts';

/** An id must fit on a line of a report. A longer one is cut, and ends in a hash. */
const MAX_READABLE_ID = 60;

/** The test's `case_id`, or else a name made from its variables. */
export function readTestId(test: JsonObject, vars: unknown = test.vars): string {
  const given = asObject(test.metadata).case_id;
  if (given !== undefined && given !== null) return asText(given);
  const own = ownVars(vars);
  const text = Object.keys(own)
    .sort()
    .map((name) => `${name}=${asText(own[name])}`)
    .join(', ');
  // With nothing in the variables to tell tests apart, or with part of them redacted, the description must.
  const description = text === '' || text.includes('[REDACTED]') ? asString(test.description) : undefined;
  const name = description ?? text;
  if (name === text && text.length > 0 && text.length <= MAX_READABLE_ID) return text;
  return `${name.slice(0, MAX_READABLE_ID - 20).toWellFormed()}… #${fingerprint([own, description], 12)}`;
}

function readCaseVersion(test: JsonObject, vars: unknown = test.vars): string {
  const given = asString(asObject(test.metadata).case_version);
  if (given) return given;
  const checks = asObjects(test.assert).map(({ type, value, threshold, config, assert }) => ({
    type,
    value,
    threshold,
    config,
    assert,
  }));
  return fingerprint([ownVars(vars), checks]);
}

/** The name under which an assertion's result is reported: its metric, our export's name, or its type. */
export function metricName({ metric, value, type }: JsonObject): string {
  return asString(metric) ?? /^package:.*:(\w+)$/.exec(asString(value) ?? '')?.[1] ?? asString(type) ?? 'assertion';
}

/** The grader is left out: it may hold a key, and another grader is still the same check. */
export function declaredAssertions(assertions: unknown, weighted = true): DeclaredAssertion[] {
  return asObjects(assertions).flatMap((assertion) => {
    if (isGuard(assertion)) return [];
    const { metric: _name, provider: _grader, assert: members, ...said } = assertion;
    const decides = weighted && said.weight !== 0 && asObject(said.config).authority !== 'advisory';
    // A set with no threshold adds nothing to its members.
    const own =
      members && said.threshold === undefined
        ? []
        : [{ name: metricName(assertion), text: canonicalJson(said), decides }];
    const outvotable = (asNumber(said.threshold) ?? 1) < 1 ? ({ outvotable: true } as const) : {};
    return [...own, ...declaredAssertions(members, decides).map((member) => ({ ...member, ...outvotable }))];
  });
}

export function readTags(test: JsonObject): string[] {
  return asStrings(toList(asObject(test.metadata).tags)).map((tag) => tag.toLowerCase());
}

function readCaseOptions({ options, providerOutput }: JsonObject): Case['options'] {
  const { prefix, suffix, transformVars, transform, postprocess, rubricPrompt } = asObject(options);
  const all = { prefix, suffix, transformVars, transform: transform ?? postprocess, rubricPrompt, providerOutput };
  const set = Object.entries(all).filter(([, value]) => value !== undefined);
  return set.length > 0 ? Object.fromEntries(set.map(([name, value]) => [name, asText(value)])) : undefined;
}

function readCore(test: JsonObject, vars: unknown): Case['core'] {
  const defaults = asStrings(asObject(test.metadata)[DEFAULT_VARS_MARK]);
  if (defaults.length === 0) return undefined;
  const own = Object.fromEntries(Object.entries(asObject(vars)).filter(([name]) => !defaults.includes(name)));
  return { id: readTestId(test, own), version: readCaseVersion(test, own) };
}

/** A row with no id of its own has a hash, which tells a person nothing. It is called by its first text. */
function titleFromItem(id: unknown, vars: unknown): string | undefined {
  const { item } = asObject(vars);
  if (!/^[\da-f]{16}$/.test(asText(id)) || id !== fingerprint(item ?? null)) return undefined;
  const texts = asStrings(leaves(item));
  const text = texts.find((each) => each.includes(' ')) ?? texts[0];
  // Titles go where answers do not, such as into the history.
  return text ? oneLine(scrub(text.slice(0, 10 * MAX_READABLE_ID)), MAX_READABLE_ID) : undefined;
}

/** A test, with the suite's defaults merged in, as a case. */
export function readCase(
  test: JsonObject,
  vars: unknown = test.vars,
  assertions = declaredAssertions(test.assert),
): Case {
  const fields = asObject(test.metadata);
  return {
    id: readTestId(test, vars),
    title: fields.case_id === undefined ? asString(test.description) : titleFromItem(fields.case_id, vars),
    formerId: asString(fields.former_case_id),
    version: readCaseVersion(test, vars),
    formerVersion: asString(fields.former_case_version),
    core: readCore(test, vars),
    risk: asString(fields.risk_level)?.trim().toLowerCase() ?? 'low',
    tags: readTags(test),
    assertions,
    threshold: asNumber(test.threshold),
    options: readCaseOptions(test),
  };
}
