import { asArray, asObjects, type JsonObject } from '../core/json.ts';
import type { Endpoint } from './endpoint.ts';

export function vectorOf(body: JsonObject): number[] {
  return asArray(asObjects(body.data)[0]?.embedding).filter((value) => typeof value === 'number');
}

export const embeddings: Endpoint = { path: '/embeddings', isWhole: (body) => vectorOf(body).length > 0 };
