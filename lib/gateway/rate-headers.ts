import { asNumber } from '../core/json.ts';

const UNIT_MS: Record<string, number> = { ms: 1, s: 1000, m: 60_000, h: 3_600_000 };

/** Reads `37s`, `6m0s`, `250ms`, a bare number of seconds or an HTTP date, as milliseconds from now. */
export function parseWait(text: string | null | undefined): number | undefined {
  const value = text?.trim();
  if (!value) return undefined;
  const seconds = asNumber(value);
  if (seconds !== undefined) return Math.max(0, seconds * 1000);
  if (/^(\d+(\.\d+)?(ms|s|m|h))+$/.test(value)) {
    return [...value.matchAll(/([\d.]+)(ms|s|m|h)/g)].reduce(
      (total, [, amount, unit]) => total + Number(amount) * (UNIT_MS[unit ?? ''] ?? 0),
      0,
    );
  }
  const date = Date.parse(value);
  return Number.isNaN(date) ? undefined : Math.max(0, date - Date.now());
}

export type BucketName = 'requests' | 'tokens' | 'project-tokens';

export interface RateReading {
  bucket: BucketName;
  remaining: number;
  resetMs: number;
}

export function rateReadings(headers: Headers | undefined): RateReading[] {
  return (['requests', 'tokens', 'project-tokens'] as const).flatMap((bucket) => {
    const remaining = asNumber(headers?.get(`x-ratelimit-remaining-${bucket}`));
    const resetMs = parseWait(headers?.get(`x-ratelimit-reset-${bucket}`));
    return remaining === undefined || resetMs === undefined ? [] : [{ bucket, remaining, resetMs }];
  });
}
