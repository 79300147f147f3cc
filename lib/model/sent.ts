/** One call as it left for the gateway, apart from the case's own turns. Each value is text, with secrets masked. */
export interface SentRequest {
  model: string;
  /** Every message that is neither a turn of the case nor an earlier reply, whatever its role. */
  instructions: string;
  /** By name. */
  tools: Record<string, string>;
  parameters: Record<string, string>;
}

/** What a trial sent. A trial whose calls did not pass through the pack has none. */
export interface Sent {
  /** A fingerprint of its first request, whole. The later ones depend on what the model said. */
  first: string;
  /** Calls that are equal are there once. In a very large file, the later trials may keep none. */
  requests: readonly SentRequest[];
}
