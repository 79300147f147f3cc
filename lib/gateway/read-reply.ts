import { asObject, type JsonObject, parseVerbatim, tryJson } from '../core/json.ts';
import type { Endpoint } from '../wire/endpoint.ts';
import { errorIn } from '../wire/error-body.ts';
import { type Received, readEventList, readStream } from '../wire/stream.ts';
import { type FaultContext, faultFrom } from './fault.ts';

async function receive(response: Response, { assemble, opaque }: Endpoint, request: JsonObject): Promise<Received> {
  if (opaque) return { body: asObject(tryJson(await response.text())), endedAt: performance.now() };
  // A gateway may answer a request for a stream with a plain reply, or with all its events in one JSON list.
  if (assemble && request.stream === true && !response.headers.get('content-type')?.includes('json'))
    return readStream(response, request, assemble);
  const body = parseVerbatim(await response.text());
  if (assemble && Array.isArray(body)) return readEventList(body, request, assemble);
  return { body: asObject(body), endedAt: performance.now() };
}

/** The whole reply in a 200, streamed or not. It throws when there is none. */
export async function readReply(
  response: Response,
  endpoint: Endpoint,
  request: JsonObject,
  asked: FaultContext,
): Promise<Received> {
  const { body, ...times } = await receive(response, endpoint, request);
  const error = errorIn(body);
  if (error) throw faultFrom(undefined, error, asked);
  if (!endpoint.isWhole(body))
    throw new Error(request.stream === true ? 'the stream ended early' : 'the reply holds no answer');
  return { ...times, body: { ...body, ...endpoint.sharedFields?.(body), ...endpoint.corrections?.(body, request) } };
}
