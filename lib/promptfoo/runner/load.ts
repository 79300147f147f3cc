// A suite in the working folder, loaded for a command that draws no trials.
import { resolve } from 'node:path';
import { withScratch } from '../../core/scratch.ts';
import type { LiveChecks } from '../../model/monitoring.ts';
import { couldNotRun } from './installed.ts';
import { startEval } from './launch.ts';
import type { Plan } from './plan.ts';
import { HostProcess, type Site } from './process.ts';

/** Grades recorded answers with the checks of a suite. */
export interface AnswerGrader extends Pick<HostProcess, 'grade'> {
  checks: LiveChecks;
}

function withHost<T>(suite: string, more: Partial<Site>, use: (host: HostProcess) => Promise<T>): Promise<T> {
  return withScratch(async (scratch) => {
    const cwd = resolve();
    const host = new HostProcess({ suite, name: suite, root: cwd, home: cwd, cwd, env: process.env, ...more }, scratch);
    try {
      return await use(host);
    } finally {
      await host.close().catch(() => {});
    }
  });
}

/** A suite as Promptfoo would run it, and why some of its cases could not be graded. No model is called. */
export function loadPlan(suite: string): Promise<{ plan: Plan; faults: string[] }> {
  return withHost(suite, {}, async (host) => {
    const plan = await host.plan();
    const cells = plan.tests.flatMap(({ columns }, test) => columns.map((column) => ({ test, column })));
    return { plan, faults: await host.findFaults(cells) };
  });
}

export function withGrader<T>(suite: string, use: (grader: AnswerGrader) => Promise<T>): Promise<T> {
  // Promptfoo's logs would keep the users' text.
  const env = { ...process.env, PROMPTFOO_DISABLE_DEBUG_LOG: '1', PROMPTFOO_DISABLE_ERROR_LOG: '1' };
  return withHost(suite, { env, skipsHooks: true }, async (host) =>
    use({ checks: await host.checks(), grade: (order) => host.grade(order) }),
  );
}

/** Runs a suite once, to its end. Failed rows are in the output for the caller to weigh. */
export async function evalOnce(suite: string, args: string[], tag?: string): Promise<void> {
  const start = tag ? { suite, root: resolve(), home: resolve(), runsTag: tag } : undefined;
  const said = await startEval(suite, { args, start }).ended;
  if (said !== undefined) throw couldNotRun(suite, said);
}
