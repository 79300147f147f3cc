import type { JsonObject } from '../core/json.ts';

/** One successful call. It is plain data, so it can be cached. */
export interface Exchange {
  body: JsonObject;
  requestId?: string;
  /** The successful attempt alone. */
  latencyMs: number;
  firstTokenMs?: number;
  /** Pacing, back-off and failed attempts. */
  waitMs: number;
  attempts: number;
  failedRequestIds: string[];
  simulated?: boolean;
  /** The reply as a program's own request got it, so that a resumed check can give it again. */
  wire?: Wire;
}

export interface Wire {
  contentType: string;
  base64: string;
}
