import { asArray, asObjects, type JsonObject } from '../core/json.ts';
import type { Endpoint } from './endpoint.ts';

export function readVector(body: JsonObject): number[] {
  return asArray(asObjects(body.data)[0]?.embedding).filter((value) => typeof value === 'number');
}

export const embeddings: Endpoint = { path: '/embeddings', isWhole: (body) => readVector(body).length > 0 };
