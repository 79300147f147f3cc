import { asObject, type JsonObject, tryJson } from '../core/json.ts';
import { errorIn } from './error-body.ts';
import { type Asked, faultFrom } from './fault.ts';
import { type Assemble, type Received, readEventList, readStream } from './stream.ts';

/** How to call one route, and read its replies. */
export interface Endpoint {
  path: string;
  /** For a route that has part of the request in its address. `root` is the base URL without /v1. */
  address?(root: string, request: JsonObject): { url: string; body: JsonObject };
  /** For a route that does not take the key as a bearer token. */
  headers?(apiKey: string): Record<string, string>;
  /** False for a 200 that holds no reply. */
  isWhole(body: JsonObject): boolean;
  /** For an address that the pack has no codec for. Its reply need not be JSON. */
  opaque?: boolean;
  /** Absent on a route that cannot stream. */
  assemble?: Assemble;
  /** A reply's `model`, `usage`, `service_tier` and `estimated_cost` as Chat has them, where the route differs. */
  sharedFields?(body: JsonObject): JsonObject;
  /** The fields of a reply that its request shows to be wrong, put right. */
  corrections?(body: JsonObject, request: JsonObject): JsonObject;
}

async function receive(response: Response, { assemble, opaque }: Endpoint, request: JsonObject): Promise<Received> {
  if (opaque) return { body: asObject(tryJson(await response.text())), endedAt: performance.now() };
  // A gateway may answer a request for a stream with a plain reply, or with all its events in one JSON list.
  if (assemble && request.stream === true && !response.headers.get('content-type')?.includes('json'))
    return readStream(response, request, assemble);
  const body: unknown = await response.json();
  if (assemble && Array.isArray(body)) return readEventList(body, request, assemble);
  return { body: asObject(body), endedAt: performance.now() };
}

/** The whole reply in a 200, streamed or not. It throws when there is none. */
export async function readReply(
  response: Response,
  endpoint: Endpoint,
  request: JsonObject,
  asked: Asked,
): Promise<Received> {
  const { body, ...times } = await receive(response, endpoint, request);
  const error = errorIn(body);
  if (error) throw faultFrom(undefined, error, asked);
  if (!endpoint.isWhole(body))
    throw new Error(request.stream === true ? 'the stream ended early' : 'the reply holds no answer');
  return { ...times, body: { ...body, ...endpoint.sharedFields?.(body), ...endpoint.corrections?.(body, request) } };
}
