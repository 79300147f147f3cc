import { withScratch } from '../../core/scratch.ts';
import type { Plan } from './plan.ts';
import { HostProcess } from './process.ts';

/** A suite as Promptfoo would run it. No model is called. */
export function loadPlan(suite: string): Promise<Plan> {
  return withScratch(async (scratch) => {
    const cwd = process.cwd();
    const host = new HostProcess({ suite, name: suite, root: cwd, home: cwd, cwd, env: process.env }, scratch);
    try {
      return await host.plan();
    } finally {
      await host.close().catch(() => {});
    }
  });
}
