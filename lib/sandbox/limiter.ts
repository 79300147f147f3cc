export interface RateLimit {
  requests: number;
  tokens?: number;
  windowMs: number;
  sliding?: boolean;
  /** Send no x-ratelimit headers. */
  silent?: boolean;
}

/** One budget for each model. A fixed window opens with its first request. */
export class Limiter {
  readonly #limit: RateLimit;
  readonly #used = new Map<string, { at: number; tokens: number }[]>();

  constructor(limit: RateLimit) {
    this.#limit = limit;
  }

  take(model: string, tokens: number): { allowed: boolean; headers: Record<string, string> } {
    const { requests, tokens: tokenLimit = 100_000_000, windowMs, sliding, silent } = this.#limit;
    const now = Date.now();
    const earlier = this.#used.get(model) ?? [];
    const expired = (earlier[0]?.at ?? now) + windowMs <= now;
    const used = !expired ? earlier : sliding ? earlier.filter(({ at }) => at + windowMs > now) : [];
    const spent = used.reduce((total, entry) => total + entry.tokens, 0);
    const allowed = used.length < requests && (used.length === 0 || spent + tokens <= tokenLimit);
    if (allowed) used.push({ at: now, tokens });
    this.#used.set(model, used);

    const reset = Math.ceil(((used[0]?.at ?? now) + windowMs - now) / 1000);
    const budget = {
      'x-ratelimit-limit-requests': String(requests),
      'x-ratelimit-remaining-requests': String(requests - used.length),
      'x-ratelimit-reset-requests': `${reset}s`,
      'x-ratelimit-limit-tokens': String(tokenLimit),
      'x-ratelimit-remaining-tokens': String(Math.max(0, tokenLimit - spent - (allowed ? tokens : 0))),
      'x-ratelimit-reset-tokens': `${reset}s`,
    };
    return { allowed, headers: { ...(silent ? {} : budget), ...(allowed ? {} : { 'retry-after': String(reset) }) } };
  }
}
