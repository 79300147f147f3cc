// What a program's request is: which route, for which model, and whether it costs anything.

import { hash } from 'node:crypto';
import {
  asObject,
  asObjects,
  asString,
  isObject,
  isTooDeep,
  type JsonObject,
  parseVerbatim,
  rawJSON,
  tryJson,
  withoutUndefined,
} from '../../core/json.ts';
import { ownSeed, type Repeat } from '../../gateway/seed.ts';
import type { ModelRewrite, Rewrite } from '../../model/rewrite.ts';
import { embeddings } from '../../wire/embeddings.ts';
import type { Endpoint } from '../../wire/endpoint.ts';
import { geminiEmbeddings } from '../../wire/gemini-embeddings.ts';
import { rewriteRequest } from '../../wire/rewrite.ts';
import type { Route } from '../../wire/route.ts';
import { ROUTES } from '../../wire/table.ts';

const VERSIONS = /^(\/v1(?:beta|alpha)?(?=\/))+/;
/** AvalAI documents these under /v1beta alone, and Google's SDKs call /v1 by default. */
const GEMINI_CALL =
  /^\/v1beta\/models\/(.+):(generateContent|streamGenerateContent|embedContent|batchEmbedContents|countTokens)$/;
const COUNTS_TOKENS = /(count_tokens|input_tokens|:countTokens)$/;
/** These answer a prompt too, in a form that the pack cannot read. */
const ANSWERS_UNREAD = /^\/v1\w*\/(completions|interactions)$/;
/** The model's answer to these comes later, by another request. */
const RUNS_APART = /^\/v1\/(threads|batches|messages\/batches)\b/;

/** The SDKs ask for vectors as base64, which only the program needs to read. */
const anyEmbeddings: Endpoint = { ...embeddings, isWhole: ({ data }) => asObjects(data).length > 0 };

export interface ProgramRequest {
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
  /** The recorder asks for the usage of this stream, and the program did not. */
  addsUsage?: boolean;
  isRewritten?: boolean;
  /** The places, among the texts of a search's rewrite, of those that it held. */
  matched?: readonly number[];
}

function withoutKey({ search }: URL): string {
  const kept = search
    .slice(1)
    .split('&')
    .filter((pair) => pair && !pair.startsWith('key='));
  return kept.length > 0 ? `?${kept.join('&')}` : '';
}

/**
 * Where the gateway serves what a program asked for at `pathname`, if that is a route of its models. Clients disagree
 * on whether a base URL holds the version, so there may be none, or two.
 */
export function gatewayPath(pathname: string): string | undefined {
  const path = pathname.replace(VERSIONS, '');
  if (GEMINI_CALL.test(`/v1beta${path}`)) return `/v1beta${path}`;
  const version = VERSIONS.exec(pathname)?.[1];
  if (version) return version + path;
  const isRoute = [...Object.values(ROUTES), embeddings].some((each) => `${path}/`.startsWith(`${each.path}/`));
  return isRoute ? `/v1${path}` : undefined;
}

/** Each number stays as it was written, because a seed may have more digits than JavaScript keeps. */
function withFields(bytes: Buffer, fields: JsonObject): Buffer {
  if (Object.keys(fields).length === 0) return bytes;
  const body = JSON.parse(bytes.toString(), (_, value, context?: { source?: string }) =>
    typeof value === 'number' ? rawJSON(context?.source) : value,
  );
  return Buffer.from(JSON.stringify({ ...body, ...fields }));
}

/** Anthropic and Gemini write a call's arguments and its result into the turns, where an id must keep its digits. */
function readBody(text: string): unknown {
  const body = tryJson(text);
  if (!isObject(body) || !/\d{16}/.test(text)) return body;
  const { messages, contents } = asObject(parseVerbatim(text));
  return { ...body, ...withoutUndefined({ messages, contents }) };
}

/** `url` has the gateway's path. `rewrite` applies to a call that answers a prompt. */
export function readRequest(
  method: string,
  url: URL,
  bytes: Buffer,
  rewrite: ModelRewrite | undefined,
  trial: () => { repeat: Repeat; rewrite?: Rewrite },
): ProgramRequest {
  const { pathname } = url;
  const query = withoutKey(url);
  const path = pathname + query;
  if (method !== 'POST' || COUNTS_TOKENS.test(pathname)) return { path, bytes, request: {} };
  const parsed = readBody(bytes.toString());
  // A schema of tools nests further than a dataset's row, and the limit only guards the stack.
  const body = isObject(parsed) && !isTooDeep(parsed, 500) ? parsed : undefined;
  const [, named, action = ''] = GEMINI_CALL.exec(pathname) ?? [];
  const route = /generateContent/i.test(action)
    ? ROUTES.gemini
    : Object.values(ROUTES).find((each) => pathname === `/v1${each.path}`);
  const { repeat, rewrite: ofSearch = {} } = (body && route && trial()) ?? {};
  const { fields = {}, matched } =
    (body && route && rewriteRequest(route, { ...body, model: rewrite?.model ?? named ?? body.model }, ofSearch)) ?? {};
  const { model: undone, ...edits } = fields;
  const model = asString(undone) ?? rewrite?.model;
  const changes = body && route && { ...edits, ...ownSeed({ ...body, ...edits }, repeat) };

  if (body && route && named) {
    const request = { ...body, ...changes, model: model ?? named, stream: action === 'streamGenerateContent' };
    const swapped = model ? `${route.path}/${encodeURIComponent(model)}:${action}${query}` : path;
    return {
      path: swapped,
      bytes: withFields(bytes, { ...changes }),
      endpoint: route,
      route,
      request,
      isRewritten: Boolean(model),
      matched,
    };
  }
  if (body && /embedContent/i.test(action))
    return { path, bytes, endpoint: geminiEmbeddings(body), request: { ...body, model: named } };
  const swap = body && model && (route || (body.model && ANSWERS_UNREAD.test(pathname))) ? { model } : {};
  const request: JsonObject | undefined = body && { ...body, ...changes, ...swap };
  const options = asObject(body?.stream_options);
  const addsUsage = route === ROUTES.chat && body?.stream === true && !options.include_usage;
  const usage = addsUsage ? { stream_options: { ...options, include_usage: true } } : {};
  const sent = {
    path,
    bytes: withFields(bytes, { ...changes, ...swap, ...usage }),
    isRewritten: 'model' in swap,
    matched,
  };
  if (request && route && request.background !== true) return { ...sent, endpoint: route, route, request, addsUsage };
  if (request && pathname === `/v1${embeddings.path}`) return { ...sent, endpoint: anyEmbeddings, request };
  return {
    ...sent,
    endpoint: { path: pathname, opaque: true, isWhole: () => true },
    request: { model: request?.model ?? pathname, stream: body?.stream, digest: hash('sha256', sent.bytes) },
    hidesCalls: route !== undefined || body?.tools !== undefined || RUNS_APART.test(pathname),
  };
}
