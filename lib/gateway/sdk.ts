import OpenAI, { APIError } from 'openai';
import { Agent, type Dispatcher, EnvHttpProxyAgent, fetch, type RequestInit } from 'undici';
import { messageOf } from '../core/errors.ts';
import { asObject, tryJson } from '../core/json.ts';
import { oneLine } from '../text/display.ts';
import { errorIn } from '../wire/error-body.ts';
import type { Connection } from './connection.ts';
import { faultFrom, GatewayFault, redact } from './fault.ts';

/** The longest delay that a timer takes. The SDK has no way to switch its time limit off. */
const NO_TIME_LIMIT = 2 ** 31 - 1;
const NO_CONNECTION = /^(ECONNREFUSED|ENOTFOUND|EAI_AGAIN|E(NET|HOST)UNREACH|UND_ERR_CONNECT_TIMEOUT)$/;

/** The SDK keeps only the `error` field of a refusal, which would lose the message of a flat error. */
class Sdk extends OpenAI {
  protected override makeStatusError(status: number, body: object, message: string | undefined, headers: Headers) {
    const error = errorIn(body);
    return super.makeStatusError(status, error ? { error } : body, message, headers);
  }
}

export function dispatcherFor({ baseUrl }: Connection): Dispatcher {
  // Node's fetch gives up after 300 s, well short of the flex tier's 900 s.
  const limits = { headersTimeout: 0, bodyTimeout: 0 };
  const local = /^(127\.|localhost$|\[::1\]$)/.test(new URL(baseUrl).hostname);
  return local ? new Agent(limits) : new EnvHttpProxyAgent(limits);
}

/** What the SDK would throw for this refusal. */
export function refusalError(status: number, text: string, headers: Headers): Error {
  return APIError.generate(status, { error: errorIn(tryJson(text)) }, undefined, headers);
}

/** An SDK client that never retries, has no time limit of its own and takes nothing from OPENAI_* variables. */
export function createSdk(connection: Connection, keyHeaders?: Record<string, string>): OpenAI {
  const { baseUrl, apiKey } = connection;
  const dispatcher = dispatcherFor(connection);
  // The SDK's own headers are dropped whole: OPENAI_CUSTOM_HEADERS cannot be switched off any other way.
  const headers = {
    ...(keyHeaders ?? { authorization: `Bearer ${apiKey}` }),
    'content-type': 'application/json',
    'user-agent': 'promptfoo-avalai',
  };
  // On a redirect to another host, fetch drops a bearer token, but would pass on a key in any other header.
  const redirect = keyHeaders ? 'error' : 'follow';
  const send = (url: string, init: RequestInit): Promise<unknown> =>
    fetch(url, { ...init, headers, dispatcher, redirect });
  return new Sdk({
    baseURL: baseUrl,
    apiKey,
    maxRetries: 0,
    timeout: NO_TIME_LIMIT,
    logLevel: 'off',
    fetch: send as typeof globalThis.fetch,
  });
}

export function errorHeaders(error: unknown): Headers | undefined {
  return error instanceof APIError ? error.headers : undefined;
}

function rootCause(error: unknown): unknown {
  const { cause } = asObject(error);
  return cause ? rootCause(cause) : error;
}

export function sdkFault(error: unknown, connection: Connection, model: string): GatewayFault {
  if (error instanceof GatewayFault) return error;
  if (error instanceof APIError && (error.status || error.error))
    return faultFrom(error.status, error.error, { ...connection, model });
  // A parser's message quotes a piece of the body, which may be a piece of the key.
  const cause = error instanceof SyntaxError ? 'the reply is cut short or is not JSON' : messageOf(rootCause(error));
  const { origin } = new URL(connection.baseUrl);
  const unconnected = NO_CONNECTION.test(String(asObject(rootCause(error)).code));
  const fix = unconnected ? ' Check your network, and apiBaseUrl or AVALAI_BASE_URL.' : '';
  const message = `No whole reply came from ${origin}: ${oneLine(redact(cause, connection.apiKey), 200)}.${fix}`;
  return Object.assign(new GatewayFault('outage', message), { unconnected });
}
