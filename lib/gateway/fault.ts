import { InputError } from '../core/errors.ts';
import { asObject, asObjects, asString, isObject } from '../core/json.ts';
import { oneLine } from '../text/display.ts';
import { impliedStatus } from '../wire/error-body.ts';
import { gatewayError } from '../wire/proxy.ts';
import { fixFor } from './fixes.ts';
import { parseWait } from './rate-headers.ts';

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
  /** The gateway's own status, code and words, in brackets and without the key. */
  said = '';
  /** The wait that the error itself asks for. Google names it there, and not in a header. */
  retryMs: number | undefined;

  constructor(kind: FaultKind, message: string) {
    super(message);
    this.kind = kind;
  }
}

/** Long enough for a vendor's reason and advice, but not for a request that it quotes back. */
const MOST_WORDS_LENGTH = 400;
/** A masked key shows at least this many of its first or last characters. */
const SHOWN_OF_KEY = 4;

export interface FaultContext {
  model: string;
  keyName: string;
  apiKey: string;
}

const KIND_OF_CODE: Partial<Record<string, FaultKind>> = {
  invalid_api_key: 'key',
  quota_exceeded: 'credit',
  insufficient_quota: 'credit',
  billing_error: 'credit',
  insufficient_tier: 'model',
  model_access_denied: 'model',
  model_access_limited: 'model',
  model_not_found: 'model',
  unsupported_model: 'model',
  content_filter: 'blocked',
  data_inspection_failed: 'blocked',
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

/** The native routes may lose AvalAI's code for this, and it would then look like a rate limit. */
const NO_CREDIT = /insufficient (credit|balance)|(credit|balance) is (too low|used up|exhausted|insufficient)/i;

function classifyFault(status: number | undefined, error: unknown): FaultKind {
  const { code, type, param, message } = asObject(error);
  const named = KIND_OF_CODE[String(code)] ?? KIND_OF_CODE[String(type)];
  if (named) return named;
  if ([code, type].some((name) => /(_policy|policy_violation)$/.test(String(name)))) return 'blocked';
  if (status === undefined || status >= 500) return 'outage';
  if (status === 429 && NO_CREDIT.test(String(message))) return 'credit';
  // With no JSON error in it, a 403 or 404 is a page from something in front of the gateway.
  if (error === undefined && (status === 403 || status === 404)) return 'outage';
  // OpenAI answers 404 for a lost item of one conversation, which says nothing about the model.
  if (status === 404 && (param === 'input' || param === 'previous_response_id')) return 'request';
  return KIND_OF_STATUS[status] ?? 'request';
}

/** Gateways repeat the key in their errors, whole or with its middle masked. */
export function redact(text: string, apiKey: string): string {
  return text.replaceAll(apiKey, '[key]').replace(/\b(?:aa|sk)-[\w*.…-]+/g, '[key]');
}

/** An error about the key may show only its two ends, in a form that `redact` does not know. */
function withoutKeyEnds(text: string, apiKey: string): string {
  const ends = [apiKey.slice(0, SHOWN_OF_KEY), apiKey.slice(-SHOWN_OF_KEY)];
  return text.replace(/\S+/g, (word) => (ends.some((end) => word.includes(end)) ? '[key]' : word));
}

/** The fault that an error body stands for. `status` is absent for an error inside a 200 reply or a stream. */
export function faultFrom(
  status: number | undefined,
  given: unknown,
  { model, keyName, apiKey }: FaultContext,
): GatewayFault {
  const error = gatewayError(given);
  const kind = classifyFault(status ?? impliedStatus(given) ?? impliedStatus(error), error);
  const { code, type, message, solution, param, details } = asObject(error);
  const label =
    redact(
      [status && `HTTP ${status}`, String(code) !== String(status) && (code ?? type)].filter(Boolean).join(' '),
      apiKey,
    ) || 'error';
  const words = isObject(error) ? [message, solution].filter(Boolean).join(' ') : asString(error);
  const safe = redact(words ?? 'the reply is not a JSON error; check apiBaseUrl', apiKey);
  const said = `(${label}: ${oneLine(kind === 'key' ? withoutKeyEnds(safe, apiKey) : safe, MOST_WORDS_LENGTH)})`;
  const messages: Partial<Record<FaultKind, string>> = {
    key: `AvalAI refused the key in ${keyName} (${label}). Check it in your AvalAI dashboard; a new key can take a minute to work.`,
    credit: `The AvalAI account has too little credit (${label}). Top it up, then run again.`,
    model: `This account cannot use ${model} here. Check the model's name, its route, your tier and the key's model list. ${said}`,
    request: `${fixFor(model, param, said)} ${said}`,
    rate_limit: `The rate limit for ${model} was reached. ${said}`,
  };
  const fault = new GatewayFault(kind, messages[kind] ?? `The gateway could not serve ${model}. ${said}`);
  const [retryMs] = asObjects(details).flatMap(({ retryDelay }) => parseWait(asString(retryDelay)) ?? []);
  return Object.assign(fault, { said, retryMs });
}
