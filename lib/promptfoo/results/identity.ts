import { fingerprint } from '../../core/hash.ts';
import { asObject, asObjects, asString, asText, type JsonObject } from '../../core/json.ts';

const MAX_READABLE_ID = 60;

/** A test's own variables, without those that Promptfoo adds as it runs. */
export function ownVars(vars: unknown): JsonObject {
  return Object.fromEntries(
    Object.entries(asObject(vars)).filter(([name]) => !/^(__|_conversation$|sessionId$)/.test(name)),
  );
}

/** The test's `case_id`, or else a name made from its variables. */
export function caseIdOf(test: JsonObject, vars: unknown = test.vars): string {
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

export function caseVersionOf(test: JsonObject, vars: unknown = test.vars): string {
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
