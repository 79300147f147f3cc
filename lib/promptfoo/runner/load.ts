import { withScratch } from '../../core/scratch.ts';
import type { ModelUse } from './host/models.ts';
import type { Plan } from './plan.ts';
import { HostProcess } from './process.ts';

export interface PlanWithUses extends Plan {
  models: ModelUse[];
}

/** A suite as Promptfoo would run it. No model is called. */
export function planOf(suite: string): Promise<PlanWithUses> {
  return withScratch(async (scratch) => {
    const cwd = process.cwd();
    const host = new HostProcess({ suite, name: suite, root: cwd, home: cwd, cwd, env: process.env }, scratch);
    try {
      return (await host.plan()) as PlanWithUses;
    } finally {
      await host.close().catch(() => {});
    }
  });
}
