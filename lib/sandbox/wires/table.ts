import { unescape as decoded } from 'node:querystring';
import type { JsonObject } from '../../core/json.ts';
import { chatWire } from './chat.ts';
import { geminiWire } from './gemini.ts';
import { messagesWire } from './messages.ts';
import { responsesWire } from './responses.ts';
import type { WireFormat } from './wire.ts';

/** What a request's address says. */
export interface Addressed {
  path: string;
  wire?: WireFormat;
  /** Where the route takes a key that is not a bearer token. */
  keyHeader?: string;
  /** The fields of the request that stand in the address. */
  implied?: JsonObject;
  /** A stream is sent as one JSON list. */
  asList?: boolean;
}

/** Each sandbox has its own, because Responses and Messages store conversations. */
export function routeFinder(): (url: string) => Addressed {
  const routes = new Map<string, Omit<Addressed, 'path'>>([
    ['/v1/chat/completions', { wire: chatWire }],
    ['/v1/responses', { wire: responsesWire() }],
    ['/v1/messages', { wire: messagesWire(), keyHeader: 'x-api-key' }],
  ]);
  return (url) => {
    const [path = '', query] = url.split('?');
    const [, model, method] = /^\/v1(?:beta)?\/models\/(.+):(generateContent|streamGenerateContent)$/.exec(path) ?? [];
    if (!model) return { path, ...routes.get(path) };
    return {
      path,
      wire: geminiWire,
      keyHeader: 'x-goog-api-key',
      implied: { model: decoded(model), stream: method !== 'generateContent' },
      asList: new URLSearchParams(query).get('alt') !== 'sse',
    };
  };
}
