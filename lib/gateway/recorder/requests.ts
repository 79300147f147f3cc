// What a program's request is: which route, for which model, and whether it costs anything.
import { hash } from 'node:crypto';
import { asObjects, isObject, isTooDeep, type JsonObject, tryJson } from '../../core/json.ts';
import type { Endpoint } from '../endpoint.ts';
import { embeddings } from '../routes/embeddings.ts';
import type { Route } from '../routes/route.ts';
import { ROUTES } from '../routes/table.ts';

const GEMINI_CALL = /^(\/v1(?:beta)?\/models\/)(.+):(generateContent|streamGenerateContent)$/;
const COUNTS_TOKENS = /(count_tokens|input_tokens|:countTokens)$/;
/** The model's answer to these comes later, by another request. */
const RUNS_APART = /^\/v1\/(threads|batches|messages\/batches)\b/;

/** The SDKs ask for vectors as base64, which only the program needs to read. */
const anyEmbeddings: Endpoint = { ...embeddings, isWhole: ({ data }) => asObjects(data).length > 0 };

export interface Sent {
  /** With its query. */
  path: string;
  bytes: Buffer;
  /** Absent for a request that costs nothing, such as one for the list of models. */
  endpoint?: Endpoint;
  /** Set when the endpoint is one of the routes that answer prompts. */
  route?: Route;
  /** The body, with the `model` and `stream` that Gemini has in its address. */
  request: JsonObject;
  /** Its reply may hold tool calls, and cannot be read. */
  hidesCalls?: boolean;
}

function withoutKey({ search }: URL): string {
  const kept = search
    .slice(1)
    .split('&')
    .filter((pair) => pair && !pair.startsWith('key='));
  return kept.length > 0 ? `?${kept.join('&')}` : '';
}

/** `model` replaces the model of a call that answers a prompt. Without it, the bytes stay as they are. */
export function readRequest(method: string, url: URL, bytes: Buffer, model?: string): Sent {
  const { pathname } = url;
  const query = withoutKey(url);
  const path = pathname + query;
  if (method !== 'POST' || COUNTS_TOKENS.test(pathname)) return { path, bytes, request: {} };
  const parsed = tryJson(bytes.toString());
  // A schema of tools nests further than a dataset's row, and the limit only guards the stack.
  const body = isObject(parsed) && !isTooDeep(parsed, 500) ? parsed : undefined;
  const [, start, named, action] = GEMINI_CALL.exec(pathname) ?? [];
  const route = named ? ROUTES.gemini : Object.values(ROUTES).find((each) => pathname === `/v1${each.path}`);

  if (body && route && named) {
    const request = { ...body, model: model ?? named, stream: action === 'streamGenerateContent' };
    const swapped = model ? `${start}${encodeURIComponent(model)}:${action}${query}` : path;
    return { path: swapped, bytes, endpoint: route, route, request };
  }
  const request = body && route && model ? { ...body, model } : body;
  const sent = { path, bytes: request === body ? bytes : Buffer.from(JSON.stringify(request)) };
  if (request && route && request.background !== true) return { ...sent, endpoint: route, route, request };
  if (request && pathname === `/v1${embeddings.path}`) return { ...sent, endpoint: anyEmbeddings, request };
  return {
    ...sent,
    endpoint: { path: pathname, opaque: true, isWhole: () => true },
    request: { model: body?.model ?? pathname, stream: body?.stream, digest: hash('sha256', sent.bytes) },
    hidesCalls: route !== undefined || body?.tools !== undefined || RUNS_APART.test(pathname),
  };
}
