import type { JsonObject } from '../core/json.ts';
import type { Assemble } from './stream.ts';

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
