import { asObject, type JsonObject } from '../core/json.ts';

/** A test's own variables, without those that Promptfoo adds as it runs. */
export function ownVars(vars: unknown): JsonObject {
  return Object.fromEntries(
    Object.entries(asObject(vars)).filter(([name]) => !/^(__|_conversation$|sessionId$)/.test(name)),
  );
}
