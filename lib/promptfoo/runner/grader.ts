import { on } from 'node:events';
import { join } from 'node:path';
import { InputError } from '../../core/errors.ts';
import { withScratch } from '../../core/scratch.ts';
import type { Halt } from '../../model/draw.ts';
import type { AnswerGrade, LiveChecks, RecordedAnswer } from '../../model/monitoring.ts';
import type { Caps, Spend } from '../../model/spend.ts';
import { changedPromptfoo, couldNotRun, ownFile, startEval } from './cli.ts';

export interface GradingOrder {
  kind: 'free' | 'judges';
  answers: RecordedAnswer[];
  caps: Caps;
  spent: Spend;
  maxConcurrency: number;
}

export interface Graded {
  /** Null for an answer that a halt left without its grade. */
  grades: (AnswerGrade | null)[];
  spent: Spend;
  halt?: Halt;
}

export type GradingReport = { checks: LiveChecks } | Graded | { error: string };

/** One Promptfoo, started once, that grades recorded answers with the checks of a suite. */
export interface Grader {
  checks: LiveChecks;
  grade(order: GradingOrder): Promise<Graded>;
}

export function withGrader<T>(suite: string, use: (grader: Grader) => Promise<T>): Promise<T> {
  return withScratch(async (scratch) => {
    const hook = `file://${ownFile('host/grading-hook')}:serve`;
    const { child, ended } = startEval(suite, {
      args: ['--no-cache', '--no-write', '--output', join(scratch.path, 'unused.jsonl'), '--extension', hook],
      // Promptfoo's logs and its database would keep the users' text.
      env: { ...process.env, PROMPTFOO_DISABLE_DEBUG_LOG: '1', PROMPTFOO_DISABLE_ERROR_LOG: '1' },
      hostedIn: scratch,
    });
    const reports: AsyncIterator<GradingReport[]> = on(child, 'message', { close: ['exit'] });
    const next = async (): Promise<GradingReport> => {
      const { value: [report] = [] } = await reports.next();
      if (report && 'error' in report)
        throw new InputError(`Promptfoo could not run the checks of ${suite}.\n${report.error}`);
      if (report) return report;
      const said = await ended;
      throw said === undefined
        ? changedPromptfoo(`Promptfoo ended before it had graded with ${suite}.`)
        : couldNotRun(suite, said);
    };
    try {
      const { checks } = (await next()) as { checks: LiveChecks };
      return await use({
        checks,
        grade(order) {
          // The callback takes the error of a process that ended a moment ago.
          child.send(order, () => {});
          return next() as Promise<Graded>;
        },
      });
    } finally {
      if (child.connected) child.disconnect();
    }
  });
}
