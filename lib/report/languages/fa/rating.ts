import type { rating as english } from '../en/rating.ts';

export const rating: typeof english = {};
