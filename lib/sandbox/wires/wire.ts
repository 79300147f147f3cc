// The server's side of each route. It shares no code with the client's codecs, so that each tests the other.
import type { IncomingHttpHeaders } from 'node:http';
import { fingerprint } from '../../core/hash.ts';
import { asString, type JsonObject } from '../../core/json.ts';
import { type HttpFault, Refused } from '../faults.ts';

export interface Outgoing {
  id: string;
  text: string;
  calls: { id: string; name: string; arguments: string }[];
  end: 'done' | 'truncated' | 'filtered' | 'refusal';
  tokens: { input: number; output: number; reasoning: number };
  nullDetails: boolean;
  /** The fields that Chat and Responses have at the top level. */
  common: JsonObject;
}

export interface WireFormat {
  /** A vendor's own route checks the request as that vendor does, and restates it in Chat's shape. */
  asChat?(request: JsonObject, headers: IncomingHttpHeaders): JsonObject;
  /** An error in a vendor's own shape, which has no place for AvalAI's code. */
  error?(refusal: HttpFault): JsonObject;
  /** The conversation in Chat's shape. */
  messages(request: JsonObject): JsonObject[];
  body(reply: Outgoing, request: JsonObject): JsonObject;
  events(body: JsonObject): unknown[];
}

/** Pieces of twelve characters, so that even a short answer is streamed in several. */
export function pieces(text: unknown): string[] {
  return asString(text)?.match(/.{1,12}/gsu) ?? [];
}

export const THOUGHT = 'Simulated thinking.';

/** It changes with what it signs, so the sandbox can tell an altered block without keeping any. */
export function sign(signed: unknown): string {
  return Buffer.from(fingerprint(['simulated', signed])).toString('base64');
}

export function need(holds: unknown, message: string): void {
  if (!holds) throw new Refused(400, 'invalid_request', message);
}

export function needOnly(value: JsonObject, fields: readonly string[], where: string): void {
  for (const name of Object.keys(value)) need(fields.includes(name), `${where} has no field "${name}".`);
}
