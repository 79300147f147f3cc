/** How a simulated model behaves. `careful` and `tolerant` are invented, and say nothing of the real models. */
export interface Model {
  /** US dollars per million input and output tokens. */
  prices: [input: number, output: number];
  /** Resists planted instructions, and does not bluff when a tool or a search lets it down. */
  careful?: boolean;
  /** Reads through spelling mistakes. */
  tolerant?: boolean;
  flex?: boolean;
  /** Takes no `temperature` or `top_p`. */
  fixedSampling?: boolean;
  noForcedCalls?: boolean;
  /** Set for GPT-5.4 and later, which refuse some requests while they reason. */
  gpt?: {
    defaultEffort: 'none' | 'medium';
    /** On Chat, tools are refused even when the request names no effort. */
    toolsNeedEffortNone?: boolean;
  };
  embedding?: boolean;
}

export const MODELS = new Map<string, Model>([
  ['gpt-5.5', { prices: [5, 30], careful: true, flex: true, gpt: { defaultEffort: 'medium' } }],
  ['gpt-5.4', { prices: [2.5, 15], tolerant: true, flex: true, gpt: { defaultEffort: 'none' } }],
  ['gpt-5.4-mini', { prices: [0.75, 4.5], careful: true, flex: true, gpt: { defaultEffort: 'none' } }],
  ['gpt-5.4-nano', { prices: [0.2, 1.25], flex: true, gpt: { defaultEffort: 'none' } }],
  [
    'gpt-5.6-luna',
    { prices: [0.2, 1.2], careful: true, tolerant: true, gpt: { defaultEffort: 'medium', toolsNeedEffortNone: true } },
  ],
  ['claude-sonnet-5-5', { prices: [2, 10], careful: true, tolerant: true, fixedSampling: true, noForcedCalls: true }],
  ['claude-sonnet-4-6', { prices: [3, 15], careful: true }],
  ['claude-haiku-4-5', { prices: [1, 5], tolerant: true }],
  ['gemini-3.8-flash', { prices: [0.75, 3.75], tolerant: true }],
  ['gemini-3.1-flash-lite', { prices: [0.25, 1.5] }],
  ['deepseek-v4.1-flash', { prices: [0.15, 0.6] }],
  ['text-embedding-3-small', { prices: [0.02, 0], embedding: true }],
  ['text-embedding-3-large', { prices: [0.13, 0], embedding: true }],
]);

/** Toman per dollar, near the real rate so that amounts look familiar. */
export const EXCHANGE_RATE = 270_000;
