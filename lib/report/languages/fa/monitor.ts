import type { monitor as english } from '../en/monitor.ts';

export const monitor: typeof english = {};
