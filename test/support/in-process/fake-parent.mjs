// Stands in for lib/promptfoo/runner/host/parent.ts.
import { lines } from './lines.mjs';

export const { start, interrupted, orders, report } = lines.get(new URL(import.meta.url).searchParams.get('copy'));
