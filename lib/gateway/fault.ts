import { InputError } from '../core/errors.ts';
import { asObject, asString, isObject } from '../core/json.ts';
import { oneLine } from '../text/display.ts';
import { gatewayError } from './proxy.ts';

/**
 * `key`, `credit` and `model` will fail every later call too. `request` is this call's own fault, and `blocked` is
 * a result. `rate_limit` and `outage` are worth another attempt.
 */
export type FaultKind = 'key' | 'credit' | 'model' | 'request' | 'blocked' | 'rate_limit' | 'outage' | 'aborted';

export class GatewayFault extends InputError {
  readonly kind: FaultKind;
  /** Ids of the attempts that failed. The gateway may have billed them. */
  requestIds: string[] = [];
  attempts = 0;
  /** No connection could be made. */
  unconnected = false;

  constructor(kind: FaultKind, message: string) {
    super(message);
    this.kind = kind;
  }
}

export interface Asked {
  model: string;
  keyName: string;
  apiKey: string;
}

const KIND_OF_CODE: Partial<Record<string, FaultKind>> = {
  invalid_api_key: 'key',
  quota_exceeded: 'credit',
  insufficient_quota: 'credit',
  insufficient_tier: 'model',
  model_access_denied: 'model',
  model_access_limited: 'model',
  model_not_found: 'model',
  unsupported_model: 'model',
  content_policy_violation: 'blocked',
  content_filter: 'blocked',
  rate_limit_exceeded: 'rate_limit',
  context_window_exceeded: 'request',
  context_length_exceeded: 'request',
  invalid_request: 'request',
  invalid_prompt: 'request',
};

const KIND_OF_STATUS: Partial<Record<number, FaultKind>> = {
  401: 'key',
  402: 'credit',
  403: 'model',
  404: 'model',
  408: 'outage',
  429: 'rate_limit',
};

function kindOf(status: number | undefined, error: unknown): FaultKind {
  const { code, type } = asObject(error);
  const named = KIND_OF_CODE[String(code)] ?? KIND_OF_CODE[String(type)];
  if (named) return named;
  if (String(code).endsWith('_policy')) return 'blocked';
  if (status === undefined || status >= 500) return 'outage';
  // With no JSON error in it, a 403 or 404 is a page from something in front of the gateway.
  if (error === undefined && (status === 403 || status === 404)) return 'outage';
  return KIND_OF_STATUS[status] ?? 'request';
}

/** Gateways repeat the key in their errors, whole or with its middle masked. */
export function redact(text: string, apiKey: string): string {
  return text.replaceAll(apiKey, '[key]').replace(/\b(?:aa|sk)-[\w*.…-]+/g, '[key]');
}

function requestMessage(error: unknown, said: string, model: string): string {
  const aboutTemperature = asObject(error).param === 'temperature' || /temperature/i.test(said);
  return aboutTemperature
    ? `${model} rejects the temperature that the suite sets. Remove "temperature" from this provider's config. ${said}`
    : `The gateway refused the request to ${model}. ${said}`;
}

/** The fault that an error body stands for. `status` is absent for an error inside a 200 reply or a stream. */
export function faultFrom(status: number | undefined, given: unknown, { model, keyName, apiKey }: Asked): GatewayFault {
  const error = gatewayError(given);
  const kind = kindOf(status, error);
  const { code, message, solution } = asObject(error);
  const label =
    redact([status && `HTTP ${status}`, String(code) !== String(status) && code].filter(Boolean).join(' '), apiKey) ||
    'error';
  const words = isObject(error) ? [message, solution].filter(Boolean).join(' ') : asString(error);
  const said = `(${label}: ${oneLine(redact(words ?? 'the reply is not a JSON error; check apiBaseUrl', apiKey), 400)})`;
  const messages: Partial<Record<FaultKind, string>> = {
    key: `AvalAI refused the key in ${keyName} (${label}). Check it in your AvalAI dashboard; a new key can take a minute to work.`,
    credit: `The AvalAI account has too little credit (${label}). Top it up, then run again.`,
    model: `This account cannot use ${model} here. Check the model's name, its route, your tier and the key's model list. ${said}`,
    request: requestMessage(error, said, model),
    rate_limit: `The rate limit for ${model} was reached. ${said}`,
  };
  return new GatewayFault(kind, messages[kind] ?? `The gateway could not serve ${model}. ${said}`);
}
