import type { ProviderOptions, ProviderResponse } from 'promptfoo';
import type { Static } from 'typebox';
import { announceOnce } from '../../core/announce.ts';
import { InputError, messageOf } from '../../core/errors.ts';
import { asObject, asString, type JsonObject, withoutUndefined } from '../../core/json.ts';
import { parseAs } from '../../core/validate.ts';
import { refuseLiteralKey } from '../../gateway/connection.ts';
import { GatewayFault } from '../../gateway/fault.ts';
import type { Environment } from '../../wire/options.ts';

/** `maxRetries: 0` is how a provider tells Promptfoo's scheduler not to stack its retries on ours. */
export type Config<Options> = Options & { basePath?: string; maxRetries: 0 };

const RECORDED =
  /^(route|model|served_model|service_tier|request_ids|cost_source|cost_toman|attempts|stop|transcript|labels|case_id|risk_level|http|fault)$/;

export function providerConfig<const Schema extends object>(
  name: string,
  schema: Schema,
  options: ProviderOptions,
): Config<Static<Schema>> {
  const { basePath, ...config } = asObject(options.config);
  refuseLiteralKey(config);
  if (config.maxRetries === 0) delete config.maxRetries;
  const checked = parseAs(schema, config, `The config of the ${name} provider`);
  const taken = Object.keys(asObject(config.labels)).find((label) => RECORDED.test(label));
  if (taken) throw new InputError(`The label "${taken}" would hide a field that ${name} records itself. Rename it.`);
  return { ...checked, basePath: asString(basePath), maxRetries: 0 };
}

// Held apart from the provider and its config, which Promptfoo serialises: the `env` block may hold the key.
const environments = new WeakMap<object, Environment>();

/** A suite's `env:` block reaches a provider's constructor and nothing else. */
export function rememberEnvironment(config: object, options: ProviderOptions): void {
  const name = asString(asObject(config).apiKeyEnvar) ?? 'AVALAI_API_KEY';
  if (asObject(options.env)[name])
    announceOnce(
      `WARNING: the suite's "env" block holds ${name}, and Promptfoo stores that block in clear text. Remove the line: the key is read from the environment, or from .env.`,
    );
  environments.set(config, withoutUndefined({ ...options.env }));
}

export function suiteEnvironment(config: object): Environment | undefined {
  return environments.get(config);
}

export function providerEnvironment(config: object | undefined): Environment {
  return { ...process.env, ...(config && environments.get(config)) };
}

export function runLabels(labels: JsonObject | undefined): JsonObject {
  // Flat, for the viewer's filters, and together, so that a report can tell them from the rest.
  return labels ? { ...labels, labels } : {};
}

/** Returned, never thrown, and with no `http.status`: either would make Promptfoo retry, or abort every column. */
export function errorResponse(error: unknown, metadata: JsonObject): ProviderResponse {
  const fault = error instanceof GatewayFault ? error.kind : 'suite';
  return { error: messageOf(error), metadata: { ...metadata, fault, rateLimitRetryable: false } };
}
